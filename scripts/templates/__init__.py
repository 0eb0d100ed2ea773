"""Every template, as a short Python graph. A function's name is its file's in workflows/api."""

from . import (
    animate,
    clips,
    edit,
    enlarge,
    generate,
    headset,
    no_model,
    papers,
    photo,
    qwen_image_21,
    research,
    tasks,
    tiled,
)
from .graph import TEMPLATES
from .shelf import SHELF

__all__ = [
    "SHELF",
    "TEMPLATES",
    "animate",
    "clips",
    "edit",
    "enlarge",
    "generate",
    "headset",
    "no_model",
    "papers",
    "photo",
    "qwen_image_21",
    "research",
    "tasks",
    "tiled",
]
