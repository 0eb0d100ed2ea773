"""The contact sheet of a folder's results, as one web page with its pictures inside.

No program takes a web page for a panorama, and a browser has the fonts for any name. The first
line holds a digest of the rest, by which a sheet is known to be ours and unchanged.
"""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from html import escape
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ..files.atomic import write_files
from .thumbnails import Thumbnails

STEM = "_contact-sheet"
NAME = re.compile(rf"{STEM}(-\d+)?\.html")
VERSION = 1
JPEG = "data:image/jpeg;base64,"
CAPTIONS = ("Nadir before", "Nadir after", "Horizon of the result")
STYLE = """
body { margin: 0; padding: 0 8px 8px; background: #1c1c1c; color: #ddd; font: 14px sans-serif }
h1 { font-size: 1.3em } h2 { font-size: 1.1em; margin: 0 } h1, h2, p { overflow-wrap: anywhere }
main { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(640px, 100%), 1fr));
  gap: 8px }
article { display: grid; grid-template-columns: 1fr 1fr; gap: 4px; align-content: start;
  padding: 6px; border: 3px solid #333; background: #262626; break-inside: avoid }
article > :not(figure), .horizon { grid-column: 1 / -1; margin: 0 }
.check { border-color: #ffb300 } .check p { color: #ffd54f }
mark { background: #ffb300; padding: 0 6px }
figure { position: relative; margin: 0; background: #000 } img { display: block; width: 100% }
figcaption { position: absolute; top: 0; padding: 1px 4px; background: #000a; font-size: 11px }
.horizon:not(:hover)::after { content: ""; position: absolute; inset: 50% 0 auto;
  border-top: 1px dashed #f0f }
@media (max-width: 600px) { body { font-size: 11px } header p { display: none } }
"""
ADVICE = (
    "The dashed line is the true horizon. This page shows the nadirs as they were before, so "
    "leave it out of what you publish."
)


class Card(NamedTuple):
    """One picture on the sheet. `key` stands for the files that its `thumbnails` show."""

    name: str
    warnings: Sequence[str]
    remark: str = ""
    key: str = ""
    thumbnails: Thumbnails | None = None


class Sheet:
    """The sheet of a folder, under the first name that is free or holds an unchanged one."""

    def __init__(self, folder: Path) -> None:
        for number in count(1):
            self.path = folder / (f"{STEM}.html" if number == 1 else f"{STEM}-{number}.html")
            self._page = _own_page(self.path)
            if self._page or not os.path.lexists(self.path):
                break

    def thumbnails(self) -> Mapping[str, Thumbnails]:
        """Those that it holds now, by their cards' keys."""
        found = {}
        for article in self._page.decode().split("<article")[1:]:
            key = re.search(r'data-key="(\w+)"', article)
            pictures = re.findall(f'src="{JPEG}([^"]*)"', article)
            if key and pictures:
                *before, after, horizon = pictures
                found[key[1]] = Thumbnails("".join(before), after, horizon)
        return found

    def write(self, title: str, cards: Sequence[Card]) -> None:
        """Put the cards on it, those with warnings first, unless it is that already."""
        page = _page(title, cards).encode(errors="backslashreplace")
        if page != self._page:
            content = _first_line(page) + page
            is_ours = bool(_own_page(self.path))  # It may have been edited since it was read.
            write_files({self.path: lambda file: file.write_bytes(content)}, replace=is_ours)


def _first_line(page: bytes) -> bytes:
    digest = hashlib.sha256(page).hexdigest()[:32]
    return f"<!doctype html><!-- omnipano contact sheet {VERSION} {digest} -->\n".encode()


def _own_page(path: Path) -> bytes:
    """All but the first line of a sheet that is as it was written, or else nothing."""
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        return b""
    with path.open("rb") as file:
        first_line, page = file.readline(), file.read()
    return page if first_line == _first_line(page) else b""


def _page(title: str, cards: Sequence[Card]) -> str:
    to_check = sum(bool(card.warnings) for card in cards)
    heading = escape(f"{title}: {to_check} of {len(cards)} to check")
    articles = map(_article, sorted(cards, key=lambda card: not card.warnings))
    lines = [
        '<html lang="en"><meta charset="utf-8"><meta name="robots" content="noindex">',
        '<meta name="viewport" content="width=device-width">',
        f"<title>{heading}</title><style>{STYLE}</style>",
        f"<header><h1>{heading}</h1><p>{ADVICE}</p></header>",
        "<main>",
        *articles,
        "</main></html>\n",
    ]
    return "\n".join(lines)


def _article(card: Card) -> str:
    kind, mark = ("check", "<mark>Check</mark> ") if card.warnings else ("", "")
    texts = [f"<p>{escape(text)}</p>" for text in (*card.warnings, card.remark) if text]
    views = zip(Thumbnails._fields, CAPTIONS, card.thumbnails or (), strict=False)
    figures = [
        f'<figure class="{place}"><img loading="lazy" alt="{caption}" src="{JPEG}{picture}">'
        f"<figcaption>{caption}</figcaption></figure>"
        for place, caption, picture in views
        if picture
    ]
    heading = f"<h2>{mark}<bdi>{escape(card.name)}</bdi></h2>"
    content = "".join([heading, *texts, *figures])
    return f'<article class="{kind}" data-key="{card.key}">{content}</article>'
