"""Nodes are given the wrong thing. Each gives a sound result, or a refusal of the pack's own."""

import math

import pytest

from harness.server import PromptError
from support.graphs import node
from support.odd_nodes import LATENTS, MASKS, PICTURES
from support.sound import SHARED, SOUND, TWO, graph_of

PICTURE_TYPES = ("IMAGE", "IMAGE,VIDEO", "COMFY_MATCHTYPE_V3")
# The guards come before the networks, so the smallest that a node takes will do.
TINY_VAE = {"vae": ["tiny", 2]}
SMALLER = dict.fromkeys(["EncodeSphere", "DecodeSphere", "WrapEncode", "WrapDecode"], TINY_VAE)
SMALLER |= {"Repaint": {"model": ["tiny", 0], **TINY_VAE}}


def outcome(server, name, **changes):
    """[shape, mean] of the result, or else the error, which must be one that the pack raised."""
    odd = changes.pop("odd", SHARED["plain"])
    graph = graph_of(name, **SMALLER.get(name, {}) | changes)
    prompt_id = server.queue(graph | {"odd": odd, "tiny": node("Tiny", name="sd15")})
    try:
        shape, mean = server.wait(prompt_id).get("probe", {}).get("probe", [[1], "0"])
    except PromptError as error:
        details = server.call(f"/history/{prompt_id}")[prompt_id]["status"]["messages"][-1][1]
        assert "My-Omni.Pano" in details["traceback"][-1] and "raise" in details["traceback"][-1], (
            error
        )
        return str(error)
    assert math.isfinite(float(mean)) and all(shape)
    return [shape, float(mean)]


@pytest.mark.parametrize("name", SOUND)
def test_odd_pictures_masks_and_latents(server, name):
    info = server.call(f"/object_info/OmniPano{name}")[f"OmniPano{name}"]["input"]
    types = {key: spec[0] for key, spec in {**info["required"], **info.get("optional", {})}.items()}
    inputs = SOUND[name][0]

    def each(key, slot, kinds, latent=None, **more):
        source = {"latent": latent} if latent else {}
        return {
            kind: outcome(
                server, name, odd=node("Odd", kind=kind, **source), **{key: ["odd", slot]}, **more
            )
            for kind in kinds
        }

    pictures = [key for key, kind in types.items() if kind in PICTURE_TYPES]
    for key in pictures:
        results = each(key, 0, PICTURES)
        assert "empty or holds NaN" in results["empty"] and "empty or holds NaN" in results["nan"]
        if (name, key) == ("StitchViews", "images"):  # which come in sixes
            assert results["half"] == results["plain"] and isinstance(results["plain"], str)
            continue
        if name in SMALLER:  # or else the comparisons below would be between refusals
            assert isinstance(results["plain"], list), results["plain"]
        for kind in ("half", "rgba"):
            assert results[kind][0] == results["plain"][0]
            assert results[kind][1] == pytest.approx(results["plain"][1], rel=0.01)
    for key in (key for key, kind in types.items() if kind == "MASK"):
        results = each(key, 1, MASKS, **{p: TWO for p in pictures if p in inputs})
        assert all(isinstance(results[k], str) for k in ("empty", "nan", "three", "other shape"))
        assert results["two axes"] == results["half"]
        assert isinstance(results["half"], list) or "Heal fills at most" in results["half"]
    for key in (key for key, kind in types.items() if kind == "LATENT" and key in inputs):
        results = each(key, 2, LATENTS, inputs[key])
        assert all(isinstance(results[kind], str) for kind in ("empty", "nan"))
        # As in KSampler, a latent of zeros is made anew in the model's own channels.
        assert isinstance(results["16 channels"], str) or name == "SAPSampler"
        assert isinstance(results["half"], list)


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("Repaint", "width", 16_386),
        ("Repaint", "strength", 1.01),
        ("Repaint", "rounds", 0),
        ("Upscale", "width", 16_386),
        ("InsertView", "feather", -1),
        ("Preview", "pitch", 91),
        ("SplitViews", "fov", 89),
        ("EncodeSphere", "level", 1),
        ("EncodeSphere", "level", 8),
        ("OmniSampler", "steps", 0),
    ],
)
def test_a_number_past_its_documented_limit_is_refused_before_the_run(server, name, key, value):
    with pytest.raises(PromptError, match=f'"value_(bigger|smaller)_than.*"input_name": "{key}"'):
        server.queue(graph_of(name, **{key: value}))
