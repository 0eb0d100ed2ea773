"""Nodes are given the wrong thing. Each gives a sound result, or a refusal of the pack's own."""

import math

import pytest

from harness.server import PromptError
from support.graphs import node, ours, template
from support.odd_nodes import LATENTS, MASKS, PICTURES

TINY = ["checkpoint", 0], ["checkpoint", 2], ["text", 0]
SAMPLING = {"seed": 0, "steps": 1, "cfg": 1, "sampler_name": "euler", "scheduler": "normal"}
TEXTS = {"positive": ["text", 0], "negative": ["text", 0]}
OMNI = template("text_to_360", loader={"model": "original"}, sampler={"steps": 1})
SHARED = {
    "plain": node("Odd", kind="plain"),
    "pair": node("RepeatImageBatch", image=["plain", 0], amount=2),
    "camera": ours("Camera", width=64, height=32),
    "checkpoint": node("CheckpointLoaderSimple", ckpt_name="tiny_sd15.safetensors"),
    "text": node("CLIPTextEncode", clip=["checkpoint", 1], text=""),
    "vae": node("VAELoader", vae_name="sdxl_vae.safetensors"),
    "upscaler": node("UpscaleModelLoader", model_name="tiny.safetensors"),
    "omni": OMNI["1"],
    "views": ours("SplitViews", panorama=["plain", 0], size=16, fov=110),
    "six": ours("EncodeViews", views=["views", 0], vae=["vae", 0]),
    "ten": ours("EmptySphere", level=2, batch_size=1),
    "flat": node("EmptyLatentImage", width=64, height=32, batch_size=1),
}
ONE, TWO, CAMERA, VAE = ["plain", 0], ["pair", 0], ["camera", 0], ["vae", 0]
REPAINT = {"model": TINY[0], "vae": TINY[1], **TEXTS, **SAMPLING, "strength": 1, "rounds": 1}
# Each node with sound inputs, and its output to look at.
SOUND = {
    "Save": ({"panorama": ONE}, None),
    "Preview": ({"panorama": ONE, "width": 16, "height": 16}, 1),
    "Measure": ({"panorama": ONE}, 3),
    "ExtractView": ({"panorama": ONE, "camera": CAMERA}, 0),
    "InsertView": ({"view": ONE, "camera": CAMERA, "panorama": ONE}, 0),
    "Reproject": ({"image": ONE, "target": "cube-strip"}, 0),
    "SplitViews": ({"panorama": ONE, "size": 16, "fov": 110}, 1),
    "StitchViews": ({"views": ["views", 0], "width": 0, "original": ONE}, 0),
    "WrapEncode": ({"panorama": ONE, "vae": TINY[1]}, 0),
    "Upscale": ({"panorama": ONE, "upscale_model": ["upscaler", 0], "width": 0}, 0),
    "AddPair": (
        {
            "name": "odd",
            "task": "light",
            "instruction": "a",
            "label": "",
            "result": ONE,
            "source": ONE,
        },
        None,
    ),
    "Repaint": ({**REPAINT, "panorama": ONE, "view_size": 32, "fov": 120, "width": 0}, 0),
    "EncodeSphere": ({"panorama": ONE, "vae": VAE, "level": 2}, 0),
    "WrapDecode": ({"latent": ["flat", 0], "vae": TINY[1]}, 0),
    "DecodeViews": ({"latent": ["six", 0], "vae": VAE}, 1),
    "DecodeSphere": ({"latent": ["ten", 0], "vae": VAE}, 1),
    "SAPSampler": (
        {
            "latent": ["ten", 0],
            "model": TINY[0],
            **TEXTS,
            **SAMPLING,
            "denoise": 0.5,
            "allow_untrained": True,
        },
        0,
    ),
    "OmniSampler": (
        {
            **OMNI["3"]["inputs"],
            "model": ["omni", 0],
            "image_1": ["six", 0],
            "allow_untrained": True,
        },
        0,
    ),
}
SLOW = {"Repaint": ("plain", "half"), "EncodeSphere": (), "DecodeSphere": ()}  # and these alone


def outcome(server, name, **changes):
    """[shape, mean] of the result, or else the error, which must be one that the pack raised."""
    inputs, slot = SOUND[name]
    odd = changes.pop("odd", SHARED["plain"])
    graph = {**SHARED, "odd": odd, "it": ours(name, **inputs | changes)}
    graph |= {} if slot is None else {"probe": node("Probe", value=["it", slot])}
    prompt_id = server.queue(graph)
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
        chosen = [k for k in kinds if name not in SLOW or k in (*SLOW[name], "empty", "nan", "cut")]
        return {
            kind: outcome(
                server, name, odd=node("Odd", kind=kind, **source), **{key: ["odd", slot]}, **more
            )
            for kind in chosen
        }

    pictures = [key for key, kind in types.items() if kind == "IMAGE"]
    for key in pictures:
        results = each(key, 0, PICTURES)
        assert "empty or holds NaN" in results["empty"] and "empty or holds NaN" in results["nan"]
        for kind in {"half", "rgba"} & results.keys():
            assert results[kind][0] == results["plain"][0]
            assert results[kind][1] == pytest.approx(results["plain"][1], rel=0.01)
    for key in (key for key, kind in types.items() if kind == "MASK"):
        results = each(
            key, 1, MASKS, **({} if name in SLOW else {p: TWO for p in pictures if p in inputs})
        )
        assert all(
            isinstance(results.get(kind, ""), str)
            for kind in ("empty", "nan", "three", "other shape")
        )
        assert results.get("two axes", results["half"]) == results["half"]
    for key in (key for key, kind in types.items() if kind == "LATENT" and key in inputs):
        results = each(key, 2, LATENTS, inputs[key])
        assert all(
            isinstance(results.get(kind, ""), str) for kind in ("empty", "nan", "16 channels")
        )
        assert isinstance(results.get("half", []), list)


def test_every_number_one_step_past_its_limit_is_refused(server):
    refused = 0
    everything = server.call("/object_info")
    for name, info in ((k, v) for k, v in everything.items() if k.startswith("OmniPano")):
        specs = {**info["input"].get("required", {}), **info["input"].get("optional", {})}
        usual = {
            k: s[1].get("default", "") for k, s in specs.items() if s[0] in ("STRING", "COMBO")
        }
        numbers = {k: s[1] for k, s in specs.items() if s[0] in ("INT", "FLOAT")}
        for end, sign in (("max", 1), ("min", -1)) if numbers else ():
            past = {key: spec[end] + sign * spec.get("step", 1) for key, spec in numbers.items()}
            probe = {} if info["output_node"] else {"2": node("Probe", value=["1", 0])}
            with pytest.raises(PromptError) as refusal:
                server.queue({"1": node(name, **usual | past), **probe})
            assert str(refusal.value).count(
                '"type": "value_bigger' if sign > 0 else '"type": "value_smaller'
            ) >= len(past)
            refused += len(past)
    assert refused > 150
