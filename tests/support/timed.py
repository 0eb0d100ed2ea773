"""A custom node for benchmarks: SDXL with random weights, and a clock on it and on its VAE."""

import time
from collections import Counter
from unittest.mock import patch

import torch

FULL = {"model_channels": 320, "channel_mult": [1, 2, 4], "num_res_blocks": [2, 2, 2]}
FULL |= {"transformer_depth": [0, 0, 2, 2, 10, 10], "transformer_depth_middle": 10}
FULL |= {"transformer_depth_output": [0, 0, 0, 2, 2, 2, 10, 10, 10]}
SPENT = Counter()


def now():
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


def clock(name, module):
    module.register_forward_pre_hook(lambda *_: SPENT.subtract({name: now()}))
    module.register_forward_hook(lambda *_: SPENT.update({name: now()}))


def full_model(config):
    import comfy.model_management as memory
    import comfy.model_patcher
    import comfy.supported_models

    family, device = comfy.supported_models.SDXL(config | FULL), memory.get_torch_device()
    family.set_inference_dtype(torch.float16, None)
    with patch("comfy.memory_management.aimdo_enabled", False):  # which leaves out the weights
        model = family.get_model({})
    for name, weight in model.diffusion_model.state_dict().items():
        mean = "norm" in name and weight.ndim == 1
        weight.copy_(torch.empty_like(weight, device=device).normal_(mean, 0.02))
    return comfy.model_patcher.CoreModelPatcher(model, device, torch.device("cpu"))


class Timed:
    RETURN_TYPES, FUNCTION, CATEGORY = ("MODEL", "VAE"), "make", "tests"

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"model": ("MODEL",), "vae": ("VAE",), "full": ("BOOLEAN",)}}

    def make(self, model, vae, full):
        model = full_model(model.model.model_config.unet_config) if full else model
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


NODE_CLASS_MAPPINGS = {"Timed": Timed, "Spent": Spent}
