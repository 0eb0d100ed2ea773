"""The end of a run over a folder: a card on the contact sheet for each picture, redone or not."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..files.reading import Reading
from ..runtime.progress import Progress, check_interrupt
from ..runtime.report import Report
from .fingerprints import Fingerprint, digest_of
from .record import Entry
from .results import Results, State, Target
from .sheet import Card, Sheet
from .summary import Summary
from .survey import FolderSource
from .thumbnails import Thumbnails, source_nadir


def key_of(source: Fingerprint, result: Fingerprint) -> str:
    """What the thumbnails of a source and its result are known by."""
    return digest_of([source.digest, result.digest])


@dataclass(frozen=True)
class Review:
    """Puts one sink's results on a sheet. `known` are the thumbnails that this run has made.

    The others come from the earlier sheet, and only failing that from the files.
    """

    source: FolderSource
    summary: Summary
    results_in: Callable[[Path], Results]
    known: Mapping[str, Thumbnails]

    def write(self, folder: Path, targets: Mapping[str, Target], progress: Progress) -> Path | None:
        """Write the sheet of these targets, by label, unless none of them is a sphere."""
        sheet = Sheet(folder)
        review = replace(self, known={**sheet.thumbnails(), **self.known})
        cards = [review._card(*pair) for pair in progress(list(targets.items()))]
        if not any(card.thumbnails for card in cards):
            return None
        sheet.write(self.source.name, cards)
        return sheet.path

    def _card(self, label: str, target: Target) -> Card:
        check_interrupt()
        faults = self.summary.faults(label)
        card = Card(label, [*faults, *self.summary.doubts.get(label, ())])
        entry = self.results_in(target.folder).entry(target)
        if entry is None or not entry.files or faults:
            return card
        card = card._replace(remark=_remark(entry, self.summary.states[label]))
        if entry.is_sphere is False:
            return card
        name, written = next(iter(entry.files.items()))
        try:
            key = key_of(entry.source, Fingerprint.of([target.folder / name], written))
            thumbnails = self.known.get(key) or self._from_files(target, entry, name)
        except (OSError, ValueError):
            return card._replace(remark="Its files could not be read for this sheet.")
        return card._replace(key=key, thumbnails=thumbnails)

    def _from_files(self, target: Target, entry: Entry, name: str) -> Thumbnails | None:
        """Read a result and its source again. One that is no sphere is never read twice."""
        thumbnails = Thumbnails.of("", Reading().placed(target.folder / name, Report()))
        if thumbnails is None:
            if entry.is_sphere is None:
                self.results_in(target.folder).amend(target, replace(entry, is_sphere=False))
            return None
        source = self.source.read(target.pictures[0].path, Report())
        return thumbnails._replace(before=source_nadir(source, self.source.kind))


def _remark(entry: Entry, states: Sequence[State]) -> str:
    if State.EDITED in states:
        return "The result was edited since it was made."
    return "Its warnings, if it had any, were not recorded." if entry.doubts is None else ""
