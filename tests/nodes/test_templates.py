import json

import pytest
import torch
from playwright.sync_api import sync_playwright

from harness.browser import chromium_path
from omnipano.omni_core.any2omni.light import relight
from omnipano.omni_core.starter.scores import wall_colour
from omnipano.sphere_core.metrics import seam_ratio, ws_psnr
from support.graphs import pixels, template
from support.paths import EXAMPLES, TEMPLATES, WORKFLOWS


def test_text_to_360_draws_the_room_that_it_asks_for(server):
    panorama = pixels(*server.run(template("text_to_360")))

    assert panorama.shape == (1, 3, 256, 512)
    assert wall_colour(panorama) == "red"
    assert seam_ratio(panorama) < 1.5


def test_the_edit_relights_the_example_at_full_size(server, hotel):
    result, truth = pixels(*server.run(template("instruction_edit"))), relight(hotel, "warm")

    assert ws_psnr(result, truth) > ws_psnr(hotel, truth) + 3


def test_outpainting_keeps_the_known_view_and_carries_its_walls_round(server):
    result = pixels(*server.run(template("outpaint")))

    colour, alpha = pixels(EXAMPLES / "room_front.png").split(3, 1)
    known = (alpha == 1).expand_as(result)
    assert torch.equal(result[known], colour[known])
    assert wall_colour(result) == wall_colour(pixels(EXAMPLES / "room.png"))


@pytest.fixture(scope="module")
def canvas(server):
    server.call("/settings", {"Comfy.TutorialCompleted": True})
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=flags)
        page = browser.new_page()
        page.goto(server.url)
        ready = "() => window.app?.graph && LiteGraph.registered_node_types.OmniPanoLoad"
        page.wait_for_function(ready, timeout=120_000)
        yield page
        browser.close()


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_exports_to_its_api_twin_in_the_real_canvas(server, canvas, name):
    workflow = json.loads((WORKFLOWS / f"{name}.json").read_bytes())
    export = "async w => { await app.loadGraphData(w); return (await app.graphToPrompt()).output }"

    exported = canvas.evaluate(export, workflow)

    for node in exported.values():
        del node["_meta"]
    assert exported == template(name)
    assert name in server.call("/workflow_templates")["My-Omni.Pano"]
    assert (WORKFLOWS / f"{name}.jpg").is_file()
