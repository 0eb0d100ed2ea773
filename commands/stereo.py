"""The options of `omnipano convert` that make a stereo pair from depth."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..sphere_core.choices import AUTO, BOTH_EYES, DEPTH_KINDS, USUAL_HEIGHT, USUAL_IPD
from . import video
from .arguments import amount

if TYPE_CHECKING:
    from ..sphere_core.steps.step import Step

SETTINGS = ("ipd", "layout", "camera_height", "depth_kind")


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the group of options for stereo."""
    add = parser.add_argument_group("stereo from depth").add_argument
    depth = "IN's depth: metres in floats, or grey with near white. For a folder, a folder of them"
    add("--stereo", type=Path, metavar="DEPTH", help=depth)
    ipd = f"between the eyes (default: {USUAL_IPD:g})"
    add("--ipd", type=amount, default=USUAL_IPD, metavar="MM", help=ipd)
    stacked = next(iter(BOTH_EYES))
    add("--layout", choices=BOTH_EYES, default=stacked, help=f"left eye first (default: {stacked})")
    height = f"over the floor (default: a float file's own, or else {USUAL_HEIGHT:g})"
    add("--camera-height", type=amount, default=0, metavar="METRES", help=height)
    add("--depth-kind", choices=DEPTH_KINDS, default=AUTO, help="(default: auto)")


def require_consistent(args: argparse.Namespace) -> None:
    """Refuse options that can't go with --stereo, or have no effect without it."""
    if not args.stereo:
        if given := [name for name in SETTINGS if getattr(args, name) != args.default_of(name)]:
            option = given[0].replace("_", "-")
            raise ValueError(f"--{option} is an option of --stereo. Add that, or leave it out.")
        return
    if not args.stereo.exists():
        raise FileNotFoundError(f"{args.stereo} doesn't exist. Check its name and folder.")
    if video.is_video(args.input):
        raise ValueError("--stereo takes pictures, not a video. Convert a folder of its frames.")
    if args.source not in (AUTO, "equirect") or args.target != "equirect" or args.eye != "mono":
        raise ValueError(
            "--stereo takes one equirectangular panorama, and makes two. Leave out --from, --to "
            "and --eye, and convert in two steps."
        )
    if args.input.is_dir() and not args.stereo.is_dir():
        raise ValueError("Each picture needs its own depth. Give --stereo a folder of depth maps.")
    depth, source = args.stereo.resolve(), args.input.resolve()
    if depth.is_relative_to(source):
        raise ValueError(
            "--stereo names the input, or a folder inside it. Keep the depth maps apart from the "
            "pictures, or they would be converted too."
        )
    if source.is_file() and depth == source.parent:
        raise ValueError("--stereo names the picture's own folder. Name the depth map's file.")


def step_after(steps: list["Step"], args: argparse.Namespace) -> "Step":
    """The step that runs the others, and then makes the pair."""
    from ..sphere_core.files.depth_maps import StereoWithFiles

    return StereoWithFiles(
        args.stereo, steps, args.ipd, args.layout, args.camera_height, args.depth_kind
    )
