// Panorama Controls: the button that finishes a draft, and the state of the nodes that subgraphs hide.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";
import { chain, keepElement, memoryOf, nodeAt, widgetOf } from "./nodes.mjs";

const HEIGHT = 250;
const RECENT_RUNS = 100;
const [PLAIN, DOUBT, FAILURE] = ["var(--input-text, #ddd)", "#ffcc80", "#ff8a80"];
const panels = new WeakMap(); // node -> its Status

/** A line of progress, what each hidden node has said, and the picture as it forms. */
class Status {
  constructor(node) {
    this.element = Object.assign(document.createElement("div"), { className: "omnipano-status" });
    this.element.style.cssText = `display: flex; flex-direction: column; gap: 4px; contain: size;
      min-height: ${HEIGHT - 20}px; height: 100%; font: 13px sans-serif; color: ${PLAIN}`;
    this.element.innerHTML = `<b></b><progress value="0" style="width: 100%; flex: none"></progress>
      <div style="flex: 1; overflow: auto; white-space: pre-line; overflow-wrap: anywhere"></div>`;
    [this.stage, this.bar, this.text] = this.element.children;
    this.picture = Object.assign(new Image(), { draggable: false });
    this.picture.style.cssText = "max-height: 45%; object-fit: contain";
    this.memory = memoryOf(node, "status");
    this.show({ stage: "Press Run", lines: {} });
  }

  show(state) {
    this.state = state;
    this.stage.textContent = state.stage;
    const paragraph = ({ text, colour }) => {
      const line = Object.assign(document.createElement("div"), { textContent: text });
      line.style.color = colour;
      return line;
    };
    // The newest first, since only the top is in view.
    this.text.replaceChildren(...Object.values(state.lines).reverse().map(paragraph));
  }

  update(changes) {
    this.show({ ...this.state, ...changes });
    this.memory.set(this.state);
  }

  report(id, text, colour = PLAIN) {
    if (text) this.update({ lines: { ...this.state.lines, [`node ${id}`]: { text, colour } } });
  }

  progress(stage, share) {
    this.update({ stage });
    this.bar.value = share;
  }

  preview(blob) {
    URL.revokeObjectURL(this.picture.src);
    if (!blob) return this.picture.remove();
    this.picture.src = URL.createObjectURL(blob);
    this.element.append(this.picture);
  }
}

/** The seed of this workflow's last picture. The server's history has it, whichever tab was open. */
async function lastSeed(node) {
  const reply = await api.fetchApi(`/history?max_items=${RECENT_RUNS}`);
  const isOwn = ({ prompt: [, , graph, extra], status }) =>
    status.status_str === "success" &&
    extra.extra_pnginfo?.workflow?.id === app.rootGraph.id &&
    graph[node.id]?.class_type === node.comfyClass;
  return Object.values(await reply.json()).findLast(isOwn)?.prompt[2][node.id].inputs.seed;
}

/** Run that seed with every pass, and leave the controls as they were. */
async function finish(node) {
  const seed = await lastSeed(node);
  if (typeof seed !== "number") {
    const detail = "There is no picture to finish yet. Turn on draft, and press Run.";
    app.extensionManager.toast.add({ severity: "info", summary: "No seed to keep", detail, life: 5000 });
    return;
  }
  const [seedWidget, draft] = ["seed", "draft"].map((name) => widgetOf(node, name));
  const [control] = seedWidget.linkedWidgets;
  const before = [draft.value, control.value];
  [seedWidget.value, draft.value, control.value] = [seed, false, "fixed"];
  try {
    await app.queuePrompt(0);
  } finally {
    [draft.value, control.value] = before;
    control.afterQueued?.({});
    node.setDirtyCanvas(true);
  }
}

export function addControls(node) {
  const status = new Status(node);
  panels.set(node, status);
  const onClick = () => finish(node);
  node.addWidget("button", "finish with the last seed", "", onClick, { serialize: false }).serialize = false;
  const options = { getMinHeight: () => HEIGHT, hideOnZoom: false, serialize: false };
  node.addDOMWidget("status", "omnipano_status", status.element, options).serialize = false;
  node.setSize([Math.max(node.size[0], 330), node.computeSize()[1]]);
  chain(node, "onExecuted", ({ note }) => status.report(node.id, note[0]));
  chain(node, "onGraphConfigured", () => status.show(status.memory.get() ?? status.state));
  keepElement(node, status.element, "status");
}

const titleOf = (id) => nodeAt(id)?.title ?? "";
const isHidden = (id) => String(id).includes(":");

function on(event, handle) {
  api.addEventListener(event, ({ detail }) => {
    for (const node of app.rootGraph.nodes) if (panels.has(node)) handle(panels.get(node), detail);
  });
}

on("execution_start", (status) => status.update({ stage: "Starting", lines: {} }));
on("executing", (status, id) => id && status.progress(titleOf(id), 0));
on("progress", (status, { node, value, max }) => status.progress(`${titleOf(node)}: ${value} of ${max}`, value / max));
on("b_preview_with_metadata", (status, { blob }) => status.preview(blob));
on("omnipano.note", (status, { node, text }) => isHidden(node) && status.report(node, `${titleOf(node)}: ${text}`));
on("executed", (status, { display_node: node, output }) => {
  const [text] = output?.note ?? [];
  if (text && isHidden(node)) status.report(node, `${titleOf(node)}: ${text}`, output.doubts ? DOUBT : PLAIN);
});
on("execution_success", (status) => {
  status.progress("Done", 1);
  status.preview();
});
on("execution_interrupted", (status) => (status.progress("Cancelled", 0), status.preview()));
on("execution_error", (status, { node_id: id, exception_message: message }) => {
  status.progress(`${titleOf(id)} failed`, 0);
  status.report("error", message.trim(), FAILURE);
  status.preview();
});
