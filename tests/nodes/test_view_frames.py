"""What a picture is survives Tile Sphere, Merge Tiles, Repaint and Upscale, with no extra wire."""

import numpy as np
import pytest
import torch

from harness.server import PromptError
from support import kinds
from support.files import crop_tags
from support.graphs import node, ours
from support.sphere import cap, erp_rays, waves

WIDTH = 256
RAYS = erp_rays(WIDTH)
PICTURE = waves(RAYS, 3)
HOLE = cap(WIDTH, 90, 0, 20)
GREY = torch.full_like(PICTURE, 183 / 255)
CLASSES = (2 * RAYS[None, ..., 1] + 2).long().masked_fill(HOLE[0], 4)
FILES = {
    "deep.png": (torch.cat([PICTURE, ~HOLE], 1), 16, {}),
    "clear.png": (torch.cat([GREY * ~HOLE, ~HOLE], 1), 8, {}),
    "partial.png": (GREY[..., 32:, :], 8, crop_tags(WIDTH, 0, 32, WIDTH, 96)),
    "light.exr": ((PICTURE**2.2).masked_fill(cap(WIDTH, -90, 30, 3), 500), 32, {}),
    "depth.tif": (torch.where(HOLE, 0.25, 7.5 + RAYS[..., 1]), 32, {}),
    "labels.png": (torch.tensor(kinds.CLASSES)[CLASSES].permute(0, 3, 1, 2) / 255, 8, {}),
    "pair.png": (torch.cat([PICTURE, PICTURE], -2), 8, {}),
    "posed.png": (PICTURE, 8, kinds.POSE),
}
LOADED = ["file", 0]
MODELS = {
    "tiny": node("Tiny", name="sdxl"),
    "spy": node("Spy", model=["tiny", 0], nonce="frames"),
    "text": node("CLIPTextEncode", clip=["tiny", 1], text="a hall"),
    "upscaler": node("UpscaleModelLoader", model_name="tiny.safetensors"),
}
SAMPLING = {"seed": 0, "steps": 1, "cfg": 1, "sampler_name": "euler", "scheduler": "auto"}
LINKS = {"model": ["spy", 0], "vae": ["spy", 1], "positive": ["text", 0], "negative": ["text", 0]}


@pytest.fixture(scope="module", autouse=True)
def files(server):
    (server.base / "input" / "views").mkdir()
    for name, stored in FILES.items():
        kinds.store(server.base / "input" / "views" / name, *stored)


def repainted(**inputs):
    usual = {"strength": 0.3, "rounds": 1, "view_size": 32, "fov": 120, "width": 0}
    return {"it": ours("Repaint", panorama=LOADED, **SAMPLING, **LINKS, **usual | inputs)}


def tiled(edit=None, **inputs):
    graph = {"tiles": ours("TileSphere", panorama=LOADED, size=64)}
    graph["edit"] = node(edit or "ImageScaleBy", image=["tiles", 1], **inputs)
    images = ["edit", 0] if edit else ["tiles", 1]
    return graph | {"it": ours("MergeTiles", layout=["tiles", 0], images=images)}


UPSCALED = {"it": ours("Upscale", panorama=LOADED, upscale_model=["upscaler", 0], width=2 * WIDTH)}
DOUBLED = tiled("ImageScaleBy", upscale_method="bicubic", scale_by=2)
UNCHANGED = {"it": ours("Reproject", image=LOADED)}
CHANGES = {"tiles": tiled("ImageInvert"), "repaint": repainted(), "upscale": UPSCALED}


def result(server, name, graph, last="it", **loading):
    """The file that Save writes of a graph, and the note of its node "it"."""
    load = ours("Load", image=f"views/{name}", **loading)
    graph = {**MODELS, "file": load, **graph}
    graph["save"] = ours("Save", panorama=[last, 0], format="auto")
    outputs = server.wait(server.queue(graph))
    (file,) = outputs["save"]["files"]
    stored = kinds.read(server.output / file["subfolder"] / file["filename"])
    return stored, "".join(outputs.get("it", {}).get("note", []))  # a cached node has none


@pytest.mark.parametrize("change", CHANGES)
def test_credit_heading_bit_depth_and_a_hole_survive(server, change):
    stored, note = result(server, "deep.png", CHANGES[change])

    assert (stored.tags["Credit"], stored.tags["PoseHeadingDegrees"]) == (kinds.CREDIT, 120)
    assert stored.bits == 16 and note
    hole = cap(stored.alpha.shape[1], 90, 0, 20)[0, 0].numpy()
    assert np.abs(1 - stored.alpha - hole).mean() < 0.002


@pytest.mark.parametrize("change", CHANGES)
def test_equal_eyes_stay_equal(server, change):
    stored, note = result(server, "pair.png", CHANGES[change])

    left, right = np.split(stored.colour, 2, -2)
    assert np.abs(left - right).max() < 1.01 / 255 and left.shape[-1] == 2 * left.shape[-2]
    assert ("can't keep two eyes consistent" in note) == (change == "repaint")


@pytest.mark.parametrize("change", CHANGES)
def test_linear_light_gives_what_its_display_values_do(server, change):
    plain, _ = result(server, "light.exr", CHANGES[change])
    raw, _ = result(server, "light.exr", CHANGES[change], raw_floats=True)

    assert raw.bits == 32 and np.abs(raw.colour - plain.colour).mean() < 1e-4


def test_the_camera_s_nadir_is_known_after_a_merge(server):
    graph = CHANGES["tiles"] | {"heal": ours("Heal", panorama=["it", 0], nadir=5)}

    plain, healed = (result(server, "posed.png", graph, last)[0] for last in ("it", "heal"))

    changed = (plain.colour != healed.colour).any(0)
    assert changed.any() and not changed[-3:].any()  # it lies 11° from straight down


@pytest.mark.parametrize("name", ["depth.tif", "labels.png"])
def test_untouched_tiles_give_depth_and_labels_back_bit_for_bit(server, name):
    stored, note = result(server, name, tiled())

    assert np.array_equal(stored.colour, result(server, name, UNCHANGED)[0].colour)
    assert "No tile was changed." in note


@pytest.mark.parametrize("graph", [UPSCALED, DOUBLED], ids=["upscale", "tiles"])
def test_enlarged_labels_never_mix(server, graph):
    stored, _ = result(server, "labels.png", graph)

    colours = np.unique((255 * stored.colour).reshape(3, -1).T.round(3), axis=0)
    assert {*map(tuple, colours)} == {*kinds.CLASSES} and stored.colour.shape[-1] == 2 * WIDTH


def test_upscale_resamples_depth_and_repaint_makes_a_picture_of_it(server):
    (depth, upscaled), (picture, painted) = (
        result(server, "depth.tif", graph) for graph in (UPSCALED, repainted())
    )

    is_near = np.abs(depth.colour - 0.25) < 1e-5
    assert (is_near | (np.abs(depth.colour - 7.5) < 1.001)).all() and is_near.any()
    assert "without the model" in upscaled
    assert picture.bits == 8 and "colour picture" in painted


@pytest.mark.parametrize("name", ["partial.png", "clear.png"])
def test_larger_tiles_draw_no_line_along_a_missing_part(server, name):
    stored, _ = result(server, name, DOUBLED)

    assert np.abs(255 * stored.colour - 183 * stored.alpha).max() < 0.5


@pytest.mark.parametrize("inputs", [{}, {"mask": ["file", 1]}], ids=["all", "masked"])
def test_repaint_at_strength_1_leaves_nothing_missing(server, inputs):
    stored, _ = result(server, "clear.png", repainted(strength=1, **inputs))

    assert stored.alpha.min() == 1


@pytest.mark.parametrize("change", CHANGES)
def test_a_frame_that_is_no_sphere_is_refused(server, change):
    graph = CHANGES[change] | {"sphere": ours("Load", image="views/posed.png")}
    graph["file"] = ours("Reproject", image=["sphere", 0], target="dual-fisheye")

    with pytest.raises(PromptError, match="Pass it through Reproject first"):
        result(server, "posed.png", graph)
