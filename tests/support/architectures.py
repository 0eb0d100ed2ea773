"""A custom node for the test server: each architecture in use, tiny, with its real noise schedule.

The networks are ComfyUI's own classes with random weights. Only the text encoder is a stand-in.
"""

import json
import zlib
from functools import partial
from typing import NamedTuple
from unittest.mock import patch

import torch

UNET = {
    **{"image_size": 32, "in_channels": 4, "out_channels": 4, "model_channels": 32},
    **{"channel_mult": [1, 2], "num_res_blocks": [1, 1], "legacy": False},
    **{"transformer_depth": [0, 1], "transformer_depth_output": [0, 0, 1, 1]},
    **{"transformer_depth_middle": 1, "use_spatial_transformer": True},
}
SD15 = {**UNET, "context_dim": 768, "use_linear_in_transformer": False}
SDXL = {**UNET, "context_dim": 2048, "use_linear_in_transformer": True}
SDXL |= {"num_classes": "sequential", "adm_in_channels": 2816}
FLUX = {
    **{"image_model": "flux", "in_channels": 16, "out_channels": 16, "patch_size": 2},
    **{"hidden_size": 128, "num_heads": 1, "depth": 1, "depth_single_blocks": 1, "mlp_ratio": 4},
    **{"context_in_dim": 64, "vec_in_dim": 768, "guidance_embed": True, "qkv_bias": True},
    **{"axes_dim": [16, 56, 56], "theta": 10_000, "txt_ids_dims": []},
}
KLEIN = FLUX | {
    **{"image_model": "flux2", "in_channels": 128, "out_channels": 128, "patch_size": 1},
    **{"vec_in_dim": None, "guidance_embed": False, "qkv_bias": False, "ops_bias": False},
    **{"global_modulation": True, "mlp_silu_act": True, "mlp_ratio": 3},
    **{"axes_dim": [32] * 4, "theta": 2000, "txt_ids_dims": [3]},
    **{"default_ref_method": "index", "ref_index_scale": 10.0},
}
QWEN = {"image_model": "qwen_image", "num_layers": 1, "num_attention_heads": 1}
QWEN |= {"in_channels": 64, "joint_attention_dim": 64}
Z_IMAGE = {
    **{"image_model": "lumina2", "in_channels": 16, "patch_size": 2, "cap_feat_dim": 64},
    **{"dim": 256, "n_heads": 2, "n_kv_heads": 2, "n_layers": 1, "n_refiner_layers": 1},
    **{"axes_dims": [32, 48, 48], "axes_lens": [1536, 512, 512], "rope_theta": 256.0},
    **{"z_image_modulation": True, "qk_norm": True, "ffn_dim_multiplier": 8 / 3},
    **{"time_scale": 1000.0, "pad_tokens_multiple": 32},
}
KREA = {"image_model": "krea2", "features": 128, "heads": 1, "kvheads": 1, "layers": 1}
KREA |= {"txtdim": 32, "txtlayers": 2, "txtheads": 1, "txtkvheads": 1}
WAN = {"image_model": "wan2.1", "model_type": "t2v", "in_dim": 16, "out_dim": 16, "text_dim": 64}
WAN |= {"dim": 128, "ffn_dim": 256, "num_heads": 1, "num_layers": 1}
WAN_I2V = WAN | {"model_type": "i2v", "in_dim": 36}
WAN_VACE = WAN | {"model_type": "vace", "vace_layers": 1, "vace_in_dim": 96}
LTX = {"image_model": "ltxv", "num_layers": 1, "num_attention_heads": 2, "caption_channels": 64}
LTX |= {"attention_head_dim": 64, "cross_attention_dim": 128}
LTX_2 = LTX | {
    **{"image_model": "ltxav", "rope_type": "split", "frequencies_precision": "float64"},
    **{"use_middle_indices_grid": True, "causal_temporal_positioning": True},
    **{"audio_num_attention_heads": 2, "audio_attention_head_dim": 32},
    **{"audio_cross_attention_dim": 64, "connector_num_layers": 1},
    **{"connector_num_attention_heads": 1, "connector_attention_head_dim": 64},
}
H3 = {"image_model": "minimax_h3", "hidden_size": 128, "num_attention_heads": 1, "text_dim": 64}
H3 |= {"num_layers": 1, "token_refiner_num_layers": 1, "ffn_hidden_size": 256}
H3 |= {"time_embed_hidden_size": 64, "time_embed_dim": 32}
# LTX-2's kinds of block, with one layer at each size. Its decoder adds no noise here.
_LAYER, _DOUBLING = ["res_x", {"num_layers": 1}], {"multiplier": 2}
LTX_VAE = {
    **{"dims": 3, "latent_channels": 128, "patch_size": 4, "latent_log_var": "uniform"},
    **{"norm_layer": "pixel_norm", "encoder_base_channels": 8, "decoder_base_channels": 8},
    "encoder_blocks": [
        *([_LAYER, ["compress_space_res", _DOUBLING], _LAYER, ["compress_time_res", _DOUBLING]]),
        *([_LAYER, ["compress_all_res", _DOUBLING]] * 2),
        _LAYER,
    ],
    "decoder_blocks": [*([_LAYER, ["compress_all", {"residual": True, **_DOUBLING}]] * 3), _LAYER],
}


class Architecture(NamedTuple):
    """`family` is a class of comfy.supported_models. `flags` are keys that a checkpoint has."""

    family: str
    config: dict
    vae: str
    text: int = 64
    pooled: int = 0
    flags: tuple[str, ...] = ()


ARCHITECTURES = {
    "sd15": Architecture("SD15", SD15, "sd", 768),
    "sdxl": Architecture("SDXL", SDXL, "sd", 2048, 1280),
    "sdxl v-prediction": Architecture("SDXL", SDXL, "sd", 2048, 1280, ("v_pred", "ztsnr")),
    "sdxl inpainting": Architecture("SDXL", SDXL | {"in_channels": 9}, "sd", 2048, 1280),
    "flux dev": Architecture("Flux", FLUX, "flux", pooled=768),
    "flux fill": Architecture("FluxInpaint", FLUX | {"in_channels": 96}, "flux", pooled=768),
    "flux kontext": Architecture("Flux", FLUX, "flux", pooled=768),  # dev, given references
    "klein": Architecture("Flux2", KLEIN, "flux2"),
    "qwen": Architecture("QwenImage", QWEN, "wan"),
    "qwen edit": Architecture(
        "QwenImage", QWEN | {"default_ref_method": "index_timestep_zero"}, "wan"
    ),
    "z-image": Architecture("ZImage", Z_IMAGE, "flux"),
    "krea 2": Architecture("Krea2", KREA, "wan"),
    "wan": Architecture("WAN21_T2V", WAN, "wan"),
}
# Those that only Wrap Model and its two VAE nodes take.
VIDEO_ARCHITECTURES = {
    "wan i2v": Architecture("WAN21_I2V", WAN_I2V, "wan"),
    "wan vace": Architecture("WAN21_Vace", WAN_VACE, "wan"),
    "wan 2.2": Architecture("WAN22_T2V", WAN | {"in_dim": 48, "out_dim": 48}, "wan 2.2"),
    "ltx": Architecture("LTXV", LTX, "ltx"),
    "ltx 2": Architecture("LTXAV", LTX_2, "ltx", 128),
    "minimax h3": Architecture("MiniMaxH3", H3, "minimax h3"),
}
GAINS = ("weight", "scale", "gamma", "running_var", "scale1", "scale2", "_std", "std-of-means")


def filled(module):
    """Weights for a module. ComfyUI's layers skip their initialisation."""
    generator, weights = torch.Generator().manual_seed(0), {}
    for name, weight in module.state_dict().items():
        noise = torch.randn(weight.shape, generator=generator)
        is_gain = name.endswith(GAINS)
        is_matrix = weight.ndim > 1 and not name.endswith("gamma")
        weights[name] = noise * weight[0].numel() ** -0.5 if is_matrix else 0.02 * noise + is_gain
        if name == "rope.inv_freq":  # MiniMax H3's checkpoint holds its RoPE's bands
            weights[name] = 10_000 ** -(torch.arange(len(weight)) / len(weight))
    return weights


def built(make):
    """A network with weights. Where ComfyUI pages them, its layers have none until they load."""
    with patch("comfy.memory_management.aimdo_enabled", False):
        weights = filled(make())
    network = make()
    network.load_state_dict(weights, assign=True)
    return network


def patched(network, disable_dynamic=False):
    """As the stock loaders do it."""
    import comfy.model_management as memory
    from comfy.model_patcher import CoreModelPatcher, ModelPatcher

    memory.archive_model_dtypes(network)
    kind = ModelPatcher if disable_dynamic else CoreModelPatcher
    return kind(network, memory.get_torch_device(), torch.device("cpu"))


def tiny_model(architecture, disable_dynamic=False):
    import comfy.supported_models

    config = getattr(comfy.supported_models, architecture.family)(architecture.config)
    config.set_inference_dtype(torch.float32, None)
    if architecture.family == "SDXL":
        config.unet_config["num_head_channels"] = 16
    flags = dict.fromkeys(architecture.flags, torch.zeros(()))
    model = config.get_model(flags)
    model.diffusion_model = built(lambda: config.get_model(flags).diffusion_model)
    patcher = patched(model, disable_dynamic)
    patcher.cached_patcher_init = tiny_model, (architecture,)  # as the stock loaders set it
    return patcher


def tiny_video_vae(kind):
    """As the stock loader makes it, from the real class with fewer channels and layers."""
    import comfy.sd
    from comfy.ldm.lightricks.vae.causal_video_autoencoder import VideoVAE
    from comfy.ldm.minimax import vae as minimax
    from comfy.ldm.wan import vae2_2

    def loaded(network, **more):
        return comfy.sd.VAE(filled(network), dtype=torch.float32, **more)

    if kind == "ltx":
        return loaded(VideoVAE(config=LTX_VAE), metadata={"config": json.dumps({"vae": LTX_VAE})})
    if kind == "wan 2.2":
        levels = {"dim_mult": [1, 2, 4, 4], "temperal_downsample": [False, True, True]}
        small = partial(vae2_2.WanVAE, dim=8, dec_dim=8, z_dim=48, num_res_blocks=1, **levels)
        with patch.object(vae2_2, "WanVAE", lambda **_: small()):
            return loaded(small())
    small = partial(minimax.MiniMaxH3VideoVAE, ch=32, ch_mult=[1] * 6, num_res_blocks=1)
    decoder = partial(minimax.ViT3DDecoder, num_layers=1, heads=1)
    with patch.multiple(minimax, MiniMaxH3VideoVAE=small, ViT3DDecoder=decoder):
        return loaded(small())


def tiny_vae(kind):
    import comfy.sd
    from comfy.ldm.models.autoencoder import AutoencoderKL
    from comfy.ldm.wan.vae import WanVAE

    if kind in ("wan 2.2", "ltx", "minimax h3"):
        return tiny_video_vae(kind)
    if kind == "wan":
        levels = {"dim_mult": [1, 2, 4, 4], "temperal_downsample": [False, True, True]}
        return comfy.sd.VAE(filled(WanVAE(dim=8, z_dim=16, **levels)), dtype=torch.float32)

    def network(width, factors, blocks):
        channels = {"sd": 4, "flux": 16, "flux2": 32}[kind]
        config = {"ch": width, "ch_mult": factors, "num_res_blocks": blocks, "z_channels": channels}
        config |= {"in_channels": 3, "out_ch": 3, "double_z": True, "resolution": 256}
        config |= {"attn_resolutions": [], "batch_norm_latent": kind == "flux2"}
        return AutoencoderKL(ddconfig=config, embed_dim=channels).eval()

    with torch.device("meta"):  # the loader knows a VAE by the shapes of the real one
        shapes = network(128, [1, 2, 4, 4], 2).state_dict()
    zeros = {name: torch.zeros(()).expand(weight.shape) for name, weight in shapes.items()}
    vae = comfy.sd.VAE(zeros, dtype=torch.float32)
    vae.first_stage_model = built(lambda: network(32, [1] * 4, 1))
    vae.patcher = patched(vae.first_stage_model)
    return vae


class TextEncoder(NamedTuple):
    """Gives each text its own random vectors."""

    architecture: Architecture

    def tokenize(self, text, **_):
        return text

    def encode_from_tokens_scheduled(self, text, add_dict=None):
        generator = torch.Generator().manual_seed(zlib.crc32(text.encode()))
        context = torch.randn(1, 7, self.architecture.text, generator=generator)
        pooled = torch.randn(1, self.architecture.pooled, generator=generator)
        extras = {"pooled_output": pooled if pooled.numel() else None}
        if self.architecture.family == "LTXV":
            extras["attention_mask"] = torch.ones(1, 7, dtype=torch.long)
        return [[context, extras | (add_dict or {})]]


class Tiny:
    RETURN_TYPES, FUNCTION, CATEGORY = ("MODEL", "CLIP", "VAE"), "make", "tests"

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"name": ([*ARCHITECTURES, *VIDEO_ARCHITECTURES],)}}

    def make(self, name):
        architecture = (ARCHITECTURES | VIDEO_ARCHITECTURES)[name]
        return tiny_model(architecture), TextEncoder(architecture), tiny_vae(architecture.vae)


class TinyControl:
    """A ControlNet for the tiny SDXL."""

    RETURN_TYPES, FUNCTION, CATEGORY = ("CONTROL_NET",), "make", "tests"

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {}}

    def make(self):
        import comfy.cldm.cldm
        import comfy.controlnet
        import comfy.model_management as memory

        config = {key: value for key, value in SDXL.items() if key != "out_channels"}
        network = built(
            lambda: comfy.cldm.cldm.ControlNet(hint_channels=3, num_head_channels=16, **config)
        )
        return (comfy.controlnet.ControlNet(network, load_device=memory.get_torch_device()),)


class TinyPatch(TinyControl):
    """A control for the tiny Qwen-Image, of the kind that comes as a model patch."""

    RETURN_TYPES = ("MODEL_PATCH",)

    def make(self):
        from comfy.ops import manual_cast
        from comfy_extras.nodes_model_patch import QwenImageBlockWiseControlNet as Network

        return (patched(built(lambda: Network(1, dim=128, operations=manual_cast))),)


NODE_CLASS_MAPPINGS = {"Tiny": Tiny, "TinyControl": TinyControl, "TinyPatch": TinyPatch}
