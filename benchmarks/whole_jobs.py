"""Time whole jobs with default settings beside their peers, as whole processes.

It needs ffmpeg, and uses vips if that is there. Each picture is the given photograph, tiled to its
size.
"""

import argparse
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from measuring import GB
from PIL import Image

from omnipano.sphere_core.geometry import Equirect, pixel_directions

WIDTHS = 2560, 8192  # the second has ten times the pixels
TILT, CUBE = "e:e:pitch=7:roll=3:interp=cubic", "e:c6x1:interp=cubic"
FULL_CHROMA = ",scale,format=yuvj444p"  # as we write it. FFmpeg still warps the half-size planes.
JOBS = "cube", "tilt", "folder"
FOLDER = 32  # pictures


def write_tiled(photo: Path, path: Path, width: int) -> None:
    pixels = np.array(Image.open(photo).convert("RGB"))
    copies = math.ceil(width / pixels.shape[1])
    Image.fromarray(np.tile(pixels, (copies, copies, 1))[: width // 2, :width]).save(
        path, quality=95
    )


def process(*commands: str) -> tuple[float, int]:
    """The seconds of some commands in turn, and the most memory of any."""
    start, peak = time.perf_counter(), 0
    for command in commands:
        child = subprocess.Popen(command.split(), stdout=subprocess.DEVNULL)
        while child.poll() is None:
            status = Path(f"/proc/{child.pid}/status").read_text().partition("VmHWM:")[2]
            peak = max(peak, 1024 * int(status.split()[0]) if status else 0)
            time.sleep(0.01)
        if child.returncode:
            sys.exit(f"{command} failed.")
    return time.perf_counter() - start, peak


def convert(arguments: str) -> str:
    return f"{sys.executable} -m omnipano convert {arguments}"


def v360(source: str, options: str, output: str, coding: str = FULL_CHROMA) -> str:
    return f"ffmpeg -v error -i {source} -vf v360={options}{coding} -q:v 2 {output}"


def mapim(width: int) -> str:
    """libvips has no projections, so its map is made beforehand, and not timed."""
    rays = pixel_directions(Equirect(width, width // 2, pitch=7, roll=3))
    u, v, _ = Equirect(width, width // 2).locate(rays)
    (torch.stack([u + 1, (v + 1) / 2], -1) * width / 2 - 0.5).numpy().tofile("map.raw")
    process(f"vips rawload map.raw map.v {width} {width // 2} 2 --format float")
    return f"vips mapim {width}.jpg out/v.jpg[Q=95] map.v --interpolate bicubic"


def compare(title: str, own: str, rounds: int, **peers: str) -> None:
    """Print each command's time and memory, and each peer's time over ours."""
    results = {}
    for _ in range(rounds):
        for name, command in {"ours": own, **peers}.items():
            shutil.rmtree("out", ignore_errors=True)
            Path("out").mkdir()
            results[name] = min(process(command), results.get(name, (math.inf,)))
    print(title)
    for name, (taken, peak) in results.items():
        ratio = taken / results["ours"][0]
        print(f"  {name}: {taken:.2f} s, {peak / GB:.2f} GB, ratio {ratio:.2f}", flush=True)


def commands(photo: Path, widths: list[int], only: list[str], rounds: int) -> None:
    # A photograph that is tiled twice looks like a stereo pair, so the kind is named.
    tilt = "--from equirect --pitch 7 --roll 3"
    for width in widths:
        source, output = f"{width}.jpg", "out/a.jpg"
        if "cube" in only:
            own = convert(f"{source} {output} --from equirect --to cube-strip")
            compare(f"{width} to a cube", own, rounds, ffmpeg=v360(source, CUBE, output))
        if "tilt" in only:
            peers = {"ffmpeg": v360(source, TILT, output)}
            peers["ffmpeg, 4:2:0"] = v360(source, TILT, output, "")
            if shutil.which("vips"):
                peers["vips"] = mapim(width)
            compare(f"{width} tilted", convert(f"{source} {output} {tilt}"), rounds, **peers)
    if "folder" in only:
        Path("tour").mkdir()
        write_tiled(photo, Path("tour/0.jpg"), 4096)
        for k in range(1, FOLDER):
            shutil.copy("tour/0.jpg", f"tour/{k}.jpg")
        peers = {"ffmpeg": v360("tour/%d.jpg", TILT, "out/%d.jpg")}
        peers["ffmpeg, 4:2:0"] = v360("tour/%d.jpg", TILT, "out/%d.jpg", "")
        compare(f"{FOLDER} tilts at 4096", convert(f"tour out {tilt}"), rounds, **peers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--widths", type=int, nargs="+", default=WIDTHS)
    parser.add_argument("--only", nargs="+", choices=JOBS, default=JOBS)
    args = parser.parse_args()
    photo = args.photo.resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for width in args.widths:
            write_tiled(photo, Path(f"{width}.jpg"), width)
        commands(photo, args.widths, args.only, args.rounds)


if __name__ == "__main__":
    main()
