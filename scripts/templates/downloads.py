"""The model files that templates name, and where they come from."""

from typing import NamedTuple

HUB = "https://huggingface.co"
APACHE, FLUX_1 = "Apache-2.0", "FLUX.1-dev's non-commercial licence"
KREA = "Krea 2's licence, which users report has a revenue cap"
QWEN_RESEARCH = "the Qwen Research licence, which users report is non-commercial"
ITS_PAGE = "what its LoRA's page says"


class File(NamedTuple):
    """`path` is the folder inside the repository. The size is as official templates give it."""

    directory: str
    repository: str
    path: str
    gigabytes: float
    licence: str


def _repackaged(repository: str, licence: str, prefix: str, /, **directories: dict) -> dict:
    """Files that lie in folders named as ComfyUI's."""
    return {
        name: File(directory, repository, f"{prefix}{directory}/", size, licence)
        for directory, sizes in directories.items()
        for name, size in sizes.items()
    }


def _loose(directory: str, repository: str, licence: str, sizes: dict, path: str = "") -> dict:
    return {name: File(directory, repository, path, size, licence) for name, size in sizes.items()}


SPLIT = "split_files/"
KLEIN_360 = "flux-2-klein-4B-360-erp-outpaint-lora_V1"
KREA_360, QWEN_360 = "krea2_t2i_360_erp_lora_v1", "qwen-360-diffusion-2512-int8-bf16-v2"
QWEN_EDIT_360 = "251018_MICKMUMPITZ_QWEN-EDIT_360_03"
QWEN_21_360 = "qwen_image_2_1_360_panorama_outpaint_lora_v0_1"
UNION = "diffusion_pytorch_model_promax"
MOGE = "moge_2_vitl_normal_fp16"
WAN_720P, WAN_360 = "wan2.1_i2v_720p_14B_fp16", "pano_video_gen_720p_comfy"
LIGHTNING = "Qwen-Image-Edit-2509-Lightning-4steps-V1.0-bf16"
_FILES = {
    **_loose(
        "checkpoints",
        "stabilityai/stable-diffusion-xl-base-1.0",
        "OpenRAIL++-M",
        {"sd_xl_base_1.0": 6.46},
    ),
    **_loose("vae", "stabilityai/sdxl-vae", "MIT", {"sdxl_vae": 0.31}),
    **_loose(
        "upscale_models",
        "Comfy-Org/Real-ESRGAN_repackaged",
        "BSD-3-Clause",
        {"RealESRGAN_x4plus": 0.06},
    ),
    **_repackaged(
        "Comfy-Org/z_image_turbo",
        APACHE,
        SPLIT,
        diffusion_models={"z_image_turbo_bf16": 11.46},
        text_encoders={"qwen_3_4b": 7.49},
        vae={"ae": 0.31},
    ),
    **_repackaged("Comfy-Org/Krea-2", KREA, "", diffusion_models={"krea2_turbo_fp8_scaled": 12.24}),
    **_repackaged("Comfy-Org/Krea-2", APACHE, "", text_encoders={"qwen3vl_4b_fp8_scaled": 4.88}),
    **_repackaged(
        "Comfy-Org/Qwen-Image_ComfyUI",
        APACHE,
        SPLIT,
        diffusion_models={"qwen_image_2512_fp8_e4m3fn": 19.03},
        text_encoders={"qwen_2.5_vl_7b_fp8_scaled": 8.74},
        vae={"qwen_image_vae": 0.24},
    ),
    **_repackaged(
        "Comfy-Org/Qwen-Image-Edit_ComfyUI",
        APACHE,
        SPLIT,
        diffusion_models={"qwen_image_edit_2509_fp8_e4m3fn": 19.03},
    ),
    **_repackaged(
        "Comfy-Org/Qwen-Image-2.1",
        QWEN_RESEARCH,
        "",
        diffusion_models={"qwen_image_2.1_int8_convrot": 6.76},
        text_encoders={"qwen3vl_8b_int8_convrot": 8.71},
        vae={"qwen_image_2.1_vae_bf16": 0.63},
    ),
    **_loose(
        "loras", "lightx2v/Qwen-Image-Lightning", APACHE, {LIGHTNING: 0.79}, "Qwen-Image-Edit-2509/"
    ),
    **_loose("diffusion_models", "Comfy-Org/flux1-dev", FLUX_1, {"flux1-dev": 22.17}),
    **_repackaged("Comfy-Org/flux1-dev", FLUX_1, SPLIT, diffusion_models={"flux1-fill-dev": 22.17}),
    **_loose("text_encoders", "comfyanonymous/flux_text_encoders", APACHE, {"t5xxl_fp16": 9.12}),
    **_loose("text_encoders", "comfyanonymous/flux_text_encoders", "MIT", {"clip_l": 0.23}),
    **_loose(
        "diffusion_models",
        "black-forest-labs/FLUX.2-klein-base-4b-fp8",
        APACHE,
        {"flux-2-klein-base-4b-fp8": 3.81},
    ),
    **_loose(
        "diffusion_models",
        "black-forest-labs/FLUX.2-klein-4b-fp8",
        APACHE,
        {"flux-2-klein-4b-fp8": 3.79},
    ),
    **_repackaged("Comfy-Org/flux2-dev", APACHE, SPLIT, vae={"flux2-vae": 0.31}),
    **_repackaged(
        "Comfy-Org/sam3.1", "Meta's SAM licence", "", checkpoints={"sam3.1_multiplex_fp16": 1.63}
    ),
    **_repackaged(
        "Comfy-Org/SeedVR2",
        APACHE,
        "",
        diffusion_models={"seedvr2_3b_int8_convrot": 3.22},
        vae={"seedvr2_ema_vae_fp16": 0.47},
    ),
    **_repackaged(
        "Comfy-Org/Wan_2.1_ComfyUI_repackaged",
        APACHE,
        SPLIT,
        diffusion_models={WAN_720P: 30.54},
        text_encoders={"umt5_xxl_fp8_e4m3fn_scaled": 6.27},
        clip_vision={"clip_vision_h": 1.18},
        vae={"wan_2.1_vae": 0.24},
    ),
    **_repackaged("Comfy-Org/MoGe", "MIT", "", geometry_estimation={MOGE: 0.62}),
    **_loose("controlnet", "xinsir/controlnet-union-sdxl-1.0", APACHE, {UNION: 2.34}),
    **_loose("loras", "nomadoor/flux-2-klein-4B-360-erp-outpaint-lora", ITS_PAGE, {KLEIN_360: 0}),
    **_loose("loras", "mickmumpitz/Krea2-360-ERP-LoRAs", ITS_PAGE, {KREA_360: 0.22}),
    **_loose("loras", "mickmumpitz/Wan2.1-Pano360-LoRA", ITS_PAGE, {WAN_360: 0.29}),
    **_loose("loras", "ProGamerGov/qwen-360-diffusion", ITS_PAGE, {QWEN_360: 0.7}),
    **_loose("loras", "mickmumpitz/QWEN-EDIT_360", ITS_PAGE, {QWEN_EDIT_360: 0.28}),
    **_loose(
        "loras", "nomadoor/qwen-image-2.1-360-panorama-outpaint-lora", ITS_PAGE, {QWEN_21_360: 0.15}
    ),
}
DOWNLOADS: dict[str, File] = {f"{name}.safetensors": file for name, file in _FILES.items()}


def download(name: str) -> dict[str, str]:
    """What the canvas needs, to offer a file."""
    file = DOWNLOADS[name]
    url = f"{HUB}/{file.repository}/resolve/main/{file.path}{name}"
    return {"name": name, "url": url, "directory": file.directory}


def terms(names: list[str]) -> str:
    """The size and the licences of some files."""
    files = [DOWNLOADS[name] for name in dict.fromkeys(names)]
    licences = "; ".join(dict.fromkeys(file.licence for file in files))
    return (
        f"**Downloads:** about {sum(f.gigabytes for f in files):.0f} GB. **Licences:** {licences}."
    )
