"""A dataset as its review shows it: a card for each scene, and one for each edit or map."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set, Sized
from dataclasses import dataclass, replace
from pathlib import Path

from .edits import NUMBERED, Line, caption_of
from .manifest import Record, name_in, own_picture, require_present
from .notes import group_subjects
from .wording import FORMS, MAP_TASKS

COLUMNS, ROWS = 2, 6  # of a sheet
CODE = 5  # characters, unless another code has those


@dataclass
class Card:
    """`lines` are the records on it, and `covers` those that go when it is rejected.

    The first card of each scene `is_scene`, and covers all of it. `wordings` are the editable
    words by their codes, where the card's own code stands for the scene's caption.
    """

    code: str
    lines: list[Line]
    covers: list[Line]
    wordings: dict[str, list[Line]]
    is_scene: bool
    is_out: bool
    is_out_with_scene: bool = False

    @property
    def title(self) -> str:
        return "scene" if self.has_caption or not self.lines else self.lines[0].record.task

    @property
    def has_caption(self) -> bool:
        return self.code in self.wordings

    @property
    def shown(self) -> Record:
        """The pair to draw: an edit or a map as it is, or else the panorama with its caption."""
        first = (self.lines or self.covers)[0].record
        if self.title != "scene" or (self.lines and first.task in MAP_TASKS):
            return first
        starts_whole = first.task in ("remove", "light") and first.input_images
        panorama = first.input_images[0] if starts_whole else first.output_image
        return Record("text", self.words(self.code) if self.has_caption else "", (), panorama)

    def words(self, code: str) -> str:
        """What one of its `wordings` says."""
        lines = self.wordings[code]
        return caption_of(lines) if code == self.code else lines[0].record.instruction


class Codes:
    """Makes short codes that differ from each other.

    A code follows from a picture's name and its words. A number would come to mean another pair
    when the dataset changed, or when a saved workflow met another dataset.
    """

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)

    def __call__(self, *parts: object) -> str:
        digest = hashlib.sha256(ascii(parts).encode()).hexdigest()
        code = next(digest[:n] for n in range(CODE, 65) if digest[:n] not in self._taken)
        self._taken.add(code)
        return code


def lay_out(folder: Path, lines: Sequence[Line], rejected: Set[Path], codes: Codes) -> list[Card]:
    """Put each line on one card. No code changes when words do."""

    def are_out(some: Sequence[Line]) -> bool:
        return all(line.record.is_out(rejected) for line in some)

    cards = []
    for scene in _scenes(_with_captions_marked(lines)):
        described = [line for line in scene if line.has_caption]
        own = [line for line in described if line.record.task not in MAP_TASKS]
        pairs = _pairs([x for x in scene if not x.has_caption or x.record.task in MAP_TASKS])
        is_one_pair, is_out = not own and len(pairs) == 1, are_out(scene)
        if not is_one_pair or described:
            own, pairs = (scene, []) if is_one_pair else (own, pairs)
            code = codes("scene", name_in(folder, (described or scene)[0].record.output_image))
            wordings = {code: described} if described else {}
            cards.append(Card(code, own, scene, wordings, is_scene=True, is_out=is_out))
        for pair in pairs:
            code = codes("pair", name_in(folder, own_picture(pair[0].record)), pair[0].built)
            card = Card(code, pair, pair, _wordings(pair, code, codes), is_one_pair, are_out(pair))
            card.is_out_with_scene = is_out and bool(described)
            cards.append(card)
    return cards


def _wordings(pair: Sequence[Line], code: str, codes: Codes) -> dict[str, list[Line]]:
    """A pair's lines by their own words. A map has none, since it takes its scene's caption."""
    alike = defaultdict(list)
    for index, line in enumerate(pair):
        if not line.has_caption:
            alike[line.record.task, line.record.instruction].append(index)
    return {codes("words", code, group[0]): [pair[k] for k in group] for group in alike.values()}


def page_count(cards: Sized) -> int:
    """How many sheets show them all."""
    return -(-len(cards) // (COLUMNS * ROWS))


def on_page(cards: Sequence[Card], page: int) -> Sequence[Card]:
    """The cards of a sheet, by its number from 1."""
    size = COLUMNS * ROWS
    if page < 1 or not (shown := cards[(page - 1) * size : page * size]):
        raise ValueError(f"There is no sheet {page}. Choose 1 to {page_count(cards)}.")
    require_present(card.shown for card in shown)
    return shown


def _with_captions_marked(lines: Sequence[Line]) -> list[Line]:
    """Of the lines that no build made, the first text record of a picture holds its caption."""
    captioned, marked = set(), []
    for line in lines:
        picture = line.record.output_image
        if not line.note and line.record.task == "text" and picture not in captioned:
            captioned.add(picture)
            line = replace(line, has_caption=True)
        marked.append(line)
    return marked


def _scenes(lines: Sequence[Line]) -> list[list[Line]]:
    """Built lines go together by their source, and others by their result."""
    groups = group_subjects({line.note.name: line.note for line in lines if line.note}.values())
    scenes: dict[object, list[Line]] = defaultdict(list)
    for line in lines:
        scenes[groups[line.note.subject][0] if line.note else line.record.output_image].append(line)
    return [sorted(scene, key=lambda line: line.is_turned) for scene in scenes.values()]


def _pairs(lines: Sequence[Line]) -> list[list[Line]]:
    """The lines of each pair, with its turned copies. Objects are found anew in each copy."""
    pairs: dict[object, list[Line]] = defaultdict(list)
    for line in lines:
        picture = own_picture(line.record)
        if line.note and not NUMBERED.fullmatch(picture.name):
            pairs[line.note.subject, picture.name].append(line)
        else:
            pairs[picture].append(line)
    return [sorted(pair, key=lambda line: line.record.task in FORMS) for pair in pairs.values()]
