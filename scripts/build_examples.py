"""Make the bundled photographs from the CC0 worlds of Debian's blender-data."""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path

import torch

from omnipano.sphere_core.files.atomic import write_files
from omnipano.sphere_core.files.reading import read_panorama
from omnipano.sphere_core.files.writing import WriteOptions, picture_writers
from omnipano.sphere_core.filters.colour import luminance, to_srgb
from omnipano.sphere_core.filters.spatial import dilate, erode
from omnipano.sphere_core.frames.frame import Frame
from omnipano.sphere_core.frames.metadata import Metadata, OpeningView
from omnipano.sphere_core.frames.tags import Tags
from omnipano.sphere_core.geometry import Equirect, pixel_directions
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.reproject import Reproject
from omnipano.sphere_core.steps.step import run_steps
from omnipano.sphere_core.steps.tone_map import ToneMap

EXAMPLES = Path(__file__).parents[1] / "assets" / "examples"
TOUR = EXAMPLES.with_name("example_tour")
CREDIT = Tags({"Artist": "Greg Zaal", "Copyright": "CC0, from HDRI Haven"})
DERIVED = {
    "hotel_room.jpg": Reproject(),
    "skybox_cross.jpg": Reproject(target="cube-cross", filter="smooth"),
    "photo.jpg": Reproject(
        target="perspective", width=640, height=480, fov=75, yaw=-40, filter="smooth"
    ),
}


def without_rings(light: torch.Tensor) -> torch.Tensor:
    """The source was scaled with a filter that rang below 0 beside its lamps. Close those gaps."""
    closed, peak = erode(dilate(light, 2), 2), dilate(light, 3)
    rang = (light < 0.3 * closed) & (light < 0.01 * peak) & (peak > 10)
    return torch.where(dilate(rang.any(1, keepdim=True).float(), 1) > 0, closed, light).clamp(min=0)


def tripod(sphere: Equirect) -> torch.Tensor:
    """The shape of a head and three legs, within 13° of the nadir."""
    x, y, z = pixel_directions(sphere).unbind(-1)
    away, bearing = (-y).acos().rad2deg(), torch.atan2(x, z)
    leg = (1.5 * bearing).sin().abs() * away < 1.6
    return ((away < 4) | (leg & (away < 13))).float()


def write(path: Path, frame: Frame, quality: int) -> None:
    """Replace a bundled picture."""
    write_files(picture_writers(path, frame, WriteOptions(quality)), replace=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", type=Path, help="/usr/share/blender/datafiles/studiolights/world")
    worlds = parser.parse_args().worlds
    light = without_rings(read_panorama(worlds / "interior.exr").pixels)
    light *= 0.25 / (luminance(light) + 1e-4).log().mean().exp()
    metadata = Metadata(tags=CREDIT, view=OpeningView(-15, -10, 0, 90))
    room = Frame(to_srgb(light / (1 + light)), Equirect.of(light), metadata=metadata)
    for name, step in DERIVED.items():
        write(EXAMPLES / name, run_steps([step], room, Report()), quality=92)
    quay = run_steps([ToneMap()], read_panorama(worlds / "sunset.exr"), Report())
    for name, (scene, pitch, roll) in {"room": (room, 6, -4), "quay": (quay, -3, 7)}.items():
        tilted = run_steps([Reproject(pitch=pitch, roll=roll)], scene, Report())
        pixels = tilted.pixels * (1 - 0.85 * tripod(tilted.require_sphere()))
        photo = replace(tilted, pixels=pixels, metadata=Metadata(tags=CREDIT))
        write(TOUR / f"{name}.jpg", photo, quality=89)
    shutil.copyfile(worlds / "sunset.exr", EXAMPLES / "sunset.exr")


if __name__ == "__main__":
    main()
