"""`omnipano install`: make a pip-installed pack visible to ComfyUI."""

import argparse
import os
import sys
from pathlib import Path

from .arguments import Commands

PACK = Path(__file__).resolve().parents[1]
SIGN = Path("sphere_core", "geometry", "icosahedron.py")  # that a folder holds this pack


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("install", help="link the pack into a ComfyUI")
    parser.set_defaults(run=install)
    parser.add_argument("comfyui", metavar="COMFYUI", type=Path, help="the folder of custom_nodes")


def install(args: argparse.Namespace) -> Path:
    """A link, so that upgrading with pip upgrades the nodes too."""
    roots = (args.comfyui, args.comfyui / "ComfyUI")  # the second is in a portable install
    folders = (root / "custom_nodes" for root in roots)
    folder: Path | None = next((each for each in folders if each.is_dir()), None)
    if folder is None:
        raise FileNotFoundError(f"{args.comfyui} has no custom_nodes. Name ComfyUI's own folder.")
    for entry in (entry for entry in folder.iterdir() if entry.suffix != ".disabled"):
        if entry.resolve() == PACK:
            return entry
        if (entry / SIGN).exists():
            raise FileExistsError(
                f"{entry} is omnipano already, and two would clash. Keep it, or move it away."
            )
    link = folder / "omnipano"
    if os.path.lexists(link):
        raise FileExistsError(f"{link} is in the way. Move it, or delete it if it is a dead link.")
    if sys.platform == "win32":  # a junction needs no special rights, as a symbolic link does
        import _winapi

        _winapi.CreateJunction(str(PACK), str(link.absolute()))
    else:
        link.symlink_to(PACK, target_is_directory=True)
    return link
