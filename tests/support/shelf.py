"""Templates in the real canvas, and the real mouse on their inputs."""

import json

from support.paths import WORKFLOWS
from templates import SHELF

# As the list of templates does it, but with no card of missing models over the nodes.
# Each gets a new name, or the newest frontend would put it in the last one's tab and view.
OPEN = """async (workflow) => {
  const options = { openSource: "template", skipAssetScans: true };
  await app.loadGraphData(workflow, true, true, crypto.randomUUID(), options);
}"""
SET = """([title, values]) => {
  const { widgets } = app.graph.nodes.find((node) => node.title === title);
  for (const [name, value] of Object.entries(values))
    widgets.find((widget) => widget.name === name).value = value;
}"""
# Each input that is on show, with its middle and a test of whether a press has landed on it.
LIST_INPUTS = """() => {
  const { ds, graph, canvas } = app.canvas;
  app.canvas.draw(true, true);  // which gives each widget its place
  const middle = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2, takes: ({ target }) => element.contains(target) };
  };
  const drawn = (node, widget) => ({
    x: (node.pos[0] + node.size[0] / 2 + ds.offset[0]) * ds.scale,
    y: (node.pos[1] + widget.y + 10 + ds.offset[1]) * ds.scale,
    takes: (event) => {
      const [x, y] = app.canvas.convertEventToCanvasOffset(event);
      return event.target === canvas && graph.getNodeOnPos(x, y)?.getWidgetOnPos(x, y) === widget;
    },
  });
  window.inputs = graph.nodes.filter((node) => node.type !== "MarkdownNote").flatMap((node) => {
    const rows = document.querySelector(`[data-node-id="${node.id}"]`)?.querySelectorAll(
      ".lg-node-widget, [data-testid=node-widget]");
    const named = (name, place) => ({ title: node.title, name, ...place });
    if (rows) return [...rows].filter((row) => row.lastElementChild.offsetHeight).map((row) =>
      named(row.innerText.split("\\n")[0], middle(row.lastElementChild)));
    return (node.widgets ?? [])
      .filter((widget) => node.isWidgetVisible(widget) && !widget.computedDisabled)
      .filter((widget) => widget.type !== "load3D")  // the canvas's 3D viewer, which is no input
      .map((it) => named(it.name, it.element ? middle(it.element) : drawn(node, it)));
  });
  return inputs.map(({ title, name, x, y }) => ({ title, name, x, y }));
}"""
# A press goes no further than this, or each would open a menu or a file chooser.
CATCH_PRESSES = """() => {
  window.presses = [];
  window.catching = new AbortController();
  const types = "pointerdown pointerup pointermove pointerover mousedown mouseup mousemove click";
  for (const type of types.split(" ")) addEventListener(type, (event) => {
    event.stopImmediatePropagation();
    event.preventDefault();
    if (type === "pointerdown") presses.push(inputs[presses.length].takes(event));
  }, { capture: true, signal: catching.signal });
}"""


def workflow_of(name):
    return json.loads((WORKFLOWS / f"{SHELF[name]}.json").read_bytes())


def open_workflow(page, name):
    page.evaluate(OPEN, workflow_of(name))


def set_inputs(page, title, /, **values):
    page.evaluate(SET, [title, values])


def press(page, title, name):
    """Click on an input of a node."""
    inputs = page.evaluate(LIST_INPUTS)
    (place,) = (each for each in inputs if (each["title"], each["name"]) == (title, name))
    page.mouse.click(place["x"], place["y"])


def inputs_out_of_reach(page):
    """Click on every input, and name those where something else got the click."""
    inputs = page.evaluate(LIST_INPUTS)
    page.evaluate(CATCH_PRESSES)
    for each in inputs:
        page.mouse.click(each["x"], each["y"])
    landed = page.evaluate("() => (catching.abort(), presses)")
    assert len(inputs) >= 5
    missed = (each for each, has_landed in zip(inputs, landed, strict=True) if not has_landed)
    return [f"{each['name']} of {each['title']}" for each in missed]
