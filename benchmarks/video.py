"""Measure `omnipano convert` on videos.

`speed` sets it beside FFmpeg's `v360` with the same encoder. `memory` runs it on 30 and on 300
frames at 5760 wide, less the encoder. `flicker` heals a still camera's clip, and compares the fill
with its floor.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import GB
from whole_jobs import convert, process

from support.sphere import cap
from support.videos import ffmpeg, frame_times, probe, read_video

ENCODER = "-c:v libx264 -preset veryfast -crf 18"
SPEED_JOBS = ("tags", "turn", "view", "moving")
QUIET = "ffmpeg -v error -y -i"
# The command, with each frame that is ready for the encoder dropped there.
WITHOUT_ENCODER = """
import collections, sys
from omnipano.cli import main
from omnipano.sphere_core.files.video import tracks
def drop(stream, frames):
    collections.deque(frames, maxlen=0)
    sys.exit()
tracks._encoded = drop
main(sys.argv[1:])
"""


def speed(clip: Path, folder: Path, width: int, frames: int, only: list[str]) -> None:
    """In a `moving` turn, FFmpeg is told each frame's yaw, while we also track the camera."""
    source, script = folder / "in.mp4", folder / "turns.txt"
    size = f"{width}x{width // 2}"
    ffmpeg("-i", clip, "-frames:v", frames, "-s", size, "-an", *ENCODER.split(), source)
    script.write_text("".join(f"{time} v360 yaw 0.5;\n" for time in frame_times(source)))
    turn = "v360=e:e:yaw=30:pitch=10:interp=cubic"
    flat = "v360=e:flat:w=1280:h=720:h_fov=90:v_fov=58.7:interp=cubic"
    jobs = {
        "tags": ("", "-c copy"),
        "turn": ("--yaw 30 --pitch 10", f"-vf {turn} {ENCODER}"),
        "view": ("--to perspective --size 1280x720", f"-vf {flat} {ENCODER}"),
        "moving": (
            "--stabilise lock --yaw 30 --pitch 10",
            f"-vf sendcmd=f={script},{turn} {ENCODER}",
        ),
    }
    for name in only:
        own, peer = jobs[name]
        ours, peak = process(convert(f"{source} {folder}/{name}.mp4 {own}"))
        theirs, their_peak = process(f"{QUIET} {source} {peer} {folder}/peer.mp4")
        print(
            f"{name}: {ours:.1f} s, {peak / GB:.2f} GB; ffmpeg {theirs:.1f} s, "
            f"{their_peak / GB:.2f} GB; ratio {theirs / ours:.2f}",
            flush=True,
        )


def memory(clip: Path, folder: Path, samples: str, counts: list[int]) -> None:
    short, program = folder / "short.mp4", folder / "convert.py"
    coding = ["-pix_fmt", samples, "-preset", "superfast"]
    ffmpeg("-i", clip, "-frames:v", 30, "-s", "5760x2880", "-an", *coding, short)
    program.write_text(WITHOUT_ENCODER)
    for count in counts:
        source = folder / f"{count}.mp4"
        ffmpeg("-stream_loop", count // 30 - 1, "-i", short, "-c", "copy", source)
        words = f"{source} {folder}/out.mp4 --heal-nadir 15 --balance --stabilise smooth --level"
        _, peak = process(f"{sys.executable} {program} convert {words}")
        print(f"{count} frames: {peak / GB:.2f} GB", flush=True)


def flicker(clip: Path, folder: Path, radius: float) -> None:
    healed = folder / "healed.mp4"
    process(convert(f"{clip} {healed} --heal-nadir {radius} --duration 2"))
    width = probe(healed)["streams"][0]["width"]
    changes = 255 * read_video(healed).diff(dim=0).abs_().mean((0, 1))[: width // 2]
    fill = cap(width, 0, -90, radius)[0, 0]
    floor = cap(width, 0, -90, 2 * radius)[0, 0] & ~fill
    means = np.round([float(changes[part].mean()) for part in (fill, floor)], 3)
    print(f"Mean change from frame to frame, of 255: fill {means[0]}, floor {means[1]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("speed", "memory", "flicker"))
    parser.add_argument("clip", type=Path, help="a 360 video, with no space in its path")
    parser.add_argument("--width", type=int, default=1920, help="for speed")
    parser.add_argument("--frames", type=int, nargs="+", help="for memory, multiples of 30")
    parser.add_argument("--only", nargs="+", choices=SPEED_JOBS, default=SPEED_JOBS)
    parser.add_argument("--samples", default="yuv420p", help="for memory: a pixel format")
    parser.add_argument("--radius", type=float, default=15, help="for flicker")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if args.job == "speed":
            speed(args.clip, Path(name), args.width, (args.frames or [150])[0], args.only)
        elif args.job == "memory":
            memory(args.clip, Path(name), args.samples, args.frames or [30, 300])
        else:
            flicker(args.clip, Path(name), args.radius)


if __name__ == "__main__":
    main()
