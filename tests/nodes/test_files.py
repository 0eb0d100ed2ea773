import json

import pytest
import torch
from PIL import Image

from harness.server import PromptError
from support.graphs import node, pixels
from support.paths import EXAMPLES


def copy(image, prefix):
    return {
        "1": node("OmniPanoLoad", image=image),
        "2": node("RepeatImageBatch", image=["1", 0], amount=2),
        "3": node("OmniPanoSave", panorama=["2", 0], filename_prefix=prefix),
    }


def test_the_example_is_saved_exactly_with_its_workflow_and_replaces_nothing(server):
    (server.output / "全景").mkdir(parents=True)
    mine = server.output / "全景" / "it's_00001_.png"
    mine.write_text("mine")
    graph = copy("example: hotel_room.jpg", "全景/it's")

    saved = server.run(graph, extra_data={"extra_pnginfo": {"workflow": {"note": "é"}}})

    assert [path.name for path in saved] == ["it's_00002_.png", "it's_00003_.png"]
    assert mine.read_text() == "mine"
    assert torch.equal(pixels(saved[1]), pixels(EXAMPLES / "hotel_room.jpg"))
    assert json.loads(Image.open(saved[0]).text["workflow"]) == {"note": "é"}
    assert json.loads(Image.open(saved[0]).text["prompt"])["3"] == graph["3"]


def test_a_changed_file_is_loaded_again(server):
    for colour in ((255, 0, 0), (0, 0, 255)):
        Image.new("RGB", (8, 4), colour).save(server.base / "input" / "changing.png")

        assert (
            Image.open(server.run(copy("changing.png", "changing"))[0]).getpixel((0, 0)) == colour
        )


@pytest.mark.parametrize("name", ["../comfyui.log [output]", str(EXAMPLES / "room.png")])
def test_load_stays_inside_comfyui_s_folders(server, name):
    with pytest.raises(PromptError, match="outside ComfyUI's folders"):
        server.run(copy(name, "never"))
