"""The steps and cfg of each family of models, as in ComfyUI's official templates."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Preset(NamedTuple):
    """A model's official steps and cfg."""

    title: str
    steps: int
    cfg: float


# By the exact name of a class in comfy.supported_models, since a child class is another model.
# A family's models can't be told apart, and the first is taken. That is a distilled one wherever
# it is in wide use, since its base's cfg would burn its pictures. Each has a row in
# tests/test_presets.py.
FAMILIES: dict[str, tuple[Preset, ...]] = {
    "SD15": (Preset("SD 1.5", 20, 8),),
    "SDXL": (Preset("SDXL", 25, 7), Preset("SDXL Turbo", 1, 1)),
    "SD3": (Preset("SD 3.5 Large", 20, 4),),
    "Flux": (Preset("FLUX.1 dev", 20, 1),),
    "FluxInpaint": (Preset("FLUX.1 Fill", 20, 1),),
    "FluxSchnell": (Preset("FLUX.1 schnell", 4, 1),),
    "FluxSchnell with yak_mlp": (Preset("Ovis-Image", 20, 5),),
    "Flux2": (Preset("FLUX.2 klein", 4, 1), Preset("FLUX.2 klein base", 20, 5)),
    "Flux2 with guidance_embed": (Preset("FLUX.2 dev", 20, 1),),
    "Flux3": (Preset("FLUX.3 klein", 16, 1), Preset("FLUX.3 klein base", 50, 3.5)),
    "Chroma": (Preset("Chroma1-HD", 26, 3.5),),
    "QwenImage": (Preset("Qwen-Image", 20, 4), Preset("Qwen-Image 2512", 50, 4)),
    "QwenImage21": (Preset("Qwen-Image 2.1", 25, 1), Preset("Qwen-Image 2.1 Turbo", 8, 1)),
    "ZImage": (Preset("Z-Image Turbo", 8, 1), Preset("Z-Image base", 25, 4)),
    "Krea2": (Preset("Krea 2 Turbo", 8, 1),),
    "HiDream": (Preset("HiDream-I1 Dev", 28, 1), Preset("HiDream-I1 Full", 50, 5)),
    "Lumina2": (Preset("NetaYume Lumina", 30, 4),),
    "Anima": (Preset("Anima", 30, 4),),
    "ErnieImage": (Preset("ERNIE-Image Turbo", 8, 1), Preset("ERNIE-Image", 20, 4)),
    "LongCatImage": (Preset("LongCat-Image", 20, 4),),
    "Kandinsky5Image": (Preset("Kandinsky 5 Lite", 50, 3.5),),
    "Lens": (Preset("Lens Turbo", 4, 1), Preset("Lens", 20, 5)),
    "MageFlow": (Preset("Mage-Flow Turbo", 4, 1), Preset("Mage-Flow", 30, 5)),
    "MOSSImage": (Preset("MOSS-Image", 25, 2.5),),
    "Fibo2": (Preset("FIBO 2 Turbo", 4, 1), Preset("FIBO 2 dev", 50, 5)),
    "WAN21_T2V": (Preset("Wan 2.1", 30, 6),),
}
MARKS = ("guidance_embed", "yak_mlp")  # keys of a config that tell two models of one class apart


def presets_of(class_name: str, config: Mapping[str, Any]) -> tuple[Preset, ...]:
    """The models that a config may belong to, the likeliest first. An unknown one has none."""
    marked = [f"{class_name} with {mark}" for mark in MARKS if config.get(mark)]
    return next((FAMILIES[name] for name in (*marked, class_name) if name in FAMILIES), ())
