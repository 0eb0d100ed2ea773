"""Pictures of a dataset's cards: one for the canvas, and contact sheets."""

import textwrap
from collections.abc import Iterable, Sequence

import torch
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor

from ..files.eight_bit import to_pillow
from ..files.reading import read_image
from ..geometry import Equirect, Perspective, resample
from ..views.edits.changes import centre_of_change
from .cards import COLUMNS, Card, on_page
from .manifest import Record

WIDTH, HEIGHT, LABEL, GAP = 320, 160, 40, 12  # pixels


def contact_sheets(cards: Sequence[Card], pages: Iterable[int]) -> Iterable[Image.Image]:
    """Sheets by their numbers, from 1. An edit shows its input and its result."""
    across, down = 2 * WIDTH + GAP, HEIGHT + LABEL + GAP
    for shown in (on_page(cards, page) for page in pages):
        sheet = Image.new("RGB", (COLUMNS * across, -(-len(shown) // COLUMNS) * down), "#202020")
        for index, card in enumerate(shown):
            row, column = divmod(index, COLUMNS)
            tile = _tile(card)
            sheet.paste(tile, (column * across + GAP // 2, row * down + GAP // 2))
        yield sheet


def _tile(card: Card) -> Image.Image:
    tile = Image.new("RGB", (2 * WIDTH, HEIGHT + LABEL))
    tile.paste(to_pillow(side_by_side(card.shown)), (0, LABEL))
    pen = ImageDraw.Draw(tile)
    pen.text((6, LABEL / 2), card.code, "yellow", ImageFont.load_default(30), "lm")
    words = textwrap.fill(f"{card.title}: {card.shown.instruction}", 76, max_lines=2)
    pen.text((124, 3), words, "white", ImageFont.load_default(14))
    diagonals = (0, LABEL, *tile.size), (0, tile.height, tile.width, LABEL)
    for ends in diagonals if card.is_out else ():
        pen.line(ends, "red", 5)
    return tile


def side_by_side(record: Record) -> Tensor:
    """A pair as (3, h, w). A camera looks at one object, and a caption's picture is seen twice."""
    pictures = [read_image(path)[0] for path in (*record.input_images[:1], record.output_image)]
    camera: Equirect | Perspective = Equirect(WIDTH, HEIGHT)
    local = record.task in ("remove", "add") and len(pictures) == 2 and not record.parts
    if local and pictures[0].shape == pictures[1].shape and not torch.equal(*pictures):
        yaw, pitch, radius = centre_of_change(*pictures)
        if radius < 35:
            camera = Perspective(
                WIDTH, HEIGHT, min(110, max(40, 4.5 * radius)), yaw=yaw, pitch=pitch
            )
    shots = [(each, camera) for each in pictures]
    shots += [(pictures[0], Perspective(WIDTH, HEIGHT, 100))] * (len(pictures) == 1)
    return torch.cat([resample(each, Equirect.of(each), lens)[0] for each, lens in shots], -1)
