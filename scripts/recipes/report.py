"""The parts of the recipe's report: tables in Markdown, and sheets of pictures."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

import torch
from einops import rearrange
from torch import Tensor

from omnipano.sphere_core.files.writing import write_picture
from omnipano.sphere_core.filters.spatial import resize
from omnipano.sphere_core.frames.frame import Frame


class Section(NamedTuple):
    """Paragraphs of Markdown, and the pictures (1, 3, H, W) of its sheet, row by row."""

    paragraphs: list[str]
    pictures: list[Tensor]
    columns: int


def mean_and_error(values: Iterable[float]) -> tuple[float, float]:
    """The mean of the finite values, and its standard error. Too few give NaN."""
    finite = [value for value in values if math.isfinite(value)]
    if len(finite) < 2:
        return (finite[0] if finite else math.nan), math.nan
    return fmean(finite), stdev(finite) / math.sqrt(len(finite))


def spread(values: Iterable[float], digits: int = 2) -> str:
    """A mean ± its standard error."""
    mean, error = mean_and_error(values)
    return f"{mean:.{digits}f} ± {error:.{digits}f}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table in Markdown."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def write_sheet(path: Path, section: Section) -> None:
    """Replace a sheet with the section's pictures, each at the first one's size."""
    first = section.pictures[0].cpu()
    tiles = [resize(picture.cpu(), first) for picture in section.pictures]
    tiles += [torch.zeros_like(first)] * (-len(tiles) % section.columns)
    sheet = rearrange(torch.cat(tiles), "(y x) c h w -> 1 c (y h) (x w)", x=section.columns)
    path.unlink(missing_ok=True)
    write_picture(path, Frame(sheet.clamp(0, 1)))
