"""Read a contact sheet, with the standard library's parser."""

import io
from base64 import b64decode
from dataclasses import dataclass, field
from html.parser import HTMLParser

from PIL import Image


@dataclass
class Card:
    name: str = ""
    is_marked: bool = False
    texts: list[str] = field(default_factory=list)
    views: list[Image.Image] = field(default_factory=list)


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.cards, self.tag = [], ""

    def handle_starttag(self, tag, attrs):
        self.tag = tag
        if tag == "article":
            self.cards.append(Card())
        elif tag == "mark":
            self.cards[-1].is_marked = True
        elif tag == "img":
            content = b64decode(dict(attrs)["src"].partition(",")[2])
            self.cards[-1].views.append(Image.open(io.BytesIO(content)))

    def handle_data(self, data):
        if self.tag == "bdi":
            self.cards[-1].name = data
        elif self.tag == "p" and self.cards:
            self.cards[-1].texts.append(data)

    def handle_endtag(self, tag):
        self.tag = ""


def cards_of(path):
    """The sheet's cards, in their order."""
    parser = _Parser()
    parser.feed(path.read_text(encoding="utf-8"))
    return parser.cards
