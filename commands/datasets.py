"""`omnipano dataset`. Run a command again to resume it, or another to add to the same dataset."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..omni_core.any2omni import defaults
from ..sphere_core.choices import AUTO, DEPTH_KINDS
from .arguments import Commands, amount, natural, positive

if TYPE_CHECKING:
    from ..sphere_core.datasets.copies import Captioner, Copies
    from ..sphere_core.datasets.placing import Job


def add_commands(commands: Commands) -> None:
    kinds = commands.add_parser("dataset", help="build a dataset").add_subparsers(required=True)
    common = argparse.ArgumentParser(add_help=False)
    add = common.add_argument
    add("--width", type=partial(natural, least=64, most=8192), default=1024, help="(default: 1024)")
    add("--seed", type=natural, default=0)
    copied = argparse.ArgumentParser(add_help=False, parents=[common])
    add = copied.add_argument
    add("-o", "--output", type=Path, required=True, help="a new folder, or a dataset to add to")
    add("--turns", type=partial(natural, least=1, most=64), default=1, help="ways to turn each")
    described = argparse.ArgumentParser(add_help=False, parents=[copied])
    _add_model(described, "captioner", defaults.CAPTIONER, defaults.NONE)

    parser = kinds.add_parser(
        "folder", parents=[described], help="text, inpaint and outpaint pairs"
    )
    parser.set_defaults(run=from_folder)
    parser.add_argument("folder", metavar="PANORAMAS", type=Path, help="with .txt captions or not")
    tasks = defaults.GENERATION_TASKS
    parser.add_argument("--tasks", nargs="+", choices=(*tasks, "light"), default=tasks)

    parser = kinds.add_parser("pairs", parents=[described], help="pairs from two folders, by name")
    parser.set_defaults(run=from_pairs)
    add = parser.add_argument
    add("task", choices=defaults.PAIRED_TASKS)
    add("inputs", metavar="INPUTS", type=Path, help="the maps, or the panoramas before the edit")
    add("results", metavar="RESULTS", type=Path, help="the panoramas to learn, with the same names")
    add("--instruction", default="", help="for every edit (default: its own .txt)")
    add("--depth-kind", choices=DEPTH_KINDS, default=AUTO, help="of the maps (default: auto)")

    parser = kinds.add_parser("structured3d", parents=[described], help="pairs from Structured3D")
    parser.set_defaults(run=from_structured3d)
    parser.add_argument("root", metavar="ROOT", type=Path, help="the folder that holds scene_*")

    parser = kinds.add_parser("objects", parents=[copied], help="removal and addition pairs")
    parser.set_defaults(run=from_objects)
    add = parser.add_argument
    add("folder", metavar="PANORAMAS", type=Path)
    _add_model(parser, "detector", defaults.DETECTOR, "facebook/detr-resnet-50")
    _add_model(parser, "segmenter", defaults.SEGMENTER, defaults.BOXES)
    _add_model(parser, "inpainter", defaults.INPAINTER, defaults.PATCHES)
    add("--classes", default=defaults.CLASSES, help="for a detector with an open vocabulary")
    add("--threshold", type=amount, default=0.0, help="the detector's least score")

    parser = kinds.add_parser("rooms", parents=[common], help="rendered rooms, for all nine tasks")
    parser.set_defaults(run=from_rooms)
    add = parser.add_argument
    add("-o", "--output", type=Path, default=Path("rooms"), help="(default: rooms)")
    add("--count", type=positive, default=100, help="how many rooms (default: 100)")

    parser = kinds.add_parser("review", help="draw contact sheets, and reject by their codes")
    parser.set_defaults(run=review)
    add = parser.add_argument
    add("dataset", metavar="DATASET", type=Path)
    add("--reject", default="", metavar="CODES", help="such as 3fa07,c41be")
    add("--restore", default="", metavar="CODES")
    add("--sheets", type=positive, nargs="+", help="which to draw (default: all)")


def _add_model(parser: argparse.ArgumentParser, role: str, default: str, other: str) -> None:
    words = f"a hub name or a path, or {other} (default: {default})"
    parser.add_argument(f"--{role}", default=default, metavar="NAME", help=words)


def _copies(args: argparse.Namespace) -> "Copies":
    from ..sphere_core.datasets.copies import Copies

    return Copies(args.width, args.turns, args.seed)


def _captioner(args: argparse.Namespace) -> "Captioner | None":
    from ..omni_core.any2omni.pretrained import choose_captioner
    from ..sphere_core.runtime.devices import best_device

    return choose_captioner(args.captioner, device=best_device())


def name_left_out(*folders: Path) -> None:
    """Say which of the folders' files won't be used."""
    from ..sphere_core.datasets.manifest import left_out_of

    if remarks := left_out_of(*folders):
        print(remarks, file=sys.stderr)


def _build(output: Path, jobs: Sequence["Job"], *folders: Path) -> Path:
    from tqdm import tqdm

    from ..sphere_core.datasets.building import build_dataset, summarise

    name_left_out(*folders)
    print(summarise(build_dataset(output, jobs, partial(tqdm, leave=False))), file=sys.stderr)
    return output


def from_folder(args: argparse.Namespace) -> Path:
    from ..omni_core.any2omni.generation_pairs import folder_jobs

    return _build(
        args.output,
        folder_jobs(args.folder, _copies(args), args.tasks, _captioner(args)),
        args.folder,
    )


def from_pairs(args: argparse.Namespace) -> Path:
    from ..omni_core.any2omni.given_pairs import paired_jobs

    settings = args.task, _copies(args), args.instruction, _captioner(args), args.depth_kind
    return _build(
        args.output, paired_jobs(args.inputs, args.results, *settings), args.inputs, args.results
    )


def from_structured3d(args: argparse.Namespace) -> Path:
    from ..omni_core.any2omni.given_pairs import structured3d_jobs

    return _build(args.output, structured3d_jobs(args.root, _copies(args), _captioner(args)))


def from_objects(args: argparse.Namespace) -> Path:
    from ..omni_core.any2omni.object_pairs import Tools, object_jobs
    from ..omni_core.any2omni.pretrained import HubDetector, HubInpainter, HubSegmenter

    detector = HubDetector(args.detector, args.classes, args.threshold)
    tools = Tools(detector, HubSegmenter(args.segmenter), HubInpainter(args.inpainter))
    return _build(args.output, object_jobs(args.folder, _copies(args), tools), args.folder)


def from_rooms(args: argparse.Namespace) -> Path:
    from ..omni_core.rooms.jobs import room_jobs

    return _build(args.output, room_jobs(args.output, args.seed, args.count, args.width))


def review(args: argparse.Namespace) -> Path:
    from tqdm import tqdm

    from ..sphere_core.datasets.cards import page_count
    from ..sphere_core.datasets.review import judge
    from ..sphere_core.datasets.sheets import contact_sheets
    from ..sphere_core.files.atomic import write_files
    from ..sphere_core.files.eight_bit import pillow_writer

    judged = judge(args.dataset, args.reject, args.restore)
    print(judged.summary(), file=sys.stderr)
    folder: Path = args.dataset / "contact_sheets"
    pages = args.sheets or range(1, page_count(judged.cards) + 1)
    for page, sheet in zip(tqdm(pages), contact_sheets(judged.cards, pages), strict=True):
        writer = pillow_writer(sheet, "JPEG", quality=90)
        write_files({folder / f"sheet_{page:04}.jpg": writer}, replace=True)
    return folder
