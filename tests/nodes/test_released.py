"""The workflows and weights of version 1 of our formats, in today's canvas and server."""

import json
import shutil

import pytest
import torch

from support.canvas import export
from support.graphs import pixels, run_latent
from support.paths import EXAMPLES
from support.shrinking import shrunk


def stored(released, name):
    folder = released / "workflows"
    return [json.loads((each / f"{name}.json").read_bytes()) for each in (folder, folder / "api")]


def test_every_workflow_opens_with_its_settings(released, canvas):
    names = [path.stem for path in (released / "workflows").glob("*.json")]

    for name in names:
        workflow, prompt = stored(released, name)
        exported = export(canvas, workflow)
        assert exported.keys() == prompt.keys(), name
        for number, part in prompt.items():
            assert exported[number]["inputs"].items() >= part["inputs"].items(), name
    assert len(names) == 27


@pytest.mark.parametrize(
    "name", ["cover_the_tripod", "edit_one_view", "view_and_export", "asig_text_to_sphere"]
)
def test_a_prompt_runs(released, server, name):
    assert all(path.stat().st_size for path in server.run(stored(released, name)[1]) or [None])


@pytest.mark.parametrize("name", ["sdxl_text_to_360", "remove_the_tripod", "photo_to_360"])
def test_a_prompt_for_a_checkpoint_runs(released, server, name):
    assert pixels(*server.run(shrunk(stored(released, name)[1]))).std() > 0.005


def test_save_still_flattens_a_picture_with_no_mask(released, server, canvas):
    workflow, prompt = stored(released, "outpaint")
    colour, alpha = pixels(EXAMPLES / "room_front.png").split(3, 1)

    for graph in (export(canvas, workflow), prompt):
        graph["6"]["inputs"]["panorama"] = ["7", 0]
        (saved,) = server.run({name: graph[name] for name in "67"})
        assert torch.equal(pixels(saved), colour * (alpha > 0))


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
