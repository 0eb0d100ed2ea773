"""Build a dataset one scene at a time, so that a stopped build resumes."""

import json
import math
import shutil
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path

from ..choices import INVERTED_DISPARITY
from ..files.atomic import locked
from ..files.gpano import tagged_tilt
from ..files.reading import read_panorama
from ..files.text import write_text
from ..files.whole_spheres import require_one_sphere, require_whole
from ..files.writing import write_image
from ..filters.depth import require_depth
from ..runtime.progress import Progress
from .ledger import Ledger
from .listing import MANIFEST, MOST_NAMED
from .manifest import VERSION, read_manifest
from .notes import DRAFT, PENDING, RETIRED, Note, read_notes
from .placing import Job, Placed, place_jobs, unwanted

RECORDS, SKIPPED = "records", "Skipped: "
Tilt = tuple[float, float]


def build_dataset(folder: Path, jobs: Sequence[Job], progress: Progress = iter) -> Counter[str]:
    """Do the jobs that are not yet done, add them to the manifest, and sum all their counts.

    A job with a bad picture is skipped, and named among the counts.
    """
    if (folder / MANIFEST).exists():
        read_manifest(folder)
    elif any(folder.glob("[!.]*")):
        raise FileExistsError(f"{folder} is not empty. Choose a new folder for the dataset.")
    notes = read_notes(folder)
    placed, faults = _usable(place_jobs(folder, progress(jobs), notes), progress)
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / MANIFEST).exists():
        (folder / MANIFEST).touch()
    with locked(folder, f"Another build is writing to {folder}. Wait for it to end."):
        order, leaving = [each.note.name for each in placed], unwanted(placed, notes)
        _secure_edits(Ledger(folder, order), placed)
        try:
            for each in progress([each for each in placed if not each.is_done]):
                _store(folder, each)
            for name in leaving:
                _retire(folder, name)
        finally:
            ledger = Ledger(folder, order)
            ledger.save()
    outdated = len(leaving) + sum(bool(each.old) and not each.is_done for each in placed)
    total = Counter(f"{SKIPPED}{fault}" for fault in faults)
    total.update([f"outdated scenes, moved to {RETIRED}"] * outdated)
    total.update(_counts(ledger, [ledger.notes[each.note.name] for each in placed]))
    return total


def summarise(counts: Counter[str]) -> str:
    """One line for each skipped picture and each count, with the records last."""
    skipped = [name for name in counts if name.startswith(SKIPPED)]
    names = sorted(counts, key=lambda name: name.endswith(RECORDS))
    lines = [f"{name}: {counts[name]}" for name in names if not name.startswith(SKIPPED)]
    none = [] if any(name.endswith(RECORDS) for name in names) else [f"{RECORDS}: 0"]
    return "\n".join([*_first_of(skipped), *lines, *none])


def _first_of(faults: Sequence[str]) -> list[str]:
    more = len(faults) - MOST_NAMED
    return [*faults[:MOST_NAMED], *([f"{more} more pictures have faults."] if more > 0 else [])]


def _secure_edits(ledger: Ledger, placed: Sequence[Placed]) -> None:
    """Store the user's edits before any scene is replaced, and note where the sources are now."""
    known = [(each, each.old) for each in placed if each.old]
    changing = {each.note.subject for each in placed if not each.is_done}
    ledger.generalise({old.subject for each, old in known if each.note.subject in changing})
    ledger.save()
    moves = {
        old.subject: each.note.subject for each, old in known if old.subject != each.note.subject
    }
    ledger.rename(moves)
    for each, old in known:
        ledger.notes[old.name] = _brought_up_to_date(old, each)
    ledger.save(ledger.notes.values())


def _brought_up_to_date(old: Note, placed: Placed) -> Note:
    """The note of a stored scene, with the job's account of its sources."""
    scene = placed.job.scene or placed.job.name
    lines = [json.dumps({**json.loads(line), "scene": scene}) for line in old.lines]
    note = replace(placed.note, digest=old.digest, lines=lines, counts=old.counts)
    if placed.is_done:
        return note
    return replace(note, words=old.words, text=old.text, content=old.content)


def _counts(ledger: Ledger, notes: Sequence[Note]) -> Counter[str]:
    """What the scenes report, and how many records the manifest has of each task."""
    total = Counter[str]()
    for note in notes:
        total.update(note.counts)
    made = Counter({name: total.pop(name) for name in [*total] if name.endswith(RECORDS)})
    places, listed = {ledger.folder / note.name for note in notes}, Counter[str]()
    for record in read_manifest(ledger.folder):
        ours = record.output_image.parent in places
        listed[f"{record.task} {RECORDS}" if ours else f"the dataset's other {RECORDS}"] += 1
    total.update(["records that were taken out of the manifest"] * (made - listed).total())
    edited = ((note, ledger.scenes[note.subject]) for note in notes if not note.copy_index)
    overruled = sum(edits.caption != edits.caption_for(note) for note, edits in edited)
    total.update(["reworded captions that a changed caption file replaces"] * overruled)
    total.update(listed)
    return total


def _retire(folder: Path, name: str) -> None:
    """Move a scene aside, since its pictures may have been retouched, or their sources deleted."""
    place, aside = folder / name, folder / RETIRED
    if place.exists():
        names = (aside / f"{place.parent.name}_{place.name}_{n}" for n in count(1))
        aside.mkdir(exist_ok=True)
        place.rename(next(path for path in names if not path.exists()))


def _usable(placed: Sequence[Placed], progress: Progress) -> tuple[list[Placed], list[str]]:
    """The jobs that are done or can be, and what is wrong with the others' pictures."""
    todo = [each.job for each in placed if not each.is_done]
    inputs = {path for job in todo for path in job.inputs}
    depth_maps = {path for job in todo for path in job.depth_maps}
    paths = list(dict.fromkeys(path for job in todo for path in job.sources))
    tilts, faults = _inspect(progress(paths), inputs, depth_maps)
    usable = [each for each in placed if each.is_done or faults.keys().isdisjoint(each.job.sources)]
    if faults and not usable:
        raise ValueError("\n".join(_first_of([*faults.values()])))
    for each in usable:
        if not each.is_done:
            _require_one_pose(each.job.sources, tilts)
    return usable, [*faults.values()]


def _inspect(
    paths: Iterable[Path], inputs: Set[Path], depth_maps: Set[Path]
) -> tuple[dict[Path, Tilt], dict[Path, str]]:
    """The tagged tilt of each sphere, or of each whole one if a result, and the others' faults."""
    tilts, faults = {}, {}
    for path in paths:
        try:
            picture = read_panorama(path, grey_as_stored=path in depth_maps)
            (require_one_sphere if path in inputs else require_whole)(picture, path)
            if path in depth_maps:
                require_depth(picture.pixels, path)
            tilts[path] = tagged_tilt(picture.metadata.placement)
        except ValueError as error:
            faults[path] = str(error) if str(path) in str(error) else f"{path.parent}: {error}"
    return tilts, faults


def _require_one_pose(sources: Sequence[Path], tilts: Mapping[Path, Tilt]) -> None:
    """Nothing says whether an untagged partner was made before its picture was levelled."""
    for one, other in pairwise(sources):
        if math.dist(tilts[one], tilts[other]) > 0.1:
            raise ValueError(
                f"{one} and {other} are tagged with different tilts, so they would not line up. "
                "Give both the same 360 tags, or take the tags off both."
            )


def _store(folder: Path, placed: Placed) -> None:
    """The scene's folder appears whole, or not at all."""
    job, draft = placed.job, folder / DRAFT
    scene = job.make()
    shutil.rmtree(draft, ignore_errors=True)
    for name, picture in scene.pictures.items():
        write_image(draft / name, picture)
    lines = []
    for record in scene.records:
        fields = {"version": VERSION, **vars(record), "scene": job.scene or job.name, "built": True}
        del fields["rejected"], fields["depth_encoding"]
        if record.task == "depth":
            fields["depth_encoding"] = INVERTED_DISPARITY
        if not record.parts:
            del fields["parts"]
        lines.append(json.dumps(fields, default=lambda path: f"{job.name}/{path.as_posix()}"))
    counts = {**scene.counts, **Counter(f"{record.task} {RECORDS}" for record in scene.records)}
    note = replace(placed.note, lines=lines, counts=counts, pending=True)
    write_text(draft / PENDING, note.to_json())
    (folder / job.name).parent.mkdir(parents=True, exist_ok=True)
    _retire(folder, job.name)
    draft.rename(folder / job.name)
