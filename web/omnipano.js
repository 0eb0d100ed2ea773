// ComfyUI loads this with every page, so it only adds the widgets. The viewer loads on first use.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";
import { addFinishButton } from "./finish.mjs";
import { chain, keepElement, memoryOf, widgetOf } from "./nodes.mjs";
import { addNote, say } from "./notes.mjs";
import { addSheet } from "./sheet.mjs";
import { addStatus } from "./status.mjs";
import { presentTemplate } from "./templates.mjs";
import { addTourEditor } from "./tours.mjs";
import { addViewer, followChoice, followLoad, showOutput } from "./viewers.mjs";

// The nodes that report, and the height that each keeps for it.
const REPORTERS = [
  [/^Dataset/, 150],
  [/^(WrapModel|AddPair|ReviewDataset|\w+Trainer)$/, 70],
  [/^(Save|SaveTour|Heal|Level|Stabilise|LoadFolder|Balance|ExpandHDR|SplitViews|Stereo|Scene)$/, 56],
  [/^(Reproject|Repaint|Camera|ExtractView|InsertView|FindView|OmniLoader|OmniSampler|DepthHint|Load|ToneMap|TileSphere|MergeTiles|Hide|Upscale|WrapEncode)$/, 0],
];
const DEEP = /\.(exr|hdr|tiff?|avif|insp)$/i;

// The stock button, and a drop, take only the formats that a browser can show.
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
  node.addWidget("button", "upload EXR, HDR or TIFF", "", choose, { serialize: false }).serialize = false;
  const { onDragDrop } = node;
  node.onDragOver = (event) => [...(event.dataTransfer?.items ?? [])].some((it) => it.kind === "file");
  node.onDragDrop = (event, ...rest) => {
    const file = [...event.dataTransfer.files].find(({ name }) => DEEP.test(name));
    return file ? (upload(file), true) : onDragDrop?.call(node, event, ...rest);
  };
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

// A workflow from before `holds` has the upload button's value in its place.
function migrateHolds(node) {
  const holds = widgetOf(node, "holds");
  chain(node, "onConfigure", () => holds.options.values.includes(holds.value) || (holds.value = "auto"));
}

// A workflow from before `find_support` has no value for it, and means the disc of its `nadir`.
function migrateFindSupport(node) {
  chain(node, "onConfigure", ({ widgets_values: values }) => {
    if (typeof values?.[1] !== "boolean") widgetOf(node, "find_support").value = false;
  });
}

function addFolderUpload(node, name) {
  const choose = () => {
    if (node.isInputConnected(node.findInputSlot(name))) {
      const detail = `The ${name} comes through its wire. Disconnect that to upload one here.`;
      app.extensionManager.toast.add({ severity: "warn", summary: "Nothing was uploaded", detail });
      return;
    }
    const input = Object.assign(document.createElement("input"), { type: "file" });
    input.webkitdirectory = true;
    input.onchange = async () => {
      const { uploadFolder } = await import("./training.mjs");
      uploadFolder(widgetOf(node, name), input.files, (text) => say(node, text));
    };
    input.click();
  };
  node.addWidget("button", `upload ${name}`, "", choose, { serialize: false }).serialize = false;
}

function addPairs(node) {
  const element = document.createElement("div");
  element.style.cssText = `display: grid; grid-template-columns: 1fr 1fr; gap: 6px; overflow: auto;
    align-content: start; font: 11px sans-serif; color: var(--input-text, #ddd);
    contain: size; min-height: 360px`;
  const options = { getMinHeight: () => 380, hideOnZoom: false, serialize: false };
  node.addDOMWidget("pairs", "omnipano_pairs", element, options).serialize = false;
  const memory = memoryOf(node, "sheet");
  const onChange = ({ dataset, sheet, note }) => (memory.set({ dataset, sheet }), say(node, note));
  const review = import("./training.mjs").then(({ ReviewSheet }) => new ReviewSheet(element, onChange));
  chain(node, "onExecuted", async ({ sheet }) => (await review).show(sheet[0]));
  // A run waits for the words that are still being saved, so that it trains on them.
  const number = widgetOf(node, "sheet");
  number.serializeValue = async () => (await (await review).flush(), number.value);
  // A tab switch builds the node anew. The dataset may have changed since, so it is read again.
  chain(node, "onGraphConfigured", async () => {
    const last = memory.get();
    if (last) (await review).ask(last, { quiet: true });
  });
  keepElement(node, element, "pairs");
}

// Nodes 2.0 folds advanced inputs by itself. The classic canvas only hides them, and leaves a gap.
function foldAdvanced(node) {
  const advanced = (node.widgets ?? []).filter((widget) => widget.options?.advanced);
  if (!advanced.length) return;
  const fold = () => {
    for (const widget of advanced) {
      const slot = node.findInputSlot(widget.name);
      widget.advanced = slot < 0 || !node.graph || !node.isInputConnected(slot);
    }
  };
  const toggle = () => {
    const before = node.computeSize()[1];
    node.showAdvanced = !node.showAdvanced;
    node.setSize([node.size[0], node.size[1] + node.computeSize()[1] - before]);
  };
  const options = { serialize: false, canvasOnly: true };
  node.addWidget("button", "show or hide advanced inputs", "", toggle, options).serialize = false;
  node.getLayoutWidgets = () => node.widgets.filter((widget) => node.isWidgetVisible(widget));
  for (const event of ["onConnectionsChange", "onGraphConfigured"]) chain(node, event, fold);
  fold();
  node.setSize([node.size[0], node.computeSize()[1]]);
}

app.registerExtension({
  name: "omnipano",
  nodeCreated(node) {
    const [, kind] = node.comfyClass?.match(/^OmniPano(\w+)/) ?? [];
    if (!kind) return;
    foldAdvanced(node);
    if (kind === "Load")
      for (const add of [addDeepUpload, rememberOriginal, migrateHolds, followChoice]) add(node);
    if (/^(Preview|Load|Save)$/.test(kind)) addViewer(node);
    if (kind === "SaveTour") addTourEditor(node);
    if (kind === "Preview") followLoad(node);
    if (kind === "Heal") migrateFindSupport(node);
    const [, height] = REPORTERS.find(([names]) => names.test(kind)) ?? [];
    if (height !== undefined) addNote(node, height);
    if (kind === "Controls") for (const add of [addFinishButton, addStatus]) add(node);
    if (kind === "ReviewDataset") addPairs(node);
    if (/^(Dataset|LoadFolder|SaveTour|\w+Trainer)/.test(kind)) {
      const lists = ["folder", "results", "dataset"].filter((name) => widgetOf(node, name));
      lists.forEach((name) => addFolderUpload(node, name));
    }
    if (kind === "LoadFolder") addSheet(node);
    if (/^(Dataset|\w+Trainer)/.test(kind)) {
      chain(node, "onExecuted", () => app.refreshComboInNodes()); // to list what it has made
    }
  },
  afterConfigureGraph: presentTemplate,
  afterLoadGraph: presentTemplate, // in newer frontends, the graph is on the canvas only by then
  // Coming back to a tab, or undoing, builds the nodes anew and restores their outputs this way.
  onNodeOutputsUpdated(outputs) {
    for (const [id, output] of Object.entries(outputs)) {
      const [own, inside] = id.split(":").reverse();
      const graph = inside ? app.graph.subgraphs?.get(inside) : app.graph;
      showOutput(graph?.getNodeById(own), output);
    }
  },
});
