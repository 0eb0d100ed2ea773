"""From five panoramas on the user's disk to a picture from their LoRA, in Chromium alone."""

import shutil

import pytest
from PIL import Image

from omnipano.omni_core.prompts import words_of
from omnipano.omni_core.weights.lora import KIND, VERSION
from omnipano.sphere_core.datasets.manifest import read_dataset
from omnipano.sphere_core.files.tensors import read_header
from omnipano.sphere_core.training.run import work_folder
from support.canvas import open_canvas, run, settle
from support.graphs import pixels
from support.paths import EXAMPLES
from support.shelf import open_workflow, set_inputs
from support.stocked import stocked_server

SET = """([id, values]) => {
  for (const widget of app.graph.getNodeById(id).widgets)
    if (widget.name in values) widget.value = values[widget.name];
}"""
WIDGET = "app.graph.getNodeById({}).widgets.find((w) => /{}/.test(w.name))"
NOTE = WIDGET.format(9, "note") + ".element.textContent"
REVIEW_NOTE = WIDGET.format(8, "note") + ".element.textContent"
SMALL = {"view_size": 16, "batch_size": 1, "rank": 1, "review_every": 0}


@pytest.fixture
def trip(tmp_path):
    (folder := tmp_path / "My trip").mkdir()
    for k in range(5):
        Image.open(EXAMPLES / "room.png").resize((128, 64)).point(lambda v, k=k: v - 9 * k).save(
            folder / f"{k}.png"
        )
        (folder / f"{k}.txt").write_text(f"Room <b>{k}</b>")
    return folder


def open_template(page, name, changes):
    open_workflow(page, name)
    for change in {1: {"model": "original"}, **changes}.items():
        page.evaluate(SET, [*change])


def switch_tabs(page):
    """Go to a new tab and back, and wait for the review's rejected card."""
    page.evaluate("window.first = app.extensionManager.workflow.activeWorkflow")
    page.evaluate("app.extensionManager.command.execute('Comfy.NewBlankWorkflow')")
    page.locator(".omnipano-pair").first.wait_for(state="detached")
    page.evaluate("app.loadGraphData(first.activeState, true, true, first)")
    page.get_by_text("· rejected").wait_for()


def test_upload_review_cancel_restart_and_sample(server, browser, trip, tmp_path):
    base, training = server.base, {**SMALL, "name": "trip", "steps": 10**5}
    settings = {7: {"turns": 1, "inpaint": False, "outpaint": False}, 9: training}
    with open_canvas(browser, server) as page:
        open_template(page, "omni_train", settings)
        with page.expect_file_chooser() as chooser:
            page.evaluate(WIDGET.format(7, "upload") + ".callback()")
        chooser.value.set_files(trip)
        page.wait_for_function(WIDGET.format(7, "^folder") + ".value === 'My trip'")
        page.evaluate("app.queuePrompt(0, 1, ['8'])")
        page.evaluate("app.canvas.centerOnNode(app.graph.getNodeById(8))")
        cards = page.locator(".omnipano-pair")
        cards.nth(1).locator("img").click()
        page.get_by_text("· rejected").wait_for()
        with page.expect_response("**/omnipano/review"):
            cards.first.locator("textarea").fill("A green hall")
            cards.first.locator("textarea").blur()
        page.screenshot(path=tmp_path / "review.png")
        words = [record.instruction for record in read_dataset(base / "input" / "My trip_dataset")]
        assert words == ["A green hall", "Room <b>2</b>", "Room <b>3</b>", "Room <b>4</b>"]

        page.evaluate("app.queuePrompt(0)")
        has_begun = f"/of 100000.*learning rate 0.001/s.test({NOTE})"
        page.wait_for_function(has_begun, polling=250, timeout=180_000)
        page.evaluate("app.api.interrupt()")
        page.wait_for_function(f"/Stopped.*same name/.test({NOTE})")
        done = int(page.evaluate(f"{NOTE}.match(/\\d+/)[0]"))
        page.reload()
        page.wait_for_function(f"window.app?.graph?.getNodeById(9) && /Stopped/.test({NOTE})")

    base = tmp_path / "comfyui"  # a new server, with the files that the first one left
    run_folder = work_folder(server.output / "loras" / "trip.safetensors")
    for left in (run_folder, *(server.base / "input").glob("My trip*")):
        shutil.copytree(left, base / left.relative_to(server.base))
    settings[7]["folder"], settings[9]["steps"] = "My trip", done + 2
    with stocked_server(base, server.base) as second, open_canvas(browser, second) as page:
        open_template(page, "omni_train", settings)
        run(page)
        page.wait_for_function(f"/Saved trip.safetensors. Step {done + 2}/.test({NOTE})")
        second.call("/free", {"unload_models": True, "free_memory": True})
        page.evaluate(SET, [8, {"restore": " "}])
        run(page)
        page.wait_for_function(f"/already trained/.test({NOTE})")
        page.wait_for_function(
            WIDGET.format(1, "lora_1") + ".options.values.includes('trip.safetensors')"
        )

        open_workflow(page, "text_to_360")
        set_inputs(page, "Text to 360 (Omni²)", model="original", lora="trip.safetensors")
        set_inputs(page, "Text to 360 (Omni²)", width=64)
        set_inputs(page, "Panorama Controls", steps=2)
        run(page)

    assert pixels(*(base / "output" / "omnipano").glob("*.png")).shape == (1, 3, 32, 64)


@pytest.mark.parametrize("nodes_2", [False, True])
def test_captions_typed_in_a_row_outlive_a_tab_switch_and_a_rebuild_and_are_trained_on(
    server, browser, trip, tmp_path, nodes_2
):
    name = f"typed_{nodes_2}"
    shutil.copytree(trip, server.base / "input" / name)
    captions = ["A green hall, newly painted", "Warm rooms by a pier", "Bare brick and a mirror"]
    with open_canvas(browser, server, nodes_2=nodes_2, newest=nodes_2) as page:
        source = {"folder": name, "turns": 2, "width": 128}
        training = {**SMALL, "name": name, "steps": 2}
        starter = {"model": "starter (small demo)"}  # whose LoRA lists the words that it was taught
        open_template(page, "omni_train", {1: starter, 7: source, 9: training})
        page.evaluate(WIDGET.format(9, "upload") + ".callback()")
        page.get_by_text("The dataset comes through its wire").last.wait_for()
        page.evaluate("app.graph.getNodeById(9).mode = LiteGraph.NEVER")
        run(page)
        page.evaluate("app.canvas.setZoom(1), app.canvas.centerOnNode(app.graph.getNodeById(8))")
        cards = page.locator(".omnipano-pair")
        graph = (
            "JSON.stringify(app.graph.nodes.map((node) => [node.id, node.mode, node.flags]).sort())"
        )
        before = page.evaluate(graph)

        for index, caption in enumerate(captions):
            cards.nth(index).locator("textarea").click()
            page.keyboard.press("ControlOrMeta+A")
            page.keyboard.type(caption, delay=15)
        cards.nth(3).get_by_role("button", name="Reject scene").click()
        page.get_by_text("· rejected").wait_for()

        assert page.evaluate(graph) == before
        assert page.evaluate("app.extensionManager.sidebarTab.activeSidebarTabId") is None
        switch_tabs(page)
        assert cards.nth(1).locator("textarea").input_value() == captions[1]
        page.evaluate(SET, [7, {"width": 64}])
        captions.append("Typed just before the run")
        cards.nth(4).locator("textarea").fill(captions[-1])
        run(page)
        page.wait_for_function(
            f"{REVIEW_NOTE}.includes('5 (1 rejected), records: 40 (8 rejected)')"
        )
        settle(page)
        page.screenshot(path=tmp_path / "review.png")

        records = read_dataset(server.base / "input" / f"{name}_dataset")
        forms = ("{}", "Inpaint: {}", "outpaint", "outpaint: {}") * 2
        assert [r.instruction for r in records] == [f.format(c) for c in captions for f in forms]
        assert pixels(records[0].output_image).shape[-1] == 64

        page.evaluate(SET, [7, {"turns": 1, "inpaint": False, "outpaint": False}])  # less to encode
        page.evaluate("app.graph.getNodeById(9).mode = LiteGraph.ALWAYS")
        run(page)
        saved = f"/Saved {name}.safetensors. Step 2 of 2/.test({NOTE})"
        page.wait_for_function(saved)
        switch_tabs(page)
        page.wait_for_function(saved)
        assert "scenes: 5 (1 rejected), records: 5 (1 rejected)" in page.evaluate(REVIEW_NOTE)

    header = read_header(server.output / "loras" / f"{name}.safetensors", KIND, VERSION)
    assert {*header["words"]} == words_of(*captions)
