"""The first five minutes: finding a node, and opening each template, in every kind of canvas."""

import re

import pytest

from support.canvas import export, open_canvas, run, settle, strays, wait_for_pictures
from support.graphs import template
from support.paths import WORKFLOWS
from support.shelf import inputs_out_of_reach, open_workflow, workflow_of
from templates import SHELF, TEMPLATES

# The types of the nodes that are unknown, overlap another, or lie outside every group.
UNTIDY = """() => {
  const { nodes, groups } = app.graph;
  const box = ({ id, pos: [x, y], size: [w, h] }, title = 0) => {
    const drawn = title && document.querySelector(`[data-node-id="${id}"]`);
    return [x, y - title, x + (drawn?.offsetWidth || w), y + (drawn?.offsetHeight - title || h)];
  };
  const meet = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
  const holds = (a, b) => a[0] <= b[0] && a[1] <= b[1] && a[2] >= b[2] && a[3] + 40 >= b[3];
  return nodes.filter((node) =>
    !LiteGraph.registered_node_types[node.type] ||
    nodes.some((other) => other !== node && meet(box(node, 30), box(other, 30))) ||
    !(/Note/.test(node.type) || groups.some((it) => it.title && holds(box(it), box(node, 30))))
  ).map((node) => node.type);
}"""
BROKEN = """() => [...document.querySelectorAll("[data-node-id] img")]
  .filter((it) => it.complete && !it.naturalWidth).map((it) => it.src)"""
# The canvas draws text of 14 px, and none at all below a zoom of 8/14.
UNREADABLE = """() => {
  const { ds, low_quality } = app.canvas;
  const isInView = ({ pos, size }) => [0, 1].every((k) =>
    pos[k] + ds.offset[k] > 0 && (pos[k] + size[k] + ds.offset[k]) * ds.scale < [1600, 950][k]);
  const notes = [...document.querySelectorAll(".tiptap, .comfy-markdown-content")];
  const note = notes.find((it) => it.offsetParent);
  const faults = app.graph.nodes.filter((it) => !isInView(it)).map((it) => `${it.title} is off`);
  if (low_quality || ds.scale < 0.6) faults.push(`no text at zoom ${ds.scale}`);
  if (parseFloat(getComputedStyle(note).fontSize) * ds.scale < 8) faults.push("a tiny note");
  if (note.scrollHeight > note.clientHeight + 1) faults.push("the note scrolls");
  return [faults, note.textContent];
}"""
WORDS = {
    "360": "Load Panorama",
    "panorama": "Preview Panorama",
    "cubemap": "Reproject",
    "skybox": "Reproject",
    "little planet": "Reproject",
    "fisheye": "Reproject",
    "HDRI": "Expand HDR",
    "tripod": "Heal",
    "viewer": "Preview Panorama",
    "web page": "Save Panorama",
    "remove object": "Repaint",
    "watermark": "Insert View",
}
CANVASES = {
    "classic": (False, False),
    "nodes 2.0": (True, False),
    "newest nodes 2.0": (True, True),
}


@pytest.fixture(scope="module", params=CANVASES)
def page(request, server, browser):
    with open_canvas(browser, server, *CANVASES[request.param], size=(1600, 950)) as opened:
        opened.complaints, opened.is_newest = [], CANVASES[request.param][1]
        opened.on("pageerror", lambda error: opened.complaints.append(error.stack))
        opened.on("console", lambda it: it.type == "warning" and opened.complaints.append(it.text))
        yield opened


def our_complaints(page):
    marks = ("omni.pano", "omnipano", "deprecated", "three.js")
    # From its scan for missing pictures, in any workflow, and from its own 3D viewer.
    hosts_own = "input.link is deprecated", "THREE.Clock: This module has been deprecated"
    texts = (text for text in page.complaints if not text.startswith(hosts_own))
    return [text for text in texts if any(mark in text.lower() for mark in marks)]


def letters(text):
    return re.sub(r"[\W_]", "", re.sub(r"\]\(.*?\)", "", text))


def test_each_template_opens_readably_takes_the_mouse_and_exports_to_its_api_twin(page):
    faults = {}
    for name in SHELF:
        open_workflow(page, name)
        exported = export(page)
        wait_for_pictures(page, "Run the workflow")

        for node in exported.values():
            del node["_meta"]
            if node["class_type"] == "SaveGLB":
                del node["inputs"]["image"]  # the canvas's 3D viewer, which is no input
        assert exported == template(name), name
        unreadable, note = page.evaluate(UNREADABLE)
        faults[name] = page.evaluate(UNTIDY) + page.evaluate(BROKEN) + unreadable + strays(page)
        faults[name] += [] if page.is_newest else inputs_out_of_reach(page)
        if letters(note) != letters(TEMPLATES[name]().note):
            faults[name].append("the note is cut off")
    assert {name: found for name, found in faults.items() if found} == {}
    assert our_complaints(page) == []


@pytest.mark.parametrize("page", ["classic", "newest nodes 2.0"], indirect=True)
@pytest.mark.parametrize("name", ["edit_one_view", "make_an_hdri"])
def test_a_template_stays_tidy_after_a_run_and_links_what_it_saved(server, page, name):
    open_workflow(page, name)

    outputs = server.wait(run(page)).values()
    wait_for_pictures(page)

    (file,) = (file["filename"] for each in outputs for file in each.get("files", ()))
    assert file in page.get_by_role("link", name=file).get_attribute("href")
    assert page.evaluate(UNTIDY) + page.evaluate(BROKEN) + our_complaints(page) == []


@pytest.mark.parametrize("page", ["classic", "newest nodes 2.0"], indirect=True)
def test_the_words_of_a_job_find_its_node_on_the_first_screen(page):
    page.evaluate("app.extensionManager.command.execute('Workspace.SearchBox.Toggle')")

    for word, title in WORDS.items():
        page.locator("[role=dialog] input").first.fill(word)
        page.wait_for_timeout(400)
        results = page.locator("[role=dialog] [role=option]").all_inner_texts()[:10]
        assert any(title in text for text in results), (word, results)
    page.keyboard.press("Escape")
    settle(page)


def test_the_shelf_is_in_order_and_each_template_has_its_note_thumbnail_and_downloads(server):
    assert server.call("/workflow_templates")["My-Omni.Pano"] == list(SHELF.values())
    for name, title in SHELF.items():
        workflow = workflow_of(name)
        kinds = [part["type"] for part in workflow["nodes"]]
        assert "panorama" in title.lower() and (WORKFLOWS / f"{title}.jpg").is_file()
        assert kinds.count("MarkdownNote") == 1
        inner = (
            n for g in workflow.get("definitions", {}).get("subgraphs", ()) for n in g["nodes"]
        )
        for part in (n for n in (*workflow["nodes"], *inner) if "OmniPano" not in n["type"]):
            files = {v for v in part.get("widgets_values") or () if str(v).endswith(".safetensors")}
            offered = {model["name"] for model in part["properties"].get("models", ())}
            assert files - offered <= {"dit360.safetensors"}  # whose page the note links to
