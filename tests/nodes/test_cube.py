"""Stock UNets on the cube, through /prompt."""

import uuid

import pytest
import torch

from harness.server import PromptError
from support.graphs import node, ours, put, run_latent
from support.sphere import cap, erp_rays, waves

CUBE = {"level": 3, "mesh": "cube", "face_size": 64}
SETTINGS = {"seed": 0, "steps": 2, "cfg": 2, "sampler_name": "euler", "scheduler": "normal"}


def graph_of(name="sdxl", more=None, **inputs):
    links = {
        "model": ["tiny", 0],
        "positive": ["a", 0],
        "negative": ["b", 0],
        "latent": ["empty", 0],
    }
    return {
        "tiny": node("Tiny", name=name),
        **{text: node("CLIPTextEncode", clip=["tiny", 1], text=text) for text in "abc"},
        "empty": ours("EmptySphere", batch_size=1, **CUBE),
        "it": ours(
            "SAPSampler", **SETTINGS | links | {"denoise": 1, "allow_untrained": False} | inputs
        ),
        "saver": node(
            "SaveLatent", samples=["it", 0], filename_prefix=f"latents/{uuid.uuid4().hex}"
        ),
        **(more or {}),
    }


@pytest.mark.parametrize("name", ["sd15", "sdxl"])
def test_the_sky_s_prompt_goes_to_the_top_face_and_the_ground_s_to_the_bottom(server, name):
    plain, same, sky, ground = (
        run_latent(server, graph_of(name, **texts))
        for texts in ({}, {"sky": ["a", 0]}, {"sky": ["c", 0]}, {"ground": ["c", 0]})
    )

    assert plain.shape == (6, 4, 8, 8) and (same - plain).abs().max() < 1e-3 * plain.std()
    assert [int((each - plain).flatten(1).norm(dim=1).argmax()) for each in (sky, ground)] == [4, 5]


def test_a_mask_of_the_panorama_confines_a_partial_denoising_to_its_faces(server):
    picture = torch.cat([waves(erp_rays(128)), ~cap(128, 90, 0, 20)], 1)
    more = {"load": ours("Load", image=put(server, "holed.png", picture))}
    links = {"panorama": ["load", 0], "mask": ["load", 1], "vae": ["tiny", 2]}
    more["empty"] = ours("EncodeSphere", **CUBE, **links)

    kept, painted = (run_latent(server, graph_of(more=more, denoise=share)) for share in (0, 0.6))

    changed = (painted - kept).abs().amax(1) > 1e-4
    assert changed.flatten(1).any(1).tolist() == [False, True, False, False, False, False]
    assert changed[1, 3:5, 3:5].all() and not changed[1, 0].any()


@pytest.mark.parametrize(
    ("message", "more"),
    [
        ("Set mesh to cube", {"empty": ours("EmptySphere", level=2, batch_size=1)}),
        ("Set mesh to icosahedron", {"tiny": ours("ASIGLoader", weights="none")}),
        ("Use SD 1.5 or SDXL", {"tiny": node("Tiny", name="flux dev")}),
    ],
)
def test_a_model_on_the_wrong_mesh_is_told_the_way_out(server, message, more):
    with pytest.raises(PromptError, match=message):
        run_latent(server, graph_of(more=more))


def test_a_control_that_keeps_its_picture_is_never_repeated_on_every_face(server):
    more = {"patched": node("Changed", model=["tiny", 0], change="control in a wrapper")}

    with pytest.raises(PromptError, match="would repeat on every face"):
        run_latent(server, graph_of(more=more, model=["patched", 0]))
