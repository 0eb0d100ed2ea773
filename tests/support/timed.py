"""Custom nodes for benchmarks: full-size models with random weights, and clocks on their work."""

import time
from collections import Counter
from types import SimpleNamespace
from unittest.mock import patch

import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

FULL = {"model_channels": 320, "channel_mult": [1, 2, 4], "num_res_blocks": [2, 2, 2]}
FULL |= {"transformer_depth": [0, 0, 2, 2, 10, 10], "transformer_depth_middle": 10}
FULL |= {"transformer_depth_output": [0, 0, 0, 2, 2, 2, 10, 10, 10]}
KLEIN_4B = {"hidden_size": 3072, "num_heads": 24, "depth": 5, "depth_single_blocks": 20}
KLEIN_4B |= {"context_in_dim": 7680}
KLEIN_TOKENS = 512  # of any text
SPENT, STEPS = Counter(), []


def now():
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


def clock(name, module):
    module.register_forward_pre_hook(lambda *_: SPENT.subtract({name: now()}))
    module.register_forward_hook(lambda *_: SPENT.update({name: now()}))


def enlarged(tiny, sizes, dtype, disable_dynamic=False):
    """A model of a tiny one's family, with other `sizes`."""
    import comfy.model_management as memory
    from comfy.model_patcher import CoreModelPatcher, ModelPatcher

    config, device = tiny.model.model_config, memory.get_torch_device()
    family = type(config)(config.unet_config | sizes)
    family.set_inference_dtype(dtype, None)
    with patch("comfy.memory_management.aimdo_enabled", False):  # which leaves out the weights
        model = family.get_model({})
    for name, weight in model.diffusion_model.state_dict().items():
        mean = "norm" in name and weight.ndim == 1
        weight.copy_(torch.empty_like(weight, device=device).normal_(mean, 0.02))
    kind = ModelPatcher if disable_dynamic else CoreModelPatcher
    patcher = kind(model, device, torch.device("cpu"))
    patcher.cached_patcher_init = enlarged, (tiny, sizes, dtype)  # by which a trainer copies it
    return patcher


class Timed:
    RETURN_TYPES, FUNCTION, CATEGORY = ("MODEL", "VAE"), "make", "tests"

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"model": ("MODEL",), "vae": ("VAE",), "full": ("BOOLEAN",)}}

    def make(self, model, vae, full):
        model = enlarged(model, FULL, torch.float16) if full else model
        clock("UNet", model.model.diffusion_model)
        clock("VAE", vae.first_stage_model.encoder)
        clock("VAE", vae.first_stage_model.decoder)
        return model, vae


class Spent:
    """The seconds since it last ran."""

    RETURN_TYPES, FUNCTION, CATEGORY, OUTPUT_NODE = (), "tell", "tests", True

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"after": ("IMAGE",)}}

    def tell(self, after):
        assert after.isfinite().all()
        spent = dict(SPENT)
        SPENT.clear()
        return {"ui": {"spent": [spent]}}


class Klein:
    """FLUX.2 klein at its 4B size or the tiny one's, with random text of the real length."""

    RETURN_TYPES, FUNCTION, CATEGORY = ("MODEL", "CLIP"), "make", "tests"

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"model": ("MODEL",), "full": ("BOOLEAN",)}}

    def make(self, model, full):
        model = enlarged(model, KLEIN_4B if full else {}, torch.bfloat16 if full else torch.float32)
        width = model.model.model_config.unet_config["context_in_dim"]
        text = [[torch.randn(1, KLEIN_TOKENS if full else 7, width), {"pooled_output": None}]]
        return model, SimpleNamespace(tokenize=str, encode_from_tokens_scheduled=lambda _: text)


def note_step(optimizer, *_):
    """Every trainer has one AdamW, and some have another optimiser beside it."""
    if isinstance(optimizer, torch.optim.AdamW):
        free = torch.cuda.mem_get_info()[0] if torch.cuda.is_available() else 0
        STEPS.append((now(), free))


class Stepped:
    """Each optimiser step's time and the card's free bytes since it last ran, and their peak."""

    RETURN_TYPES, FUNCTION, CATEGORY, OUTPUT_NODE = (), "tell", "tests", True

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"after": ("*",)}}

    def tell(self, after):
        steps, peak = list(STEPS), 0
        STEPS.clear()
        if torch.cuda.is_available():
            peak = torch.cuda.max_memory_allocated()
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats()
        return {"ui": {"steps": steps, "peak": [peak]}}


register_optimizer_step_post_hook(note_step)
NODE_CLASS_MAPPINGS = {"Timed": Timed, "Spent": Spent, "Klein": Klein, "Stepped": Stepped}
