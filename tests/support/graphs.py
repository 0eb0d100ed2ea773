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
