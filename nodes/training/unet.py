"""ComfyUI's UNet as diffusers', to train."""

from typing import Any

import comfy.lora
import comfy.model_sampling
import torch
from torch import Tensor

from ...sphere_core.asig.training.bases import Base
from ..asig.unet import PREFIX, family_of, metadata_of, native_names


def to_base(model: Any) -> Base:
    """A copy to train, with the model's LoRAs merged in. Make it outside inference mode."""
    from diffusers import UNet2DConditionModel

    family_of(model)
    sampling = model.get_model_object("model_sampling")
    with torch.device("meta"):
        unet = UNet2DConditionModel(**_diffusers_config(model.model.model_config.unet_config))
    names, stored = native_names(model), model.get_key_patches(PREFIX)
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
    alphas_cumprod = 1 / (1 + sampling.sigmas.cpu().square())
    predicts_v = isinstance(sampling, comfy.model_sampling.V_PREDICTION)
    return Base(
        unet, alphas_cumprod, predicts_v, model.model.latent_format.scale_factor, metadata_of(model)
    )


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
