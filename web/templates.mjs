// Opens the pack's own templates at a readable size. They carry `extra.omnipano`.
import { app } from "../../scripts/app.js";

const TEXT_SIZE = 14; // of notes and prompts, in pixels. The canvas's own 10 can't be read zoomed out.
const MARGINS = { left: 72, top: 100, right: 18, bottom: 60 }; // which the canvas's bars cover
const LARGEST_SCALE = 1;
const style = document.head.appendChild(document.createElement("style"));

// The canvas fits a template into three quarters of the window, and draws no text below 57%.
function fillWindow() {
  const boxes = app.rootGraph.nodes.map(({ pos: [x, y], size: [w, h] }) => [x, y - 75, x + w, y + h]);
  const [left, top] = [0, 1].map((side) => Math.min(...boxes.map((box) => box[side])));
  const [right, bottom] = [2, 3].map((side) => Math.max(...boxes.map((box) => box[side])));
  const { clientWidth, clientHeight } = app.canvas.canvas;
  const width = clientWidth - MARGINS.left - MARGINS.right;
  const height = clientHeight - MARGINS.top - MARGINS.bottom;
  if (width <= 0 || height <= 0) return;
  const scale = Math.min(LARGEST_SCALE, width / (right - left), height / (bottom - top));
  app.canvas.ds.scale = scale;
  app.canvas.ds.offset = [
    (MARGINS.left + width / 2) / scale - (left + right) / 2,
    (MARGINS.top + height / 2) / scale - (top + bottom) / 2,
  ];
  app.canvas.setDirty(true, true);
}

/** Call it when a workflow has opened. Only the first opening is fitted, so a saved view is kept. */
export function presentTemplate() {
  const marks = app.rootGraph.extra.omnipano;
  const size = Math.max(TEXT_SIZE, app.extensionManager.setting.get("Comfy.TextareaWidget.FontSize"));
  style.textContent = marks ? `.dom-widget, [data-node-id] { --comfy-textarea-font-size: ${size}px }` : "";
  if (!marks?.fit) return;
  marks.fit = false;
  fillWindow();
}
