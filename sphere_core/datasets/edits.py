"""The user's words and rejections for one scene, and the records that they make of a build's."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .copies import names_a_side
from .manifest import Record, own_picture, parse_line, parse_record
from .notes import Note
from .wording import FORMS, caption_in, holds_caption, worded

Fields = dict[str, Any]  # a manifest line's JSON object
# Objects are numbered as they are found, so after a rebuild such a name may be another object's.
NUMBERED = re.compile(r"without_(\d+|several)\.png")
FILLS = ("inpaint", "outpaint")
PICTURES = ("input_images", "output_image")  # which match, however their paths are spelled


@dataclass
class Edits:
    """What the user has changed in a scene. The stored formats' page has the fields."""

    caption: str = ""
    was: str = ""
    rejected: bool = False
    rejected_pairs: list[str] = field(default_factory=list)
    records: dict[str, Fields] = field(default_factory=dict)
    added: list[Fields] = field(default_factory=list)

    def joined(self, other: "Edits") -> "Edits":
        """The edits of both, where two sets of copies turn out to be of one picture."""
        worded_one = self if self.caption else other
        return Edits(
            worded_one.caption,
            worded_one.was,
            self.rejected or other.rejected,
            self.rejected_pairs + other.rejected_pairs,
            other.records | self.records,
            self.added + other.added,
        )

    def caption_for(self, note: Note) -> str:
        """The user's caption, unless the source's caption file has changed since."""
        return self.caption if note.words in ("", self.was) else ""


@dataclass(frozen=True)
class Line:
    """A manifest's line. If a build made it, `note` is that build's, and `built` its own words.

    `pair` and `key` name its pair and itself within the scene, alike in every build. It
    `has_caption` if its words describe the scene, and is `absent` if the manifest leaves it out.
    """

    fields: Fields
    record: Record
    note: Note | None = None
    built: str = ""
    pair: str = ""
    key: str = ""
    has_caption: bool = False
    absent: bool = False

    @property
    def is_turned(self) -> bool:
        return bool(self.note and self.note.copy_index)

    def changed(self, **fields: Any) -> "Line":
        """The line with other fields. It keeps its pictures."""
        new = {**self.fields, **fields}
        words, rejected = new["instruction"], new.get("rejected") is True
        record = replace(self.record, instruction=words, rejected=rejected)
        return replace(self, fields=new, record=record)

    def amend(self, edits: Edits, **fields: Any) -> None:
        """Store changes to this line alone."""
        was = {"was": self.built} if "instruction" in fields else {}
        edits.records.setdefault(self.key, {}).update(fields, **was)

    def drop_own_words(self, edits: Edits) -> None:
        """Let the line follow its scene's caption again."""
        changes = edits.records.pop(self.key, {})
        if rest := {key: x for key, x in changes.items() if key not in ("instruction", "was")}:
            edits.records[self.key] = rest


def built_lines(folder: Path, note: Note) -> list[Line]:
    """A build's own lines."""
    parsed = [parse_line(text, folder) for text in note.lines]
    edited = {own_picture(record) for _, record in parsed if record.task not in FORMS}
    pairs, seen, lines = dict[Path, str](), Counter[str](), []
    copy_index = note.copy_index
    for fields, record in parsed:
        picture = own_picture(record)
        name = record.instruction if NUMBERED.fullmatch(picture.name) else picture.name
        pair = pairs.setdefault(picture, f"{copy_index}/{name}")
        kind = f"{pair}/{record.task}"
        key = f"{kind}/{seen[kind]}"
        has_caption = holds_caption(record.task, record.instruction) and picture not in edited
        seen[kind] += 1
        lines.append(Line(fields, record, note, record.instruction, pair, key, has_caption))
    return lines


def caption_of(lines: Sequence[Line]) -> str:
    """The first caption in the lines' words, which may be none."""
    described = (line.record for line in lines if line.has_caption)
    return next(filter(None, (caption_in(r.task, r.instruction) for r in described)), "")


def revised_lines(folder: Path, note: Note, edits: Edits) -> list[Line]:
    """A build's lines, as the user's edits leave them."""
    lines = built_lines(folder, note)
    if not caption_of(lines):
        lines = _with_room_for_a_caption(lines, note)
    if caption := edits.caption_for(note):
        fits = not (note.copy_index and names_a_side(caption))
        lines = [_captioned(line, caption if fits else "") for line in lines]
    lines = [_amended(line, note, edits) for line in lines + _added_lines(folder, note, edits)]
    return [line.changed(rejected=True) for line in lines] if edits.rejected else lines


def take_in(folder: Path, note: Note, edits: Edits, listed: Sequence[Fields]) -> None:
    """Store how the manifest's `listed` lines differ from the expected.

    That is how an editor changes a dataset, and how releases without `review.json` did.
    """
    built = [parse_line(text, folder)[0] for text in note.lines]
    if edits == Edits() and listed == built:
        return
    expected = revised_lines(folder, note, edits)
    matches, others = _match(expected, listed, folder)
    edits.added += [{**fields, "built": True} for fields in others]
    for line in expected:
        found = matches.get(line.key)
        if (found is None) != line.absent:
            line.amend(edits, absent=found is None)
        if found is None:
            continue
        found = {"rejected": False, **found}
        usual = {"rejected": False, **line.fields}
        changes = {key: x for key, x in found.items() if x != usual.get(key)}
        changes = {key: x for key, x in changes.items() if key not in PICTURES}
        if changes:
            line.amend(edits, **changes)


def _match(
    expected: Sequence[Line], listed: Sequence[Fields], folder: Path
) -> tuple[dict[str, Fields], list[Fields]]:
    """Pair off lines of the same task and pictures: by their words, and the rest in order."""
    waiting: dict[Record, list[Fields]] = defaultdict(list)
    for fields in listed:
        waiting[_unworded(parse_record(fields, folder))].append(fields)
    matches = {}
    for by_words in (True, False):
        for line in expected:
            alike, words = waiting[_unworded(line.record)], line.record.instruction
            fitting = [each for each in alike if each["instruction"] == words or not by_words]
            if fitting and line.key not in matches and (by_words or not line.absent):
                matches[line.key] = fitting[0]
                alike.remove(fitting[0])
    return matches, [fields for rest in waiting.values() for fields in rest]


def _unworded(record: Record) -> Record:
    return Record(record.task, "", record.input_images, record.output_image)


def _with_room_for_a_caption(lines: list[Line], note: Note) -> list[Line]:
    """Add, as absent, the text and outpainting records that a caption would have brought."""
    filled = [line for line in lines if line.has_caption and line.record.task in FILLS]
    if not filled:
        return lines
    spare = [
        replace(line.changed(instruction=""), key=f"{line.pair}/outpaint/1", built="", absent=True)
        for line in filled
        if line.record.task == "outpaint"
    ]
    if not note.text:
        return lines + spare
    first = filled[0]
    fields = {**first.fields, "task": "text", "instruction": "", "input_images": []}
    record = replace(first.record, task="text", instruction="", input_images=())
    pair = f"{note.copy_index}/{record.output_image.name}"
    return [Line(fields, record, note, "", pair, f"{pair}/text/0", True, True), *lines, *spare]


def _captioned(line: Line, caption: str) -> Line:
    """The line with another caption. With none, one that is nothing but a caption goes."""
    task = line.record.task
    is_bare_twin = task == "outpaint" and line.built == worded(task, "")
    if not line.has_caption or is_bare_twin:
        return line
    absent = not caption and task in ("text", "outpaint")
    return replace(line.changed(instruction=worded(task, caption)), absent=absent)


def _added_lines(folder: Path, note: Note, edits: Edits) -> list[Line]:
    """The lines that the user wrote for this folder's pictures, while those exist."""
    lines = []
    for index, fields in enumerate(edits.added):
        record, key = parse_record(fields, folder), f"added/{index}"
        is_here = record.output_image.parent == folder / note.name
        if is_here and all(path.exists() for path in (*record.input_images, record.output_image)):
            lines.append(Line(fields, record, note, record.instruction, key, key))
    return lines


def _amended(line: Line, note: Note, edits: Edits) -> Line:
    """The line with its own changes. A turned copy's edit also takes the first copy's words."""
    if not edits.records:
        return line
    changes = dict(edits.records.get(line.key, {}))
    first = edits.records.get(re.sub(r"^\d+", "0", line.key), {})
    follows_first = not line.has_caption and first.get("was") == line.built
    if follows_first and "instruction" in first and not names_a_side(first["instruction"]):
        changes = {"instruction": first["instruction"], "was": line.built, **changes}
    source_has_changed = changes.pop("was", line.built) != line.built and note.words
    if source_has_changed:
        changes.pop("instruction", None)
    absent = changes.pop("absent", False) or (line.absent and "instruction" not in changes)
    return replace(line.changed(**changes), absent=absent)
