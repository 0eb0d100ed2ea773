"""A custom node for the test server, which gives what other packs' nodes may."""

import gc
import sys
import uuid
from pathlib import Path

import torch


def picture(height=32, width=64, channels=3, batch=1):
    noise = torch.rand(batch, height, width, channels, generator=torch.Generator().manual_seed(0))
    return 0.25 + noise / 2


PICTURES = {
    "plain": picture,
    "half": lambda: picture().half(),
    "rgba": lambda: torch.cat([picture(), torch.ones(1, 32, 64, 1)], -1),
    "grey": lambda: picture(channels=1),
    "odd": lambda: picture(33, 67),
    "one pixel": lambda: picture(1, 1),
    "empty": lambda: picture(batch=0),
    "nan": lambda: picture().index_fill(1, torch.tensor([3]), torch.nan),
}
MASKS = {
    "stand-in": lambda: torch.zeros(1, 64, 64),
    "two axes": lambda: picture()[0, ..., 0].round(),
    "half": lambda: picture()[..., 0].round().half(),
    "empty": lambda: picture(batch=0)[..., 0],
    "nan": lambda: torch.full((1, 32, 64), torch.nan),
    "three": lambda: picture(batch=3)[..., 0],
    "other shape": lambda: torch.ones(1, 50, 7),
}
LATENTS = {
    "empty": lambda x: x[:0],
    "nan": lambda x: x * torch.nan,
    "half": lambda x: x.half(),
    "cut": lambda x: x[..., :-1, :],
    "16 channels": lambda x: x.repeat(1, 4, 1, 1),
}


class Odd:
    RETURN_TYPES, FUNCTION, CATEGORY = ("IMAGE", "MASK", "LATENT"), "make", "tests"

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"kind": ("STRING", {})}, "optional": {"latent": ("LATENT", {})}}

    def make(self, kind, latent=None):
        spoilt = latent and {**latent, "samples": LATENTS[kind](latent["samples"])}
        return PICTURES.get(kind, picture)(), MASKS.get(kind, MASKS["half"])(), spoilt


class Noisy:
    """Fills a latent with noise that is the same on every server."""

    RETURN_TYPES, FUNCTION, CATEGORY = ("LATENT",), "fill", "tests"

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"latent": ("LATENT", {})}}

    def fill(self, latent):
        noise = torch.randn(latent["samples"].shape, generator=torch.Generator().manual_seed(0))
        return ({**latent, "samples": noise},)


class AsGeometry:
    """Gives grey distances, in which black is sky, as Run MoGe Panorama Inference would."""

    RETURN_TYPES, FUNCTION, CATEGORY = ("MOGE_GEOMETRY",), "make", "tests"

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"distances": ("IMAGE", {})}}

    def make(self, distances):
        depth = distances[..., 0]
        mask = depth > 0
        far = 5 * depth[mask].quantile(0.95)
        return ({"depth": torch.where(mask, depth, far), "mask": mask, "image": distances},)


class Probe:
    """Reports the shape and mean magnitude of a tensor, or of a latent's."""

    RETURN_TYPES, FUNCTION, CATEGORY, OUTPUT_NODE = (), "look", "tests", True

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"value": ("*", {})}}

    @classmethod
    def VALIDATE_INPUTS(cls, input_types):
        return True

    def look(self, value):
        values = (value["samples"] if isinstance(value, dict) else value).double()
        return {"ui": {"probe": [list(values.shape), repr(float(values.abs().mean()))]}}


class Dump(Probe):
    """Saves a tensor, or a latent's, as it is, and reports the file."""

    def look(self, value):
        import folder_paths

        values = value["samples"] if isinstance(value, dict) else value
        path = Path(folder_paths.get_output_directory()) / f"{uuid.uuid4().hex}.pt"
        path.parent.mkdir(exist_ok=True)
        torch.save(torch.as_tensor(values).cpu().clone(), path)
        return {"ui": {"dump": [str(path)]}}


class Counts:
    """Reports what the simulated card has counted so far."""

    RETURN_TYPES, FUNCTION, CATEGORY, OUTPUT_NODE = (), "look", "tests", True

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {}}

    @classmethod
    def IS_CHANGED(cls):
        # A new NaN each time. ComfyUI's cache compares keys by identity first, so it would take
        # `torch.nan` for unchanged, and repeat the last answer.
        return float("nan")

    def look(self):
        return {"ui": {"counts": [dict(torch.simulated_card.counts)]}}


class RemapCache(Counts):
    def look(self):
        (remap,) = (it for name, it in [*sys.modules.items()] if name.endswith(".geometry.remap"))
        return {"ui": {"bytes": [remap.cached_bytes()]}}


NODE_CLASS_MAPPINGS = {
    each.__name__: each for each in (Odd, Noisy, AsGeometry, Probe, Dump, Counts, RemapCache)
}

gc.freeze()  # ComfyUI collects garbage between prompts, and need not search its modules each time.
