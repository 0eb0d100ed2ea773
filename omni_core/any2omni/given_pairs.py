"""Pairs that exist already: in two folders, or in Structured3D's layout (§3.1, §3.2.2)."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from ...sphere_core.choices import AUTO, DISTANCE
from ...sphere_core.datasets.copies import Captioner, Copies, job_name, names_a_side, scene_name
from ...sphere_core.datasets.listing import Listing
from ...sphere_core.datasets.manifest import Record
from ...sphere_core.datasets.placing import Job, Scene
from ...sphere_core.datasets.wording import MAP_TASKS, PLAIN_CAPTION
from ...sphere_core.files.digests import spelled
from ...sphere_core.files.reading import read_image, read_panorama
from ...sphere_core.files.whole_spheres import read_whole
from ...sphere_core.filters.depth import encode_depth_map, guess_note, kind_of_depth
from ...sphere_core.runtime.memory import to_bytes
from .generation_pairs import describer
from .light import WORDINGS

DECORATE = "Well decorate this room."
ROOMS = "**/2D_rendering/*/panorama"


class FilePair(NamedTuple):
    """An empty `instruction` stands for a caption. `depth_kind` is what a depth map holds."""

    task: str
    instruction: str
    source: Path
    target: Path
    depth_kind: str = AUTO


def paired_jobs(
    sources: Path,
    targets: Path,
    task: str,
    copies: Copies,
    instruction: str = "",
    captioner: Captioner | None = None,
    depth_kind: str = AUTO,
) -> list[Job]:
    """Pictures pair by name. A map's words are a caption, and an edit's the `instruction`.

    An edit with no `instruction` and no usual one takes the .txt beside either picture.
    """
    usual = instruction.strip() or (DECORATE if task == "decorate" else "")
    if usual and task in MAP_TASKS:
        raise ValueError(f"A {task} pair is worded by its caption. Empty the instruction.")
    if sources.resolve() == targets.resolve():
        raise ValueError(f"{sources} is given as both inputs and results. Choose two folders.")
    given, made = Listing.of(sources), Listing.of(targets)
    inputs, outputs = _by_key(given), _by_key(made)
    for ours, theirs, other in ((inputs, outputs, targets), (outputs, inputs, sources)):
        if lone := [path for stem, path in ours.items() if stem not in theirs]:
            raise FileNotFoundError(
                f"{lone[0]} has no partner named {lone[0].stem} in {other} ({len(lone)} in all "
                "have none). Add the missing pictures, or take out the lone ones."
            )
    if task in MAP_TASKS:
        _require_map_first(inputs[min(inputs)], outputs[min(inputs)], task)
    jobs = []
    for stem, target in outputs.items():
        texts = [] if usual else [made.captions.get(target), given.captions.get(inputs[stem])]
        written = [*dict.fromkeys(filter(None, texts))]
        pair = FilePair(task, next(iter(written), usual), inputs[stem], target, depth_kind)
        if not usual and task not in MAP_TASKS and len(written) != 1:
            raise ValueError(
                f"It isn't clear how {pair.source} is edited. Give an instruction for all the "
                f"pairs, or write one in {target.stem}.txt, in just one of the two folders."
            )
        describe = describer(target, "", captioner)
        for copy_index in copies.turns_for(pair.instruction):
            name = job_name(f"{task}_{targets.resolve().name}", pair.source, copy_index)
            job = _job(name, scene_name(target), [pair], describe, captioner, copies, copy_index)
            if task == "depth" and depth_kind != AUTO:
                job = job._replace(settings=(job.settings, depth_kind))
            jobs.append(job._replace(kind=task, folders=(sources, targets), words=pair.instruction))
    return jobs


def structured3d_jobs(root: Path, copies: Copies, captioner: Captioner | None = None) -> list[Job]:
    """All four kinds of pair for each room, as far as the download holds their pictures."""
    if not (rooms := sorted(root.glob(ROOMS))):
        raise FileNotFoundError(
            f"{root} holds no scene_*/2D_rendering/*/panorama folders. Name the folder into which "
            "you unpacked Structured3D's panoramas."
        )
    jobs = []
    for room in rooms:
        raw = room / "full" / "rgb_rawlight.png"
        if not raw.is_file():
            raise FileNotFoundError(f"{raw} is missing. Unpack it again, or delete that room.")
        lit = {tone: raw.with_stem(f"rgb_{tone}light") for tone in ("warm", "cold")}
        pairs = [
            FilePair("depth", "", raw.with_stem("depth"), raw, DISTANCE),
            FilePair("semantic", "", raw.with_stem("semantic"), raw),
            *(FilePair("light", WORDINGS[0].format(tone), raw, path) for tone, path in lit.items()),
            FilePair("decorate", DECORATE, room / "empty" / raw.name, raw),
        ]
        found = [pair for pair in pairs if pair.source.is_file() and pair.target.is_file()]
        house, describe = room.parents[2].name, describer(raw, "", captioner)
        for copy_index in range(copies.turns):
            name = f"structured3d/{house}_{room.parent.name}_{copy_index}"
            missing = len(pairs) - len(found)
            job = _job(name, house, found, describe, captioner, copies, copy_index, missing)
            jobs.append(job._replace(kind="structured3d", folders=(root,)))
    return jobs


def _by_key(listing: Listing) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in listing.pictures:
        if (first := found.setdefault(listing.key(path), path)) != path:
            raise ValueError(f"{path} and {first.name} share a name. Keep one of them.")
    return found


def _require_map_first(source: Path, target: Path, task: str) -> None:
    """A depth map is grey and a map of labels has few colours, which their picture has not."""
    try:
        pictures = [read_image(path)[0][0, :, ::2, ::2] for path in (source, target)]
    except ValueError:  # the build names a bad picture, and skips it
        return
    first, second = (to_bytes(picture).flatten(1) for picture in pictures)
    if task == "depth":
        spread, other = ((c.amax(0) - c.amin(0)).float().mean() for c in (first, second))
        swapped = other < 1 < spread
    else:
        count, other_count = (c.unique(dim=1).shape[1] for c in (first, second))
        swapped = other_count <= 256 and count > 8 * other_count
    if swapped:
        raise ValueError(
            f"{target} looks like the {task} map, and {source} like its picture. Swap the two "
            "folders: the maps are the inputs, and the panoramas are the results."
        )


def _job(
    name: str,
    place: str,
    pairs: Sequence[FilePair],
    describe: Callable[[], str],
    captioner: Captioner | None,
    copies: Copies,
    copy_index: int,
    missing: int = 0,
) -> Job:
    files = tuple(dict.fromkeys(path for pair in pairs for path in (pair.source, pair.target)))
    stored_captioner = spelled(captioner, "HubCaptioner")
    wordings = [(pair.task, pair.instruction or stored_captioner) for pair in pairs]
    settings = copies.width, copies.seed, wordings
    share = copies.random(name).random() if copy_index else 0
    make = partial(_scene, pairs, describe, copies, share, missing)
    inputs = frozenset(files) - {pair.target for pair in pairs}
    depth_maps = frozenset(pair.source for pair in pairs if pair.task == "depth")
    return Job(name, make, settings, files, place, inputs, depth_maps=depth_maps)


def _scene(
    pairs: Sequence[FilePair],
    describe: Callable[[], str],
    copies: Copies,
    share: float,
    missing: int,
) -> Scene:
    scene, names = Scene({}, []), dict[Path, Path]()
    if missing:
        scene.counts["left out for want of a picture"] += missing

    def store(path: Path, read: Callable[[Path], Tensor], exact: bool = False) -> Path:
        if path not in names:
            names[path] = Path(f"{len(names)}_{path.stem}.png".replace("\\", "_"))
            scene.pictures[names[path]] = copies.fit(
                read(path), share, "nearest" if exact else "smooth"
            )
        return names[path]

    def read_depth(path: Path, kind: str) -> Tensor:
        maps = read_panorama(path, grey_as_stored=True).pixels
        if kind == AUTO:
            kind = kind_of_depth(maps)
            scene.counts[guess_note(kind)] += 1
        return encode_depth_map(maps, kind)

    for task, instruction, source, target, depth_kind in pairs:
        words = instruction or describe()
        words = PLAIN_CAPTION if not words or (share and names_a_side(words)) else words
        read = partial(read_depth, kind=depth_kind) if task == "depth" else _read_input
        given = store(source, read, exact=task == "semantic")
        scene.records.append(Record(task, words, (given,), store(target, read_whole)))
    return scene


def _read_input(path: Path) -> Tensor:
    colour, holes = read_image(path)
    return colour * (1 - holes)
