"""A dataset's manifest together with the user's edits, which `review.json` keeps for each scene."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from pathlib import Path

from ..files.atomic import write_files
from ..files.tensors import read_json
from ..files.text import read_text, text_writer
from .copies import names_a_side
from .edits import NUMBERED, Edits, Fields, Line, built_lines, caption_of, revised_lines, take_in
from .listing import MANIFEST, REJECTED
from .manifest import own_picture, parse_line, read_manifest, read_rejected, rejected_text
from .notes import Note, group_subjects, read_notes
from .wording import worded

REVIEW, VERSION = "review.json", 1


class Ledger:
    """Opening it takes in what was changed by hand, and `save` makes the manifest agree again.

    Hold the dataset's lock from one to the other. New folders are listed in the given `order`.
    """

    def __init__(self, folder: Path, order: Iterable[str] = ()) -> None:
        self.folder, self.rejected, notes = folder, read_rejected(folder), read_notes(folder)
        self.notes = {name: notes[name] for name in order if name in notes} | notes
        self.scenes: dict[str, Edits] = defaultdict(Edits, _read_edits(folder / REVIEW))
        records = read_manifest(folder)
        texts = [text for text in read_text(folder / MANIFEST).split("\n") if text.strip()]
        by_place = {folder / name: note for name, note in self.notes.items()}
        self._rows: list[tuple[str, Line]] = []
        for text, record in zip(texts, records, strict=True):
            fields, _ = parse_line(text, folder)
            note = by_place.get(record.output_image.parent)
            self._rows.append((text, Line(fields, record, note)))
        if self._rows:
            listed = self._listed()
            for note in (note for note in self.notes.values() if not note.pending):
                take_in(folder, note, self.scenes[note.subject], listed[note.name])
            return
        for edits in self.scenes.values():  # an empty manifest is filled again
            for changes in edits.records.values():
                changes.pop("absent", None)

    def lines(self) -> list[Line]:
        """The manifest's lines as `save` would write them."""
        return [line for _, line in self._revised_rows()]

    def amend(self, line: Line, **fields: object) -> None:
        """Change some fields of one of `lines`."""
        if line.note:
            line.amend(self.scenes[line.note.subject], **fields)
            return
        for index, (_, other) in enumerate(self._rows):
            if other.record is line.record:
                new = other.changed(**fields)
                self._rows[index] = json.dumps(new.fields), new

    def set_caption(self, subject: str, caption: str) -> None:
        """Give all of a subject's records one caption, in place of any words of their own."""
        edits = self.scenes[subject]
        notes = [note for note in self.notes.values() if note.subject == subject]
        for note in notes:
            for line in revised_lines(self.folder, note, edits):
                if line.has_caption:
                    line.drop_own_words(edits)
        edits.caption, edits.was = caption, self._built_caption(notes)

    def rename(self, moves: Mapping[str, str]) -> None:
        """Carry subjects' edits over to the keys that they have once their sources have moved."""
        staying = {note.subject for note in self.notes.values()} - moves.keys()
        carried = [(new, self.scenes.pop(old, Edits())) for old, new in moves.items()]
        for new, edits in carried:
            self.scenes[new] = edits.joined(self.scenes[new]) if new in staying else edits
            staying.add(new)
        for note in self.notes.values():
            note.subject = moves.get(note.subject, note.subject)

    def generalise(self, subjects: Set[str]) -> None:
        """Before subjects are rebuilt, let what was done to single records hold for all of theirs.

        The first caption that was reworded becomes the scene's, and a scene whose every pair is
        rejected is rejected itself. Other subjects stay as they are, so a stopped training resumes.
        """
        by_subject: dict[str, list[Line]] = defaultdict(list)
        for line in self.lines():
            if line.note and line.note.subject in subjects:
                by_subject[line.note.subject].append(line)
        for subject, lines in by_subject.items():
            edits, notes = self.scenes[subject], [line.note for line in lines if line.note]
            has_several_pairs = len({line.pair for line in lines if line.has_caption}) > 1
            if has_several_pairs and all(line.record.is_out(self.rejected) for line in lines):
                edits.rejected = True
            for line in lines:  # so that a turned copy's edit takes the first copy's words
                if (
                    line.is_turned
                    and not line.has_caption
                    and line.record.instruction == line.built
                ):
                    line.drop_own_words(edits)
            reworded = next(filter(_is_new_caption, lines), None)
            if reworded and not edits.caption_for(notes[0]):
                edits.caption, edits.was = reworded.record.instruction, self._built_caption(notes)
                reworded.drop_own_words(edits)

    def save(self, notes: Iterable[Note] = ()) -> None:
        """Write what has changed, with these `notes`, and list the pending ones."""
        pending = [note for note in self.notes.values() if note.pending]
        self._welcome(pending)
        self._remember_rejected_pairs()
        self._rows = self._revised_rows()
        texts = {note.file_name: note.to_json() for note in notes}
        scenes = {key: kept for key, edits in self.scenes.items() if (kept := _stored(edits))}
        if scenes or (self.folder / REVIEW).exists():
            stored = {"version": VERSION, "scenes": scenes}
            texts[REVIEW] = json.dumps(stored, indent=1, sort_keys=True)
        if self.rejected != read_rejected(self.folder):
            texts[REJECTED] = rejected_text(self.rejected, self.folder)
        texts[MANIFEST] = "".join(f"{text}\n" for text, _ in self._rows)
        files = {self.folder / name: text for name, text in texts.items()}
        changed = {p: text for p, text in files.items() if not p.exists() or read_text(p) != text}
        write_files({path: text_writer(text) for path, text in changed.items()}, replace=True)
        for note in pending:
            before, note.pending = self.folder / note.file_name, False
            before.replace(self.folder / note.file_name)

    def _listed(self) -> dict[str, list[Fields]]:
        """The manifest's lines for each built folder."""
        listed = defaultdict(list)
        for _, line in self._rows:
            if line.note:
                listed[line.note.name].append(line.fields)
        return listed

    def _built_caption(self, notes: Iterable[Note]) -> str:
        captions = (note.words or caption_of(built_lines(self.folder, note)) for note in notes)
        return next(filter(None, captions), "")

    def _pictures(self, note: Note) -> dict[str, Path]:
        return {line.pair: own_picture(line.record) for line in built_lines(self.folder, note)}

    def _welcome(self, pending: Iterable[Note]) -> None:
        """Give newly built pairs their earlier rejections, and a new kind of pair its scene's."""
        groups = group_subjects(self.notes.values())
        known = {note.subject for note in self.notes.values() if not note.pending}
        for note in pending:
            edits = self.scenes[note.subject]
            if edits == Edits() and note.subject not in known:
                for other in (self.scenes[subject] for subject in groups[note.subject]):
                    edits.rejected |= other.rejected
                    if other.caption:
                        edits.caption, edits.was = other.caption, other.was
            for pair, picture in self._pictures(note).items():
                if pair in edits.rejected_pairs:
                    self.rejected.add(picture)
                elif NUMBERED.fullmatch(picture.name):
                    self.rejected.discard(picture)

    def _remember_rejected_pairs(self) -> None:
        for note in self.notes.values():
            edits, pictures = self.scenes[note.subject], self._pictures(note)
            rejected = {pair for pair, picture in pictures.items() if picture in self.rejected}
            edits.rejected_pairs = sorted({*edits.rejected_pairs} - {*pictures} | rejected)

    def _revised_rows(self) -> list[tuple[str, Line]]:
        """Each line keeps its place and its text as far as it can. New ones follow their kin."""
        waiting = {
            name: [
                line
                for line in revised_lines(self.folder, note, self.scenes[note.subject])
                if not line.absent
            ]
            for name, note in self.notes.items()
        }
        listed = self._listed()
        unchanged = {name for name in listed if _are_same(listed[name], waiting.get(name, []))}
        rows = []
        for text, line in self._rows:
            if not line.note:
                is_gone = line.fields.get("built") and not line.record.output_image.parent.exists()
                rows += [] if is_gone else [(text, line)]
            elif line.note.name in unchanged:
                own = waiting[line.note.name]
                same = next(each for each in own if _plain(each.fields) == _plain(line.fields))
                own.remove(same)
                rows.append((text, same))
            else:
                rows += map(_row, waiting.pop(line.note.name, []))
        return rows + [_row(line) for lines in waiting.values() for line in lines]


def _is_new_caption(line: Line) -> bool:
    """Whether a line is nothing but a caption, which was reworded and holds for other copies."""
    words = line.record.instruction
    is_caption = line.has_caption and worded(line.record.task, words) == words
    suits_one_copy = line.is_turned and names_a_side(words)
    return is_caption and words != line.built and not suits_one_copy


def _plain(fields: Fields) -> Fields:
    return {key: value for key, value in fields.items() if key != "rejected" or value}


def _row(line: Line) -> tuple[str, Line]:
    return json.dumps(_plain(line.fields)), line


def _are_same(listed: Sequence[Fields], lines: Sequence[Line]) -> bool:
    """Whether they hold the same, in any order."""
    if [*listed] == [line.fields for line in lines]:
        return True
    ours, theirs = (
        sorted(json.dumps(_plain(fields), sort_keys=True) for fields in objects)
        for objects in (listed, (line.fields for line in lines))
    )
    return ours == theirs


def _stored(edits: Edits) -> Fields:
    return {key: value for key, value in vars(edits).items() if value}


def _read_edits(path: Path) -> dict[str, Edits]:
    if not path.exists():
        return {}
    stored = read_json(path)
    if stored.get("version") != VERSION:
        raise ValueError(f"{path} is from a newer omnipano. Update omnipano.")
    try:
        return {key: Edits(**fields) for key, fields in stored["scenes"].items()}
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged ({error}). Correct it, or delete it.") from error
