// What a node reports: its note, the cause of a refusal, and links to the files that it wrote.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";
import { chain, keepElement, memoryOf, nodeAt, setHidden } from "./nodes.mjs";

const TALLEST = 340; // of Load Folder's note, which scrolls beyond that
const GROWING = /^OmniPano(LoadFolder|Load|Save|SaveTour|Heal|Level|Stabilise|Balance|ExpandHDR|Stereo|Scene|ExtractView)$/; // to show all they say
const LINE_HEIGHT = 14;
const LETTER_WIDTH = 6;
const notes = new WeakMap(); // node -> the function that sets its note

export const urlOf = ({ filename, subfolder, type }) =>
  api.apiURL(`/view?${new URLSearchParams({ filename, subfolder, type })}`);

function linkTo(file) {
  const link = Object.assign(document.createElement("a"), { href: urlOf(file) });
  Object.assign(link, { textContent: file.filename, download: file.filename });
  link.style.cssText = "color: inherit; display: inline-block; text-decoration: underline";
  return link;
}

// A row breaks between words, and inside one that is longer than a row.
function rowsOf(line, letters) {
  let [rows, used] = [1, 0];
  for (const { length } of line.split(" ")) {
    if (used && used + length > letters) [rows, used] = [rows + 1, 0];
    rows += Math.floor(Math.max(0, length - 1) / letters);
    used += (length % letters || length) + 1;
  }
  return rows;
}

// The room that a text needs at a width. The element can't be measured while it is off the screen.
function heightOf(text, width) {
  const letters = Math.max(1, Math.floor((width - 20) / LETTER_WIDTH));
  return text.split("\n").reduce((sum, line) => sum + rowsOf(line, letters) * LINE_HEIGHT, 24);
}

// An older frontend lists only a subgraph's promoted widgets, and lays any other over its sockets.
function keepListed(node, widget) {
  if (node.widgets.includes(widget)) return;
  const listed = Object.getOwnPropertyDescriptor(node, "widgets");
  const get = () => [...new Set([...listed.get.call(node), widget])];
  Object.defineProperty(node, "widgets", { ...listed, get });
}

// With a height of 0, it takes room only while it has something to say.
export function addNote(node, height) {
  const element = Object.assign(document.createElement("div"), { className: "omnipano-note" });
  element.style.cssText = "font: 11px sans-serif; overflow: auto; white-space: pre-line";
  Object.assign(element.style, { contain: "size", overflowWrap: "anywhere" });
  const grows = GROWING.test(node.comfyClass);
  const usual = () => height || (element.textContent ? 64 : 0);
  const whole = () => Math.min(TALLEST, heightOf(element.textContent, node.size[0]));
  const room = () => Math.max(usual(), grows ? whole() : 0);
  const options = { getMinHeight: room, getMaxHeight: room, serialize: false };
  const widget = node.addDOMWidget("note", "omnipano_note", element, options);
  widget.serialize = false;
  keepListed(node, widget);
  keepElement(node, element, "note");
  // The canvas makes a widget with no height as tall as the window, where it would catch the mouse.
  const hideIfEmpty = () => setHidden(node, widget, !room());
  hideIfEmpty();
  const show = ({ text = "", files = [], failed = false }) => {
    const links = files.flatMap((file) => [linkTo(file), " "]);
    element.replaceChildren(...links, files.length && text ? `\n${text}` : text);
    hideIfEmpty();
    element.style.color = failed ? "#ff8a80" : "var(--input-text, #ddd)";
    element.style.minHeight = `${Math.max(0, room() - 20)}px`;
    if (element.textContent && node.size[1] < node.computeSize()[1])
      node.setSize([node.size[0], node.computeSize()[1]]);
    node.setDirtyCanvas(true); // the classic canvas moves and hides elements only when it draws
  };
  const memory = memoryOf(node, "note");
  notes.set(node, (note) => (show(note), memory.set(note)));
  chain(node, "onExecuted", ({ note, files }) => notes.get(node)({ text: note?.[0], files }));
  chain(node, "onGraphConfigured", () => show(memory.get() ?? {}));
}

export const say = (node, text, failed = false) => notes.get(node)?.({ text, failed });

// Or a run that fails would leave the last one's success on show.
api.addEventListener("executing", ({ detail }) => say(nodeAt(detail), ""));
api.addEventListener("omnipano.note", ({ detail }) => say(nodeAt(detail.node), detail.text));
api.addEventListener("execution_error", ({ detail }) => {
  if (!detail.node_type?.startsWith("OmniPano")) return;
  const ids = String(detail.node_id).split(":");
  for (const node of ids.map((_, k) => nodeAt(ids.slice(0, k + 1).join(":"))).filter(Boolean)) {
    if (!notes.has(node)) addNote(node, 0);
    notes.get(node)({ text: detail.exception_message.trim(), failed: true });
  }
});
api.addEventListener("execution_start", () => {
  for (const node of app.rootGraph.nodes) if (node.subgraph) say(node, "");
});
