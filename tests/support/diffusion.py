"""Tiny random models of Stable Diffusion's designs."""

import torch
from diffusers import AutoencoderKL, UNet2DConditionModel


def tiny_vae():
    torch.manual_seed(0)
    blocks = {
        "down_block_types": ["DownEncoderBlock2D"] * 4,
        "up_block_types": ["UpDecoderBlock2D"] * 4,
    }
    return AutoencoderKL(**blocks, block_out_channels=(32, 32, 64, 64)).requires_grad_(False)


def tiny_sd15():
    """As small as ComfyUI's stock loader will take for SD 1.5."""
    torch.manual_seed(0)
    return UNet2DConditionModel(
        block_out_channels=(320, 320),
        down_block_types=("CrossAttnDownBlock2D", "DownBlock2D"),
        up_block_types=("UpBlock2D", "CrossAttnUpBlock2D"),
        layers_per_block=1,
        cross_attention_dim=768,
    ).requires_grad_(False)


def full_sdxl():
    """On the meta device, from the public configs."""
    with torch.device("meta"):
        unet = UNet2DConditionModel(
            block_out_channels=(320, 640, 1280),
            down_block_types=("DownBlock2D", "CrossAttnDownBlock2D", "CrossAttnDownBlock2D"),
            up_block_types=("CrossAttnUpBlock2D", "CrossAttnUpBlock2D", "UpBlock2D"),
            transformer_layers_per_block=(1, 2, 10),
            attention_head_dim=(5, 10, 20),
            cross_attention_dim=2048,
            use_linear_projection=True,
            addition_embed_type="text_time",
            addition_time_embed_dim=256,
            projection_class_embeddings_input_dim=2816,
        )
    return unet


def save_pipeline(folder, tokenizer_files):
    """The tiny SD 1.5 as a diffusers folder."""
    from diffusers import DDPMScheduler, StableDiffusionPipeline
    from transformers import CLIPTextConfig, CLIPTextModel, CLIPTokenizer

    sizes = {"hidden_size": 768, "intermediate_size": 8, "num_attention_heads": 12}
    StableDiffusionPipeline(
        vae=tiny_vae(),
        text_encoder=CLIPTextModel(CLIPTextConfig(**sizes, num_hidden_layers=1)),
        tokenizer=CLIPTokenizer.from_pretrained(tokenizer_files, model_max_length=77),
        unet=tiny_sd15(),
        scheduler=DDPMScheduler(
            1000, 0.00085, 0.012, "scaled_linear", clip_sample=False, steps_offset=1
        ),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    ).to(torch.bfloat16).save_pretrained(folder)
    return folder
