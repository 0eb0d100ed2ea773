"""Text, inpainting and outpainting pairs from any panorama (§3.1), and light pairs from an HDR."""

import random
from collections.abc import Callable, Collection
from functools import cache, partial
from pathlib import Path

from torch import Tensor

from ...sphere_core.datasets.copies import Captioner, Copies, job_name, names_a_side, scene_name
from ...sphere_core.datasets.manifest import Record, examples_in
from ...sphere_core.datasets.placing import Job, Scene
from ...sphere_core.datasets.wording import worded
from ...sphere_core.files.digests import spelled
from ...sphere_core.files.reading import read_panorama
from ...sphere_core.files.whole_spheres import read_whole
from ...sphere_core.geometry import Equirect, Perspective
from ...sphere_core.geometry.projection import centres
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


def hole_camera(rng: random.Random) -> Perspective:
    """A square camera that sees what to inpaint."""
    fov, yaw, pitch = rng.uniform(30, 70), rng.uniform(0, 360), rng.uniform(-30, 20)
    return Perspective(1, 1, fov, yaw=yaw, pitch=pitch)


def view_camera(rng: random.Random) -> Perspective:
    """A square camera that sees what to outpaint from. Half of them look ahead."""
    return Perspective(1, 1, rng.uniform(70, 110), yaw=rng.choice([0, rng.uniform(0, 360)]))


def seen_by(camera: Perspective, panorama: Tensor) -> Tensor:
    """(1, H, W): 1 where a camera sees a panorama (3, H, W), on that panorama's device."""
    height, width = panorama.shape[-2:]
    u, v = centres(width, panorama), centres(height, panorama)[:, None]
    *_, weight = camera.locate(Equirect(width, height).directions(u, v))
    return (weight > 0).to(panorama.dtype)[None]


def _scene(
    path: Path, describe: Callable[[], str], copies: Copies, copy_index: int, tasks: Collection[str]
) -> Scene:
    rng, caption = copies.random(scene_name(path), copy_index), describe()
    share = rng.random() if copy_index else 0
    panorama = copies.fit(read_whole(path), share)
    whole, hole, part = map(Path, ("panorama.png", "hole.png", "part.png"))
    scene = Scene({whole: panorama}, [])
    scene.counts["copies of panoramas"] += 1
    if not caption or (copy_index and names_a_side(caption)):
        scene.counts["copies with no caption that fits"] += 1
        caption = ""
    if "text" in tasks and caption:
        scene.records.append(Record("text", caption, (), whole))
    if "inpaint" in tasks:
        scene.pictures[hole] = panorama * (1 - seen_by(hole_camera(rng), panorama))
        scene.records.append(Record("inpaint", worded("inpaint", caption), (hole,), whole))
    if "outpaint" in tasks:
        scene.pictures[part] = panorama * seen_by(view_camera(rng), panorama)
        for words in dict.fromkeys([worded("outpaint", ""), worded("outpaint", caption)]):
            scene.records.append(Record("outpaint", words, (part,), whole))
    if "light" in tasks and (picture := read_panorama(path)).encoding.is_light:
        relit = {tone: copies.fit(exposed(picture.pixels, tone), share) for tone in GAINS}
        add_light_pairs(scene, whole, relit)
    elif "light" in tasks:
        scene.counts["copies with no light pairs, since they aren't HDR"] += 1
    return scene
