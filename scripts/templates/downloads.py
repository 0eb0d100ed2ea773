"""The model files that templates name: each one's folder under models/, and where it comes from."""

HUB = "https://huggingface.co"
DOWNLOADS = {
    "RealESRGAN_x4plus.safetensors": ("upscale_models", "Comfy-Org/Real-ESRGAN_repackaged", ""),
    "flux-2-klein-4B-360-erp-outpaint-lora_V1.safetensors": (
        "loras",
        "nomadoor/flux-2-klein-4B-360-erp-outpaint-lora",
        "",
    ),
    "flux-2-klein-base-4b-fp8.safetensors": (
        "diffusion_models",
        "black-forest-labs/FLUX.2-klein-base-4b-fp8",
        "",
    ),
    "flux1-dev-fp8.safetensors": ("checkpoints", "Comfy-Org/flux1-dev", ""),
    "flux2-vae.safetensors": ("vae", "Comfy-Org/flux2-dev", "split_files/vae/"),
    "qwen_3_4b.safetensors": (
        "text_encoders",
        "Comfy-Org/z_image_turbo",
        "split_files/text_encoders/",
    ),
    "sd_xl_base_1.0.safetensors": ("checkpoints", "stabilityai/stable-diffusion-xl-base-1.0", ""),
    "sdxl_vae.safetensors": ("vae", "stabilityai/sdxl-vae", ""),
}


def download(name: str) -> dict[str, str]:
    """What the canvas needs, to offer a file."""
    directory, repository, folder = DOWNLOADS[name]
    url = f"{HUB}/{repository}/resolve/main/{folder}{name}"
    return {"name": name, "url": url, "directory": directory}
