// The panel on Panorama Controls: a run's progress, what subgraphs hide of it, and its picture.
import { app } from "../../scripts/app.js";
import { chain, keepElement } from "./nodes.mjs";
import { followRuns, lastRunOf, runs } from "./runs.mjs";

const HEIGHT = 250;
const COLOURS = { doubt: "#ffcc80", failure: "#ff8a80" };
const POLL_MILLISECONDS = 500; // the canvas has no event for a prompt that the server refused

function paragraph({ text, kind }) {
  const element = Object.assign(document.createElement("div"), { textContent: text });
  element.style.color = COLOURS[kind] ?? "";
  return element;
}

/** Why the server refused the last prompt, or a part of it. */
function refusals() {
  const errors = Object.values(app.extensionManager.lastNodeErrors ?? {}).flatMap((node) => node.errors);
  const describe = ({ type, message, details, extra_info: info }) => {
    if (type === "value_not_in_list") return `${info.received_value} is missing. Download it, or choose another.`;
    return type === "custom_validation_failed" ? details.replace(/^\w+ - /, "") : `${message}: ${details}`;
  };
  return [...new Set(errors.map(describe))].map((text) => ({ text, kind: "failure" }));
}

export function addStatus(node) {
  const element = Object.assign(document.createElement("div"), { className: "omnipano-status" });
  element.style.cssText = `display: flex; flex-direction: column; gap: 4px; contain: size;
    min-height: ${HEIGHT - 20}px; height: 100%; font: 13px sans-serif; color: var(--input-text, #ddd)`;
  element.innerHTML = `<b></b><progress value="0" style="width: 100%; flex: none"></progress>
    <div style="flex: 1; overflow: auto; white-space: pre-line; overflow-wrap: anywhere"></div>`;
  const [stage, bar, text] = element.children;
  const picture = Object.assign(new Image(), { draggable: false });
  picture.style.cssText = "max-height: 45%; object-fit: contain";
  const workflowId = () => node.graph?.rootGraph.id;

  let shown;
  const show = () => {
    const refused = refusals();
    const run = refused.length ? { stage: "Not run", share: 0, lines: refused } : lastRunOf(workflowId());
    if (shown === JSON.stringify(run)) return;
    shown = JSON.stringify(run);
    stage.textContent = run.stage;
    bar.value = run.share;
    text.replaceChildren(...Object.values(run.lines).reverse().map(paragraph)); // only the top is in view
  };
  const showPicture = ({ detail }) => {
    if (detail.workflowId !== workflowId()) return;
    URL.revokeObjectURL(picture.src);
    if (!detail.blob) return picture.remove();
    picture.src = URL.createObjectURL(detail.blob);
    element.append(picture);
  };

  let timer;
  chain(node, "onAdded", () => {
    followRuns();
    runs.addEventListener("change", show);
    runs.addEventListener("picture", showPicture);
    clearInterval(timer);
    timer = setInterval(show, POLL_MILLISECONDS);
  });
  chain(node, "onRemoved", () => {
    runs.removeEventListener("change", show);
    runs.removeEventListener("picture", showPicture);
    clearInterval(timer);
  });
  const options = { getMinHeight: () => HEIGHT, hideOnZoom: false, serialize: false };
  node.addDOMWidget("status", "omnipano_status", element, options).serialize = false;
  node.setSize([Math.max(node.size[0], 330), node.computeSize()[1]]);
  keepElement(node, element, "status");
}
