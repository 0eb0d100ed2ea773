"""`omnipano convert`."""

import argparse
import gc
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..sphere_core.choices import EYES, FACE_NAMINGS, FILTERS, KINDS
from .arguments import Commands, amount, degrees, size

if TYPE_CHECKING:
    from ..sphere_core.files.converting import Say
    from ..sphere_core.files.picture import Picture

SUFFIXES = ("png", "jpg", "webp", "tif", "exr", "hdr")


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "convert",
        help="reproject, level, heal or tone-map a picture, or a folder of them",
        epilog=f"KIND: {', '.join(KINDS)}.",
    )
    parser.set_defaults(run=convert)
    add = parser.add_argument
    add("input", metavar="IN", type=Path, help="a picture, any one face of a cube, or a folder")
    add("output", metavar="OUT", type=Path, help=f"a folder, or a new {', '.join(SUFFIXES)} file")
    kind = {"choices": KINDS, "metavar": "KIND"}
    add("--from", dest="source", **kind, help="(default: equirect)")
    add("--to", dest="target", **kind, default="equirect", help="(default: equirect)")
    add("--size", type=size, default=(0, 0), metavar="WxH", help="(default: the source's density)")
    add("--yaw", type=degrees, default=0, help="degrees to the right")
    add("--pitch", type=degrees, default=0, help="degrees up")
    add("--roll", type=degrees, default=0, help="degrees clockwise")
    add("--fov", type=degrees, default=0, help="degrees across the result, or else the source")
    add("--from-fov", type=degrees, default=0, help="of the source, when both have one")
    add("--level", action="store_true", help="undo the tilt: that of the angles, or else find it")
    add("--eye", choices=EYES, default="mono", help="the half of a stereo pair to read, or both")
    add("--filter", choices=FILTERS, default="sharp", help="(default: sharp)")
    add("--faces", choices=FACE_NAMINGS, default="words", help="how cube-faces are named")
    add("--format", choices=SUFFIXES, help="for a folder (default: each picture's own)")
    add("--heal", type=Path, metavar="MASK", help="fill what is white in this picture")
    add("--heal-nadir", type=amount, metavar="DEGREES", help="fill all this near to straight down")
    add("--expand-hdr", action="store_true", help="rebuild clipped highlights and the sun")
    add("--gain-map", action="store_true", help="use an Ultra HDR JPEG's gain map")
    add("--half", action="store_true", help="write an EXR in half floats")
    add(
        "--clip", action="store_true", help="clip an HDR that goes to 8 or 16 bits: no tone mapping"
    )


def convert(args: argparse.Namespace) -> str:
    gc.disable()  # Searching torch's objects for garbage, now and at the exit, takes a second.
    from ..sphere_core.files.converting import Job, convert_file, convert_folder
    from ..sphere_core.files.skybox import ENGINES
    from ..sphere_core.steps.reproject import Conversion

    gc.freeze()
    gc.enable()
    (width, height), aim = args.size, (args.yaw, args.pitch, args.roll)
    options = args.fov, args.from_fov, args.level, args.eye, args.filter
    conversion = Conversion(args.source or "equirect", args.target, width, height, *aim, *options)
    suffix = (args.format and f".{args.format}") if args.input.is_dir() else args.output.suffix
    if args.expand_hdr and (args.target != "equirect" or suffix not in (".exr", ".hdr")):
        raise ValueError("--expand-hdr makes a whole panorama of floats. Write an exr or hdr file.")
    job = Job(
        conversion,
        ENGINES[args.faces],
        kind_is_given=bool(args.source),
        gain_map=args.gain_map,
        half=args.half,
        clip=args.clip,
        mend=partial(_healed, args.heal, args.heal_nadir) if args.heal or args.heal_nadir else None,
        finish=_expanded if args.expand_hdr else None,
    )
    if not args.input.is_dir():
        files = convert_file(args.input, args.output, job, partial(print, file=sys.stderr))
        return "\n".join(map(str, files))

    from tqdm import tqdm

    say = partial(tqdm.write, file=sys.stderr)
    written = convert_folder(
        args.input, args.output, suffix, job, say, partial(tqdm, unit="picture")
    )
    return "\n".join(map(str, written))


def _healed(file: Path | None, nadir: float | None, picture: "Picture", say: "Say") -> "Picture":
    from ..sphere_core.files.reading import read_picture
    from ..sphere_core.filters.spatial import scale
    from ..sphere_core.geometry import Equirect
    from ..sphere_core.steps.heal import heal, is_surrounded, nadir_mask

    mask = nadir_mask(Equirect.of(picture.colour), nadir or 0)
    if file:
        painted = read_picture(file).colour[:, :1].clamp(0, 1)
        Equirect.of(painted)
        painted = painted * (painted > 0.1)  # less a JPEG's noise
        mask = mask.maximum(scale(painted, mask.shape[-2:]))
    if picture.holes is not None and not is_surrounded(mask, picture.holes):
        say("Not healed: the picture is missing around that place, so there is nothing to copy.")
        return picture
    holes = None if picture.holes is None else picture.holes * (1 - mask)
    return replace(picture, colour=heal(picture.colour, mask), holes=holes)


def _expanded(picture: "Picture", say: "Say") -> "Picture":
    from ..sphere_core.steps.expand_hdr import expand, remark_on

    colour, sun = expand(picture.shown())
    say(remark_on(sun))
    return replace(picture, colour=colour, bits=32, linear=False)
