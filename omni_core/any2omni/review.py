"""Contact sheets of a dataset's pairs, and the list of those that the user rejects."""

import re
from collections.abc import Iterable
from pathlib import Path

import torch
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor

from ...sphere_core.edits.changes import centre_of_change
from ...sphere_core.files.atomic import atomic_write
from ...sphere_core.files.eight_bit import to_pillow
from ...sphere_core.files.images import read_image
from ...sphere_core.geometry import Equirect, Perspective, resample
from .dataset import REJECTED, Record, read_all, read_rejected

COLUMNS, ROWS = 2, 6
WIDTH, HEIGHT, LABEL, GAP = 320, 160, 40, 12  # pixels


def own_picture(record: Record) -> Path:
    """The picture that was made for this pair. Rejecting it drops every record that uses it."""
    made_result = record.task in ("text", "remove", "light") or not record.input_images
    return record.output_image if made_result else record.input_images[0]


def pairs_of(folder: Path) -> dict[Path, Record]:
    """The first record of each such picture. A pair's number is its place here, from 1."""
    pairs: dict[Path, Record] = {}
    for record in read_all(folder):
        pairs.setdefault(own_picture(record), record)
    return pairs


def page_count(folder: Path) -> int:
    """How many sheets show the whole dataset."""
    return -(-len(pairs_of(folder)) // (COLUMNS * ROWS))


def judge(folder: Path, reject: str = "", restore: str = "") -> str:
    """Change the rejected pairs, given as numbers like "3, 7-9", and say how the dataset stands."""
    pictures, before = list(pairs_of(folder)), read_rejected(folder)
    out, back = ({pictures[n - 1] for n in _numbers(s, len(pictures))} for s in (reject, restore))
    rejected = (before | out) - back
    if rejected != before:
        names = sorted(
            (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()
            for path in rejected
        )
        with atomic_write(folder / REJECTED, replace=True) as temporary:
            temporary.write_text("".join(f"{name}\n" for name in names), encoding="utf-8")
    count = len(rejected.intersection(pictures))
    return f"pairs: {len(pictures)}, rejected: {count}, sheets: {page_count(folder)}"


def contact_sheets(folder: Path, pages: Iterable[int]) -> Iterable[Image.Image]:
    """Sheets by their numbers, from 1. Each pair shows its input and its result."""
    records, rejected, size = list(pairs_of(folder).values()), read_rejected(folder), COLUMNS * ROWS
    across, down = 2 * WIDTH + GAP, HEIGHT + LABEL + GAP
    for page in pages:
        start = (page - 1) * size
        if not (shown := records[start : start + size]):
            raise ValueError(f"There is no sheet {page}. Choose 1 to {page_count(folder)}.")
        sheet = Image.new("RGB", (COLUMNS * across, -(-len(shown) // COLUMNS) * down), "#202020")
        for index, record in enumerate(shown):
            crossed = not rejected.isdisjoint((*record.input_images, record.output_image))
            row, column = divmod(index, COLUMNS)
            tile = _tile(start + index + 1, record, crossed)
            sheet.paste(tile, (column * across + GAP // 2, row * down + GAP // 2))
        yield sheet


def _numbers(text: str, count: int) -> list[int]:
    numbers: list[int] = []
    for word in re.sub(r"\s*-\s*", "-", text).replace(",", " ").split():
        match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", word)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= count:
            raise ValueError(
                f"{word} names no pair. Write numbers from 1 to {count}, as in 3, 7-9."
            )
        numbers += range(int(match[1]), int(match[2] or match[1]) + 1)
    return numbers


def _tile(number: int, record: Record, crossed: bool) -> Image.Image:
    tile = Image.new("RGB", (2 * WIDTH, HEIGHT + LABEL))
    tile.paste(to_pillow(_side_by_side(record)), (0, LABEL))
    pen = ImageDraw.Draw(tile)
    pen.text((6, LABEL / 2), str(number), "yellow", ImageFont.load_default(24), "lm")
    words = f"{record.task}: {' '.join(record.instruction.split())}"
    pen.text((80, 3), f"{words[:85]}\n{words[85:170]}", "white", ImageFont.load_default(14))
    for ends in ((0, LABEL, *tile.size), (0, tile.height, tile.width, LABEL)) if crossed else ():
        pen.line(ends, "red", 5)
    return tile


def _side_by_side(record: Record) -> Tensor:
    """One object would be lost in a whole panorama, so a camera looks at it."""
    pictures = [read_image(path)[0] for path in (*record.input_images[:1], record.output_image)]
    camera: Equirect | Perspective = Equirect(WIDTH, HEIGHT)
    local = record.task in ("remove", "add") and len(pictures) == 2
    if local and pictures[0].shape == pictures[1].shape and not torch.equal(*pictures):
        yaw, pitch, radius = centre_of_change(*pictures)
        if radius < 35:
            camera = Perspective(
                WIDTH, HEIGHT, min(110, max(40, 4.5 * radius)), yaw=yaw, pitch=pitch
            )
    return torch.cat([resample(each, Equirect.of(each), camera)[0] for each in pictures], -1)
