"""Make the bundled photographs from the CC0 worlds of Debian's blender-data."""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path

import torch

from omnipano.sphere_core.files.atomic import write_files
from omnipano.sphere_core.files.images import read_picture
from omnipano.sphere_core.files.info import Info, View
from omnipano.sphere_core.files.metadata import Metadata
from omnipano.sphere_core.files.picture import Picture
from omnipano.sphere_core.files.writing import picture_writers
from omnipano.sphere_core.geometry import Equirect
from omnipano.sphere_core.image.colour import to_srgb
from omnipano.sphere_core.image.conversion import Conversion
from omnipano.sphere_core.image.filters import dilate, erode

EXAMPLES = Path(__file__).parents[1] / "assets" / "examples"
CREDIT = Metadata({"Artist": "Greg Zaal", "Copyright": "CC0, from HDRI Haven"})
DERIVED = {
    "hotel_room.jpg": Conversion(),
    "skybox_cross.jpg": Conversion(target="cube-cross"),
    "photo.jpg": Conversion(target="perspective", width=640, height=480, fov=75, yaw=-40),
}


def without_rings(light: torch.Tensor) -> torch.Tensor:
    """The source was scaled with a filter that rang below 0 beside its lamps. Close those gaps."""
    closed, peak = erode(dilate(light, 2), 2), dilate(light, 3)
    rang = (light < 0.3 * closed) & (light < 0.01 * peak) & (peak > 10)
    return torch.where(dilate(rang.any(1, keepdim=True).float(), 1) > 0, closed, light).clamp(min=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", type=Path, help="/usr/share/blender/datafiles/studiolights/world")
    worlds = parser.parse_args().worlds
    light = without_rings(read_picture(worlds / "interior.exr").colour)
    luminance = (light * torch.tensor([0.2126, 0.7152, 0.0722])[:, None, None]).sum(1)
    light *= 0.25 / (luminance + 1e-4).log().mean().exp()
    info = Info(metadata=CREDIT, projection=Equirect.of(light), view=View(-15, -10, 0, 90))
    room = Picture(to_srgb(light / (1 + light)), info=info)
    for name, conversion in DERIVED.items():
        colour, holes = conversion(room.colour)
        own = info.converted(conversion, *room.size)
        picture = replace(room, colour=colour, holes=holes, info=own)
        write_files(picture_writers(EXAMPLES / name, picture, quality=92), replace=True)
    shutil.copyfile(worlds / "sunset.exr", EXAMPLES / "sunset.exr")


if __name__ == "__main__":
    main()
