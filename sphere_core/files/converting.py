"""Convert a file to another projection or format."""

from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from ..conversion import Conversion
from ..geometry import PartialEquirect
from .atomic import require_writable
from .gpano import Crop, make_tags, number
from .images import read_panorama, read_picture
from .picture import Picture, image_format
from .publishing import Publication
from .skybox import face_paths, read_faces
from .writing import write_picture


def convert_file(source: Path, output: Path, conversion: Conversion) -> list[Path]:
    """Keep the depth where the format has it, tag what is equirectangular, and list the files."""
    paths = face_paths(output) if conversion.target == "cube-faces" else [output]
    floats = 32 in image_format(output).bits
    for path in paths:
        require_writable(path)
    if conversion.source == "cube-faces":
        picture = read_faces(source)
    elif (conversion.source, conversion.eye) == ("equirect", "mono"):
        picture = read_panorama(source)
    else:
        picture = read_picture(source)
    _, target = conversion.projections(picture.colour.shape[-1], picture.colour.shape[-2])
    image_format(output, target.width // len(paths), target.height)

    turn = -conversion.yaw if conversion.level else conversion.yaw
    heading = number(picture.tags, "PoseHeadingDegrees") + turn if picture.tags else 0
    linear = picture.linear or (floats and picture.bits == 32)  # floats pass as they are
    for path, *planes in zip(paths, *_convert(picture, conversion), strict=True):
        result = replace(picture, colour=planes[0][None], holes=planes[1][None], linear=linear)
        result = Publication(tag=conversion.target == "equirect", heading=heading).tagged(
            path, result
        )
        if isinstance(target, PartialEquirect):
            result = replace(result, tags=make_tags(Crop.of(target), heading))
        write_picture(path, result)
    return paths


def _convert(picture: Picture, conversion: Conversion) -> tuple[Tensor, Tensor]:
    """At the edge of a hole, the colour is that of the picture alone, not mixed with the hole's."""
    if picture.holes is None or not picture.holes.any():
        return conversion(picture.colour)
    both = torch.cat([picture.colour, picture.colour * (1 - picture.holes)], 1)
    moved, holes = conversion(both, picture.holes)
    plain, premultiplied = moved.chunk(2, 1)
    return torch.where((holes > 0) & (holes < 0.99), premultiplied / (1 - holes), plain), holes
