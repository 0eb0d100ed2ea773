"""Build a dataset one scene at a time, so that a stopped build resumes."""

import hashlib
import json
import math
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from torch import Tensor

from ...sphere_core.files.images import read_panorama, require_whole, tilt_of
from ...sphere_core.files.tensors import read_json
from ...sphere_core.files.text import read_text, write_text
from ...sphere_core.files.writing import write_image
from ...sphere_core.training.run import Watch
from .dataset import MANIFEST, VERSION, Record, parse_line, read_manifest

# A scene's own record of what it holds. It takes its second name once the manifest lists that.
PENDING, LISTED = "pending.json", "scene.json"
RECORDS = "records"
Tilt = tuple[float, float]


@dataclass(frozen=True)
class Scene:
    """Panoramas (3, H, W) by file name, the records that use them, and any counts to report."""

    pictures: dict[Path, Tensor]
    records: list[Record]
    counts: Counter[str] = field(default_factory=Counter)


class Job(NamedTuple):
    """`make` fills the dataset's folder `name`, from the files `sources` and its `settings`.

    Jobs of one `scene` show the same place, so training holds them out together.
    """

    name: str
    make: Callable[[], Scene]
    settings: object
    sources: tuple[Path, ...] = ()
    scene: str = ""


def build_dataset(folder: Path, jobs: Sequence[Job], watch: Watch = iter) -> Counter[str]:
    """Do the jobs that are not yet done, add them to the manifest, and sum all their counts."""
    if not (folder / MANIFEST).exists() and any(folder.glob("[!.]*")):
        raise FileExistsError(f"{folder} is not empty. Choose a new folder for the dataset.")
    digest = cache(_digest)  # a picture's turned copies share theirs
    digests = {job.name: digest(ascii(job.settings), job.sources) for job in watch(jobs)}
    if len(digests) < len(jobs):
        (name, _), *_ = Counter(job.name for job in jobs).most_common(1)
        raise ValueError(f"Two pictures would both be stored as {name}. Rename one of them.")
    todo = [job for job in jobs if not _is_done(folder / job.name, digests[job.name])]
    if (folder / MANIFEST).exists():
        read_manifest(folder)
    tilts = _inspect(watch(list(dict.fromkeys(path for job in todo for path in job.sources))))
    for job in todo:
        _require_one_pose(job.sources, tilts)
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / MANIFEST).exists():
        (folder / MANIFEST).touch()
    with _alone_in(folder):
        try:
            for job in watch(todo):
                _store(folder, job, digests[job.name])
        finally:
            _update_manifest(folder, jobs)
    total: Counter[str] = Counter()
    for job in jobs:
        total.update(read_json(folder / job.name / LISTED)["counts"])
    places = {folder / job.name for job in jobs}
    others = (r for r in read_manifest(folder) if r.output_image.parent not in places)
    total.update(f"the dataset's other {RECORDS}" for _ in others)
    return total


def summarise(counts: Counter[str]) -> str:
    """One line for each count, with the records last."""
    names = sorted(counts, key=lambda name: name.endswith(RECORDS))
    none = [] if any(name.endswith(RECORDS) for name in names) else [f"{RECORDS}: 0"]
    return "\n".join([*(f"{name}: {counts[name]}" for name in names), *none])


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    try:
        with FileLock(folder / ".lock", timeout=0):
            yield
    except Timeout:
        raise OSError(f"Another build is writing to {folder}. Wait for it to end.") from None


def _digest(settings: str, sources: tuple[Path, ...]) -> str:
    digest = hashlib.sha256(settings.encode())
    for path in sources:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _is_done(place: Path, digest: str) -> bool:
    notes = [place / name for name in (LISTED, PENDING) if (place / name).is_file()]
    if place.exists() and (not notes or read_json(notes[0])["digest"] != digest):
        raise FileExistsError(
            f"{place} was built from other pictures, text or settings. Delete that folder to build "
            "it anew, or give the dataset a new name."
        )
    return place.exists()


def _inspect(paths: Iterable[Path]) -> dict[Path, Tilt]:
    """Each picture's tagged tilt, once all have loaded as whole spheres."""
    tilts, faults = {}, []
    for path in paths:
        try:
            require_whole(picture := read_panorama(path), path)
            tilts[path] = tilt_of(picture.tags)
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
        if not record.parts:
            del fields["parts"]
        lines.append(json.dumps(fields, default=lambda path: f"{job.name}/{path.as_posix()}"))
    counts = {**scene.counts, **Counter(f"{record.task} {RECORDS}" for record in scene.records)}
    note = {"version": VERSION, "digest": digest, "counts": counts, "lines": lines}
    write_text(draft / PENDING, json.dumps(note))
    place.parent.mkdir(parents=True, exist_ok=True)
    draft.rename(place)


def _update_manifest(folder: Path, jobs: Sequence[Job]) -> None:
    """List the new scenes, and drop the deleted ones. Other lines stay as the user has them."""
    notes = [path for job in jobs if (path := folder / job.name / PENDING).exists()]
    fresh = {note.parent: read_json(note)["lines"] for note in notes}

    def stays(line: str) -> bool:
        place = parse_line(line, folder).output_image.parent
        return place not in fresh and (place.exists() or not json.loads(line).get("built"))

    old = [line for line in read_text(folder / MANIFEST).split("\n") if line.strip()]
    lines = [*filter(stays, old), *(line for new in fresh.values() for line in new)]
    if lines != old:
        write_text(folder / MANIFEST, "".join(f"{line}\n" for line in lines), replace=True)
    for note in notes:
        note.replace(note.with_name(LISTED))
