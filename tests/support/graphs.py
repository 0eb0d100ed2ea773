"""API graphs for the node tests, made from the bundled ones."""

import json
import uuid

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file

from support.paths import WORKFLOWS

ROLES = ["loader", "vae", "sampler", "decode", "stitch", "save", "load", "split", "encode"]
IDS = {role: str(number) for number, role in enumerate(ROLES, 1)}


def template(name, **changes):
    """A bundled graph with some inputs changed, such as sampler={"steps": 2}."""
    graph = json.loads((WORKFLOWS / "api" / f"{name}.json").read_bytes())
    for role, inputs in changes.items():
        graph[IDS[role]]["inputs"].update(inputs)
    return graph


def node(class_type, **inputs):
    return {"class_type": class_type, "inputs": inputs}


def ours(name, /, **inputs):
    """One of the pack's nodes, with the canvas's defaults for the inputs that it must have."""
    angles = {"yaw": 0, "pitch": 0, "roll": 0}
    camera = {**angles, "fov": 90, "width": 256, "height": 256}
    sizes = {"width": 0, "height": 0, "fov": 0, "source_fov": 0}
    choices = {"source": "auto", "target": "equirect", "eye": "mono", "filter": "sharp"}
    defaults = {
        "Camera": {**camera, "lens": "perspective"},
        "Preview": {**camera, "fps": 12, "strokes": ""},
        "Reproject": {**angles, **sizes, **choices, "level": False},
        "InsertView": {"feather": 8, "match_tone": False, "width": 0},
        "WrapModel": {"method": "exact if possible"},
        "ExpandHDR": {"source": "ordinary picture", "strength": 0},
        "ToneMap": {"exposure": 0, "compression": 0.6},
        "WrapEncode": {"tile": 0},
        "WrapDecode": {"tile": 0},
        "Save": {"filename_prefix": f"tests/{uuid.uuid4().hex}"},
    }
    return node(f"OmniPano{name}", **{**defaults.get(name, {}), **inputs})


def mask_saver(name, link):
    """Nodes that save a MASK as a picture."""
    return {
        f"{name} image": node("MaskToImage", mask=link),
        name: ours("Save", panorama=[f"{name} image", 0]),
    }


def put(server, name, picture):
    """Store (1, C, H, W) in the input folder, in 8 bits."""
    values = (picture[0].permute(1, 2, 0) * 255).round().byte().squeeze(-1)
    Image.fromarray(values.numpy()).save(server.base / "input" / name)
    return name


def latent_graph(loader, sampler, **extra):
    """A sampler whose latent is saved as it is, which spares the VAE's time."""
    graph = template("text_to_360", loader=loader, sampler={"steps": 2, **sampler})
    prefix = f"latents/{uuid.uuid4().hex}"
    saver = node("SaveLatent", samples=["3", 0], filename_prefix=prefix)
    return {"1": graph["1"], "2": graph["2"], "3": graph["3"], "saver": saver, **extra}


def run_latent(server, graph):
    (saved,) = server.wait(server.queue(graph))["saver"]["latents"]
    return load_file(server.output / saved["subfolder"] / saved["filename"])["latent_tensor"]


def pixels(path):
    """A picture (1, C, H, W) in 0..1, as Pillow reads it."""
    return torch.from_numpy(np.array(Image.open(path))).permute(2, 0, 1)[None] / 255
