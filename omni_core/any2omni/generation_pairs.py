"""Text, inpainting and outpainting pairs from any panorama (§3.1), and light pairs from an HDR."""

import random
from collections.abc import Callable, Collection
from functools import cache, partial
from pathlib import Path

import torch
from torch import Tensor

from ...sphere_core.datasets.copies import Captioner, Copies, job_name, names_a_side, scene_name
from ...sphere_core.datasets.manifest import Record, examples_in
from ...sphere_core.datasets.placing import Job, Scene
from ...sphere_core.datasets.wording import worded
from ...sphere_core.files.digests import spelled
from ...sphere_core.files.reading import read_panorama
from ...sphere_core.files.whole_spheres import read_whole
from ...sphere_core.geometry import Equirect, Perspective, resample
from .defaults import GENERATION_TASKS
from .light import GAINS, add_light_pairs, exposed

KIND = "whole"


def folder_jobs(
    folder: Path,
    copies: Copies,
    tasks: Collection[str] = GENERATION_TASKS,
    captioner: Captioner | None = None,
) -> list[Job]:
    """A .txt beside a picture is its caption. The `captioner` describes the others."""
    if not tasks:
        raise ValueError(f"No task is chosen. Choose any of {', '.join(GENERATION_TASKS)}.")
    examples, jobs = examples_in(folder), []
    if set(tasks) == {"text"} and captioner is None and not any(e.caption for e in examples):
        raise ValueError(f"{folder} has no captions. Add .txt files, or choose a captioner.")
    stored_captioner = spelled(captioner, "HubCaptioner")
    for path, written, _ in examples:
        describe = describer(path, written, captioner)
        for copy_index in copies.turns_for(written):
            make = partial(_scene, path, describe, copies, copy_index, tasks)
            settings = copies.width, copies.seed, sorted(tasks), written or stored_captioner
            job = Job(job_name(KIND, path, copy_index), make, settings, (path,), scene_name(path))
            jobs.append(
                job._replace(kind=KIND, folders=(folder,), words=written, text="text" in tasks)
            )
    return jobs


def describer(path: Path, written: str, captioner: Captioner | None) -> Callable[[], str]:
    """A picture's caption, which is made when first needed. It is empty if there is none."""
    return cache(lambda: written or (captioner(read_whole(path)) if captioner else ""))


def hole_mask(width: int, rng: random.Random) -> Tensor:
    """What to inpaint, (1, H, W)."""
    return _window(width, rng.uniform(30, 70), rng.uniform(0, 360), rng.uniform(-30, 20))


def view_mask(width: int, rng: random.Random) -> Tensor:
    """What to outpaint from, (1, H, W). Half of them look ahead."""
    return _window(width, rng.uniform(70, 110), rng.choice([0, rng.uniform(0, 360)]), 0)


def _window(width: int, fov: float, yaw: float, pitch: float) -> Tensor:
    """1 where a square camera sees the panorama."""
    camera = Perspective(1, 1, fov, yaw=yaw, pitch=pitch)
    return resample(torch.ones(1, 1, 1, 1), camera, Equirect(width, width // 2), "nearest")[0]


def _scene(
    path: Path, describe: Callable[[], str], copies: Copies, copy_index: int, tasks: Collection[str]
) -> Scene:
    rng, caption = copies.random(scene_name(path), copy_index), describe()
    share = rng.random() if copy_index else 0
    panorama = copies.fit(read_whole(path), share)
    whole, hole, part = map(Path, ("panorama.png", "hole.png", "part.png"))
    scene, width = Scene({whole: panorama}, []), panorama.shape[-1]
    scene.counts["copies of panoramas"] += 1
    if not caption or (copy_index and names_a_side(caption)):
        scene.counts["copies with no caption that fits"] += 1
        caption = ""
    if "text" in tasks and caption:
        scene.records.append(Record("text", caption, (), whole))
    if "inpaint" in tasks:
        scene.pictures[hole] = panorama * (1 - hole_mask(width, rng))
        scene.records.append(Record("inpaint", worded("inpaint", caption), (hole,), whole))
    if "outpaint" in tasks:
        scene.pictures[part] = panorama * view_mask(width, rng)
        for words in dict.fromkeys([worded("outpaint", ""), worded("outpaint", caption)]):
            scene.records.append(Record("outpaint", words, (part,), whole))
    if "light" in tasks and (picture := read_panorama(path)).encoding.is_light:
        relit = {tone: copies.fit(exposed(picture.pixels, tone), share) for tone in GAINS}
        add_light_pairs(scene, whole, relit)
    elif "light" in tasks:
        scene.counts["copies with no light pairs, since they aren't HDR"] += 1
    return scene
