"""ComfyUI's MODEL and CLIP, to and from the core's forms."""

from pathlib import Path
from typing import Any

import comfy.latent_formats
import comfy.lora
import comfy.model_base
import comfy.model_management as memory
import comfy.model_patcher
import comfy.model_sampling
import comfy.supported_models_base
import comfy.utils
import torch
from comfy.ldm.modules.diffusionmodules.openaimodel import UNetModel
from torch import Tensor

from ...sphere_core.asig import starter
from ...sphere_core.asig.bases import Base
from ...sphere_core.asig.unet_files import FAMILIES, Card, read_card
from ...sphere_core.files.tensors import map_tensors

CARD, WORDS = "omnipano_asig", "omnipano_words"  # keys of a model's attachment and a conditioning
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
    patcher.set_attachments(CARD, read_card(starter.STARTER))
    return patcher


def family_of(model: Any) -> str:
    """Refuse a model that has no convolutions to pad, or takes more than a latent."""
    network = getattr(model.model, "diffusion_model", None)
    if type(network) is not UNetModel or network.in_channels != 4:  # type: ignore[union-attr]
        raise ValueError(
            f"A {type(model.model).__name__} model can't be patched for the sphere: ASIG pads the "
            "convolutions of a text-to-image UNet. Use an SDXL or SD 1.5 checkpoint."
        )
    return FAMILIES.get(model.model.model_config.unet_config["context_dim"], "another UNet")


def card_of(model: Any) -> Card | None:
    """What the model was trained on, if on patches at all."""
    card: Card | None = model.get_attachment(CARD)
    return card


def with_weights(model: Any, path: Path) -> Any:
    """A clone with a file's weights, all of which must find their place."""
    card, family = read_card(path), family_of(model)
    if card.family != family:
        raise ValueError(f"{path.name} is for {card.family}, not {family}. Connect that model.")
    tensors = {name: tensor.clone() for name, tensor in map_tensors(path).items()}
    if card.lora:
        patches = comfy.lora.load_lora(tensors, comfy.lora.model_lora_keys_unet(model.model, {}))
    else:
        names = _native_names(model)
        patches = {names.get(name, name): ("set", (weight,)) for name, weight in tensors.items()}
    clone = model.clone()
    if len(clone.add_patches(patches)) * (3 if card.lora else 1) != len(tensors):
        raise ValueError(f"{path.name} has layers that this model lacks. Connect its own base.")
    clone.set_attachments(CARD, card)
    return clone


def to_base(model: Any) -> Base:
    """A copy to train, with the model's LoRAs merged in. Make it outside inference mode."""
    from diffusers import UNet2DConditionModel

    family_of(model)
    sampling = model.get_model_object("model_sampling")
    with torch.device("meta"):
        unet = UNet2DConditionModel(**_diffusers_config(model.model.model_config.unet_config))
    names, stored = _native_names(model), model.get_key_patches(PREFIX)
    wanted = {name: names.get(name) for name in unet.state_dict()}
    if set(wanted.values()) != set(stored) or not isinstance(
        sampling, comfy.model_sampling.ModelSamplingDiscrete
    ):
        raise ValueError("This variant can't be trained. Use a plain SDXL or SD 1.5 checkpoint.")

    def merged(key: str) -> Tensor:
        (weight, convert), *patches = stored[key]
        copy = convert(weight.to("cpu", torch.float32, copy=True), inplace=True)
        result: Tensor = comfy.lora.calculate_weight(patches, copy, key)
        return result.to(torch.float16 if weight.element_size() == 1 else weight.dtype)

    unet.load_state_dict({name: merged(names[name]) for name in wanted}, assign=True)
    signal = 1 / (1 + sampling.sigmas.cpu().square())
    predicts_v = isinstance(sampling, comfy.model_sampling.V_PREDICTION)
    return Base(unet, signal, predicts_v, model.model.latent_format.scale_factor, card_of(model))


def _native_names(model: Any) -> dict[str, str]:
    names = comfy.utils.unet_to_diffusers(model.model.model_config.unet_config)
    return {theirs: PREFIX + native for theirs, native in names.items()}


def _diffusers_config(native: dict[str, Any]) -> dict[str, Any]:
    widths = [native["model_channels"] * factor for factor in native["channel_mult"]]
    layers = native["num_res_blocks"][0]
    depths = native["transformer_depth"][::layers]
    kinds = ["CrossAttn" if depth else "" for depth in depths]
    config = {
        "block_out_channels": widths,
        "layers_per_block": layers,
        "down_block_types": [f"{kind}DownBlock2D" for kind in kinds],
        "up_block_types": [f"{kind}UpBlock2D" for kind in reversed(kinds)],
        "transformer_layers_per_block": [max(1, depth) for depth in depths],
        "attention_head_dim": [  # it counts heads
            native["num_heads"] if native["num_heads"] > 0 else width // native["num_head_channels"]
            for width in widths
        ],
        "cross_attention_dim": native["context_dim"],
        "use_linear_projection": native["use_linear_in_transformer"],
    }
    if native.get("adm_in_channels"):
        config["addition_embed_type"], config["addition_time_embed_dim"] = "text_time", 256
        config["projection_class_embeddings_input_dim"] = native["adm_in_channels"]
    return config
