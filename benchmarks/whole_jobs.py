"""Time whole jobs with default settings beside their peers: the command, and nodes through /prompt.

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
import psutil
import torch
from measuring import GB, peak_growth
from PIL import Image

from omnipano.sphere_core.geometry import Equirect, pixel_directions

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from harness.server import Server, serve
from support.graphs import node, ours

WIDTHS = 2560, 8192  # the second has ten times the pixels
TILT, CUBE = "e:e:pitch=7:roll=3:interp=cubic", "e:c6x1:interp=cubic"
FULL_CHROMA = ",scale,format=yuvj444p"  # as we write it. FFmpeg still warps the half-size planes.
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


def graphs(name: str) -> dict[str, dict]:
    """The last node of each is the one that is timed. All before it are cached."""
    given = {"panorama": ["l", 0]}
    load, aim = {"l": ours("Load", image=name)}, {"camera": ["c", 0]}
    lens = {"yaw": 30, "pitch": 0, "roll": 0, "fov": 45, "width": 1024, "height": 1024}
    view = {
        **load,
        "c": ours("Camera", **lens),
        "v": ours("ExtractView", **given, **aim),
        "i": node("ImageInvert", image=["v", 0]),
    }
    return {
        "Load": {"x": ours("Load", image=name)},
        "stock Load": {"x": node("LoadImage", image=name)},
        "Save": {**load, "x": ours("Save", **given, format="auto")},
        "stock Save": {**load, "x": node("SaveImage", images=["l", 0], filename_prefix="a")},
        "Preview": {**load, "x": ours("Preview", **given)},
        "stock Preview": {**load, "x": node("PreviewImage", images=["l", 0])},
        "Insert View": {**view, "x": ours("InsertView", view=["i", 0], **given, **aim)},
        "Reproject": {
            **load,
            "x": ours("Reproject", image=["l", 0], pitch=7, roll=3, filter="sharp"),
        },
        "Level": {
            **load,
            "t": ours("Reproject", image=["l", 0], pitch=7, roll=3),
            "x": ours("Level", panorama=["t", 0]),
        },
        "Heal": {**load, "x": ours("Heal", **given)},
        "Balance": {**load, "x": ours("Balance", **given, adjust="exposure and white", exposure=0)},
        "Expand HDR": {**load, "x": ours("ExpandHDR", **given)},
        "Tone Map": {**load, "x": ours("ToneMap", image=["l", 0])},
    }


def with_end(graph: dict, source: str) -> dict:
    """An output node that costs nothing, unless the graph has one."""
    if graph[source]["class_type"].removeprefix("OmniPano").startswith(("Save", "Preview")):
        return graph
    size = node("GetImageSize", image=[source, 0])
    return {**graph, "size": size, "end": node("PreviewAny", source=["size", 0])}


def timed(server: Server, graph: dict) -> tuple[float, int]:
    """The seconds of a graph's last node by the server's own clock, and the memory that it adds."""
    *before, _ = graph
    earlier = {key: graph[key] for key in before}
    blank = {"b": node("EmptyImage", width=8, height=8, batch_size=1, color=0)}
    server.call("/free", {"free_memory": True})
    for _ in range(2):  # the cache is freed after the first
        server.wait(server.queue(with_end(earlier or blank, (before or "b")[-1])))

    def run() -> None:
        ids.append(server.queue(with_end(graph, "x")))
        server.wait(ids[0])

    ids = []
    _, peak = peak_growth(run, psutil.Process(server.process.pid))
    (_, first), *_, (_, last) = server.call(f"/history/{ids[0]}")[ids[0]]["status"]["messages"]
    return (last["timestamp"] - first["timestamp"]) / 1000, peak


def nodes(widths: list[int], only: list[str], rounds: int) -> None:
    with serve(Path.cwd(), Path("output").absolute(), options=["--cache-classic"]) as server:
        for width in widths:
            shutil.copy(f"{width}.jpg", "input")
            for title, graph in graphs(f"{width}.jpg").items():
                if title in only or not only:
                    times, peaks = zip(*(timed(server, graph) for _ in range(rounds)), strict=True)
                    print(
                        f"{width} {title}: {min(times):.2f} s, {max(peaks) / GB:.2f} GB", flush=True
                    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("interface", choices=("command", "nodes"))
    parser.add_argument("photo", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--widths", type=int, nargs="+", default=WIDTHS)
    parser.add_argument(
        "--only", nargs="+", default=(), help="these nodes, or cube, tilt and folder"
    )
    args = parser.parse_args()
    photo = args.photo.resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for width in args.widths:
            write_tiled(photo, Path(f"{width}.jpg"), width)
        if args.interface == "command":
            commands(photo, args.widths, args.only or ["cube", "tilt", "folder"], args.rounds)
        else:
            nodes(args.widths, args.only, args.rounds)


if __name__ == "__main__":
    main()
