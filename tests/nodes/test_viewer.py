"""The viewer in the real frontend, judged by screenshots."""

import base64
import io
import itertools
import json
import math
import uuid
from urllib.error import HTTPError

import pytest
import torch
from PIL import Image
from torch.nn import functional as F

from omnipano.cli import main
from omnipano.sphere_core.files.player import data_of
from support.canvas import load, open_canvas, run, settle, strays, wait_for_pictures
from support.graphs import mask_saver, node, ours, pixels, put, template
from support.paths import EXAMPLES
from support.sphere import cap, erp_rays, psnr, waves
from support.tours import tour

PICTURE = waves(erp_rays(512), 14)
VIEWER = ".omnipano-viewer:has([name=tool]:not([hidden]))"  # a Preview's
CANVAS = f"{VIEWER} canvas"
DROPPED = """(data) => { const transfer = new DataTransfer();
  const bytes = Uint8Array.from(atob(data), (c) => c.charCodeAt(0));
  transfer.items.add(new File([bytes], "dropped.exr"));
  return transfer }"""
NODE = "app.graph.getNodeById(2)"
UNUSED_WIDTHS = itertools.count(300)  # A node that the server has cached sends no note.
CORNER = """() => {
  const box = document.querySelector('[data-node-id="2"]')?.getBoundingClientRect();
  const { pos, size } = app.graph.getNodeById(2);
  const { x, y } = app.canvas.canvas.getBoundingClientRect();
  return box ? [box.right, box.bottom] : [x + pos[0] + size[0], y + pos[1] + size[1]];
}"""


@pytest.fixture(scope="module", params=["classic", "nodes 2.0", "newest"])
def page(request, server, browser):
    put(server, "sphere.png", PICTURE)
    with open_canvas(
        browser, server, request.param != "classic", request.param == "newest"
    ) as opened:
        yield opened


once = pytest.mark.parametrize("page", ["nodes 2.0"], indirect=True)


def preview(**inputs):
    return {
        "1": ours("Load", image="sphere.png"),
        "2": ours("Preview", panorama=["1", 0], **inputs),
    }


def show(page, graph):
    load(page, graph)
    run(page)
    wait_for_pictures(page)


def screenshot(page):
    """What the user sees of the viewer."""
    settle(page)
    return pixels(io.BytesIO(page.screenshot(clip=page.locator(CANVAS).bounding_box())))[:, :3]


def widget(page, name):
    return page.evaluate(f"name => {NODE}.widgets.find((w) => w.name === name).value", name)


def drag(page, *spots):
    """Through points from -1 to 1 rightwards and upwards, in halves of the canvas's width."""
    box = page.locator(CANVAS).bounding_box()
    half = box["width"] / 2
    first, *rest = (
        (box["x"] + half * (1 + x), box["y"] + box["height"] / 2 - half * y) for x, y in spots
    )
    page.mouse.move(*first)
    page.mouse.down()
    for spot in rest:
        page.mouse.move(*spot, steps=2)
    page.mouse.up()
    settle(page)


def press(page, name):
    page.click(f"{VIEWER} [name={name}]")
    settle(page)


def extracted(server, shape, **aim):
    graph = {
        "1": ours("Load", image="sphere.png"),
        "2": ours("Camera", **aim, width=shape[-1], height=shape[-2]),
        "3": ours("ExtractView", panorama=["1", 0], camera=["2", 0]),
        "4": ours("Save", panorama=["3", 0]),
    }
    return pixels(*server.run(graph))


def matches_extract_view(server, page, **aim):
    seen = screenshot(page)
    inner = (..., slice(2, -24), slice(2, -2))  # the angles are written along the bottom
    return psnr(seen[inner], extracted(server, seen.shape, **aim)[inner]) > 37


def test_it_shows_what_extract_view_gives(server, page):
    aim = {"yaw": 150, "pitch": 55, "roll": 20, "fov": 100}
    show(page, preview(**aim))

    assert matches_extract_view(server, page, **aim)
    assert not matches_extract_view(server, page, **{**aim, "yaw": 151})
    for button, yaw, pitch in (("seam", 180, 0), ("zenith", 0, 90), ("nadir", 0, -90)):
        press(page, button)
        assert matches_extract_view(server, page, **{**aim, "yaw": yaw, "pitch": pitch})
    assert page.inner_text(f"{VIEWER} .angles") == "yaw 0.0°  pitch -90.0°  roll 20.0°  fov 100.0°"
    press(page, "front")
    assert widget(page, "roll") == 0 and not page.is_visible(f"{VIEWER} .crosshair")


def test_it_follows_a_resize_and_a_drag_turns_only_the_view(server, page):
    show(page, preview())
    where = f"[...{NODE}.pos, app.canvas.ds.scale, ...app.canvas.ds.offset]"
    before, place = page.locator(CANVAS).bounding_box(), page.evaluate(where)

    x, y = page.evaluate(CORNER)
    page.mouse.move(x - 4, y - 4)
    page.mouse.down()
    page.mouse.move(x + 116, y + 116, steps=2)
    page.mouse.up()
    page.wait_for_function(
        f"document.querySelector('{CANVAS}').clientHeight > {before['height'] + 100}"
    )
    drag(page, (0, 0), (-0.5, -0.25))
    page.mouse.wheel(0, -100)
    page.wait_for_function(f"{NODE}.widgets.find((w) => w.name === 'fov').value < 85")

    assert page.locator(CANVAS).bounding_box()["width"] == pytest.approx(
        before["width"] + 120, abs=3
    )
    assert page.evaluate(where) == place
    aim = {name: widget(page, name) for name in ("yaw", "pitch", "fov")}
    assert (aim["yaw"], aim["pitch"]) == pytest.approx((26.6, 14.0), abs=0.4)  # the arctangents
    assert matches_extract_view(server, page, **aim)


def test_the_graph_s_undo_takes_back_a_turn_and_keeps_the_viewer_alive(server, page):
    show(page, preview())
    press(page, "seam")
    press(page, "zenith")

    page.keyboard.press("Control+z")
    page.wait_for_function(f"{NODE}?.widgets[0].value === 180")
    wait_for_pictures(page)
    page.wait_for_timeout(1000)  # the frontend may lay the node out once more

    assert matches_extract_view(server, page, yaw=180)


def test_the_view_that_was_dragged_to_is_an_output(server, page):
    graph = {**preview(fov=70, width=300, height=100), "3": ours("Save", panorama=["2", 1])}
    show(page, graph)

    assert page.is_visible(f"{VIEWER} .crosshair")
    drag(page, (0.52, 0.19), (-0.52, -0.19))
    (saved,) = server.wait(run(page))["3"]["images"]

    yaw, pitch = widget(page, "yaw"), widget(page, "pitch")
    assert (yaw, pitch) == pytest.approx((40, 15), abs=0.5)
    view = pixels(server.output / saved["subfolder"] / saved["filename"])
    assert torch.equal(view, extracted(server, view.shape, yaw=yaw, pitch=pitch, fov=70))


def test_masks_lie_where_they_were_painted_and_survive_a_reload(server, page):
    show(page, {**preview(), **mask_saver("3", ["2", 2]), **mask_saver("4", ["2", 3])})
    for place, tool in (("seam", "red"), ("zenith", "green"), ("front", "red")):
        press(page, place)
        page.select_option(f"{VIEWER} [name=tool]", tool)
        settle(page)
        drag(page, (-0.364, 0), (0.364, 0))  # 20° each way, with a brush of 4.6°
    press(page, "undo")
    press(page, "seam")

    page.evaluate("app.loadGraphData(JSON.parse(JSON.stringify(app.graph.serialize())))")
    outputs = server.wait(run(page))
    wait_for_pictures(page)

    red, green = (
        pixels(server.output / "tests" / outputs[n]["images"][0]["filename"])[:, :1] == 1
        for n in "34"
    )
    paths = [[(180 + k, 0) for k in range(-20, 21)], [(90, 90 + k) for k in range(-20, 21)]]
    for mask, path in zip((red, green), paths, strict=True):
        inner, outer = (sum(cap(512, *point, radius) for point in path) > 0 for radius in (4, 5.2))
        assert mask[inner].all() and not mask[~outer].any()
    seen = screenshot(page)
    tint = seen - extracted(server, seen.shape, yaw=180) / 2
    assert tint[0, :, seen.shape[-2] // 2, seen.shape[-1] // 2].tolist() == pytest.approx(
        [0.5, 0, 0], abs=0.03
    )


def test_ctrl_z_and_undo_take_back_the_same_strokes_even_before_a_run(page):
    load(page, preview())
    wait_for_pictures(page)
    page.select_option(f"{VIEWER} [name=tool]", "green")
    settle(page)
    drag(page, (-0.3, 0), (0.3, 0))
    first = widget(page, "strokes")
    drag(page, (0, -0.2), (0, 0.2))

    page.keyboard.press("Control+z")
    page.wait_for_timeout(300)
    assert widget(page, "strokes") == first and page.input_value(f"{VIEWER} [name=tool]") == "green"
    press(page, "clear")
    assert widget(page, "strokes") == ""
    press(page, "undo")
    assert widget(page, "strokes") == first

    drag(page, (0, -0.2), (0, 0.2))
    press(page, "seam")
    press(page, "undo")
    page.mouse.click(900, 900)  # the empty canvas, where Ctrl+Z is the graph's
    page.keyboard.press("Control+z")
    page.wait_for_function(f"{NODE}?.widgets[0].value === 0")
    assert widget(page, "strokes") == first


@once
def test_it_follows_the_file_that_load_has_chosen_and_keeps_what_a_run_adds(server, page):
    load(page, preview(before=["1", 0]) | {"1": ours("Load", image="example: room.png")})
    wait_for_pictures(page)
    run(page)
    compare = page.locator(f"{VIEWER} .compare")
    compare.wait_for()
    page.wait_for_timeout(600)  # two more looks at Load
    assert compare.is_visible()

    page.evaluate("app.graph.getNodeById(1).widgets[0].value = 'sphere.png'")

    compare.wait_for(state="hidden")
    assert matches_extract_view(server, page)


@once
def test_a_wired_yaw_is_the_one_on_show_and_outlives_a_reload_and_a_paste(server, page):
    load(page, {**preview(yaw=["3", 0]), "3": node("PrimitiveFloat", value=77)})
    page.evaluate(
        "async () => { await app.loadGraphData({ ...app.graph.serialize(), id: undefined }) }"
    )
    run(page)
    wait_for_pictures(page)
    assert matches_extract_view(server, page, yaw=77)

    page.evaluate(f"app.canvas.copyToClipboard([{NODE}]); app.canvas.pasteFromClipboard()")
    page.wait_for_function(f"document.querySelectorAll('{CANVAS}').length === 2")
    wait_for_pictures(page)
    page.wait_for_timeout(1500)  # until the canvas has stored its draft
    page.reload()
    page.wait_for_function(f"document.querySelectorAll('{CANVAS}').length === 2", timeout=120_000)
    wait_for_pictures(page)
    page.wait_for_function("() => !app.extensionManager.spinner")


@once
def test_lowering_the_exposure_shows_the_light_above_1(page):
    graph = preview(yaw=36, fov=30)
    graph["1"] = ours("Load", image="example: sunset.exr")
    show(page, graph)
    white = screenshot(page)[0, :, 20:60].mean()

    page.fill(f"{VIEWER} [name=exposure]", "-3")

    dimmed = screenshot(page)[0, :, 20:60].mean()
    assert white > 0.97 and dimmed > 0.125 ** (1 / 2.2) + 0.05  # which is what clipped white gives


@once
def test_it_turns_to_what_changed_and_a_refusal_stands_on_its_node(server, page):
    put(server, "spotted.png", PICTURE * ~cap(512, -120, 30, 8))
    graph = {**preview(before=["3", 0]), "3": ours("Load", image="spotted.png")}
    show(page, graph)
    assert (widget(page, "yaw"), widget(page, "pitch")) == pytest.approx((-120, 30), abs=3)

    load(page, preview() | {"1": ours("Load", image="photo.png")})
    page.evaluate("app.queuePrompt(0)")
    page.locator(".omnipano-note", has_text="twice as wide as it is tall").wait_for()
    page.keyboard.press("Escape")


@once
def test_before_is_on_the_left_and_full_screen_fills_the_screen(page):
    blue = node("EmptyImage", width=64, height=32, batch_size=1, color=0xFF)
    show(page, {**preview(before=["3", 0]), "3": blue})

    left, right = screenshot(page)[0, :, 30:-30].chunk(2, -1)
    press(page, "full")
    page.wait_for_function("document.fullscreenElement")
    width = page.locator(CANVAS).bounding_box()["width"]
    press(page, "full")

    assert left[0, :, 2:-2].max() < 0.02 < 0.3 < right[0].mean()
    assert width > 1300


@once
def test_two_viewers_play_at_their_own_rates_while_one_is_dragged(server, page):
    graph = {"0": node("EmptyImage", width=64, height=32, batch_size=1, color=0)}
    for k in range(1, 16):
        graph[f"f{k}"] = node("EmptyImage", width=64, height=32, batch_size=1, color=k * 16 << 16)
        graph[f"b{k}"] = node(
            "ImageBatch", image1=[f"b{k - 1}" if k > 1 else "0", 0], image2=[f"f{k}", 0]
        )
    graph |= {n: ours("Preview", panorama=["b15", 0], fps=fps) for n, fps in (("2", 8), ("3", 24))}
    show(page, graph)
    # The test sets the page's clock, so the machine's speed doesn't matter.
    page.evaluate(
        """() => { window.clock = 1e6; performance.now = () => clock;
          for (const button of document.querySelectorAll("[name=play]")) button.click() }"""
    )
    frames = f"""async (seconds) => {{ clock += 1000 * seconds;
      for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
      return [...document.querySelectorAll("{CANVAS}")].map((canvas) =>
        Math.round(canvas.getContext("2d").getImageData(9, 9, 1, 1).data[0] / 16))
        .sort((a, b) => a - b) }}"""

    first = page.evaluate(frames, 0.26)
    page.mouse.move(300, 420)
    page.mouse.down()
    page.mouse.move(360, 420)
    second = page.evaluate(frames, 0.625)
    page.mouse.up()
    page.evaluate("delete performance.now")

    assert (first, second) == ([2, 6], [5, 7])  # 21 frames wrap to 5
    assert widget(page, "yaw") < -5


@once
def test_twenty_viewers_share_one_context(page):
    others = {
        str(k): ours("Preview", panorama=["1", 0], yaw=k, width=8, height=8) for k in range(3, 22)
    }
    show(page, {**preview(), **others})
    page.evaluate(
        """async () => { for (let k = 0; k < 30; k++) {
          const node = app.graph.add(LiteGraph.createNode("OmniPanoPreview"));
          node.onExecuted(app.nodeOutputs[2]);
          for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
          app.graph.remove(node) } }"""
    )
    settle(page)

    greens = page.evaluate(
        f"""[...document.querySelectorAll("{CANVAS}")].map(
          (canvas) => canvas.getContext("2d").getImageData(9, 9, 1, 1).data[1])"""
    )
    assert len(greens) == 20 and min(greens) > 15  # the picture's darkest is 25
    assert page.evaluate("[...contexts].filter((gl) => !gl.isContextLost()).length") <= 2


def test_without_webgl_it_says_so_and_before_any_viewer_loads_no_library(server, browser):
    with open_canvas(browser, server) as page:
        fetched = "performance.getEntriesByType('resource').map((entry) => entry.name).join()"
        assert "three.mjs" not in page.evaluate(fetched)
        page.evaluate("window.noWebGL = true")
        load(page, preview())
        run(page)

        page.get_by_text("This viewer needs WebGL 2").last.wait_for(state="attached")


def test_the_saved_page_opens_on_its_view_with_no_network(server, browser):
    aim = {"yaw": 170, "pitch": 20, "roll": 15, "fov": 80}
    graph = {
        "1": ours("Load", image=put(server, "sphere.png", PICTURE)),
        "2": ours("Camera", **aim),
        "3": ours(
            "Save", panorama=["1", 0], camera=["2", 0], web_viewer=True, filename_prefix="R&amp;D's"
        ),
    }
    _, saved = server.run(graph)

    with browser.new_page(offline=True, viewport={"width": 500, "height": 400}) as page:
        page.goto(saved.as_uri())
        page.wait_for_function("window.viewer?.isLoaded()")
        settle(page)
        seen, title = pixels(io.BytesIO(page.screenshot()))[:, :3], page.title()

    truth = extracted(server, seen.shape, **aim)
    assert psnr(*(F.pad(image, [-60] * 4) for image in (seen, truth))) > 35  # less its buttons
    assert title == saved.stem and b"OmniPano" not in saved.read_bytes()


def test_a_tour_is_linked_by_clicks_and_keeps_that_through_a_renamed_folder(server, page):
    name, title = uuid.uuid4().hex, "<b>Hall</b> & stairs"
    folder = tour(server.base / "input" / name, "a.png", "b.png", "c.png")
    load(page, {"2": ours("SaveTour", folder=name, filename_prefix="sites/%folder%")})
    editor = page.locator(".omnipano-tour")
    wait_for_pictures(page)
    box = editor.locator("canvas").bounding_box()
    focal = box["width"] / 2 / math.tan(math.radians(50))

    def spot(yaw):
        across = focal * math.tan(math.radians(yaw))
        return box["x"] + box["width"] / 2 + across, box["y"] + box["height"] / 2

    def slide(start, end):
        page.mouse.move(*spot(start))
        page.mouse.down()
        page.mouse.move(*spot(end), steps=2)
        page.mouse.up()

    for yaw, room in ((-30, "b"), (30, "c"), (15, "b"), (0, "c")):
        page.mouse.click(*spot(yaw))
        editor.locator("[name=to]").select_option(room)
    page.mouse.click(*spot(30))
    editor.get_by_text("Remove").click()
    page.mouse.click(*spot(15))
    page.keyboard.press("Delete")
    slide(-30, -20)
    editor.get_by_text("Go there").click()
    editor.locator("[name=title]").fill(title)
    page.keyboard.press("Enter")
    wait_for_pictures(page)
    slide(20, -20)
    editor.get_by_text("Open on this view").click()
    editor.get_by_text("Start here").click()
    run(page)

    first, second, _ = json.loads((folder / "tour.json").read_bytes())["rooms"]
    assert (first["file"], first["title"], first["links"]) == ("b.png", title, [])
    assert first["view"] == pytest.approx({"yaw": 40, "pitch": 0, "roll": 0, "fov": 100}, abs=0.4)
    assert [link["to"] for link in second["links"]] == ["b", "c"]
    angles = [link[angle] for link in second["links"] for angle in ("yaw", "pitch")]
    assert angles == pytest.approx([-20, 0, 0, 0], abs=0.4) and strays(page) == []
    with page.expect_popup() as opened:
        editor.get_by_text("Try the site").click()
    opened.value.wait_for_function("window.viewer?.isLoaded()")
    assert opened.value.inner_text("summary") == title
    opened.value.close()

    folder.rename(folder.with_name(f"{name} 2"))
    load(page, {"2": ours("SaveTour", folder=f"{name} 2", filename_prefix="sites/%folder%")})
    wait_for_pictures(page)
    editor.locator("[name=room]").select_option("a")
    wait_for_pictures(page)
    assert editor.locator(".omnipano-marker").all_inner_texts() == [title, "c"]


def test_the_results_of_a_folder_can_become_a_tour(server, tmp_path):
    results = server.output / "finished" / "flat"
    assert main(["convert", str(tour(tmp_path, "a.png", "b.png")), str(results)]) == 0
    graph = {"1": ours("SaveTour", folder="finished/flat [output]", filename_prefix="s/%folder%")}

    (note,) = server.wait(server.queue(graph))["1"]["note"]

    assert "Rooms: 2" in note and (server.output / "s" / "flat" / "index.html").is_file()


def test_a_saved_video_gets_a_page_that_holds_it_without_the_workflow(server):
    graph = {
        "1": ours("Load", image=put(server, "sphere.png", PICTURE)),
        "2": node("CreateVideo", images=["1", 0], fps=10),
        "3": ours("Save", panorama=["2", 0], web_viewer=True),
    }

    video, page = server.run(graph)

    (room,) = data_of(page.read_text(encoding="utf-8"))["rooms"]
    held = base64.b64decode(room["video"]["url"].partition(",")[2])
    assert b"avc1" in held and b"OmniPanoSave" not in held and b"OmniPanoSave" in video.read_bytes()


def test_the_tour_s_routes_refuse_a_bad_change_and_any_other_file(server):
    plan = tour(server.base / "input" / "guarded", "a.png") / "tour.json"
    (server.output / "mine").mkdir(exist_ok=True)
    (server.output / "mine" / "index.html").write_text("<script>mine()</script>")
    requests = {
        "no room's id": ("tour?folder=guarded&room=a", {"links": [{"to": "z"}]}),
        "no folder": ("tour?folder=..", None),
        "no picture": ("tour/picture?folder=guarded&file=../photo.png", None),
        "not one of omnipano's": ("sites/mine/index.html", None),
        "not a name inside": ("sites/..%2Finput/index.html", None),
    }

    for cause, (route, body) in requests.items():
        with pytest.raises(HTTPError) as refusal:
            server.call(f"/omnipano/{route}", body)
        assert cause in refusal.value.read().decode()
    assert not plan.exists()


def test_load_takes_a_dropped_exr_and_opens_an_example_in_the_mask_editor(server, page):
    load(page, {"2": ours("Load", image="example: room.png")})
    wait_for_pictures(page)
    page.evaluate(f"app.canvas.selectNode({NODE})")
    page.evaluate("app.extensionManager.command.execute('Comfy.MaskEditor.OpenMaskEditor')")
    width = Image.open(EXAMPLES / "room.png").width
    page.wait_for_function(f"document.querySelector('[role=dialog] canvas')?.width === {width}")
    page.get_by_role("button", name="Cancel").last.click()
    page.locator("[role=dialog]").wait_for(state="detached")

    data = base64.b64encode((EXAMPLES / "sunset.exr").read_bytes()).decode()
    transfer = page.evaluate_handle(DROPPED, data)
    picture = page.locator(".omnipano-viewer canvas")
    box = picture.bounding_box()
    place = {"clientX": box["x"] + 50, "clientY": box["y"] + 50, "dataTransfer": transfer}
    for event in ("dragover", "drop"):
        picture.dispatch_event(event, place)

    page.wait_for_function(f"{NODE}.widgets[0].value.startsWith('dropped')")
    page.get_by_text("Exposure").wait_for()


def test_an_empty_note_catches_no_click_below_its_node_and_shows_once_it_has_words(page):
    camera = ours("Camera", photo=["1", 0], width=next(UNUSED_WIDTHS))
    graph = {"1": ours("Load", image="sphere.png"), "2": camera}
    load(page, graph | {"3": ours("Save", panorama=["1", 0], camera=["2", 0])})
    settle(page)
    x, y = page.evaluate(CORNER)

    below = page.evaluate("(at) => document.elementFromPoint(...at).tagName", [x - 60, y + 150])
    run(page)

    assert below == "CANVAS"
    page.get_by_text("The photo's tags give no lens").wait_for(state="visible")


@once
def test_a_contact_sheet_appears_on_load_folder(page, server):
    (server.output / "sheet.html").write_text("<p>Two rooms")
    load(page, {"2": template("finish_a_tour")["1"]})
    settle(page)
    detail = {"node": "2", "file": {"filename": "sheet.html", "subfolder": "", "type": "output"}}

    page.evaluate("(detail) => app.api.dispatchCustomEvent('omnipano.sheet', detail)", detail)

    page.frame_locator(".omnipano-sheet iframe").get_by_text("Two rooms").wait_for()


def test_nothing_spills_from_a_narrow_node_a_collapsed_one_or_a_subgraph(page):
    saver = ours("Save", panorama=["1", 0], skybox="px, nx, py...")
    show(page, {**preview(before=["1", 0]), "3": saver})
    press(page, "lines")
    page.select_option(f"{VIEWER} [name=tool]", "red")
    page.evaluate("() => { app.graph.getNodeById(3).pos = [700, 160] }")
    assert strays(page) == []
    note = page.locator(".omnipano-note:has(a)")
    assert note.locator("a").count() == 7
    assert note.evaluate("it => [it.scrollWidth, it.scrollHeight]") == note.evaluate(
        "it => [it.clientWidth, it.clientHeight]"
    )

    for change in ("node.setSize([210, node.computeSize()[1]])", "node.collapse()"):
        page.evaluate(f"app.graph.nodes.forEach((node) => {change})")
        assert strays(page) == [], change
    page.evaluate(
        f"""() => {{ const {{ node }} = app.graph.convertToSubgraph(new Set([{NODE}]));
          const failure = {{ node_type: "OmniPanoPreview", node_id: `${{node.id}}:2` }};
          const details = {{ exception_message: "It failed.", traceback: [], executed: [] }};
          app.api.dispatchCustomEvent("execution_error", {{ ...failure, ...details }}) }}"""
    )
    assert strays(page) == []
    page.keyboard.press("Escape")


@pytest.mark.parametrize("name", ["notes.mjs", "viewer/viewer.css"])
def test_a_browser_must_ask_whether_our_modules_have_changed(server, playwright, name):
    client = playwright.request.new_context()

    reply = client.get(f"{server.url}/extensions/My-Omni.Pano/{name}")

    assert reply.ok and reply.headers["cache-control"] == "no-cache"
