// Puts a viewer on Preview, Load, Save and Save Tour. Its own code loads with the first of them.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";
import { commit, retract } from "./history.mjs";
import { chain, keepElement, memoryOf, widgetOf } from "./nodes.mjs";
import { urlOf } from "./notes.mjs";

const LOOSE = { yaw: 0, pitch: 0, roll: 0, fov: 100, width: 4, height: 3, fps: 12, time: 0, strokes: "" };
const HEIGHTS = { OmniPanoPreview: 300, OmniPanoSaveTour: 400 };
const showers = new WeakMap(); // node -> the function that shows an output
const onShow = new WeakMap(); // node -> that output
const copied = new Map(); // outputs, by the values of nodes that may be pasted

export const showOutput = (node, output) => showers.get(node)?.(output);

/** The node's widgets hold the view. An angle that is wired in is known from the last run. */
function hostOnWidgets(node) {
  const wired = (name) => node.graph && node.isInputConnected(node.findInputSlot(name));
  const own = (name) => widgetOf(node, name).value;
  const strokes = widgetOf(node, "strokes");
  strokes.hidden = strokes.options.hidden = true;
  return {
    paints: true,
    get: (name) => (wired(name) ? onShow.get(node)?.camera?.[0][name] : null) ?? own(name),
    set: (name, value) => wired(name) || (widgetOf(node, name).value = value),
    aims: () => Boolean(node.graph) && (node.isOutputConnected(0) || node.isOutputConnected(1)),
    commit,
    retract: (name, value) => retract(node, widgetOf(node, name), value),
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

/** Gives a promise of the viewer. */
export function addViewer(node) {
  const element = document.createElement("div");
  const height = HEIGHTS[node.comfyClass] ?? 220;
  element.style.cssText = `min-height: ${height - 20}px; height: 100%`;
  const options = { getMinHeight: () => height, hideOnZoom: false, serialize: false };
  node.addDOMWidget("viewer", "omnipano_viewer", element, options).serialize = false;
  node.setSize([Math.max(node.size[0], 1.6 * height), node.computeSize()[1] + 40]);

  element.addEventListener("dragover", () => (app.dragOverNode = node)); // it hides the canvas

  const host = {
    ...(widgetOf(node, "strokes") ? hostOnWidgets(node) : looseHost(node)),
    url: urlOf,
    redraw: () => node.setDirtyCanvas(true),
    forget: () => onShow.delete(node),
  };
  const viewer = import("./viewer/viewer.mjs").then(({ Viewer }) => new Viewer(element, host));
  viewer.catch((error) => (element.textContent = `The viewer didn't load: ${error}`));
  const memory = memoryOf(node, "viewer");
  const show = (output, fresh = false) => {
    if (!output?.panoramas && !output?.failure) return;
    if (node.graph) memory.set(output);
    onShow.set(node, output);
    viewer.then((it) => it.show(output, fresh));
  };
  showers.set(node, show);
  const signature = (data) => `${app.rootGraph?.id}${data.type}${JSON.stringify(data.widgets_values)}`;
  chain(node, "onExecuted", (output) => show(output, true));
  chain(node, "onSerialize", (data) => onShow.has(node) && copied.set(signature(data), onShow.get(node)));
  chain(node, "onConfigure", (data) => (node.pastedOutput = copied.get(signature(data))));
  chain(node, "onGraphConfigured", () => show(memory.get()));
  keepElement(node, element, "viewer");
  chain(node, "onRemoved", () => viewer.then((it) => it.stop()));
  chain(node, "onAdded", () => viewer.then((it) => (it.start(), onShow.has(node) || show(node.pastedOutput))));
  return viewer;
}

/** Do something four times a second, while the node is in a graph. */
export function poll(node, action) {
  let timer;
  chain(node, "onAdded", () => (clearInterval(timer), (timer = setInterval(action, 250))));
  chain(node, "onRemoved", () => clearInterval(timer));
}

/** Show Load's picture as soon as it is chosen, by whatever means. */
export function followChoice(node) {
  let shown;
  const follow = async () => {
    const image = widgetOf(node, "image").value;
    if (image === shown || typeof image !== "string") return;
    shown = image;
    const reply = await api.fetchApi(`/omnipano/look?${new URLSearchParams({ image })}`);
    const output = reply.ok ? await reply.json() : { failure: await reply.text() };
    if (image === shown) showOutput(node, { ...output, image });
  };
  poll(node, follow); // the Mask Editor sets the widget's value and calls nothing
  chain(widgetOf(node, "image"), "callback", () => (shown = null));
}

/** The Load whose file reaches a Preview just as Load's own viewer shows it, if there is one. */
function loadBefore(preview) {
  const sourceOf = (node) => node.graph && node.getInputNode(0);
  let source = sourceOf(preview);
  while (source?.type === "Reroute") source = sourceOf(source);
  const isPlain = source?.comfyClass === "OmniPanoLoad" && widgetOf(source, "open_as").value === "image";
  return isPlain ? source : null;
}

/** Show a Preview the file of the Load that feeds it, until a run of that file gives it more. */
export function followLoad(node) {
  const lastRun = memoryOf(node, "file");
  chain(node, "onExecuted", () => {
    const load = loadBefore(node);
    lastRun.set(load && widgetOf(load, "image").value);
  });
  poll(node, () => {
    const load = loadBefore(node);
    const [file, own] = [onShow.get(load), onShow.get(node)];
    if (!file || file === own || file.image !== widgetOf(load, "image").value) return;
    const showsItsRun = own?.camera && lastRun.get() === file.image;
    if (!showsItsRun) showOutput(node, file);
  });
}
