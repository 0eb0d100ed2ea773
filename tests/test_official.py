"""Our templates' files, links and settings, beside those of ComfyUI's official templates."""

import pytest
from packaging.version import Version

from support.graphs import node, template
from support.official import official_downloads, official_index, official_nodes
from support.shrinking import parts_of
from templates import TEMPLATES
from templates.downloads import DOWNLOADS, ITS_PAGE, QWEN_360, UNION, WAN_720P, download
from templates.export import NEWER

OFFICIAL = {
    "sdxl_text_to_360": "image_sdxl_simple",
    "photo_to_360": "image_sdxl_simple",
    "z_image_text_to_360": "image_z_image_turbo",
    "krea2_text_to_360": "image_krea2_turbo_t2i",
    "qwen_text_to_360": "template_qwen_Image_2512_360_lora",
    "flux_lora_text_to_360": "flux_dev_checkpoint_example",
    "photo_to_360_green_canvas": "image_flux2_klein_image_edit_4b_*",
    "photo_to_360_qwen_edit": "image_qwen_image_edit_2509",
    "qwen_21_text_to_360": "image_qwen_image_2_1_t2i",
    **dict.fromkeys(["qwen_21_photo_to_360", "qwen_21_edit"], "image_qwen_image_2_1_image_edit"),
    **dict.fromkeys(["remove_the_tripod", "paint_over"], "flux_fill_inpaint_example"),
    "upscale_2k_to_8k": "utility_z_image_turbo_2k_upscaler.app",
    **dict.fromkeys(
        ["remove_with_klein", "relight_with_klein", "decorate_with_klein"],
        "image_flux2_klein_image_edit_4b_distilled",
    ),
    "add_with_qwen_edit": "image_qwen_image_edit_2509",
    **dict.fromkeys(["depth_to_360_with_sdxl", "semantic_to_360_with_sdxl"], "image_sdxl_simple"),
    **dict.fromkeys(["sdxl_cube_text_to_360", "sdxl_cube_second_pass"], "image_sdxl_simple"),
    "dataset_from_prompts": "image_krea2_turbo_t2i image_flux2_klein_image_edit_4b_distilled",
    "asig_train_with_klein": "image_flux2_klein_image_edit_4b_*",
    "blur_faces": "utility_image_segment_sam3",
    "replace_the_sky": "utility_image_segment_sam3 image_z_image_turbo",
    "upscale_with_seedvr2": "utility_seedvr2_3b_int8_upscale_image",
    "animate_with_wan": "image_to_video_wan",
}
# Which of a node's widgets to compare, by name and place.
WIDGETS = {
    "CheckpointLoaderSimple": {"ckpt_name": 0},
    "UNETLoader": {"unet_name": 0, "weight_dtype": 1},
    "CLIPLoader": {"clip_name": 0, "type": 1},
    "DualCLIPLoader": {"clip_name1": 0, "clip_name2": 1, "type": 2},
    "VAELoader": {"vae_name": 0},
    "ModelSamplingAuraFlow": {"shift": 0},
    "ModelSamplingSD3": {"shift": 0},
    "CLIPVisionLoader": {"clip_name": 0},
    "CLIPVisionEncode": {"crop": 0},
    "WanImageToVideo": {"length": 2},
    "CreateVideo": {"fps": 0},
    "SAM3_Detect": {"threshold": 0, "refine_iterations": 1},
    "VAEEncodeTiled": {"tile_size": 0, "overlap": 1, "temporal_size": 2},
    "CFGNorm": {"strength": 0},
    "CFGGuider": {"cfg": 0},
    "FluxGuidance": {"guidance": 0},
    "Flux2Scheduler": {"steps": 0},
    "KSamplerSelect": {"sampler_name": 0},
    "KSampler": {"steps": 2, "cfg": 3, "sampler_name": 4, "scheduler": 5},
}
# Where a 360 LoRA's authors ask for something else.
TUNED = ("KSampler", "FluxGuidance", "Flux2Scheduler")
KREA_S = {"steps": 10}
THE_LORA_S = {
    "krea2_text_to_360": KREA_S,
    "dataset_from_prompts": KREA_S,
    "flux_lora_text_to_360": {"steps": 28, "guidance": 2.8},
}
# A 360 LoRA's own base, and the file beside it in the same folder that the official template has.
SIBLINGS = {f"{WAN_720P}.safetensors": "wan2.1_i2v_480p_14B_fp16.safetensors"}


def test_each_file_has_the_folder_and_link_of_an_official_template():
    offers = dict(official_downloads())
    for name, sibling in SIBLINGS.items():
        offers[name] = {(folder, link.replace(sibling, name)) for folder, link in offers[sibling]}
    loras = {name for name, file in DOWNLOADS.items() if file.licence == ITS_PAGE}
    unofficial = {"sdxl_vae.safetensors", f"{UNION}.safetensors", *loras} - {
        f"{QWEN_360}.safetensors"
    }

    assert DOWNLOADS.keys() - offers.keys() == unofficial
    for ours in map(download, DOWNLOADS.keys() - unofficial):
        assert (ours["directory"], ours["url"]) in offers[ours["name"]]


def test_every_template_with_a_large_model_has_its_official_one():
    def kinds(name):
        return {part["class_type"] for part in template(name).values()}

    assert {n for n in TEMPLATES if kinds(n) & {"UNETLoader", "CheckpointLoaderSimple"}} == {
        *OFFICIAL
    }


def as_k_samplers(graph):
    """A prompt's nodes, with the controls' steps filled in, and each SamplerCustom as the nodes
    that the official templates use: KSampler, or for FLUX.2 a guider, a sampler and a scheduler."""
    controls = next(iter(parts_of(graph, "OmniPanoControls")), {})
    for part in graph.values():
        if isinstance(part["inputs"].get("steps"), list):
            part["inputs"]["steps"] = controls["steps"]
    for part in graph.values():
        if part["class_type"] == "SamplerCustom":
            sampler, draft = (graph[part["inputs"][key][0]] for key in ("sampler", "sigmas"))
            scheduler = graph[draft["inputs"]["sigmas"][0]]
            if scheduler["class_type"] == "Flux2Scheduler":
                yield from (node("CFGGuider", **part["inputs"]), sampler)
            else:
                inputs = part["inputs"] | sampler["inputs"] | scheduler["inputs"]
                yield node("KSampler", **inputs)
        elif part["class_type"] != "KSamplerSelect":
            yield part


@pytest.mark.parametrize("name", OFFICIAL)
def test_a_template_s_loaders_and_settings_are_the_official_one_s(name):
    theirs = [each for title in OFFICIAL[name].split() for each in official_nodes(title)]

    for part in as_k_samplers(template(name)):
        inputs, places = part["inputs"], WIDGETS.get(part["class_type"], {})
        own = THE_LORA_S.get(name, {}) if part["class_type"] in TUNED else {}
        assert all(inputs[key] == own[key] for key in own.keys() & places.keys())
        if places := {key: place for key, place in places.items() if key not in own}:
            stored = [n["widgets_values"] for n in theirs if n["type"] == part["class_type"]]
            choices = [[values[place] for place in places.values()] for values in stored]
            given = [SIBLINGS.get(inputs[key], inputs[key]) for key in places]
            assert pytest.approx(given) in choices, part


@pytest.mark.parametrize("name", [name for name in OFFICIAL if name.startswith("qwen_21")])
def test_a_newer_node_has_its_official_sockets_and_says_which_comfyui_it_needs(name):
    newer = [part for part in template(name).values() if part["class_type"] in NEWER]
    minimum = official_index()[OFFICIAL[name]]["minComfyUIVersion"]

    for part in newer:
        kind = part["class_type"]
        theirs = [n for n in official_nodes("image_qwen_image_2_1_*") if n["type"] == kind]
        sockets = {socket["name"] for node in theirs for socket in node["inputs"]}
        outputs = [(socket["name"], socket["type"]) for socket in theirs[0]["outputs"]]
        assert part["inputs"].keys() <= sockets
        assert [*zip(NEWER[kind]["output_name"], NEWER[kind]["output"], strict=True)] == outputs
        assert f"needs ComfyUI {NEWER[kind]['needs']}" in part["_meta"]["title"]
        assert Version(NEWER[kind]["needs"]) >= Version(minimum)
    assert newer
