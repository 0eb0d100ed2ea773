// The contact sheet that ends a run over a folder, shown on Load Folder.
import { api } from "../../scripts/api.js";
import { chain, keepElement, memoryOf, nodeAt, setHidden } from "./nodes.mjs";
import { urlOf } from "./notes.mjs";

const HEIGHT = 380;
const MOST_CARDS = 40; // on the node, which the canvas draws over and over
const sheets = new WeakMap(); // node -> the function that shows a file, or with none hides it

// The server sends a web page only as a download, so it is fetched as text.
async function firstCardsOf(file) {
  const reply = await fetch(urlOf(file), { cache: "no-store" });
  if (!reply.ok) return undefined;
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const rest = [...page.querySelectorAll("article")].slice(MOST_CARDS);
  rest.forEach((card) => card.remove());
  if (rest.length) page.body.append(`Download the sheet for the other ${rest.length}.`);
  return `<!doctype html>${page.documentElement.outerHTML}`;
}

export function addSheet(node) {
  const element = Object.assign(document.createElement("div"), { className: "omnipano-sheet" });
  element.style.cssText = "display: grid; grid-template-rows: auto 1fr; gap: 4px; contain: size";
  const link = Object.assign(document.createElement("a"), { textContent: "Download the contact sheet" });
  link.style.cssText = "font: 11px sans-serif; color: var(--input-text, #ddd); text-decoration: underline";
  const room = () => (element.hasChildNodes() ? HEIGHT : 0);
  const widget = node.addDOMWidget("sheet", "omnipano_sheet", element, { getMinHeight: room, serialize: false });
  widget.serialize = false;
  const fill = (...children) => {
    element.replaceChildren(...children);
    element.style.minHeight = `${Math.max(0, room() - 20)}px`;
    setHidden(node, widget, !room());
    if (room() && node.size[1] < node.computeSize()[1]) node.setSize([node.size[0], node.computeSize()[1]]);
    node.setDirtyCanvas(true);
  };
  fill();
  let wanted;
  const show = async (file) => {
    wanted = file;
    const srcdoc = file && (await firstCardsOf(file));
    if (wanted !== file) return;
    if (!srcdoc) return fill();
    const frame = document.createElement("iframe");
    frame.setAttribute("sandbox", ""); // No script of a file runs in ComfyUI's page.
    frame.style.cssText = "width: 100%; height: 100%; min-height: 0; border: 0";
    Object.assign(link, { href: urlOf(file), download: file.filename });
    fill(link, Object.assign(frame, { srcdoc, title: "Contact sheet" }));
  };
  const memory = memoryOf(node, "contact sheet");
  sheets.set(node, (file) => (memory.set(file), show(file)));
  chain(node, "onGraphConfigured", () => show(memory.get()));
  keepElement(node, element, "contact sheet");
}

api.addEventListener("executing", ({ detail }) => sheets.get(nodeAt(detail))?.(null));
api.addEventListener("omnipano.sheet", ({ detail }) => sheets.get(nodeAt(detail.node))?.(detail.file));
