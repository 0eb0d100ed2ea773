"""Reject, restore and reword what a dataset holds, by the codes on its cards."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ..files.atomic import locked
from ..files.text import write_text
from .cards import Card, Codes, lay_out, page_count
from .copies import names_a_side
from .edits import Line, built_lines
from .ledger import Ledger
from .listing import MANIFEST, REJECTED, Listing
from .manifest import Record, name_in, own_picture, read_all, read_rejected, rejected_text
from .wording import FORMS, correct_alike, worded


class Review:
    """A dataset's `cards` and `pairs` as they stand. A plain folder has no `ledger`.

    A pair is the lines of one picture, such as one copy's inpainting. It answers to the code of
    its present words, and to that of the words that it was built with.
    """

    def __init__(self, folder: Path) -> None:
        records = read_all(folder)
        self.folder = folder
        self.ledger = Ledger(folder) if (folder / MANIFEST).exists() else None
        self.rejected = self.ledger.rejected if self.ledger else read_rejected(folder)
        lines = self.ledger.lines() if self.ledger else [Line({}, record) for record in records]
        by_picture = defaultdict(list)
        for line in lines:
            by_picture[own_picture(line.record)].append(line)
        listed = _pair_codes(folder, records)
        self.pairs = {code: by_picture[own_picture(record)] for code, record in listed.items()}
        self._by_picture = by_picture
        self.cards = lay_out(folder, lines, self.rejected, Codes(self.pairs))

    def summary(self) -> str:
        """How the dataset stands."""
        scenes = [card for card in self.cards if card.is_scene]
        records = [line.record for card in scenes for line in card.covers]
        scenes_out = sum(card.is_out for card in scenes)
        records_out = sum(record.is_out(self.rejected) for record in records)
        return (
            f"scenes: {len(scenes)} ({scenes_out} rejected), "
            f"records: {len(records)} ({records_out} rejected), sheets: {page_count(self.cards)}"
        )

    def rejected_pairs(self, card: Card) -> dict[str, Record]:
        """The pairs on a card that were rejected by themselves, by their codes."""
        out = {own_picture(x.record) for x in card.lines if x.record.is_out(self.rejected)}
        firsts = {code: pair[0].record for code, pair in self.pairs.items() if pair}
        return {} if card.is_out else {c: r for c, r in firsts.items() if own_picture(r) in out}

    def judge(self, code: str, rejected: bool) -> None:
        """Reject or restore a scene, an edit or a pair."""
        card = next((card for card in self.cards if card.code == code), None)
        lines = card.covers if card else self._pair(code)
        subjects = {line.note.subject for line in lines if line.note}
        if not (self.ledger and card and card.is_scene and subjects):
            self._judge_pairs(lines, rejected)
            if self.ledger and not rejected:
                for subject in subjects:
                    self.ledger.scenes[subject].rejected = False
            return
        for subject in subjects:
            self.ledger.scenes[subject].rejected = rejected
        if not rejected:
            self._restore_pairs_of(self.ledger, subjects)

    def reword(self, code: str, words: str) -> None:
        """Change a scene's caption, or one wording of an edit and likewise its others."""
        card = next((card for card in self.cards if code in card.wordings), None)
        if card is None:
            raise _unknown(code)
        lines = card.wordings[code]
        if not self.ledger:
            picture = lines[0].record.output_image
            file = Listing.of(self.folder).caption_files.get(picture)
            write_text(file or picture.with_suffix(".txt"), words, replace=bool(file))
        elif code != card.code:
            _reword_edit(self.ledger, card, code, words)
        elif subjects := {line.note.subject for line in lines if line.note}:
            for subject in subjects:
                self.ledger.set_caption(subject, words)
        else:  # no build made these lines
            for line in card.covers:
                task = line.record.task
                if task in FORMS and line.record.instruction == worded(task, card.words(code)):
                    self.ledger.amend(line, instruction=worded(task, words))

    def save(self) -> None:
        if self.ledger:
            self.ledger.save()
        elif self.rejected != read_rejected(self.folder):
            text = rejected_text(self.rejected, self.folder)
            write_text(self.folder / REJECTED, text, replace=True)

    def _pair(self, code: str) -> list[Line]:
        """The pair of a code. It has no lines if a rewording has left it without a caption."""
        if code in self.pairs:
            return self.pairs[code]
        for note in self.ledger.notes.values() if self.ledger else ():
            built = _pair_codes(self.folder, [x.record for x in built_lines(self.folder, note)])
            if code in built:
                return self._by_picture[own_picture(built[code])]
        raise _unknown(code)

    def _restore_pairs_of(self, ledger: Ledger, subjects: set[str]) -> None:
        """Undo a rejection that was made pair by pair, of a whole scene or a whole copy.

        A rejected edit beside others that were kept stays rejected.
        """
        lines = [line for line in ledger.lines() if line.note and line.note.subject in subjects]
        kept = {x.note.name for x in lines if x.note and not x.record.is_out(self.rejected)}
        described = {x.note.name for x in lines if x.note and x.has_caption}
        for line in lines:
            if line.note and (not kept or line.note.name in described - kept):
                self._judge_pairs([line], False)

    def _judge_pairs(self, lines: list[Line], rejected: bool) -> None:
        """A caption goes by itself, since other pairs are made from its picture."""
        edited = {own_picture(line.record) for line in lines if line.record.task != "text"}
        for line in lines:
            picture = own_picture(line.record)
            is_caption = self.ledger and picture not in edited
            if self.ledger and (is_caption if rejected else line.record.rejected):
                self.ledger.amend(line, rejected=rejected)
            if not rejected:
                self.rejected.discard(picture)
            elif not is_caption:
                self.rejected.add(picture)


def pairs_of(folder: Path) -> dict[str, Record]:
    """The first record of each picture that was made for a pair, by its code."""
    return _pair_codes(folder, read_all(folder))


def judge(folder: Path, reject: str = "", restore: str = "") -> Review:
    """Reject and restore by codes, with any marks between them. Give the dataset as it then is."""
    out, back = (re.findall(r"\w+", text.lower()) for text in (reject, restore))
    if out or back:
        with _changing(folder) as review:
            for code in (code for code in out if code not in back):
                review.judge(code, True)
            for code in back:
                review.judge(code, False)
    return Review(folder)


def reword(folder: Path, wordings: Mapping[str, str]) -> None:
    """Change words, by their codes. In a plain folder they go to the picture's caption file."""
    for code, words in wordings.items():
        if not words.strip():
            raise ValueError("A pair needs some words. To take it out, reject it.")
        with _changing(folder) as review:
            review.reword(code, " ".join(words.split()))


@contextmanager
def _changing(folder: Path) -> Iterator[Review]:
    refusal = f"A build is writing to {folder}. Wait for it to end."
    with locked(folder, refusal) if (folder / MANIFEST).exists() else nullcontext():
        review = Review(folder)
        yield review
        review.save()


def _reword_edit(ledger: Ledger, card: Card, code: str, words: str) -> None:
    """Words that name a side are kept off copies that are turned another way."""
    chosen = card.wordings[code]
    for line in card.lines:
        before = line.record.instruction
        after = words if line in chosen else correct_alike(card.words(code), words, before)
        is_other_copy = line.note is not chosen[0].note
        if after != before and not (is_other_copy and names_a_side(after)):
            ledger.amend(line, instruction=after)


def _pair_codes(folder: Path, records: list[Record]) -> dict[str, Record]:
    firsts: dict[Path, Record] = {}
    for record in records:
        firsts.setdefault(own_picture(record), record)
    code = Codes()
    return {code(name_in(folder, path), r.instruction): r for path, r in firsts.items()}


def _unknown(code: str) -> ValueError:
    return ValueError(
        f"{code} names no pair of this dataset. Write the codes from its sheets, "
        "and take out any of another dataset."
    )
