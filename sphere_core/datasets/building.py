"""Build a dataset one scene at a time, so that a stopped build resumes."""

import glob
import hashlib
import json
import math
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cache
from itertools import count, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from torch import Tensor

from ..files.atomic import locked
from ..files.gpano import tagged_tilt
from ..files.reading import read_panorama, require_one_sphere, require_whole
from ..files.tensors import read_json
from ..files.text import read_text, write_text
from ..files.writing import write_image
from ..runtime.progress import Progress
from .listing import MANIFEST
from .manifest import VERSION, Record, parse_line, read_manifest

# A scene's own record of what it holds. It takes its second name once the manifest lists that.
PENDING, LISTED = "pending.json", "scene.json"
RECORDS, RETIRED = "records", ".replaced"
Tilt = tuple[float, float]


@dataclass(frozen=True)
class Scene:
    """Panoramas (3, H, W) by file name, the records that use them, and any counts to report."""

    pictures: dict[Path, Tensor]
    records: list[Record]
    counts: Counter[str] = field(default_factory=Counter)


class Job(NamedTuple):
    """`make` fills the dataset's folder `name`, from the files `sources` and its `settings`.

    Jobs of one `scene` show the same place, so training holds them out together. Of the
    sources, only `inputs` may have holes. A build replaces all that was built of its jobs' `batch`,
    which by default is one kind of pair from one folder.
    """

    name: str
    make: Callable[[], Scene]
    settings: object
    sources: tuple[Path, ...] = ()
    scene: str = ""
    inputs: frozenset[Path] = frozenset()
    batch: str = ""


def build_dataset(folder: Path, jobs: Sequence[Job], progress: Progress = iter) -> Counter[str]:
    """Do the jobs that are not yet done, add them to the manifest, and sum all their counts."""
    if not (folder / MANIFEST).exists() and any(folder.glob("[!.]*")):
        raise FileExistsError(f"{folder} is not empty. Choose a new folder for the dataset.")
    digest = cache(_digest)  # a picture's turned copies share theirs
    placed: dict[str, tuple[Job, str]] = {}
    for job in progress(jobs):
        own = digest(ascii(job.settings), job.sources)
        name = _free_name(folder, job, own, placed)
        placed[name] = job._replace(name=name), own
    jobs = [job for job, _ in placed.values()]
    outdated = _outdated(folder, placed)
    todo = [
        job for job in jobs if folder / job.name in outdated or not (folder / job.name).exists()
    ]
    if (folder / MANIFEST).exists():
        read_manifest(folder)
    inputs = {path for job in todo for path in job.inputs}
    tilts = _inspect(progress(list(dict.fromkeys(p for job in todo for p in job.sources))), inputs)
    for job in todo:
        _require_one_pose(job.sources, tilts)
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / MANIFEST).exists():
        (folder / MANIFEST).touch()
    with locked(folder, f"Another build is writing to {folder}. Wait for it to end."):
        try:
            for job in progress(todo):
                _store(folder, job, placed[job.name][1])
            for place in outdated - {folder / job.name for job in jobs}:
                _retire(folder, place)
        finally:
            _update_manifest(folder, jobs)
    total = Counter([f"outdated scenes, moved to {RETIRED}"] * len(outdated))
    for job in jobs:
        total.update(read_json(folder / job.name / LISTED)["counts"])
    made = Counter({name: total.pop(name) for name in [*total] if name.endswith(RECORDS)})
    places, listed = {folder / job.name for job in jobs}, Counter[str]()
    for record in read_manifest(folder):
        ours = record.output_image.parent in places
        listed[f"{record.task} {RECORDS}" if ours else f"the dataset's other {RECORDS}"] += 1
    total.update(["records that were taken out of the manifest"] * (made - listed).total())
    total.update(listed)
    return total


def summarise(counts: Counter[str]) -> str:
    """One line for each count, with the records last."""
    names = sorted(counts, key=lambda name: name.endswith(RECORDS))
    none = [] if any(name.endswith(RECORDS) for name in names) else [f"{RECORDS}: 0"]
    return "\n".join([*(f"{name}: {counts[name]}" for name in names), *none])


def _digest(settings: str, sources: tuple[Path, ...]) -> str:
    digest = hashlib.sha256(settings.encode())
    for path in sources:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _origin(job: Job) -> str:
    """Tells a source from one of the same name elsewhere, and gives away no path."""
    return hashlib.sha256(ascii([str(p.resolve()) for p in job.sources]).encode()).hexdigest()[:8]


def _free_name(folder: Path, job: Job, digest: str, taken: Mapping[str, tuple[Job, str]]) -> str:
    """Where the job is stored or will be: under its name, unless another picture has that."""
    origin, second = _origin(job), f"{job.name}_{_origin(job)}"
    names = [job.name, second]
    if _note_of(folder / job.name).get("digest", digest) != digest:  # its folder may have moved
        pattern = f"{glob.escape(job.name)}_{'[0-9a-f]' * 8}"
        names += [place.relative_to(folder).as_posix() for place in folder.glob(pattern)]
    notes = {name: _note_of(folder / name) for name in names if name not in taken}
    if done := [name for name, note in notes.items() if note.get("digest") == digest]:
        return done[0]
    for name, note in notes.items():
        if not (folder / name).exists() or (note and note.get("origin", origin) == origin):
            return name
    raise ValueError(f"Two pictures would both be stored as {job.name}. Rename one of them.")


def _batch(job: Job) -> str:
    parents = [str(path.resolve().parent) for path in job.sources]
    words = ascii((job.name.partition("/")[0], parents))
    return job.batch or (hashlib.sha256(words.encode()).hexdigest()[:8] if parents else "")


def _outdated(folder: Path, placed: Mapping[str, tuple[Job, str]]) -> set[Path]:
    """The scenes whose sources, words or settings have changed, or that are no longer asked for."""
    batches = {_batch(job) for job, _ in placed.values()} - {""}
    digests = {folder / name: digest for name, (_, digest) in placed.items()}
    beside = {place for parent in {p.parent for p in digests} for place in parent.glob("[!.]*")}
    notes = {place: note for place in beside if (note := _note_of(place))}
    return {
        place
        for place, note in notes.items()
        if (note["digest"] != digests[place] if place in digests else note.get("batch") in batches)
    }


def _retire(folder: Path, place: Path) -> None:
    """Move a scene aside, since its pictures may have been retouched, or their sources deleted."""
    names = (folder / RETIRED / f"{place.parent.name}_{place.name}_{n}" for n in count(1))
    (folder / RETIRED).mkdir(exist_ok=True)
    place.rename(next(name for name in names if not name.exists()))


def _note_of(place: Path) -> dict[str, Any]:
    notes = [place / name for name in (LISTED, PENDING) if (place / name).is_file()]
    return read_json(notes[0]) if notes else {}


def _inspect(paths: Iterable[Path], inputs: Set[Path]) -> dict[Path, Tilt]:
    """Each picture's tagged tilt, once all have loaded as spheres, and results as whole ones."""
    tilts, faults = {}, []
    for path in paths:
        try:
            picture = read_panorama(path)
            (require_one_sphere if path in inputs else require_whole)(picture, path)
            tilts[path] = tagged_tilt(picture.metadata.placement)
        except ValueError as error:
            faults.append(f"{path.parent}: {error}" if str(path) not in str(error) else str(error))
    if faults:
        more = [f"{len(faults) - 10} more pictures have faults."] if len(faults) > 10 else []
        raise ValueError("\n".join(faults[:10] + more))
    return tilts


def _require_one_pose(sources: Sequence[Path], tilts: Mapping[Path, Tilt]) -> None:
    """Nothing says whether an untagged partner was made before its picture was levelled."""
    for one, other in pairwise(sources):
        if math.dist(tilts[one], tilts[other]) > 0.1:
            raise ValueError(
                f"{one} and {other} are tagged with different tilts, so they would not line up. "
                "Give both the same 360 tags, or take the tags off both."
            )


def _store(folder: Path, job: Job, digest: str) -> None:
    """The scene's folder appears whole, or not at all."""
    scene, place, draft = job.make(), folder / job.name, folder / ".draft"
    shutil.rmtree(draft, ignore_errors=True)
    for name, picture in scene.pictures.items():
        write_image(draft / name, picture)
    lines = []
    for record in scene.records:
        fields = {"version": VERSION, **vars(record), "scene": job.scene or job.name, "built": True}
        del fields["rejected"]
        if not record.parts:
            del fields["parts"]
        lines.append(json.dumps(fields, default=lambda path: f"{job.name}/{path.as_posix()}"))
    counts = {**scene.counts, **Counter(f"{record.task} {RECORDS}" for record in scene.records)}
    note = {
        "version": VERSION,
        "digest": digest,
        "origin": _origin(job),
        "batch": _batch(job),
        "counts": counts,
        "lines": lines,
    }
    write_text(draft / PENDING, json.dumps(note))
    place.parent.mkdir(parents=True, exist_ok=True)
    if place.exists():
        _retire(folder, place)
    draft.rename(place)


def _update_manifest(folder: Path, jobs: Sequence[Job]) -> None:
    """List the new scenes, and drop the deleted ones. Other lines stay as the user has them.

    An empty manifest is filled again.
    """
    old = [line for line in read_text(folder / MANIFEST).split("\n") if line.strip()]
    notes = [path for job in jobs if (path := folder / job.name / PENDING).exists()]
    places = [note.parent for note in notes] if old else [folder / job.name for job in jobs]
    fresh = {place: _note_of(place).get("lines", []) for place in places}

    def stays(line: str) -> bool:
        place = parse_line(line, folder).output_image.parent
        return place not in fresh and (place.exists() or not json.loads(line).get("built"))

    lines = [*filter(stays, old), *(line for new in fresh.values() for line in new)]
    if lines != old:
        write_text(folder / MANIFEST, "".join(f"{line}\n" for line in lines), replace=True)
    for note in notes:
        note.replace(note.with_name(LISTED))
