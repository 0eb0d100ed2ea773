"""The templates for users' models, each on its own architecture at tiny size."""

from collections import Counter

import pytest
import torch
from torch.nn import functional as F

from omnipano.sphere_core.datasets.manifest import read_dataset
from omnipano.sphere_core.metrics import ws_psnr
from support.graphs import node, pixels, put, template
from support.shrinking import shrunk
from support.sphere import cap

WIDTHS = {
    **dict.fromkeys(["sdxl_text_to_360", "z_image_text_to_360"], 160),
    **dict.fromkeys(["krea2_text_to_360", "qwen_text_to_360", "flux_lora_text_to_360"], 128),
    **dict.fromkeys(["photo_to_360", "photo_to_360_green_canvas", "photo_to_360_qwen_edit"], 512),
    "upscale_2k_to_8k": 512,
    **dict.fromkeys(["sdxl_cube_text_to_360", "sdxl_cube_second_pass"], 192),
    **dict.fromkeys(["depth_to_360_with_sdxl", "semantic_to_360_with_sdxl"], 80),
}


@pytest.mark.parametrize("name", WIDTHS)
def test_it_makes_a_panorama_with_no_stock_decoder_to_open_its_seam(server, name):
    """A tiny random VAE's seam ratio tells nothing. `test_seamless.py` judges our decoders."""
    graph = template(name)

    panorama = pixels(*server.run(shrunk(graph)))

    assert not any(part["class_type"].startswith("VAEDecode") for part in graph.values())
    assert panorama.shape == (1, 3, WIDTHS[name] // 2, WIDTHS[name])
    assert panorama.std() > 0.005


@pytest.mark.parametrize(
    ("name", "place"),
    [("remove_the_tripod", (0, -90, 21)), ("edit_view_with_omnigen", (-15, -25, 47))],
)
def test_it_changes_only_its_own_part(server, hotel, name, place):
    changed = (pixels(*server.run(shrunk(template(name)))) != hotel).any(1, keepdim=True)

    assert changed[cap(1024, *place[:2], 10)].float().mean() > 0.9
    assert not changed[~cap(1024, *place)].any()


@pytest.mark.parametrize(("name", "yaw"), [("remove_with_klein", 180), ("add_with_qwen_edit", 90)])
def test_an_object_edit_leaves_the_other_side_alone(server, hotel, name, yaw):
    changed = (pixels(*server.run(shrunk(template(name)))) != hotel).any(1, keepdim=True)

    assert changed.any() and not changed[~cap(1024, yaw, -10, 62)].any()


@pytest.mark.parametrize("name", ["relight_with_klein", "decorate_with_klein"])
def test_an_edit_of_the_whole_sphere_keeps_the_original_s_size(server, hotel, name):
    result = pixels(*server.run(shrunk(template(name))))

    assert result.shape == hotel.shape and not torch.equal(result, hotel)


@pytest.mark.parametrize("name", ["blur_faces", "replace_the_sky"])
def test_what_a_stand_in_for_sam_finds_is_changed_and_nothing_else(server, name):
    """No tiny SAM 3 is built, so the red of each tile stands in for its mask."""
    graph, spot = template(name), cap(256, 180, 20, 20)
    picture = torch.cat(
        [spot, torch.rand(1, 2, 128, 256, generator=torch.Generator().manual_seed(0))], 1
    )
    for number, part in graph.items():
        if part["class_type"] == "SAM3_Detect":
            graph[number] = node("ImageToMask", image=part["inputs"]["image"], channel="red")
    graph["1"]["inputs"]["image"] = put(server, "red.png", picture)

    changed = (pixels(*server.run(shrunk(graph))) - picture).abs().amax(1, keepdim=True) > 0.003

    assert changed[spot].float().mean() > 0.9 and not changed[~cap(256, 180, 20, 35)].any()


def test_seedvr2_s_template_enlarges_with_its_model_left_out(server, hotel):
    """No tiny SeedVR2 is built, so only the nodes around it run."""
    graph = template("upscale_with_seedvr2")
    kinds = {part["class_type"]: (number, part["inputs"]) for number, part in graph.items()}
    kinds["SeedVR2PostProcessing"][1]["images"] = [kinds["ImageScaleBy"][0], 0]
    kinds["OmniPanoTileSphere"][1]["width"] = 1300

    result = pixels(*server.run(graph))

    assert ws_psnr(result, F.interpolate(hotel, (650, 1300), mode="bicubic")) > 35


def test_a_picture_in_which_no_face_is_found_is_saved_as_it_was(server, hotel):
    graph = template("blur_faces")
    ids = {part["class_type"]: number for number, part in graph.items()}
    tiles = graph[ids["SAM3_Detect"]]["inputs"]["image"]
    graph["red"] = node("ImageToMask", image=tiles, channel="red")
    graph[ids["SAM3_Detect"]] = node("ThresholdMask", mask=["red", 0], value=1)
    graph["words"] = node("PreviewAny", source=[ids["RegexReplace"], 0])

    outputs = server.wait(server.queue(graph))

    (file,) = outputs[ids["OmniPanoSave"]]["files"]
    assert torch.equal(pixels(server.output / file["subfolder"] / file["filename"]), hotel)
    assert "Nothing was found" in outputs[ids["OmniPanoHide"]]["doubts"][0]
    assert outputs["words"]["text"] == ["face:200, license plate:200, screen:200"]


def test_klein_trains_on_patches_and_then_draws_a_sphere(server):
    graph = shrunk(template("asig_train_with_klein"))
    (trainer,) = (part for part in graph.values() if "Trainer" in part["class_type"])
    trainer["inputs"] |= {"batch_size": 1, "review_every": 0}

    assert pixels(*server.run(graph)).shape == (1, 3, 64, 128)


def test_each_run_grows_a_dataset_by_the_next_prompt(server):
    """No tiny MoGe is built, so the picture stands in for its depth."""
    graph = shrunk(template("dataset_from_prompts"))
    kinds = {part["class_type"]: part["inputs"] for part in graph.values()}
    (pair,) = (part["inputs"] for part in graph.values() if part["inputs"].get("task") == "depth")
    pair["source"] = kinds["MoGePanoramaInference"]["image"]

    for line in (0, 2):
        kinds["PrimitiveInt"]["value"] = line
        server.run(graph)

    records = read_dataset(server.base / "input" / "from_prompts")
    captions = {record.instruction[:9] for record in records if record.task in ("text", "depth")}
    assert captions == {"a bright ", "a library"}
    assert Counter(r.task for r in records) == {"text": 2, "depth": 2, "remove": 4, "add": 4}
