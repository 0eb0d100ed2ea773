"""`omnipano tour`."""

import argparse
import sys
from functools import partial
from pathlib import Path

from ..sphere_core.runtime.report import Report, listed
from .arguments import Commands


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "tour",
        help="make a web site of a folder of panoramas, with links from room to room",
        epilog="Titles, opening views and links are read from FOLDER/tour.json, which the first "
        "run writes. Edit that, or use the Save Tour node, and run again.",
    )
    parser.set_defaults(run=tour)
    add = parser.add_argument
    add("folder", metavar="FOLDER", type=Path, help="panoramas or stereo pairs, one for each room")
    add("output", metavar="OUT", type=Path, help="the site's folder, new or from an earlier run")
    add("--title", default="", help="(default: the last one given, or else the folder's name)")


def tour(args: argparse.Namespace) -> Path:
    """Build the site, and give its page. It is an error if any picture had to be left out."""
    if not args.folder.is_dir():
        raise NotADirectoryError(f"{args.folder} is not a folder. Name one that holds panoramas.")
    from tqdm import tqdm

    from ..sphere_core.folders.tour.site import build_site, plan_path_for
    from ..sphere_core.folders.tour.source import TourFolder

    plan_path, report = plan_path_for(args.folder, args.output), Report()
    folder = TourFolder(args.folder, plan_path, outputs=(args.output,))
    bar = partial(tqdm, unit="room", disable=None, leave=False)
    index, failed = build_site(folder, args.output, args.title, report, bar)
    report.note(f"Titles, opening views and links are in {plan_path}.")
    print("\n".join(report.lines), file=sys.stderr)
    if failed:
        raise ValueError(f"{index} was written without {listed(failed)}.")
    return index
