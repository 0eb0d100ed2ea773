"""Repaint's automatic steps and cfg, beside those of ComfyUI's official templates."""

import re

import pytest

from harness.environment import comfyui_path
from omnipano.sphere_core.seamless.presets import FAMILIES, presets_of
from support.official import OfficialGraph

OFFICIAL = {
    "SDXL": "image_sdxl_simple",
    "SDXL Turbo": "sdxlturbo_example",
    "SD 3.5 Large": "sd3.5_simple_example",
    "FLUX.1 dev": "flux_dev_checkpoint_example",
    "FLUX.1 Fill": "flux_fill_inpaint_example",
    "FLUX.1 schnell": "flux_schnell",
    "Ovis-Image": "image_ovis_text_to_image",
    "FLUX.2 klein": "image_flux2_klein_image_edit_4b_distilled",
    "FLUX.2 klein base": "image_flux2_klein_image_edit_4b_base",
    "FLUX.2 dev": "image_flux2_text_to_image",
    "FLUX.3 klein": "image_flux3_klein_distilled_t2i",
    "FLUX.3 klein base": "image_flux3_klein_t2i",
    "Chroma1-HD": "image_chroma_text_to_image",
    "Qwen-Image": "image_qwen_image",
    "Qwen-Image 2512": "image_qwen_Image_2512",
    "Qwen-Image 2.1": "image_qwen_image_2_1_t2i",
    "Qwen-Image 2.1 Turbo": "image_qwen_image_2_1_turbo_t2i",
    "Z-Image Turbo": "image_z_image_turbo",
    "Z-Image base": "image_z_image",
    "Krea 2 Turbo": "image_krea2_turbo_t2i",
    "HiDream-I1 Dev": "hidream_i1_dev",
    "HiDream-I1 Full": "hidream_i1_full",
    "NetaYume Lumina": "image_netayume_lumina_t2i",
    "Anima": "image_anima_base_v1",
    "ERNIE-Image Turbo": "image_ernie_image_turbo",
    "ERNIE-Image": "image_ernie_image",
    "LongCat-Image": "image_longcat_text_to_image",
    "Kandinsky 5 Lite": "image_kandinsky5_t2i",
    "Lens Turbo": "image_lens_turbo_t2i",
    "Lens": "image_lens_t2i",
    "Mage-Flow Turbo": "image_mage_flow_turbo_t2i_int8",
    "Mage-Flow": "image_mage_flow_t2i_int8",
    "MOSS-Image": "image_moss_image_t2i",
    "FIBO 2 Turbo": "image_fibo2_edit_turbo_pe",
    "FIBO 2 dev": "image_fibo2_edit_dev_pe",
    "Wan 2.1": "text_to_video_wan",
}
STEPS = [
    ("KSampler", "steps", 2),
    ("BasicScheduler", "steps", 1),
    ("Flux2Scheduler", "steps", 0),
    ("SDTurboScheduler", "steps", 0),
]
CFG = [("KSampler", "cfg", 3), ("SamplerCustom", "cfg", 3), ("CFGGuider", "cfg", 0)]
PRESETS = {preset.title: preset for family in FAMILIES.values() for preset in family}
NEWER = {"Flux3", "QwenImage21", "MOSSImage", "Fibo2"}  # than the pinned ComfyUI


def official_settings(title):
    """The steps and the cfg of each sampler in a model's template."""
    if title == "SD 1.5":  # whose only official graph is the API's example
        text = (comfyui_path() / "script_examples" / "basic_api_example.py").read_text("utf-8")
        return [[*map(float, re.findall(rf'"{key}": (\d+)', text))] for key in ("steps", "cfg")]
    graph = OfficialGraph(OFFICIAL[title])
    by_sigmas = [text.count(",") for text in graph.values([("ManualSigmas", "sigmas", 0)])]
    return graph.values(STEPS) + by_sigmas, graph.values(CFG) or [1]  # BasicGuider has no cfg


@pytest.mark.parametrize("title", PRESETS)
def test_a_preset_has_the_steps_and_cfg_of_its_official_template(title):
    steps, cfgs = official_settings(title)

    assert {*steps} == {PRESETS[title].steps}
    assert {round(cfg, 1) for cfg in cfgs} == {PRESETS[title].cfg}


def test_each_family_is_a_class_of_comfyui():
    source = (comfyui_path() / "comfy" / "supported_models.py").read_text("utf-8")

    classes = {name.split()[0] for name in FAMILIES}

    assert classes - {*re.findall(r"^class (\w+)", source, re.MULTILINE)} <= NEWER


@pytest.mark.parametrize(
    ("name", "config", "title"),
    [
        ("Flux", {"guidance_embed": True}, "FLUX.1 dev"),
        ("Flux2", {"guidance_embed": True}, "FLUX.2 dev"),
        ("Flux2", {"guidance_embed": False}, "FLUX.2 klein"),
        ("FluxSchnell", {"yak_mlp": True}, "Ovis-Image"),
        ("FluxSchnell", {"yak_mlp": False}, "FLUX.1 schnell"),
    ],
)
def test_a_config_tells_two_models_of_one_class_apart(name, config, title):
    assert presets_of(name, config)[0].title == title
