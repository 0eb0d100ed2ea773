"""Every step, through its node and through the command, on every kind of picture.

The two interfaces agree, and all that a step isn't meant to change is unchanged. A new step goes
into `STEPS` with a check of its own, and a new kind into `support/kinds.py`.
"""

import math
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pytest
import torch

from harness.server import PromptError
from omnipano.cli import main
from support import kinds
from support.graphs import node, ours
from support.sphere import erp_rays, face_rays, turned

KINDS = kinds.make_kinds()
HEIGHT = kinds.WIDTH // 2
AREA = np.cos((np.arange(HEIGHT) + 0.5) / HEIGHT * math.pi - math.pi / 2)[:, None]
NADIR = 12  # degrees


def eyes(planes):
    """Each sphere of planes (..., eyes * H, W)."""
    return np.split(planes, planes.shape[-2] // HEIGHT, -2)


def total(planes):
    """The mean by solid angle."""
    return np.mean([(eye * AREA).mean() / AREA.mean() for eye in eyes(planes)])


def is_same(first, second):
    return np.allclose(first.colour, second.colour, rtol=2e-6, atol=1e-7)


def keeps_light_and_coverage(name, before, after):
    """Moving pixels about keeps their sum over the sphere, a sun's too."""
    assert total(after.alpha) == pytest.approx(total(before.alpha), abs=0.004)
    sums = [total(each.colour * each.alpha) for each in (after, before)]
    assert sums[0] == pytest.approx(sums[1], rel=0.04)


def is_turned(name, before, after):
    keeps_light_and_coverage(name, before, after)
    rays = turned(erp_rays(kinds.WIDTH), yaw=30, pitch=20)
    for old, new in zip(eyes(before.colour), eyes(after.colour), strict=True):
        assert np.median(np.abs(looked_up(old, rays) - new)) < 0.01


def is_levelled(name, before, after):
    keeps_light_and_coverage(name, before, after)
    is_left_alone = name in ("depth", "labels")  # The pose tags are far off, and are overridden.
    assert name == "cube faces" or is_same(before, after) == is_left_alone


def is_healed_on_the_camera_s_nadir(name, before, after):
    pose = {"pitch": 10, "roll": -4} if name == "pose-tagged" else {}
    down = turned(torch.tensor([0.0, -1, 0]).double(), **pose)
    away = (erp_rays(kinds.WIDTH) @ down).acos().rad2deg().numpy()
    tolerance = 2e-6 * before.colour if name.startswith("HDR") else 0  # an IMAGE's sRGB curve
    for changed in eyes((np.abs(after.colour - before.colour) > tolerance).any(0)):
        assert not changed[away > NADIR + 1].any()
        assert changed[away < NADIR - 1].mean() > (0.05 if name == "labels" else 0.8)
    assert np.array_equal(after.alpha, before.alpha)


def is_stitched(name, before, after):
    keeps_light_and_coverage(name, before, after)
    assert np.median(np.abs(after.colour - before.colour)) < 0.01


def is_tone_mapped(name, before, after):
    assert np.array_equal(after.alpha, before.alpha)
    if KINDS[name].holds in ("depth", "labels"):
        assert is_same(before, after)
    else:
        ranks = [each.colour.mean(0).ravel().argsort().argsort() for each in (before, after)]
        assert np.corrcoef(*ranks)[0, 1] > 0.9 and (after.colour > 0.999).mean() < 0.002


def is_balanced(name, before, after):
    assert np.array_equal(after.alpha, before.alpha)
    if KINDS[name].holds in ("depth", "labels"):
        assert is_same(before, after)
        return
    is_middling = ((before.colour > 0.2) & (before.colour < 0.45)).all(0) & (before.alpha == 1)
    gains = after.colour[:, is_middling] / before.colour[:, is_middling]
    assert gains.std(1).max() < 0.03 and np.abs(gains.mean(1) - 1).max() > 0.05


def is_expanded(name, before, after):
    assert np.allclose(after.alpha, before.alpha, atol=1e-4)
    if KINDS[name].holds != "colour":
        assert np.allclose(after.colour, before.colour, rtol=2e-6, atol=1e-7)
        return
    light = np.where(
        before.colour < 0.04045, before.colour / 12.92, ((before.colour + 0.055) / 1.055) ** 2.4
    )
    unclipped = (before.colour.max(0) < 0.94) & (before.alpha == 1)
    assert np.abs(after.colour - light)[:, unclipped].max() < (
        0.01 if name == "cube faces" else 1e-5
    )
    peaks = [eye.max() for eye in eyes(after.colour)]
    assert min(peaks) > 1.5 and max(peaks) < 1.05 * min(peaks)


@dataclass(frozen=True)
class Step:
    """A node with its picture's input, the command's options, and the check of a whole sphere."""

    node: str
    input: str
    options: str
    check: Callable | None
    settings: dict = field(default_factory=dict)
    turn: float = 0  # of the heading
    prepare: str = ""  # the options that make the step's source from the kind's
    bits: dict = field(default_factory=dict)  # of the result, by what the kind holds


STEPS = {
    "turn": Step(
        "Reproject", "image", "--yaw 30 --pitch 20", is_turned, {"yaw": 30, "pitch": 20}, 30
    ),
    "to faces": Step("Reproject", "image", "--to cube-faces", None, {"target": "cube-faces"}),
    "level": Step("Level", "panorama", "--level", is_levelled),
    "heal": Step(
        "Heal",
        "panorama",
        f"--heal-nadir {NADIR}",
        is_healed_on_the_camera_s_nadir,
        {"nadir": NADIR},
    ),
    "stitch lenses": Step(
        "Reproject",
        "image",
        f"--from dual-fisheye --size {kinds.WIDTH}x{HEIGHT}",
        is_stitched,
        {"source": "dual-fisheye", "width": kinds.WIDTH},
        prepare="--to dual-fisheye --size 640x320",
    ),
    "tone map": Step("ToneMap", "image", "--tone-map", is_tone_mapped, bits={"light": 16}),
    "balance": Step(
        "Balance",
        "panorama",
        "--balance --exposure 0.5",
        is_balanced,
        {"adjust": "exposure and white", "exposure": 0.5},
    ),
    "expand": Step("ExpandHDR", "panorama", "--expand-hdr", is_expanded, bits={"colour": 32}),
}


def convert(sources, folder, bits, options):
    """The files that the command makes of a picture, a cube's faces or a folder."""
    suffix = "exr" if bits == 32 else "png"
    words = [sources[0], folder / f"a.{suffix}"]
    if len(sources) == 6:
        words += ["--from", "cube-faces"]
    elif len(sources) > 1:
        words = [sources[0].parent, folder, "--format", suffix]
    assert main(["convert", *map(str, words), *shlex.split(options)]) == 0
    order = ("front", "right", "back", "left", "up", "down")
    files = sorted(folder.glob(f"*.{suffix}"))
    return sorted(files, key=lambda f: (f.stem[0], order.index(f.stem[2:] or "front")))


def loaded(server, sources):
    """A graph whose node "source" gives the pictures, with the wires that a foreign batch needs."""
    names = [path.relative_to(server.base / "input").as_posix() for path in sources]
    graph = {f"file {k}": ours("Load", image=name) for k, name in enumerate(names)}
    if len(names) == 1:
        return {"source": graph["file 0"]}
    last = ["file 0", 0]
    for k in range(1, len(names)):
        graph[f"batch {k}"], last = (
            node("ImageBatch", image1=last, image2=[f"file {k}", 0]),
            [f"batch {k}", 0],
        )
    kind = {"source": "cube-faces", "target": "cube-faces"} if len(names) == 6 else {}
    if "lenses" in names[0]:
        kind = {"source": "dual-fisheye", "target": "dual-fisheye"}
    wires = {"mask": ["file 0", 1], "info": ["file 0", 3]}
    return graph | {"source": ours("Reproject", image=last, **wires, **kind)}


def through_the_node(server, sources, step, format):
    graph = loaded(server, sources)
    graph["step"] = ours(step.node, **{step.input: ["source", 0]}, **step.settings)
    graph["save"] = ours("Save", panorama=["step", 0], format=format)
    try:
        return server.run(graph)
    except PromptError as refusal:
        assert len(sources) == 6 and "Pass it through Reproject first" in str(refusal)
    graph["remedy"] = ours("Reproject", image=["source", 0])
    graph["step"]["inputs"][step.input] = ["remedy", 0]
    return server.run(graph)


@pytest.fixture(scope="module")
def given(server, tmp_path_factory):
    """For each kind, its files and the whole spheres that they are read as."""
    found = {}
    for name, kind in KINDS.items():
        sources = kind.write(server.base / "input" / "kinds" / name)
        plain = convert(sources, tmp_path_factory.mktemp("plain"), kind.bits, "")
        found[name] = sources, [kinds.read(path) for path in plain]
    return found


@pytest.mark.parametrize("name", ["8-bit", "16-bit", "HDR with a sun", "depth", "labels", "stereo"])
def test_with_no_step_a_picture_is_what_its_file_held(given, name):
    (source,), (plain,) = given[name]

    assert np.array_equal(plain.colour, kinds.read(source).colour)


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("step_name", STEPS)
def test_both_interfaces_agree_and_keep_all_else(server, given, tmp_path, step_name, name):
    step, kind, (sources, spheres) = STEPS[step_name], KINDS[name], given[name]
    if step.prepare:
        sources = convert(sources, sources[0].parent / "lenses", kind.bits, step.prepare)
    bits = 32 if step_name == "expand" else step.bits.get(kind.holds, kind.bits)
    stays_a_cube = (name, step_name) == ("cube faces", "tone map")
    options = step.options + " --to cube-faces" * stays_a_cube
    is_kept_as_it_was = step_name == "expand" and kind.holds == "labels"

    by_command = [kinds.read(path) for path in convert(sources, tmp_path, bits, options)]
    paths = through_the_node(server, sources, step, "exr" if is_kept_as_it_was else "auto")
    by_node = [kinds.read(path) for path in paths]

    is_sphere = step.check and not stays_a_cube
    assert len(by_node) == len(by_command) == len(spheres) * (1 if is_sphere else 6)
    for results in zip(by_node, by_command, strict=True):
        assert_agree(*results)
        for result in results:
            assert result.bits == bits
            kinds.assert_exact(kind.holds, result)
            assert_tagged(name, result.tags, step.turn if is_sphere else None)
    for before, after in zip(spheres, by_node, strict=True) if is_sphere else ():
        step.check(name, before, after)
    if step_name == "to faces":
        assert_are_faces_of(spheres[0], by_node[:6])


def looked_up(sphere, rays):
    """The nearest pixel of a sphere (C, H, W) for each of some rays (h, w, 3)."""
    x, y, z = (rays / rays.norm(dim=-1, keepdim=True)).numpy().transpose(2, 0, 1)
    columns = ((np.arctan2(x, z) / math.tau + 0.5) * kinds.WIDTH).astype(int) % kinds.WIDTH
    rows = ((0.5 - np.arcsin(y) / math.pi) * HEIGHT).astype(int).clip(max=HEIGHT - 1)
    return sphere[:, rows, columns]


def assert_are_faces_of(sphere, faces):
    """For the left eye."""
    side = faces[0].colour.shape[-1]
    for face, rays in zip(faces, face_rays(side), strict=True):
        expected = looked_up(eyes(sphere.colour)[0], rays)
        assert np.median(np.abs(expected - face.colour[:, :side]) / np.maximum(expected, 1)) < 0.02


def assert_agree(first, second):
    """The command keeps 8 bits in bytes, and so rounds once more than a chain of nodes."""
    rounding = 1.01 / (2 ** min(first.bits, 16) - 1)
    error = np.abs(first.colour - second.colour) * first.alpha / np.maximum(first.colour, 1)
    assert np.abs(first.alpha - second.alpha).max() <= rounding
    assert error.mean() < rounding / 2 and np.quantile(error, 0.999) <= 2 * rounding


def assert_tagged(name, tags, turn):
    """The credit stays and the place goes. A sphere says what it is, and where north lies."""
    assert tags["Credit"] == kinds.CREDIT and "City" not in tags and "PosePitchDegrees" not in tags
    assert tags.get("StereoMode") == ("top-bottom" if name == "stereo" else None)
    assert tags.get("ProjectionType") == (None if turn is None else "equirectangular")
    if turn is not None and name != "cube faces":
        assert tags["PoseHeadingDegrees"] == tags["GPSImgDirection"] == kinds.HEADING + turn
