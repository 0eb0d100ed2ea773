"""Write pictures to new files."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from . import eight_bit
from .atomic import atomic_write
from .gpano import Crop, make_tags
from .picture import Picture, image_format

QUALITY = 95


def write_picture(
    path: Path, picture: Picture, notes: Mapping[str, str] | None = None, quality: int = QUALITY
) -> None:
    """Write the format that `path` names, at the nearest depth that it has, with text `notes`."""
    kind = image_format(path, picture.colour.shape[-1], picture.colour.shape[-2])
    if not picture.colour.isfinite().all():
        raise ValueError(
            "This picture holds NaN or infinite values, which would be saved as black. "
            "Run the step that made it in bf16 or fp32."
        )
    bits = min(kind.bits, key=lambda bits: abs(bits - picture.bits))
    planes = (picture.light() if bits == 32 else picture.shown())[0]
    if kind.alpha and picture.holes is not None and picture.holes.any():
        planes = torch.cat([planes, 1 - picture.holes[0]])
    with atomic_write(path) as temporary:
        if bits == 8 and kind.name != "TIFF":
            eight_bit.write(temporary, kind.name, planes, picture.tags, notes or {}, quality)
        else:
            from . import deep  # so that other pictures save without its library

            deep.write(temporary, kind, bits, planes, picture.tags, notes or {})


def write_image(path: Path, panorama: Tensor) -> None:
    """Write a whole sRGB panorama (3, H, W), tagged as one."""
    height, width = panorama.shape[-2:]
    tags = make_tags(Crop(width, height, 0, 0, width, height))
    write_picture(path, Picture(panorama[None], tags=tags))


def holds_notes(path: Path, notes: Mapping[str, str]) -> bool:
    """Whether the format that `path` names has room for them."""
    name = image_format(path).name
    if name == "JPEG":
        return len(eight_bit.exif_block(notes)) <= eight_bit.JPEG_SEGMENT
    return name != "HDR"


def crop_to_known(picture: Picture) -> tuple[Picture, Crop]:
    """Cut away the rows and columns of a panorama that are all holes."""
    height, width = picture.colour.shape[-2:]
    if picture.holes is None or (picture.holes == 1).all():
        return picture, Crop(width, height, 0, 0, width, height)
    known = picture.holes[0, 0] < 1
    top, bottom = known.any(1).nonzero()[[0, -1], 0].tolist()
    used = known.any(0).nonzero()[:, 0]
    gaps = used.diff(prepend=used[-1:] - width)  # the widest need not be the one at the seam
    left, count = int(used[gaps.argmax()]), width + 1 - int(gaps.max())
    colour, holes = (
        planes[..., top : bottom + 1, :].roll(-left, -1)[..., :count]
        for planes in (picture.colour, picture.holes)
    )
    crop = Crop(width, height, left, top, count, bottom + 1 - top)
    return replace(picture, colour=colour, holes=holes), crop
