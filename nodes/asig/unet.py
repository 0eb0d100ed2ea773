"""ComfyUI's MODEL and CLIP, to and from the core's forms."""

from pathlib import Path
from typing import Any

import comfy.latent_formats
import comfy.lora
import comfy.model_base
import comfy.model_management as memory
import comfy.model_patcher
import comfy.supported_models_base
import comfy.utils
import torch
from comfy.ldm.modules.diffusionmodules.openaimodel import UNetModel

from ...sphere_core.asig import starter
from ...sphere_core.asig.unet_files import FAMILIES, UnetMetadata, read_metadata
from ...sphere_core.files.tensors import map_tensors
from ..host.families import takes_mask
from .transformer import blocks_of

METADATA = "omnipano_asig"  # the key of a model's attachment
WORDS = "omnipano_words"  # and of a conditioning's
PREFIX = "diffusion_model."


class StarterClip:
    """As much of a CLIP as the stock text encoder node uses."""

    def tokenize(self, text: str, **_: object) -> tuple[str, ...]:
        return starter.words_in(text)

    def encode_from_tokens_scheduled(self, words: tuple[str, ...], **_: object) -> list[Any]:
        context, pooled = starter.encode_words(words)
        return [[context, {"pooled_output": pooled, WORDS: words}]]

    def __getattr__(self, name: str) -> object:
        raise AttributeError(
            f"The ASIG starter's CLIP works only with CLIP Text Encode (it has no {name})."
        )


class _Multiplier(float):
    """ComfyUI multiplies a width by it, and needs a whole number back."""

    def __mul__(self, width: float) -> int:
        return round(float(self) * width)

    __rmul__ = __mul__


def starter_model() -> Any:
    """Stock loaders recognise no UNet this small."""
    first, second = starter.WIDTHS
    config = comfy.supported_models_base.BASE(
        {
            "image_size": 32,
            "in_channels": 4,
            "out_channels": 4,
            "model_channels": first,
            "channel_mult": [1, _Multiplier(second / first)],
            "num_res_blocks": [1, 1],
            "transformer_depth": [0, 1],
            "transformer_depth_middle": 1,
            "transformer_depth_output": [0, 0, 1, 1],
            "use_spatial_transformer": True,
            "use_linear_in_transformer": True,
            "context_dim": starter.TEXT_WIDTH,
            "num_classes": "sequential",
            "adm_in_channels": starter.TEXT_WIDTH + starter.SIZE_WIDTH,
            "legacy": False,
            "dtype": torch.float32,
        }
    )
    config.unet_config["num_head_channels"] = starter.HEAD_WIDTH
    config.latent_format, config.sampling_settings = comfy.latent_formats.SDXL(), {"zsnr": True}
    model = comfy.model_base.SDXL(config, comfy.model_base.ModelType.V_PREDICTION)
    names = comfy.utils.unet_to_diffusers(config.unet_config)
    weights = {names[name]: half.float() for name, half in map_tensors(starter.STARTER).items()}
    model.diffusion_model.load_state_dict(weights)
    devices = memory.get_torch_device(), memory.unet_offload_device()
    patcher = comfy.model_patcher.ModelPatcher(model, *devices)
    patcher.set_attachments(METADATA, read_metadata(starter.STARTER))
    return patcher


def is_transformer(model: Any) -> bool:
    """Whether it is a flow transformer that we know, and draws from a text alone."""
    network = getattr(model.model, "diffusion_model", None)
    return network is not None and bool(blocks_of(network)) and not takes_mask(model)


def family_of(model: Any) -> str:
    """Refuse a model that we can't pad, or that takes more than a latent."""
    network = getattr(model.model, "diffusion_model", None)
    if is_transformer(model):
        blocks = blocks_of(model.model.diffusion_model)
        return f"{type(model.model).__name__} with {len(blocks)} blocks"
    if type(network) is not UNetModel or network.in_channels != 4:  # type: ignore[union-attr]
        raise ValueError(
            f"This {type(model.model).__name__} model can't be patched for the sphere. Use a "
            "text-to-image SDXL, SD 1.5, Flux, FLUX.2, Qwen-Image, Z-Image or Krea 2."
        )
    return FAMILIES.get(model.model.model_config.unet_config["context_dim"], "another UNet")


def metadata_of(model: Any) -> UnetMetadata | None:
    """What the model was trained on, if on patches at all."""
    metadata: UnetMetadata | None = model.get_attachment(METADATA)
    return metadata


def with_weights(model: Any, path: Path) -> Any:
    """A clone with a file's weights, all of which must find their place."""
    metadata, family = read_metadata(path), family_of(model)
    if metadata.family != family:
        raise ValueError(f"{path.name} is for {metadata.family}, not {family}. Connect that model.")
    tensors = {name: tensor.clone() for name, tensor in map_tensors(path).items()}
    if metadata.lora:
        patches = comfy.lora.load_lora(tensors, comfy.lora.model_lora_keys_unet(model.model, {}))
    else:
        names = native_names(model)
        patches = {names.get(name, name): ("set", (weight,)) for name, weight in tensors.items()}
    clone = model.clone()
    if len(clone.add_patches(patches)) * (3 if metadata.lora else 1) != len(tensors):
        raise ValueError(f"{path.name} has layers that this model lacks. Connect its own base.")
    clone.set_attachments(METADATA, metadata)
    return clone


def native_names(model: Any) -> dict[str, str]:
    """ComfyUI's name for each of diffusers' weights."""
    names = comfy.utils.unet_to_diffusers(model.model.model_config.unet_config)
    return {theirs: PREFIX + native for theirs, native in names.items()}
