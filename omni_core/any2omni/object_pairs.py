"""Removal and addition pairs: inpaint each object, put it back, swap, and combine (§3.2.1)."""

import hashlib
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from ...sphere_core.choices import AUTO
from ...sphere_core.datasets.copies import Copies, job_name, scene_name
from ...sphere_core.datasets.manifest import Record, examples_in
from ...sphere_core.datasets.placing import Job, Scene
from ...sphere_core.files.digests import Spelled, spelled
from ...sphere_core.files.whole_spheres import read_whole
from ...sphere_core.filters.depth import encode_depth_map, guess_note, kind_of_depth
from ...sphere_core.filters.spatial import dilate
from ...sphere_core.geometry import Chart
from ...sphere_core.geometry.projection import camera_axes
from ...sphere_core.geometry.viewports import AIMS
from ...sphere_core.runtime.memory import to_bytes
from ...sphere_core.views.edits.changes import centre_of_change
from ...sphere_core.views.edits.edit import Kind
from ...sphere_core.views.edits.insertion import Insertion
from .objects import Detector, Found, Segmenter, Thing, find_objects, instruction

Inpainter = Callable[[Tensor, Tensor], Tensor]  # (view (1, 3, h, w), mask (1, 1, h, w)) -> view
MARGIN, FEATHER = 8, 3  # pixels of a view, which take in an object's fringe and contact shadow
MOST_TOGETHER = 3
TURN_STEPS = 1024  # at any width, so that an object stays on its side, and keeps its review
WHOLE = Path("panorama.png")


class Tools(NamedTuple):
    """The three models."""

    detect: Detector
    segment: Segmenter
    inpaint: Inpainter


def object_jobs(folder: Path, copies: Copies, tools: Tools) -> list[Job]:
    """A turned copy shows its objects on other sides, and brings new ones clear of the edges."""
    return [
        Job(
            job_name("objects", path, copy_index),
            partial(_scene_of_file, path, copies, copy_index, tools),
            (copies.width, copies.seed, _stored_tools(tools)),
            (path,),
            scene_name(path),
            kind="objects",
            folders=(folder,),
        )
        for path, _, _ in examples_in(folder)
        for copy_index in range(copies.turns)
    ]


def own_job(
    task: str,
    words: str,
    label: str,
    target: Tensor,
    source: Tensor | None = None,
    depth_kind: str = AUTO,
) -> Job:
    """One pair of panoramas (1, 3, H, W) from elsewhere.

    With the `label` of a removed object, both that and its addition are worded from where it was.
    `depth_kind` is what the source of a depth pair holds.
    """
    if (source is None) != (task == "text"):
        raise ValueError('A "text" pair has no input picture, and every other task needs one.')
    if bool(words) == bool(label) or (label and task != "remove"):
        raise ValueError('Give an instruction, or else, for "remove", the label of the object.')
    given, made = Path("input.png"), Path("result.png")
    scene = Scene({made: target[0], **({} if source is None else {given: source[0]})}, [])
    if source is not None and label:
        yaw, pitch, _ = centre_of_change(source, target)
        ahead = torch.tensor(camera_axes(yaw, pitch, 0)[2])
        side = max(AIMS, key=lambda side: torch.tensor(camera_axes(*AIMS[side], 0)[2]) @ ahead)
        scene.records.extend(_records([Thing(label, side)], given, made, random.Random(label)))
    else:
        scene.records.append(Record(task, words, () if source is None else (given,), made))
    stored = [_stored_record(record) for record in scene.records]
    worded, seen = hashlib.sha256(ascii(stored).encode()), hashlib.sha256(task.encode())
    for picture, digest in product(scene.pictures.values(), (worded, seen)):
        digest.update(to_bytes(picture).contiguous().numpy().tobytes())
    settings = None
    if task == "depth" and source is not None:  # after the digests, which name what was given
        scene.pictures[given] = encode_depth_map(source, depth_kind)[0]
        if depth_kind == AUTO:
            scene.counts[guess_note(kind_of_depth(source))] += 1
        else:
            settings = depth_kind
    name = f"own/{worded.hexdigest()[:16]}"
    return Job(name, lambda: scene, settings, batch=seen.hexdigest()[:16])


def _stored_tools(tools: Tools) -> Spelled:
    """The models, as a digest spells them."""
    return Spelled(
        "Tools",
        detect=spelled(tools.detect, "HubDetector"),
        segment=spelled(tools.segment, "HubSegmenter"),
        inpaint=spelled(tools.inpaint, "HubInpainter"),
    )


def _stored_record(record: Record) -> Spelled:
    """One of the user's own pairs, as the digest in its folder's name spells it."""
    return Spelled(
        "Record",
        task=record.task,
        instruction=record.instruction,
        input_images=record.input_images,
        output_image=record.output_image,
        scene="",
        parts=(),
    )


def _scene_of_file(path: Path, copies: Copies, copy_index: int, tools: Tools) -> Scene:
    rng, large = copies.random(scene_name(path), copy_index), read_whole(path)
    small = copies.fit(large)[None]
    shift = rng.randrange(TURN_STEPS) * small.shape[-1] // TURN_STEPS if copy_index else 0
    large = large.roll(round(shift * large.shape[-1] / small.shape[-1]), -1)
    scene = Scene({WHOLE: small[0].roll(shift, -1)}, [])
    scene.counts["copies of panoramas"] += 1
    _add_pairs(scene, find_objects(large, tools.detect, tools.segment, scene.counts), tools, rng)
    return scene if scene.records else Scene({}, [], scene.counts)


def _add_pairs(scene: Scene, objects: Sequence[Found], tools: Tools, rng: random.Random) -> None:
    """One pair for each object, and one for a few of them that leave each other alone."""
    panorama = scene.pictures[WHOLE][None]
    together, taken, things = panorama, torch.zeros_like(panorama[:, :1]), dict[Path, Thing]()
    for number, (thing, camera, view, mask) in enumerate(rng.sample(objects, len(objects)), 1):
        hole = dilate(mask, MARGIN)
        without, changed = _put_back(tools.inpaint(view, hole), hole, camera, panorama)
        scene.pictures[name := Path(f"without_{number}.png")] = without[0]
        scene.records.extend(_records([thing], WHOLE, name, rng))
        named = {word for other in things.values() for word in (other.label, other.beside) if word}
        apart = not (changed * taken).any() and not named & {thing.label, thing.beside}
        if apart and len(things) < MOST_TOGETHER:
            together, taken = torch.where(changed > 0, without, together), taken + changed
            things[name] = thing
    if len(things) > 1:
        scene.pictures[name := Path("without_several.png")] = together[0]
        records = _records([*things.values()], WHOLE, name, rng)
        scene.records.extend(replace(record, parts=tuple(things)) for record in records)


def _put_back(view: Tensor, hole: Tensor, camera: Chart, panorama: Tensor) -> tuple[Tensor, Tensor]:
    result = Insertion(camera, Kind.REPLACE, FEATHER)(view, panorama, mask=hole)
    return result.panorama, result.changed


def _records(things: Sequence[Thing], full: Path, bare: Path, rng: random.Random) -> list[Record]:
    """Each way round, in the paper's words and in others."""
    return [
        Record(task, instruction(task, things, variation), (source,), target)
        for task, source, target in (("remove", full, bare), ("add", bare, full))
        for variation in (None, rng)
    ]
