"""The workflows and weights of version 1 of our formats, in today's canvas and server."""

import json
import shutil

import pytest
import torch

from harness.environment import ROOT
from support.canvas import export
from support.graphs import node, pixels, put, run_latent
from support.paths import EXAMPLES
from support.shrinking import shrunk
from support.sphere import cap


@pytest.fixture
def newer(tmp_path):
    """A folder with the templates of 0.4.0, which added optional inputs to version 1."""
    shutil.unpack_archive(ROOT / "tests" / "released" / "templates_0.4.0.zip", tmp_path / "newer")
    return tmp_path / "newer"


def stored(released, name):
    folder = released / "workflows"
    return [json.loads((each / f"{name}.json").read_bytes()) for each in (folder, folder / "api")]


@pytest.fixture
def undrawn(canvas):
    """The canvas, which draws nothing meanwhile."""
    canvas.evaluate("app.canvas.pause_rendering = true")
    yield canvas
    canvas.evaluate("app.canvas.pause_rendering = false")


@pytest.mark.parametrize(("release", "count"), [("released", 27), ("newer", 37)])
def test_every_workflow_opens_with_its_settings(request, undrawn, release, count):
    folder = request.getfixturevalue(release)
    names = [path.stem for path in (folder / "workflows").glob("*.json")]

    for name in names:
        workflow, prompt = stored(folder, name)
        exported = export(undrawn, workflow)
        assert exported.keys() == prompt.keys(), name
        for number, part in prompt.items():
            assert exported[number]["inputs"].items() >= part["inputs"].items(), name
            assert exported[number]["inputs"].get("holds", "auto") == "auto"
            assert not exported[number]["inputs"].get("find_support")
    assert len(names) == count


def test_a_load_that_the_canvas_saved_with_its_upload_button_s_value_runs(newer, server, canvas):
    workflow, _ = stored(newer, "make_an_hdri")
    (load,) = (part for part in workflow["nodes"] if part["type"] == "OmniPanoLoad")
    load["widgets_values"] = [*load["widgets_values"][:4], "image"]

    assert server.run(export(canvas, workflow))[0].suffix == ".exr"


def test_the_tour_s_old_mask_wire_does_not_bring_back_a_healed_nadir(newer, server, hotel):
    (server.base / "input" / "erased").mkdir()
    put(server, "erased/a.png", torch.cat([hotel, ~cap(1024, 0, -90, 9)], 1)[..., ::2, ::2])
    prompt = stored(newer, "finish_a_tour")[1]
    prompt["1"]["inputs"]["folder"] = "erased"

    assert pixels(*server.run(prompt)).shape == (1, 3, 256, 512)


def test_the_asig_starter_s_prompt_runs(released, server):
    graph = stored(released, "asig_text_to_sphere")[1]
    graph["4"]["inputs"]["level"] = 2
    graph["5"]["inputs"] |= {"steps": 2, "allow_untrained": True}

    assert pixels(server.run(graph)[0]).std() > 0.005


@pytest.mark.parametrize("name", ["cover_the_tripod", "edit_one_view", "view_and_export"])
def test_a_prompt_runs(released, server, name):
    assert all(path.stat().st_size for path in server.run(stored(released, name)[1]) or [None])


@pytest.mark.parametrize("name", ["sdxl_text_to_360", "remove_the_tripod", "photo_to_360"])
def test_a_prompt_for_a_checkpoint_runs(released, server, name):
    assert pixels(*server.run(shrunk(stored(released, name)[1]))).std() > 0.005


def test_save_keeps_a_hole_with_no_wire_and_flattens_it_under_an_empty_mask(released, server):
    graph = {name: part for name, part in stored(released, "outpaint")[1].items() if name in "67"}
    graph["6"]["inputs"]["panorama"] = ["7", 0]
    picture = pixels(EXAMPLES / "room_front.png")
    erased = picture * (picture[:, 3:] > 0)

    assert torch.equal(pixels(*server.run(graph)), erased)
    graph["empty"] = node("SolidMask", value=0, width=128, height=64)
    graph["6"]["inputs"]["mask"] = ["empty", 0]
    assert torch.equal(pixels(*server.run(graph)), erased[:, :3])


def test_an_asig_lora_changes_the_starter_s_sphere(released, server):
    shutil.copy(released / "asig.safetensors", server.base / "models" / "loras" / "old.safetensors")
    graph = {k: v for k, v in stored(released, "asig_text_to_sphere")[1].items() if k in "12345"}
    graph["4"]["inputs"]["level"] = 2
    graph["5"]["inputs"] |= {"steps": 2, "allow_untrained": True}
    inputs = {"samples": ["5", 0], "filename_prefix": "latents/released"}
    graph["saver"] = {"class_type": "SaveLatent", "inputs": inputs}
    plain = run_latent(server, graph)

    graph["1"]["inputs"]["weights"] = "old.safetensors"

    assert not torch.equal(run_latent(server, graph), plain)
