"""`omnipano convert`."""

import argparse
import gc
import os
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..sphere_core.choices import AUTO, EYES, FACE_NAMINGS, FILTERS, HOLDS, KINDS
from ..sphere_core.runtime.report import Report
from . import stereo, video
from .arguments import Commands, amount, degrees, size, stops

if TYPE_CHECKING:
    from ..sphere_core.files.converting import Conversion
    from ..sphere_core.steps.step import Step

SUFFIXES = ("png", "jpg", "webp", "tif", "exr", "hdr")


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "convert",
        help="reproject, level, heal, balance or tone-map a picture, a folder of them, or a video",
        epilog=f"KIND: {', '.join(KINDS)}.",
    )
    parser.set_defaults(run=convert, default_of=parser.get_default)
    add = parser.add_argument
    add("input", metavar="IN", type=Path, help="a picture, any face of a cube, a folder or a video")
    files = f"a folder, a new {', '.join(SUFFIXES)} file, or for a video an mp4 file"
    add("output", metavar="OUT", type=Path, help=files)
    kind = {"choices": KINDS, "metavar": "KIND"}
    add(
        "--from", dest="source", **kind, default=AUTO, help="(default: what its tags and shape say)"
    )
    add("--to", dest="target", **kind, default="equirect", help="(default: equirect)")
    add("--size", type=size, default=(0, 0), metavar="WxH", help="(default: the source's density)")
    add("--yaw", type=degrees, default=0, help="degrees to the right")
    add("--pitch", type=degrees, default=0, help="degrees up")
    add("--roll", type=degrees, default=0, help="degrees clockwise")
    add("--fov", type=degrees, default=0, help="degrees across the result, or else the source")
    add("--from-fov", type=degrees, default=0, help="of the source, when both have one")
    add(
        "--level",
        action="store_true",
        help="undo the angles' tilt. With none, or only --roll 180, find it",
    )
    add("--eye", choices=EYES, default="mono", help="the half of a stereo pair to read, or both")
    add("--holds", choices=HOLDS, default=AUTO, help="depth and labels stay exact (default: auto)")
    add("--ideal-lenses", action="store_true", help="don't calibrate a dual fisheye")
    add("--lenses-from", type=Path, metavar="PHOTO", help="calibrate a dual fisheye on this one")
    add("--filter", choices=FILTERS, default="sharp", help="(default: sharp)")
    add("--faces", choices=FACE_NAMINGS, default="words", help="how cube-faces are named")
    add("--format", choices=SUFFIXES, help="for a folder (default: each picture's own)")
    add("--heal", type=Path, metavar="MASK", help="fill what is white in this picture")
    add("--heal-avoid", type=Path, metavar="MASK", help="never copy what is white in this picture")
    add(
        "--heal-nadir",
        type=nadir,
        metavar="auto|DEGREES",
        help="find and fill the tripod and its shadow, or fill all this near the camera's nadir",
    )
    add("--balance", action="store_true", help="set exposure and white, so that rooms agree")
    add("--balance-to", type=Path, metavar="PHOTO", help="balance to match this panorama")
    add("--balance-only", choices=("white", "exposure"), help="balance this, and keep the other")
    add("--exposure", type=stops, default=0, metavar="STOPS", help="brighter than --balance finds")
    add("--expand-hdr", action="store_true", help="rebuild clipped highlights and the sun")
    add("--strength", type=stops, default=0, metavar="STOPS", help="more than --expand-hdr adds")
    add("--sun", type=degrees, nargs=2, metavar=("YAW", "PITCH"), help="its place in the result")
    add("--sun-strength", type=stops, default=0, metavar="STOPS", help="more for the sun alone")
    add("--no-sun", action="store_true", help="expand the highlights, and add no sun")
    add("--tone-map", action="store_true", help="bring light into 0..1, whatever the format")
    add("--page", action="store_true", help="also write a web page that shows it, and in VR")
    add("--keep-location", action="store_true", help="keep GPS and place names")
    add("--gain-map", action="store_true", help="use an Ultra HDR JPEG's gain map")
    add("--half", action="store_true", help="write an EXR in half floats")
    add(
        "--clip", action="store_true", help="clip an HDR that goes to 8 or 16 bits: no tone mapping"
    )
    stereo.add_options(parser)
    video.add_options(parser)


def nadir(text: str) -> float | str:
    """The value of --heal-nadir."""
    return AUTO if text.lower() == AUTO else amount(text)


def convert(args: argparse.Namespace) -> str:
    """Convert a file or a folder. The paths that were written are printed, one to a line."""
    stereo.require_consistent(args)
    video.require_consistent(args)
    _require_consistent(args)
    if args.input.is_dir() or video.is_video(args.input):
        # Codecs then run beside torch, whose idle threads must sleep, not spin.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    gc.disable()  # Searching torch's objects for garbage, now and at the exit, takes a second.
    from ..sphere_core.files.converting import convert_file
    from ..sphere_core.files.formats import image_format

    gc.freeze()
    gc.enable()
    if args.input.is_dir():
        return _convert_folder(args, _conversion_of(args))
    report = Report()
    if video.is_video(args.input):
        written = [video.convert(args, _steps_of(args), report)]
    else:
        if all(args.size):
            image_format(args.output, *args.size)
        written = convert_file(args.input, args.output, _conversion_of(args), report)
    for line in report.lines:
        print(line, file=sys.stderr)
    return "\n".join(map(str, written))


def _convert_folder(args: argparse.Namespace, conversion: "Conversion") -> str:
    """End with the summary, as an error if any picture is left without its result."""
    from tqdm import tqdm

    from ..sphere_core.folders.conversion import FolderConversion

    suffix = args.format and f".{args.format}"
    job = FolderConversion(args.input, args.output, suffix, conversion, _settings_of(args))
    log = partial(tqdm.write, file=sys.stderr)
    for path in job.run(log, partial(tqdm, unit="picture", disable=None, leave=False)):
        tqdm.write(str(path))
    for line in job.summary.details():
        log(line)
    if not job.summary.is_complete:
        raise ValueError(job.summary.headline())
    log(job.summary.headline())
    return ""


def _settings_of(args: argparse.Namespace) -> dict[str, object]:
    """The options that bear on every result, with a file's content in place of its path.

    Defaults are left out, so that an option of a later release makes no result stale.
    """
    from ..sphere_core.folders.contents import files_of, scan
    from ..sphere_core.folders.fingerprints import Fingerprint

    ignored = {"input", "output", "format", "half"}  # The last two count file by file.
    if args.target != "cube-faces":
        ignored.add("faces")
    settings = {}
    for name, value in vars(args).items():
        if name in ignored or value == args.default_of(name):
            continue
        if name == "stereo":
            value = Fingerprint.of([each.path for each in scan(value).pictures]).digest
        elif isinstance(value, Path) and not value.is_file():
            raise FileNotFoundError(f"{value} doesn't exist. Check its name and folder.")
        elif isinstance(value, Path):
            value = Fingerprint.of(files_of(value)).digest
        settings[name] = value
    return settings


def _require_consistent(args: argparse.Namespace) -> None:
    """Refuse an option that the others would leave with no effect."""
    format = args.format
    if not args.input.is_dir():
        suffix = args.output.suffix.lower().removeprefix(".")
        format = {"jpeg": "jpg", "tiff": "tif"}.get(suffix, suffix)
    if args.format not in (None, format):
        raise ValueError(
            f"--format is for a folder, and {args.output.name} names another format. End that "
            f"name in .{args.format}, or leave the option out."
        )
    if args.page and args.input.is_dir():
        raise ValueError("--page is for one file. For a folder's site, run `omnipano tour` on OUT.")
    if args.heal_avoid and not (args.heal or args.heal_nadir):
        raise ValueError("--heal-avoid needs something to heal. Add --heal or --heal-nadir.")
    if args.half and format not in ("exr", None):
        raise ValueError("--half is for EXR files. Write an exr file, or leave the option out.")
    if args.expand_hdr and (args.target != "equirect" or format not in ("exr", "hdr")):
        raise ValueError("--expand-hdr makes a whole panorama of floats. Write an exr or hdr file.")
    if args.expand_hdr and args.tone_map:
        raise ValueError("--tone-map would undo --expand-hdr. Leave one of them out.")
    if args.exposure and not _balances(args):
        raise ValueError("--exposure is an option of --balance. Add that, or leave it out.")
    if not args.expand_hdr and (args.strength or args.sun or args.sun_strength or args.no_sun):
        raise ValueError("--strength and the sun's options are for --expand-hdr. Add that.")
    if args.no_sun and (args.sun or args.sun_strength):
        raise ValueError("--no-sun leaves no sun to set. Leave it out, or the sun's other options.")
    if args.sun and abs(args.sun[1]) > 90:
        raise ValueError("--sun takes a yaw, and then a pitch from -90 to 90.")


def _balances(args: argparse.Namespace) -> bool:
    return bool(args.balance or args.balance_to or args.balance_only)


def _conversion_of(args: argparse.Namespace) -> "Conversion":
    from ..sphere_core.files.converting import Conversion
    from ..sphere_core.files.publishing import ALL_TAGS, NO_LOCATION, Publication
    from ..sphere_core.files.reading import Reading
    from ..sphere_core.files.skybox import ENGINES
    from ..sphere_core.files.writing import WriteOptions

    reading = Reading(args.holds, gain_map=args.gain_map, both_eyes=args.eye != "mono")
    publication = Publication(
        options=WriteOptions(half=args.half),
        face_names=ENGINES[args.faces] if args.target == "cube-faces" else (),
        camera_tags=ALL_TAGS if args.keep_location else NO_LOCATION,
        clip=args.clip,
        page=args.page,
    )
    return Conversion(args.source, reading, _steps_of(args), publication)


def _steps_of(args: argparse.Namespace) -> list["Step"]:
    """The steps in their order. Each module is imported only if it is used, to start sooner."""
    from ..sphere_core.files.reading import read_panorama, read_picture
    from ..sphere_core.steps.reproject import Reproject
    from ..sphere_core.steps.tone_map import ToneMap

    reproject = Reproject(
        args.source,
        args.target,
        width=args.size[0],
        height=args.size[1],
        yaw=args.yaw,
        pitch=args.pitch,
        roll=args.roll,
        fov=args.fov,
        source_fov=args.from_fov,
        level=args.level,
        eye=args.eye,
        filter=args.filter,
        calibrate=not args.ideal_lenses,
        lenses_from=args.lenses_from and read_picture(args.lenses_from),
    )
    steps: list[Step] = []
    turns_over = args.level and not args.pitch and abs(args.roll) == 180  # which is no measurement
    finds_tilt = turns_over or (args.level and not (args.pitch or args.roll))
    if args.heal or args.heal_nadir or _balances(args) or finds_tilt or args.stabilise:
        onto_sphere, reproject = reproject.through_sphere()
        steps.append(onto_sphere)
    if args.heal or args.heal_nadir:
        from ..sphere_core.files.masks import HealWithFiles

        steps.append(HealWithFiles(args.heal, args.heal_avoid, args.heal_nadir))
    if turns_over:
        has_mask = args.heal or args.heal_avoid  # which was painted on the picture as it came
        steps.insert(len(steps) if has_mask else 1, Reproject(roll=180, filter=args.filter))
        reproject = replace(reproject, roll=0)
    if _balances(args):
        from ..sphere_core.steps.balance import BOTH, Balance

        reference = args.balance_to and read_panorama(args.balance_to)
        steps.append(Balance(args.balance_only or BOTH, args.exposure, reference))
    if args.stabilise:
        steps.append(video.stabiliser(args, level=finds_tilt))
        steps.append(replace(reproject, level=bool(reproject.yaw)) if finds_tilt else reproject)
    elif finds_tilt:
        from ..sphere_core.steps.level import Level

        steps.append(Level(output=reproject))
    else:
        steps.append(reproject)
    if args.expand_hdr:
        from ..sphere_core.geometry.projection import Aimed
        from ..sphere_core.steps.expand_hdr import ExpandHDR

        sun = args.sun and Aimed(yaw=args.sun[0], pitch=args.sun[1])
        steps.append(
            ExpandHDR(args.strength, sun, finds_sun=not args.no_sun, sun_stops=args.sun_strength)
        )
    if args.tone_map:
        steps.append(ToneMap())
    return [stereo.step_after(steps, args)] if args.stereo else steps
