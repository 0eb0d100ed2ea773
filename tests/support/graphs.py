"""API graphs for the node tests, made from the bundled ones."""

import json
import uuid

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

from support.paths import WORKFLOWS

ROLES = ["loader", "vae", "sampler", "decode", "stitch", "save", "load", "split", "encode"]
IDS = {role: str(number) for number, role in enumerate(ROLES, 1)}
AHEAD = {"yaw": 0, "pitch": 0, "roll": 0}
CAMERA = {**AHEAD, "fov": 90, "width": 1024, "height": 1024}
UNCONTROLLED = {"seed": 0, "steps": 1, "fast": False}  # Omni² Sampler, with no wire from Controls
SMALL_VIEW = {"width": 256, "height": 256}
# The widgets that a prompt must have, as they ship. test_host.py holds them to /object_info.
DEFAULTS = {
    "Camera": {**CAMERA, "lens": "perspective"},
    "Preview": {**CAMERA, "fps": 12, "strokes": ""},
    "Reproject": {
        **AHEAD,
        "source": "auto",
        "target": "equirect",
        "width": 0,
        "height": 0,
        "fov": 0,
        "source_fov": 0,
        "eye": "mono",
        "filter": "sharp",
        "level": False,
    },
    "InsertView": {"feather": 8, "match_tone": False, "width": 0},
    "WrapModel": {"method": "exact if possible"},
    "ExpandHDR": {"source": "ordinary picture", "strength": 0},
    "ToneMap": {"exposure": 0, "compression": 0.6},
    "WrapEncode": {"tile": 0, "batch": "auto"},
    "WrapDecode": {"tile": 0},
}


def template(name, **changes):
    """A bundled graph with some inputs changed, such as sampler={"steps": 2}."""
    graph = json.loads((WORKFLOWS / "api" / f"{name}.json").read_bytes())
    for role, inputs in changes.items():
        graph[IDS[role]]["inputs"].update(inputs)
    return graph


def node(class_type, **inputs):
    return {"class_type": class_type, "inputs": inputs}


def ours(name, /, **inputs):
    """One of the pack's nodes, with its shipped defaults but for small views and a fresh file."""
    fresh_file = {"filename_prefix": f"tests/{uuid.uuid4().hex}"} if name == "Save" else {}
    small_view = SMALL_VIEW if name in ("Camera", "Preview") else {}
    return node(f"OmniPano{name}", **DEFAULTS.get(name, {}) | small_view | fresh_file | inputs)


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


def stored(server, latent):
    """A node that loads this very latent."""
    name = f"{uuid.uuid4().hex}.latent"
    tensors = {"latent_tensor": latent.contiguous(), "latent_format_version_0": torch.tensor([])}
    save_file(tensors, server.base / "input" / name)
    return node("LoadLatent", latent=name)


def latent_graph(loader, sampler, **extra):
    """A sampler whose latent is saved as it is, which spares the VAE's time."""
    graph = template("text_to_360", loader=loader, sampler=UNCONTROLLED | {"steps": 2, **sampler})
    prefix = f"latents/{uuid.uuid4().hex}"
    saver = node("SaveLatent", samples=["3", 0], filename_prefix=prefix)
    return {"1": graph["1"], "2": graph["2"], "3": graph["3"], "saver": saver, **extra}


def run_latent(server, graph):
    (saved,) = server.wait(server.queue(graph))["saver"]["latents"]
    return load_file(server.output / saved["subfolder"] / saved["filename"])["latent_tensor"]


def value_at(server, graph, link):
    """The very tensor that a link of a graph carries, or its latent's."""
    (path,) = server.wait(server.queue(graph | {"dump": node("Dump", value=link)}))["dump"]["dump"]
    return torch.load(path, weights_only=True)


def pixels(path):
    """A picture (1, C, H, W) in 0..1, as Pillow reads it."""
    return torch.from_numpy(np.array(Image.open(path))).permute(2, 0, 1)[None] / 255
