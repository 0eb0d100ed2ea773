"""The options that choose an Omni² model and sample it."""

import argparse
import re
from itertools import chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .arguments import natural, positive

if TYPE_CHECKING:
    from ..omni_core.generation import Request
    from ..omni_core.weights.checkpoint import Checkpoint
    from ..omni_core.weights.loading import ModelSpec, Omni
    from ..omni_core.weights.lora import Lora
    from ..sphere_core.geometry import Viewports


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", help="an OmniGen folder, a model file or a hub name (default: the starter)")
    add("--vae", default="stabilityai/sdxl-vae", help="the SDXL VAE's hub name or diffusers folder")
    add("--seed", type=natural, default=0)


def add_sampling_options(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    add = parser.add_argument
    add("--lora", type=Path, action="append", default=[], help="a LoRA file or folder; repeatable")
    add("--strength", type=float, action="append", default=[], help="of each --lora (default: 1)")
    add("--negative", default="", help="what to steer away from (default: the model's own)")
    add("--steps", type=positive, default=50)
    add("--fast", action="store_true", help="a third of the steps, with a better solver")
    add("--guidance", type=float, default=0, help="of the text (default: the model's own)")
    add("--image-guidance", type=float, default=0, help="of the images (default: the model's own)")
    add("--allow-untrained", action="store_true", help="sample what the model was never taught")


def open_base(name: str | None) -> "Checkpoint":
    from ..omni_core.weights.checkpoint import STARTER, download, open_checkpoint

    path = Path(name) if name else STARTER
    is_hub_name = name and re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) and not path.parent.exists()
    return open_checkpoint(download(path.as_posix()) if is_hub_name else path)


def request_of(args: argparse.Namespace, prompt: str) -> "Request":
    from ..omni_core.generation import Request

    guidance = args.guidance, args.image_guidance
    return Request(prompt, args.negative, args.seed, args.steps, *guidance, args.fast)


class Choice(NamedTuple):
    """A checked model whose weights are not yet read, and the layout to sample."""

    base: "Checkpoint"
    loras: list["Lora"]
    spec: "ModelSpec"
    layout: "Viewports"

    @classmethod
    def of(cls, args: argparse.Namespace) -> "Choice":
        from ..omni_core.generation import choose_layout
        from ..omni_core.weights.loading import describe
        from ..omni_core.weights.lora import open_lora

        if len(args.strength) > len(args.lora):
            raise ValueError("There are more --strength values than LoRAs. Give one for each.")
        base = open_base(args.model)
        strengths = zip(args.lora, chain(args.strength, repeat(1.0)), strict=False)
        loras = [open_lora(path, base, strength) for path, strength in strengths if strength]
        spec = describe(base, loras)
        return cls(base, loras, spec, choose_layout(spec.metadata, [], args.allow_untrained))

    def load(self) -> "Omni":
        from ..omni_core.weights.loading import load_model
        from ..sphere_core.runtime.devices import best_device, fast_dtype

        model = load_model(self.base, self.loras, dtype=fast_dtype(best_device()))
        model.network.to(best_device())
        return model
