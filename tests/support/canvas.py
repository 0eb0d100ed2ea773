"""The real frontend in Chromium."""

import re
from urllib.parse import unquote, urlsplit

from harness.environment import NEWEST_FRONTEND
from harness.programs import chromium_path

COUNT_CONTEXTS = """
window.contexts = new Set();
const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
  if (kind.startsWith("webgl") && window.noWebGL) return null;
  const context = getContext.call(this, kind, ...rest);
  if (context && kind.startsWith("webgl")) contexts.add(context);
  return context;
};
"""
STRAYS = """() => {
  const { canvas, ds, graph } = app.canvas;
  const corner = canvas.getBoundingClientRect();
  const onScreen = (x, y, width, height) => new DOMRect(
    corner.x + (x + ds.offset[0]) * ds.scale, corner.y + (y + ds.offset[1]) * ds.scale,
    width * ds.scale, height * ds.scale);
  const holds = (box, x, y) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
  // The node's body, and the rows of its sockets and other widgets.
  const placesOf = (node, widget) => {
    const drawn = document.querySelector(`[data-node-id="${node.id}"]`);
    if (drawn) {
      const rows = [...drawn.querySelectorAll(".lg-slot, .lg-node-widget")];
      const others = rows.filter((row) => !row.contains(widget.element));
      return [drawn, ...others].map((it) => it.getBoundingClientRect());
    }
    if (node.graph !== graph || node.collapsed) return [new DOMRect()];
    const [[x, y], [width, height]] = [node.pos, node.size];
    const others = node.widgets.filter((it) => it !== widget && node.isWidgetVisible(it));
    const rows = others.map((it) => onScreen(x, y + it.y + 1, width, it.computedHeight - 2));
    const sockets = onScreen(x, y, width, 20 * node.outputs.length);
    return [onScreen(x, y, width, height), sockets, ...rows];
  };
  const nodes = [app.rootGraph, ...app.rootGraph.subgraphs.values()].flatMap((it) => it.nodes);
  const ours = nodes.flatMap((node) => (node.widgets ?? [])
    .filter((widget) => widget.type.startsWith("omnipano") && widget.element?.isConnected)
    .map((widget) => ({ node, widget, holder: widget.element.parentElement })));
  const found = new Set();
  for (const it of document.querySelectorAll(".omnipano-note, .omnipano-viewer"))
    if (it.offsetParent && !ours.some(({ widget }) => widget.element === it))
      found.add(`${it.className}, which no node has room for`);
  for (const { node, widget, holder } of ours) {
    const [body, ...rows] = placesOf(node, widget);
    for (const part of [holder, ...holder.querySelectorAll("*")]) {
      const { left, top, width, height } = part.getBoundingClientRect();
      const spots = (start, length) => [start + 2, start + length / 2, start + length - 2];
      for (const x of spots(left, width)) for (const y of spots(top, height)) {
        const isAstray = !holds(body, x, y) || rows.some((row) => holds(row, x, y));
        if (width && height && isAstray && holder.contains(document.elementFromPoint(x, y)))
          found.add(`${widget.name} of ${node.title}`);
      }
    }
  }
  return [...found];
}"""


def launch(playwright):
    flags = ["--disable-background-networking", "--disable-component-update"]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    # With no GPU, Chromium's own software drawing is quicker than its emulated GPU.
    flags += ["--disable-gpu-compositing", "--disable-gpu-rasterization"]
    flags += ["--disable-accelerated-2d-canvas"]
    return playwright.chromium.launch(
        executable_path=chromium_path(), args=[*flags, "--enable-unsafe-swiftshader"]
    )


def serve_newest(route):
    """The newest frontend's files, in place of those that the server has."""
    name = urlsplit(route.request.url).path.strip("/") or "index.html"
    file = NEWEST_FRONTEND / "comfyui_frontend_package" / "static" / unquote(name)
    return route.fulfill(path=file) if file.is_file() else route.fallback()


def export(page, workflow=None):
    """Open a workflow, or keep the one that is open, and give the prompt that the canvas makes."""
    if workflow:
        page.evaluate("async (workflow) => { await app.loadGraphData(workflow) }", workflow)
    prompt = page.evaluate("async () => (await app.graphToPrompt()).output")
    for part in prompt.values():  # a subgraph's number stands before those of its nodes
        links = {key: value for key, value in part["inputs"].items() if isinstance(value, list)}
        part["inputs"] |= {key: [own.split(":")[-1], slot] for key, (own, slot) in links.items()}
    return {number.split(":")[-1]: part for number, part in prompt.items()}


def open_canvas(browser, server, nodes_2=False, newest=False, size=(1400, 1100)):
    settings = {"Comfy.TutorialCompleted": True, "Comfy.Minimap.Visible": False}
    server.call("/settings", {**settings, "Comfy.VueNodes.Enabled": nodes_2})
    viewport = {"width": size[0], "height": size[1]}
    # With no GPU, every frame of the frontend's own animations is drawn in software.
    page = browser.new_page(viewport=viewport, reduced_motion="reduce")
    page.set_default_timeout(120_000)
    page.add_init_script(COUNT_CONTEXTS)
    if newest:  # a page that is handed over counts as foreign to its own server
        page.context.grant_permissions(["local-network-access"], origin=server.url)
        page.route(re.compile(rf"{server.url}/(?!api/|extensions/|internal/)"), serve_newest)
    page.goto(server.url)
    page.wait_for_function("() => window.app?.extensionManager?.workflow?.activeWorkflow")
    page.wait_for_function("() => LiteGraph.registered_node_types.OmniPanoLoad")
    page.wait_for_function("() => !app.extensionManager.spinner")
    page.set_default_timeout(30_000)
    return page


def load(page, graph):
    """Open an API graph, with node "2" in a free corner at its natural scale."""
    page.evaluate(
        """async (graph) => {
          // An input that a graph leaves out would keep its value from the page's last graph.
          for (const { class_type, inputs } of Object.values(graph))
            for (const it of Object.values(LiteGraph.getNodeType(class_type).nodeData.inputs)) {
              const usual = it.default ?? it.options?.[0];
              if (usual !== undefined) inputs[it.name] ??= usual;
            }
          await app.loadApiJson(graph, "test");
          app.graph.nodes.forEach((node, k) => (node.pos = [1500, 200 * k]));
          app.graph.getNodeById(2).pos = [150, 160];
          Object.assign(app.canvas.ds, { scale: 1, offset: [0, 0] });
          app.canvas.setDirty(true, true);
        }""",
        graph,
    )


def run(page):
    """Press Run, and wait for the end."""
    ending = page.evaluate(
        """() => new Promise((resolve) => {
          for (const name of ["execution_success", "execution_error"])
            app.api.addEventListener(name, (event) => resolve(event.detail), { once: true });
          // The newest frontend drops a result that comes before the reply to /prompt, as one from
          // so small a graph may. So results are held back until then.
          const { socket } = app.api, held = [];
          const hold = (event) => (event.stopImmediatePropagation(), held.push(event.data));
          socket.addEventListener("message", hold, { capture: true });
          app.queuePrompt(0).finally(() => {
            socket.removeEventListener("message", hold, { capture: true });
            for (const data of held) socket.dispatchEvent(new MessageEvent("message", { data }));
          });
          setTimeout(() => resolve({ exception_message: "The prompt never ended." }), 120000);
        })"""
    )
    assert "exception_message" not in ending, ending["exception_message"]
    return ending["prompt_id"]


def settle(page):
    page.evaluate(
        "async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame) }"
    )


def wait_for_pictures(page, allowed="\0"):
    """Until each viewer shows a picture, or else a notice that starts as `allowed`."""
    page.wait_for_function(
        """(allowed) => app.graph.nodes.flatMap((node) => node.widgets ?? [])
          .filter((widget) => widget.type === "omnipano_viewer")
          .map((widget) => widget.element.querySelector(".notice"))
          .every((it) => it && (!it.textContent || it.textContent.startsWith(allowed)))""",
        arg=allowed,
    )
    settle(page)


def strays(page):
    """Our elements in view that take the mouse outside their node, or on its other inputs."""
    page.evaluate("app.canvas.draw(true, true)")
    settle(page)
    return page.evaluate(STRAYS)
