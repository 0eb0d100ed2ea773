"""The jobs of a build, where each is stored, and which of the stored scenes they replace."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from .manifest import Record
from .notes import Note, scene_of, split_name, subject_of


@dataclass(frozen=True)
class Scene:
    """Panoramas (3, H, W) by file name, the records that use them, and any counts to report.

    A depth map among them comes from `encode_depth` or `encode_depth_map`.
    """

    pictures: dict[Path, Tensor]
    records: list[Record]
    counts: Counter[str] = field(default_factory=Counter)


class Job(NamedTuple):
    """`make` fills the dataset's folder `name`, from the files `sources` and its `settings`.

    Jobs of one `scene` show the same place, so training holds them out together. Of the
    sources, only `inputs` may have holes. A build replaces all that was built of its jobs' `kind`
    from their `folders`, and all of their `batch`. `words` are those that the user wrote for the
    sources, and `text` says whether a caption makes a text record. The sources that are
    `depth_maps` must hold depth.
    """

    name: str
    make: Callable[[], Scene]
    settings: object
    sources: tuple[Path, ...] = ()
    scene: str = ""
    inputs: frozenset[Path] = frozenset()
    batch: str = ""
    kind: str = ""
    folders: tuple[Path, ...] = ()
    words: str = ""
    text: bool = False
    depth_maps: frozenset[Path] = frozenset()


class Placed(NamedTuple):
    """A job, the `note` that describes it, and the note that its folder has now, if any."""

    job: Job
    note: Note
    old: Note | None

    @property
    def is_done(self) -> bool:
        return self.old is not None and self.old.digest == self.note.digest


def place_jobs(folder: Path, jobs: Iterable[Job], notes: Mapping[str, Note]) -> list[Placed]:
    """Each job keeps the folder that it had, even if its source has moved."""
    digests = cache(_digests)  # a picture's turned copies share theirs
    asked = [(job, _describe(job, digests(ascii(job.settings), job.sources))) for job in jobs]
    index = defaultdict(list)
    for old in notes.values():
        for rank, mark in enumerate(_marks(old)):
            index[rank, mark].append(old)
    found: dict[int, Note] = {}
    taken = set()
    for rank in range(len(_marks(Note("", "")))):  # the surest matches come first, for all jobs
        for number, (job, note) in enumerate(asked):
            mark = _marks(note)[rank]
            can_move = job.sources or rank == 0
            candidates = index[rank, mark] if mark and can_move and number not in found else []
            if match := next((old for old in candidates if old.name not in taken), None):
                found[number] = match
                taken.add(match.name)
    placed = []
    for number, (job, note) in enumerate(asked):
        own = found.get(number)
        name = own.name if own else _free_name(folder, note, notes, taken)
        taken.add(name)
        placed.append(Placed(job._replace(name=name), replace(note, name=name), notes.get(name)))
    return placed


def unwanted(placed: Sequence[Placed], notes: Mapping[str, Note]) -> set[str]:
    """The stored folders that were built from the same sources, and are no longer asked for."""
    ours = [note for each in placed for note in (each.note, each.old) if note]
    subjects = {note.subject for note in ours}
    batches = {each.note.batch for each in placed} - {""}
    roots = {each.note.root: each.job for each in placed if each.note.root}
    others = (notes[name] for name in notes.keys() - {each.note.name for each in placed})
    return {
        note.name
        for note in others
        if note.subject in subjects
        or note.batch in batches
        or note.root in roots
        or any(_is_of_deleted_subfolder(note, job) for job in roots.values())
    }


def _describe(job: Job, digests: tuple[str, str]) -> Note:
    """A job's note, but for what it makes. Paths are hashed, so that a dataset gives none away."""
    digest, content = digests
    paths = [path.resolve() for path in job.sources]
    origin = _short([str(path) for path in paths])
    root = _short((job.kind, [str(path.resolve()) for path in job.folders]))
    return Note(
        job.name,
        digest,
        origin=origin,
        batch=job.batch or (_batch(job.name, [path.parent for path in paths]) if paths else ""),
        root=root if job.folders else "",
        content=_short((job.kind, job.words, content), 32) if paths else "",
        subject=subject_of(job.name, origin),
        words=job.words,
        text=job.text,
    )


def _marks(note: Note) -> list[object]:
    """What a job shares with its stored scene, surest first.

    That is its source's path, or else its file's name with its digest or with its content.
    """
    stem, copy_index = split_name(note.name)
    file = stem.rpartition("/")[2], copy_index
    return [
        (note.subject, copy_index),
        (stem, copy_index, note.digest),
        (file, note.digest),
        (file, note.content) if note.content else None,
    ]


def _free_name(folder: Path, note: Note, notes: Mapping[str, Note], taken: set[str]) -> str:
    """The job's own name, unless another picture has that."""
    for name in (note.name, f"{note.name}_{note.origin}"):
        has_no_origin = name in notes and not notes[name].origin  # as the first release wrote it
        if name not in taken and (has_no_origin or not (folder / name).exists()):
            return name
    raise ValueError(f"Two pictures would both be stored as {note.name}. Rename one of them.")


def _is_of_deleted_subfolder(note: Note, job: Job) -> bool:
    """For a note with no `root`: whether its batch was a subfolder of the job's, now gone."""
    if note.root:
        return False
    subfolder = scene_of(note).partition("/")[0]
    parents = [folder.resolve() / subfolder for folder in job.folders]
    is_same_kind = note.name.startswith(f"{subfolder}_{job.kind}")
    return is_same_kind and note.batch == _batch(note.name, parents) and not parents[0].exists()


def _batch(name: str, parents: Iterable[Path]) -> str:
    return _short((name.partition("/")[0], [str(parent) for parent in parents]))


def _short(value: object, length: int = 8) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:length]


def _digests(settings: str, sources: tuple[Path, ...]) -> tuple[str, str]:
    """Of the settings with the files' bytes, and of those bytes alone."""
    whole, content = hashlib.sha256(settings.encode()), hashlib.sha256()
    for path in sources:
        data = path.read_bytes()
        whole.update(data)
        content.update(data)
    return whole.hexdigest(), content.hexdigest()
