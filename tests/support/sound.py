"""Each node with sound inputs, at the smallest size."""

from .graphs import UNCONTROLLED, node, ours, template

TINY = ["checkpoint", 0], ["checkpoint", 2], ["text", 0]
SAMPLING = {"seed": 0, "steps": 1, "cfg": 1, "sampler_name": "euler", "scheduler": "normal"}
TEXTS = {"positive": ["text", 0], "negative": ["text", 0]}
OMNI = template("text_to_360", loader={"model": "original"}, sampler=UNCONTROLLED)
SHARED = {
    "plain": node("Odd", kind="plain"),
    "grey": node("Odd", kind="grey"),
    "pair": node("RepeatImageBatch", image=["plain", 0], amount=2),
    "camera": ours("Camera", width=64, height=32),
    "checkpoint": node("CheckpointLoaderSimple", ckpt_name="tiny_sd15.safetensors"),
    "text": node("CLIPTextEncode", clip=["checkpoint", 1], text=""),
    "vae": node("VAELoader", vae_name="sdxl_vae.safetensors"),
    "upscaler": node("UpscaleModelLoader", model_name="tiny.safetensors"),
    "omni": OMNI["1"],
    "views": ours("SplitViews", panorama=["plain", 0], size=16, fov=110),
    "tiles": ours("TileSphere", panorama=["plain", 0], size=32),
    "inverted": node("ImageInvert", image=["tiles", 1]),
    "find": ours("FindView", instruction="Look behind me", size=32, fov=0),
    "six": ours("EncodeViews", views=["views", 0], vae=["vae", 0]),
    "ten": ours("EmptySphere", level=2, batch_size=1),
    "flat": node("EmptyLatentImage", width=64, height=32, batch_size=1),
}
ONE, TWO, CAMERA, VAE = ["plain", 0], ["pair", 0], ["camera", 0], ["vae", 0]
REPAINT = {"model": TINY[0], "vae": TINY[1], **TEXTS, **SAMPLING, "strength": 1, "rounds": 1}
# Each node with sound inputs, and its output to look at.
SOUND = {
    "Save": ({"panorama": ONE}, None),
    "SaveTour": ({"folder": "example: two tilted photographs", "filename_prefix": "site"}, None),
    "Preview": ({"panorama": ONE, "width": 16, "height": 16}, 1),
    "Measure": ({"panorama": ONE}, 3),
    "ExtractView": ({"panorama": ONE, "camera": CAMERA}, 0),
    "InsertView": ({"view": ONE, "camera": CAMERA, "panorama": ONE}, 0),
    "Reproject": ({"image": ONE, "target": "cube-strip"}, 0),
    "SplitViews": ({"panorama": ONE, "size": 16, "fov": 110}, 1),
    "StitchViews": ({"views": ["views", 0], "width": 0, "original": ONE}, 0),
    "TileSphere": ({"panorama": ONE, "size": 32}, 1),
    "Level": ({"panorama": ONE, "camera": CAMERA}, 0),
    "Heal": ({"panorama": ONE}, 0),
    "Hide": ({"panorama": ONE, "mask": ["plain", 1]}, 0),
    "ToneMap": ({"image": ONE, "exposure": 0, "compression": 0.6}, 0),
    "ExpandHDR": ({"panorama": ONE, "source": "LogC3", "strength": 0}, 0),
    "Balance": ({"panorama": ONE, "adjust": "exposure and white", "exposure": 0}, 0),
    "Stereo": ({"panorama": ONE, "depth": ["grey", 0], "layout": "top and bottom", "ipd": 65}, 0),
    "DepthHint": ({"depth": ONE}, 0),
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


def graph_of(name, **changes):
    """One node of `SOUND`, with a probe on its output."""
    inputs, slot = SOUND[name]
    probe = {} if slot is None else {"probe": node("Probe", value=["it", slot])}
    return {**SHARED, "it": ours(name, **inputs | changes), **probe}
