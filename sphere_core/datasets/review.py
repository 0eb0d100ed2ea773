"""Contact sheets of a dataset's pairs, and the list of those that the user rejects."""

import hashlib
import json
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sized
from itertools import count
from pathlib import Path

import torch
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor

from ..files.atomic import locked
from ..files.eight_bit import to_pillow
from ..files.reading import read_image
from ..files.text import read_text, write_text
from ..geometry import Equirect, Perspective, resample
from ..views.edits.changes import centre_of_change
from .listing import MANIFEST, REJECTED, Listing
from .manifest import Record, parse_line, read_all, read_rejected, require_present

COLUMNS, ROWS = 2, 6
CODE = 5  # characters, unless another pair has those
WIDTH, HEIGHT, LABEL, GAP = 320, 160, 40, 12  # pixels


def own_picture(record: Record) -> Path:
    """The picture that was made for this pair."""
    made_result = record.task in ("text", "remove", "light") or not record.input_images
    return record.output_image if made_result else record.input_images[0]


def pairs_of(folder: Path) -> dict[str, Record]:
    """The first record of each such picture, by its code.

    A code follows from the picture's name and its words. A number would come to mean another pair
    when the dataset changed, or when a saved workflow met another dataset.
    """
    firsts: dict[Path, Record] = {}
    for record in read_all(folder):
        firsts.setdefault(own_picture(record), record)
    pairs: dict[str, Record] = {}
    for picture, record in firsts.items():
        digest = hashlib.sha256(
            ascii((_name(picture, folder), record.instruction)).encode()
        ).hexdigest()
        pairs[next(digest[:n] for n in count(CODE) if digest[:n] not in pairs)] = record
    return pairs


def page_count(pairs: Sized) -> int:
    """How many sheets show them all."""
    return -(-len(pairs) // (COLUMNS * ROWS))


def judge(folder: Path, reject: str = "", restore: str = "") -> str:
    """Change the rejected pairs, given by their codes, and say how the dataset stands."""
    pairs, before = pairs_of(folder), read_rejected(folder)
    out, back = _chosen(reject, pairs), _chosen(restore, pairs)
    # A caption goes by itself, since other pairs are made from its picture.
    edits = {own_picture(record) for record in read_all(folder) if record.task != "text"}
    captions = {*map(own_picture, out)} - edits if (folder / MANIFEST).exists() else set()
    restored = {*map(own_picture, back)}
    rejected = (before | ({*map(own_picture, out)} - captions)) - restored
    marks = dict.fromkeys(captions, True) | dict.fromkeys(restored, False)

    def mark(record: Record) -> dict[str, object]:
        wanted = marks.get(record.output_image) if record.task == "text" else None
        return {} if wanted in (None, record.rejected) else {"rejected": wanted}

    if marks and (folder / MANIFEST).exists():
        _amend(folder, mark)
    if rejected != before:
        names = sorted(_name(path, folder) for path in rejected)
        write_text(folder / REJECTED, "".join(f"{name}\n" for name in names), replace=True)
    count = sum(record.is_out(rejected) for record in pairs_of(folder).values())
    return f"pairs: {len(pairs)}, rejected: {count}, sheets: {page_count(pairs)}"


def reword(folder: Path, code: str, words: str) -> None:
    """Change a pair's words in the manifest or, in a plain folder, in its picture's caption."""
    (chosen,), words = _chosen(code, pairs_of(folder)), " ".join(words.split())
    if not words:
        raise ValueError("A pair needs some words. To take it out, reject it.")
    if (folder / MANIFEST).exists():
        _amend(folder, lambda record: {"instruction": words} if record == chosen else {})
    else:
        file = Listing.of(folder).caption_files.get(chosen.output_image)
        write_text(file or chosen.output_image.with_suffix(".txt"), words, replace=bool(file))


def on_page(pairs: Mapping[str, Record], page: int) -> list[tuple[str, Record]]:
    """The codes and pairs of a sheet, by its number from 1."""
    size = COLUMNS * ROWS
    if page < 1 or not (shown := list(pairs.items())[(page - 1) * size : page * size]):
        raise ValueError(f"There is no sheet {page}. Choose 1 to {page_count(pairs)}.")
    require_present(record for _, record in shown)
    return shown


def contact_sheets(folder: Path, pages: Iterable[int]) -> Iterable[Image.Image]:
    """Sheets by their numbers, from 1. Each pair shows its input and its result."""
    pairs, rejected = pairs_of(folder), read_rejected(folder)
    across, down = 2 * WIDTH + GAP, HEIGHT + LABEL + GAP
    for shown in (on_page(pairs, page) for page in pages):
        sheet = Image.new("RGB", (COLUMNS * across, -(-len(shown) // COLUMNS) * down), "#202020")
        for index, (code, record) in enumerate(shown):
            row, column = divmod(index, COLUMNS)
            tile = _tile(code, record, record.is_out(rejected))
            sheet.paste(tile, (column * across + GAP // 2, row * down + GAP // 2))
        yield sheet


def _name(path: Path, folder: Path) -> str:
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def _amend(folder: Path, changes: Callable[[Record], Mapping[str, object]]) -> None:
    """Set fields of some of the manifest's lines. The others stay as they are."""
    with locked(folder, f"A build is writing to {folder}. Wait for it to end."):
        old = [line for line in read_text(folder / MANIFEST).split("\n") if line.strip()]
        fields = (changes(parse_line(line, folder)) for line in old)
        pairs = zip(old, fields, strict=True)
        lines = [json.dumps({**json.loads(line), **new}) if new else line for line, new in pairs]
        if lines != old:
            write_text(folder / MANIFEST, "".join(f"{line}\n" for line in lines), replace=True)


def _chosen(text: str, pairs: Mapping[str, Record]) -> list[Record]:
    codes = re.findall(r"\w+", text.lower())
    if unknown := [code for code in codes if code not in pairs]:
        raise ValueError(
            f"{unknown[0]} names no pair of this dataset. Write the codes from its sheets, "
            "and take out any of another dataset."
        )
    return [pairs[code] for code in codes]


def _tile(code: str, record: Record, crossed: bool) -> Image.Image:
    tile = Image.new("RGB", (2 * WIDTH, HEIGHT + LABEL))
    tile.paste(to_pillow(side_by_side(record)), (0, LABEL))
    pen = ImageDraw.Draw(tile)
    pen.text((6, LABEL / 2), code, "yellow", ImageFont.load_default(30), "lm")
    words = textwrap.fill(f"{record.task}: {record.instruction}", 76, max_lines=2)
    pen.text((124, 3), words, "white", ImageFont.load_default(14))
    for ends in ((0, LABEL, *tile.size), (0, tile.height, tile.width, LABEL)) if crossed else ():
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
