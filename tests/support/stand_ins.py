"""Custom nodes for the test server: models that the pinned ComfyUI lacks, and changes to models.

Qwen-Image 2.1's stand-in shares its class names, its latent's shape and the positions of its
tokens. The rest is one attention layer.
"""

import zlib
from functools import partial

import comfy.conds
import comfy.latent_formats
import comfy.model_base
import comfy.model_management as memory
import comfy.supported_models_base
import torch
from comfy.ldm.flux.layers import EmbedND
from comfy.ldm.flux.math import apply_rope1
from comfy.model_patcher import ModelPatcher
from comfy.patcher_extension import WrappersMP
from comfy_api.torch_helpers import set_torch_compile_wrapper
from torch import nn
from torch.nn import functional as F

CHANNELS, STRIDE, WIDTH = 64, 16, 128
WORDS, SLOT = 7, 3  # a text's tokens, and how many of them come before its pictures


def centred(cells, target):
    """The coordinates of a grid that has the same centre as the target's."""
    centre = -1 if target % 2 else -0.5
    return torch.arange(cells) - (cells - 1) / 2 + centre


class QwenImage21Transformer2DModel(nn.Module):
    """Text runs along the diagonal from 0. Each picture takes one frame, and centres on 0."""

    def __init__(self, **_):
        super().__init__()
        self.dtype = torch.float32
        self.pe_embedder = EmbedND(WIDTH, 10_000, [16, 56, 56])
        self.last_block = nn.Identity()
        weights = torch.randn(3, CHANNELS, WIDTH, generator=torch.Generator().manual_seed(0))
        self.qkv = nn.Parameter(weights / CHANNELS**0.5, requires_grad=False)

    def sequence(self, target, text, references):
        tokens, ids, start = [], [], 0
        for part in (text[:, :SLOT], *references, text[:, SLOT:], target):
            if part.ndim == 3:
                tokens.append(part)
                ids.append(torch.arange(start, start + part.shape[1])[:, None].expand(-1, 3))
                start += part.shape[1]
            else:
                tokens.append(part.flatten(2).mT)
                axes = map(centred, part.shape[2:], target.shape[2:])
                ids.append(torch.cartesian_prod(torch.tensor([float(start)]), *axes))
                start += max(part.shape[2:])
        return torch.cat(tokens, 1), torch.cat(ids)[None].to(target)

    def rotations(self, ids):
        return self.pe_embedder(ids)

    def forward(self, x, timestep, context, ref_latents=(), transformer_options=None, **_):
        tokens, ids = self.sequence(x, context, ref_latents)
        query, key, value = (tokens[:, None] @ weight for weight in self.qkv.to(x))
        rotations = self.rotations(ids)
        query, key = apply_rope1(query, rotations), apply_rope1(key, rotations)
        mixed = F.scaled_dot_product_attention(query, key, value)
        velocity = mixed[:, 0, -x.shape[2:].numel() :, :CHANNELS].mT.reshape(x.shape)
        for patch in transformer_options.get("patches_replace", {}).get("dit", {}).values():
            velocity = patch(velocity)
        return self.last_block(velocity)


class Format(comfy.latent_formats.LatentFormat):
    latent_channels, spacial_downscale_ratio = CHANNELS, STRIDE


class QwenImage21(comfy.supported_models_base.BASE):
    latent_format, network = Format, QwenImage21Transformer2DModel


class Successor(QwenImage21):
    """A child class that no table knows."""

    network = type("SuccessorTransformer", (QwenImage21Transformer2DModel,), {})


class Model(comfy.model_base.BaseModel):
    def extra_conds(self, **kwargs):
        references = kwargs.get("reference_latents")
        more = {"ref_latents": comfy.conds.CONDList(references)} if references else {}
        return super().extra_conds(**kwargs) | more


def stand_in(kind, disable_dynamic=True):
    config = kind({})
    config.set_inference_dtype(torch.float32, None)
    model = Model(config, comfy.model_base.ModelType.FLUX, unet_model=kind.network)
    patcher = ModelPatcher(model, memory.get_torch_device(), torch.device("cpu"))
    patcher.cached_patcher_init = stand_in, (kind,)
    return patcher


class RgbaVae:
    """A cell's first channels are its mean colour. It decodes to a somewhat uneven alpha."""

    latent_channels = CHANNELS

    def encode(self, image):
        cells = F.avg_pool2d(image.movedim(-1, 1)[:, :3], STRIDE)
        return F.pad(cells.logit(1e-3), [0] * 5 + [CHANNELS - 3])

    def decode(self, latent):
        cells = torch.cat([latent[:, :3], latent[:, 3:4] + 4], 1).sigmoid()
        return F.interpolate(cells, scale_factor=STRIDE).movedim(1, -1)

    def spacial_compression_encode(self):
        return STRIDE

    spacial_compression_decode = spacial_compression_encode


class StandIn:
    RETURN_TYPES, FUNCTION, CATEGORY = ("MODEL", "CLIP", "VAE"), "make", "tests"

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"name": (["qwen 2.1", "unknown"],)}}

    def make(self, name):
        return stand_in(Successor if name == "unknown" else QwenImage21), None, RgbaVae()


class StandInText:
    """In the place of TextEncodeQwenImage21. Each picture is a reference, at its own size."""

    RETURN_TYPES, FUNCTION, CATEGORY = ("CONDITIONING", "CONDITIONING", "LATENT"), "make", "tests"

    @classmethod
    def INPUT_TYPES(cls):
        texts = dict.fromkeys(["prompt", "negative_prompt"], ("STRING", {}))
        images = dict.fromkeys(["images.image_1", "images.image_2"], ("IMAGE",))
        return {"required": texts, "optional": {"vae": ("VAE",), **images}}

    def make(self, prompt, negative_prompt, vae=None, **others):
        references = [vae.encode(others[name]) for name in sorted(others) if "image" in name]
        extra = {"reference_latents": references} if references else {}
        seeds = (zlib.crc32(text.encode()) for text in (prompt, negative_prompt))
        generators = (torch.Generator().manual_seed(seed) for seed in seeds)
        texts = [[[torch.randn(1, WORDS, CHANNELS, generator=g), extra]] for g in generators]
        return *texts, {"samples": torch.zeros_like(references[0]) if references else None}


class FunControl:
    def __init__(self):
        self.control_image = torch.zeros(1, 64, 128, 3)

    def wrapper(self, executor, *args, **kwargs):
        return executor(*args, **kwargs)


class BlockPatch:
    """It replaces a block, and holds the control that holds the picture."""

    def __init__(self, control):
        self.inner = control

    def __call__(self, velocity):
        return velocity * 0.5


def on_a_second_card(model):
    """ComfyUI's own clone and threads, with the CPU under a second name."""
    clone = model.deepclone_multigpu(torch.device("cpu", 1))
    clone.is_multigpu_base_clone = True
    model.set_additional_models("multigpu", [clone])


def with_own_positions(model):
    """As a pack does that replaces part of a network's forward pass, and so skips its hooks."""
    layer = model.get_model_object("diffusion_model.pe_embedder")
    model.add_object_patch("diffusion_model.rotations", layer.forward)


def with_a_closure(model):
    hint = torch.zeros(1, 3, 64, 128)

    def controlled(apply, call):
        return apply(call["input"], call["timestep"], **call["c"]) + hint.mean()

    model.set_model_unet_function_wrapper(controlled)


def with_a_fused_block(model):
    """A UNet's block that runs without calling its convolution, as under a fused kernel."""
    model.add_object_patch("diffusion_model.input_blocks.1.0.forward", lambda maps, _: maps)


compiled = partial(set_torch_compile_wrapper, backend="eager")  # Inductor would take minutes
CHANGES = {
    "compiled": compiled,
    "compiled block": partial(compiled, keys=["diffusion_model.last_block"]),
    "fused block": with_a_fused_block,
    "own positions": with_own_positions,
    "second card": on_a_second_card,
    "control in a block": lambda model: model.set_model_patch_replace(
        BlockPatch(FunControl()), "dit", "single_block", 0
    ),
    "control in a wrapper": lambda model: model.add_wrapper(
        WrappersMP.APPLY_MODEL, FunControl().wrapper
    ),
    "control in a closure": with_a_closure,
    "control in a list": lambda model: model.set_model_patch_replace(
        {"hints": [torch.zeros(1, 3, 8, 8)]}, "dit", "double_block", 99
    ),
}


class Changed:
    RETURN_TYPES, FUNCTION, CATEGORY = ("MODEL",), "make", "tests"

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"model": ("MODEL",), "change": ([*CHANGES],)}}

    def make(self, model, change):
        changed = model.clone()
        CHANGES[change](changed)
        return (changed,)


NODE_CLASS_MAPPINGS = {each.__name__: each for each in (StandIn, StandInText, Changed)}
