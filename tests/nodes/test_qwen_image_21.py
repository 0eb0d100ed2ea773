"""The API graphs for Qwen-Image 2.1, on its stand-in."""

import pytest

from harness.server import PromptError
from support.graphs import node, pixels, template
from support.sphere import cap

SLOTS = {"UNETLoader": 0, "LoraLoaderModelOnly": 0, "CLIPLoader": 1, "VAELoader": 2}
SIZES = {1024: 64, 2048: 128}


def on_the_stand_in(name):
    """The graph at tiny size, with the stand-in for its loaders and its text encoder."""
    graph = template(name)
    loaders = {k: SLOTS[p["class_type"]] for k, p in graph.items() if p["class_type"] in SLOTS}
    for part in graph.values():
        kind, inputs = part["class_type"], part["inputs"]
        for key, value in inputs.items():
            if isinstance(value, list) and value[0] in loaders:
                inputs[key] = ["tiny", loaders[value[0]]]
            elif key in ("width", "height", "size") and isinstance(value, int):
                inputs[key] = SIZES.get(value, value)
        inputs |= {"steps": 2} if "steps" in inputs else {}
        inputs |= {"view_size": 64, "rounds": 1} if kind == "OmniPanoRepaint" else {}
        if kind == "TextEncodeQwenImage21":
            part["class_type"] = "StandInText"
            del inputs["clip"], inputs["resolution"]
    return graph | {"tiny": node("StandIn", name="qwen 2.1")}


@pytest.mark.parametrize("name", ["qwen_21_text_to_360", "qwen_21_photo_to_360"])
def test_it_makes_an_opaque_panorama(server, name):
    """What follows Repaint takes no part of this model, and other templates test it."""
    graph = on_the_stand_in(name)
    keys = {part["class_type"]: key for key, part in graph.items()}
    graph[keys["OmniPanoSave"]]["inputs"]["panorama"] = [keys["OmniPanoRepaint"], 0]

    panorama = pixels(*server.run(graph))

    assert panorama.shape == (1, 3, 64, 128) and panorama.std() > 0.005


def test_the_edit_leaves_the_other_side_alone(server, hotel):
    changed = (pixels(*server.run(on_the_stand_in("qwen_21_edit"))) != hotel).any(1, keepdim=True)

    assert changed.any() and not changed[~cap(1024, -90, -10, 62)].any()


def test_an_older_comfyui_s_refusal_names_the_version_that_is_needed(server):
    with pytest.raises(PromptError, match=r"needs ComfyUI 0\.37\.2"):
        server.queue(template("qwen_21_text_to_360"))
