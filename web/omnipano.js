// ComfyUI loads this with every page, so it only adds the widgets. The viewer loads on first use.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";

const REPORTERS = [
  [/^OmniPanoDataset/, 150],
  [/^OmniPano(WrapModel|AddPair|ReviewDataset|\w+Trainer)$/, 70],
  [/^OmniPano(Save|Reproject|Repaint|Camera|InsertView|FindView)$/, 0],
];
const viewers = new WeakMap(); // node -> promise of its viewer
const notes = new WeakMap(); // node -> the function that sets its note

function chain(object, name, after) {
  const original = object[name];
  object[name] = function (...values) {
    const result = original?.apply(this, values);
    after(...values);
    return result;
  };
}

const widgetOf = (node, name) => node.widgets.find((widget) => widget.name === name);

function addViewer(node) {
  const element = document.createElement("div");
  element.style.cssText = "min-height: 240px; height: 100%";
  const options = { getMinHeight: () => 260, hideOnZoom: false, serialize: false };
  node.addDOMWidget("viewer", "omnipano_viewer", element, options).serialize = false;
  const strokes = widgetOf(node, "strokes");
  strokes.hidden = strokes.options.hidden = true;
  node.setSize([Math.max(node.size[0], 480), node.computeSize()[1] + 80]);

  const host = {
    get: (name) => widgetOf(node, name).value,
    set: (name, value) => (widgetOf(node, name).value = value),
    aims: () => node.outputs.slice(0, 2).some((output) => output.links?.length),
    url: (file) => api.apiURL(`/view?${new URLSearchParams(file)}`),
    redraw: () => node.setDirtyCanvas(true),
    commit() {
      const history = app.extensionManager.workflow?.activeWorkflow?.changeTracker;
      (history?.captureCanvasState ?? history?.checkState)?.call(history); // it has had both names
    },
  };
  const viewer = import("./viewer/viewer.mjs").then(({ Viewer }) => new Viewer(element, host));
  viewer.catch((error) => (element.textContent = `The viewer didn't load: ${error}`));
  viewers.set(node, viewer);
  chain(node, "onExecuted", (output) => viewer.then((it) => it.show(output)));
  // After an undo, Nodes 2.0 leaves the old node's element on the page, in place of the new one's.
  chain(node, "onRemoved", () => {
    element.dataset.omnipanoWas = node.id;
    viewer.then((it) => it.stop());
  });
  chain(node, "onAdded", () => {
    document.querySelector(`[data-omnipano-was="${CSS.escape(node.id)}"]`)?.replaceWith(element);
    viewer.then((it) => it.start());
  });
}

// The stock button offers only the formats that a browser can show.
function addDeepUpload(node) {
  const upload = async (file) => {
    const body = new FormData();
    body.append("image", file);
    const reply = await api.fetchApi("/upload/image", { method: "POST", body });
    if (!reply.ok) {
      const detail = `${reply.statusText}. Copy ${file.name} into ComfyUI's input folder instead.`;
      app.extensionManager.toast.add({ severity: "error", summary: "Upload failed", detail });
      return;
    }
    const { name } = await reply.json();
    const list = widgetOf(node, "image");
    if (!list.options.values.includes(name)) list.options.values.push(name);
    list.value = name;
    list.callback?.(name);
  };
  const choose = () => {
    const input = document.createElement("input");
    Object.assign(input, { type: "file", accept: ".exr,.hdr,.tif,.tiff,.avif,.insp" });
    input.onchange = () => upload(input.files[0]);
    input.click();
  };
  const button = node.addWidget("button", "upload EXR, HDR or TIFF", "", choose, {
    serialize: false,
  });
  button.serialize = false;
}

// The Mask Editor swaps the picture for a copy with no tags, so the original's name is kept.
function rememberOriginal(node) {
  const [image, original] = ["image", "tags_from"].map((name) => widgetOf(node, name));
  const isCopy = () => /(^|[\\/])clipspace-/.test(image.value);
  const follow = () => isCopy() || (original.value = image.value);
  original.hidden = original.options.hidden = true;
  original.serializeValue = () => (isCopy() ? original.value : "");
  chain(image, "callback", follow);
  chain(node, "onConfigure", follow);
  follow();
}

// Shows what the node reports. With a height of 0, it takes room only while it has something to say.
// The browser's tab keeps the text, so it outlives a reload and stays out of saved workflows.
function addNote(node, height) {
  const element = document.createElement("div");
  element.style.cssText = "font: 11px sans-serif; color: var(--input-text, #ddd); overflow: auto";
  element.style.whiteSpace = "pre-line";
  const room = () => height || (element.textContent ? 64 : 0);
  const options = { getMinHeight: room, getMaxHeight: room, serialize: false };
  node.addDOMWidget("note", "omnipano_note", element, options).serialize = false;
  const key = () => `omnipano:${node.graph?.id}:${node.id}`;
  const show = (text) => {
    element.textContent = text;
    if (text) node.setSize([node.size[0], Math.max(node.size[1], node.computeSize()[1])]);
  };
  notes.set(node, (text) => (show(text), sessionStorage.setItem(key(), text)));
  chain(node, "onExecuted", ({ note }) => notes.get(node)(note?.[0] ?? ""));
  chain(node, "onGraphConfigured", () => show(sessionStorage.getItem(key()) ?? ""));
}

// An id such as 12:3 leads through subgraphs.
function nodeAt(id) {
  const inside = (node, own) => node?.subgraph?.getNodeById(own);
  return String(id).split(":").reduce(inside, { subgraph: app.rootGraph });
}

// Or a run that fails would leave the last one's success on show.
api.addEventListener("executing", ({ detail }) => notes.get(nodeAt(detail))?.(""));
api.addEventListener("omnipano.note", ({ detail }) => notes.get(nodeAt(detail.node))?.(detail.text));

function addFolderUpload(node, name) {
  const choose = () => {
    const input = Object.assign(document.createElement("input"), { type: "file" });
    input.webkitdirectory = true;
    input.onchange = async () =>
      (await import("./training.mjs")).uploadFolder(widgetOf(node, name), input.files, notes.get(node));
    input.click();
  };
  node.addWidget("button", `upload ${name}`, "", choose, { serialize: false }).serialize = false;
}

function addPairs(node) {
  const element = document.createElement("div");
  element.style.cssText = `display: grid; grid-template-columns: 1fr 1fr; gap: 6px; overflow: auto;
    align-content: start; font: 11px sans-serif; color: var(--input-text, #ddd)`;
  const options = { getMinHeight: () => 380, hideOnZoom: false, serialize: false };
  node.addDOMWidget("pairs", "omnipano_pairs", element, options).serialize = false;
  chain(node, "onExecuted", async ({ sheet }) =>
    (await import("./training.mjs")).showPairs(element, sheet[0], notes.get(node)),
  );
}

app.registerExtension({
  name: "omnipano",
  nodeCreated(node) {
    if (node.comfyClass === "OmniPanoPreview") addViewer(node);
    if (node.comfyClass === "OmniPanoLoad") [addDeepUpload, rememberOriginal].forEach((f) => f(node));
    const [, height] = REPORTERS.find(([names]) => names.test(node.comfyClass)) ?? [];
    if (height !== undefined) addNote(node, height);
    if (node.comfyClass === "OmniPanoReviewDataset") addPairs(node);
    if (/^OmniPano(Dataset|\w+Trainer)/.test(node.comfyClass)) {
      const lists = ["folder", "results", "dataset"].filter((name) => widgetOf(node, name));
      lists.forEach((name) => addFolderUpload(node, name));
      chain(node, "onExecuted", () => app.refreshComboInNodes()); // to list what it has made
    }
  },
  // Coming back to a tab, or undoing, builds the nodes anew and restores their outputs this way.
  onNodeOutputsUpdated(outputs) {
    for (const [id, output] of Object.entries(outputs)) {
      const [own, inside] = id.split(":").reverse();
      const graph = inside ? app.graph.subgraphs?.get(inside) : app.graph;
      viewers.get(graph?.getNodeById(own))?.then((it) => it.show(output));
    }
  },
});
