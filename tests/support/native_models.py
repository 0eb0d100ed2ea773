"""Write tiny checkpoints that ComfyUI's stock loaders accept. It runs inside ComfyUI's tree."""

import sys
from pathlib import Path

import torch
from safetensors.torch import save_file

sys.path.extend([str(Path.cwd()), str(Path(__file__).parents[1])])
from support.architectures import filled


def mid_grey(taesd):
    """So that its pictures fall inside 0..1."""
    weights = filled(taesd)
    weights["taesd_decoder.19.weight"] *= 0.1
    weights["taesd_decoder.19.bias"] += 0.5
    return weights


def main(models):
    import comfy.cli_args

    comfy.cli_args.args.cpu = True
    import comfy.ops
    import comfy.sd1_clip
    import comfy.utils
    from comfy.cldm.cldm import ControlNet
    from comfy.ldm.flux.model import Flux
    from comfy.taesd.taesd import TAESD
    from spandrel.architectures.Compact import Compact

    from support.diffusion import tiny_sd15

    layout = {"num_res_blocks": [1, 1], "channel_mult": [1, 1], "transformer_depth_middle": 1}
    depths = {"transformer_depth": [1, 0], "transformer_depth_output": [1, 1, 0, 0]}
    names = comfy.utils.unet_to_diffusers({**layout, **depths})
    clip = comfy.sd1_clip.SDClipModel(dtype=torch.float16).transformer
    checkpoint = {
        **{f"model.diffusion_model.{names[k]}": v for k, v in tiny_sd15().state_dict().items()},
        **{f"first_stage_model.{k}": v for k, v in mid_grey(TAESD()).items()},
        **{f"cond_stage_model.transformer.{k}": v for k, v in filled(clip).items()},
    }
    flux = Flux(
        **{"in_channels": 16, "out_channels": 16, "vec_in_dim": 768, "context_in_dim": 768},
        **{
            "hidden_size": 128,
            "mlp_ratio": 4.0,
            "num_heads": 1,
            "depth": 1,
            "patch_size": 2,
        },
        **{"depth_single_blocks": 1, "axes_dim": [16, 56, 56], "theta": 10_000, "qkv_bias": True},
        guidance_embed=False,
        txt_ids_dims=[],
        operations=comfy.ops.disable_weight_init,
    )
    control = ControlNet(
        **{"image_size": 32, "in_channels": 4, "model_channels": 320, "hint_channels": 3},
        **{"num_heads": 8, "use_spatial_transformer": True, "context_dim": 768, "legacy": False},
        **{**layout, **depths},
    )
    layer = "diffusion_model.double_blocks.0.img_attn.proj"
    inpainting = {names[k]: v for k, v in tiny_sd15().state_dict().items()}
    first = inpainting["input_blocks.0.0.weight"]
    inpainting["input_blocks.0.0.weight"] = torch.cat([first, first[:, :1], first], 1)
    files = {
        "diffusion_models/tiny_inpainting": inpainting,
        "checkpoints/tiny_sd15": checkpoint,
        "controlnet/tiny": {f"control_model.{k}": v for k, v in filled(control).items()},
        "diffusion_models/tiny_flux": filled(flux),
        "vae/tiny_flux": mid_grey(TAESD(latent_channels=16)),
        "loras/tiny_flux": {f"{layer}.lora_{n}.weight": torch.eye(128) for n in ("up", "down")},
        "upscale_models/tiny": {
            k: 0.1 * v for k, v in filled(Compact(num_feat=8, num_conv=2)).items()
        },
    }
    for name, weights in files.items():
        path = models / f"{name}.safetensors"
        path.parent.mkdir(parents=True, exist_ok=True)
        save_file({key: weight.half().contiguous() for key, weight in weights.items()}, path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
