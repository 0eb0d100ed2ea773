// Puts a viewer on Preview, Load and Save. Its own code loads with the first of them.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";
import { chain, memoryOf, urlOf } from "./notes.mjs";

const LOOSE = { yaw: 0, pitch: 0, roll: 0, fov: 100, width: 4, height: 3, fps: 12, strokes: "" };
const showers = new WeakMap(); // node -> the function that shows an output
const copied = new Map(); // outputs, by the values of nodes that may be pasted

export const widgetOf = (node, name) => node.widgets?.find((widget) => widget.name === name);
export const showOutput = (node, output) => showers.get(node)?.(output);

/** The node's widgets hold the view. An angle that is wired in is known from the last run. */
function hostOnWidgets(node, lastOutput) {
  const wired = (name) => node.graph && node.isInputConnected(node.findInputSlot(name));
  const own = (name) => widgetOf(node, name).value;
  const strokes = widgetOf(node, "strokes");
  strokes.hidden = strokes.options.hidden = true;
  return {
    paints: true,
    get: (name) => (wired(name) ? lastOutput()?.camera?.[0][name] : null) ?? own(name),
    set: (name, value) => wired(name) || (widgetOf(node, name).value = value),
    aims: () => Boolean(node.graph) && (node.isOutputConnected(0) || node.isOutputConnected(1)),
    commit() {
      const history = app.extensionManager.workflow?.activeWorkflow?.changeTracker;
      (history?.captureCanvasState ?? history?.checkState)?.call(history); // it has had both names
    },
  };
}

/** Looking around in Load or Save changes nothing in the graph. */
function looseHost(node) {
  const state = { ...LOOSE };
  node.hideOutputImages = true;
  chain(node, "addCustomWidget", (widget) => {
    if (widget.name === "$$canvas-image-preview") widget.hidden = true;
  });
  return {
    paints: false,
    get: (name) => state[name],
    set: (name, value) => (state[name] = value),
    aims: () => false,
    commit() {},
  };
}

export function addViewer(node) {
  const element = document.createElement("div");
  const height = node.comfyClass === "OmniPanoPreview" ? 300 : 220;
  element.style.cssText = `min-height: ${height - 20}px; height: 100%`;
  const options = { getMinHeight: () => height, hideOnZoom: false, serialize: false };
  node.addDOMWidget("viewer", "omnipano_viewer", element, options).serialize = false;
  node.setSize([Math.max(node.size[0], 1.6 * height), node.computeSize()[1] + 40]);

  element.addEventListener("dragover", () => (app.dragOverNode = node)); // it hides the canvas

  let last;
  const host = {
    ...(widgetOf(node, "strokes") ? hostOnWidgets(node, () => last) : looseHost(node)),
    url: urlOf,
    redraw: () => node.setDirtyCanvas(true),
  };
  const viewer = import("./viewer/viewer.mjs").then(({ Viewer }) => new Viewer(element, host));
  viewer.catch((error) => (element.textContent = `The viewer didn't load: ${error}`));
  const memory = memoryOf(node, "viewer");
  const show = (output, fresh = false) => {
    if (!output?.panoramas && !output?.failure) return;
    if (node.graph) memory.set(output);
    last = output;
    viewer.then((it) => it.show(output, fresh));
  };
  showers.set(node, show);
  const signature = (data) => `${app.rootGraph?.id}${data.type}${JSON.stringify(data.widgets_values)}`;
  chain(node, "onExecuted", (output) => show(output, true));
  chain(node, "onSerialize", (data) => last && copied.set(signature(data), last));
  chain(node, "onConfigure", (data) => (node.pastedOutput = copied.get(signature(data))));
  chain(node, "onGraphConfigured", () => show(memory.get()));
  // After an undo, Nodes 2.0 leaves the old node's element on the page, in place of the new one's.
  chain(node, "onRemoved", () => {
    element.dataset.omnipanoWas = node.id;
    viewer.then((it) => it.stop());
  });
  chain(node, "onAdded", () => {
    document.querySelector(`[data-omnipano-was="${CSS.escape(node.id)}"]`)?.replaceWith(element);
    viewer.then((it) => (it.start(), last || show(node.pastedOutput)));
  });
}

/** Show Load's picture as soon as it is chosen, by whatever means. */
export function followChoice(node) {
  let shown, timer;
  const follow = async () => {
    const image = widgetOf(node, "image").value;
    if (image === shown || typeof image !== "string") return;
    shown = image;
    const reply = await api.fetchApi(`/omnipano/look?${new URLSearchParams({ image })}`);
    const output = reply.ok ? await reply.json() : { failure: await reply.text() };
    if (image === shown) showOutput(node, output);
  };
  // The Mask Editor sets the widget's value and calls nothing.
  chain(node, "onAdded", () => (clearInterval(timer), (timer = setInterval(follow, 250))));
  chain(node, "onRemoved", () => clearInterval(timer));
  chain(widgetOf(node, "image"), "callback", () => (shown = null));
}
