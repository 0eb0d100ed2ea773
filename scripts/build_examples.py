"""Make the bundled photographs from the CC0 worlds of Debian's blender-data."""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path

import torch

from omnipano.sphere_core.files.atomic import write_files
from omnipano.sphere_core.files.info import Info, View
from omnipano.sphere_core.files.picture import Picture
from omnipano.sphere_core.files.reading import read_picture
from omnipano.sphere_core.files.writing import picture_writers
from omnipano.sphere_core.filters.colour import luminance, to_srgb
from omnipano.sphere_core.filters.spatial import dilate, erode
from omnipano.sphere_core.frames.tags import Metadata
from omnipano.sphere_core.geometry import Equirect, pixel_directions
from omnipano.sphere_core.steps.reproject import Conversion
from omnipano.sphere_core.steps.tone_map import tone_map

EXAMPLES = Path(__file__).parents[1] / "assets" / "examples"
TOUR = EXAMPLES.with_name("example_tour")
CREDIT = Metadata({"Artist": "Greg Zaal", "Copyright": "CC0, from HDRI Haven"})
DERIVED = {
    "hotel_room.jpg": Conversion(),
    "skybox_cross.jpg": Conversion(target="cube-cross", filter="smooth"),
    "photo.jpg": Conversion(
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", type=Path, help="/usr/share/blender/datafiles/studiolights/world")
    worlds = parser.parse_args().worlds
    light = without_rings(read_picture(worlds / "interior.exr").colour)
    light *= 0.25 / (luminance(light) + 1e-4).log().mean().exp()
    info = Info(metadata=CREDIT, projection=Equirect.of(light), view=View(-15, -10, 0, 90))
    room = Picture(to_srgb(light / (1 + light)), info=info)
    for name, conversion in DERIVED.items():
        colour, holes = conversion(room.colour)
        own = info.converted(conversion, *room.size)
        picture = replace(room, colour=colour, holes=holes, info=own)
        write_files(picture_writers(EXAMPLES / name, picture, quality=92), replace=True)
    sunset = tone_map(read_picture(worlds / "sunset.exr").shown())
    for name, (colour, pitch, roll) in {
        "room": (room.colour, 6, -4),
        "quay": (sunset, -3, 7),
    }.items():
        shot = Conversion(pitch=pitch, roll=roll)(colour)[0] * (
            1 - 0.85 * tripod(Equirect.of(colour))
        )
        photo = Picture(shot, info=replace(info, view=None))
        write_files(picture_writers(TOUR / f"{name}.jpg", photo, quality=89), replace=True)
    shutil.copyfile(worlds / "sunset.exr", EXAMPLES / "sunset.exr")


if __name__ == "__main__":
    main()
