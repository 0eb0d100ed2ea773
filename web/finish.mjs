// The button on Panorama Controls that turns a draft into the final picture.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";
import { widgetOf } from "./nodes.mjs";
import { controlsOf, promptOf } from "./runs.mjs";

const RECENT_RUNS = 100;
const seedOf = (graph) => controlsOf(graph)?.inputs.seed;
const widthOf = (graph) => Object.values(graph).find((it) => it.class_type === "OmniPanoSizes")?.inputs.width;
const toast = (severity, summary, detail) => app.extensionManager.toast.add({ severity, summary, detail, life: 8000 });

/** The prompt of this workflow's last picture or, if a picture was reopened, of the one with its seed. */
async function draftToFinish(shownSeed) {
  const history = await (await api.fetchApi(`/history?max_items=${RECENT_RUNS}`)).json();
  const graphs = Object.values(history)
    .filter(({ status }) => status.status_str === "success")
    .map(({ prompt }) => promptOf(prompt))
    .filter(({ graph, workflowId }) => workflowId === app.rootGraph.id && typeof seedOf(graph) === "number")
    .map(({ graph }) => graph);
  return graphs.findLast((graph) => seedOf(graph) === shownSeed) ?? graphs.at(-1);
}

/** Run its seed with every pass, and leave the controls as they were. */
async function finish(node) {
  const [seed, draft] = ["seed", "draft"].map((name) => widgetOf(node, name));
  const drafted = await draftToFinish(seed.value);
  if (!drafted) {
    toast("info", "No recent picture to finish", "To finish the seed that is shown, turn off draft, and Run.");
    return;
  }
  if (widthOf((await app.graphToPrompt()).output) !== widthOf(drafted))
    toast("warn", "The composition may change", `That picture was drawn at a width of ${widthOf(drafted)}.`);
  const [control] = seed.linkedWidgets;
  const before = [draft.value, control.value];
  [seed.value, draft.value, control.value] = [seedOf(drafted), false, "fixed"];
  try {
    await app.queuePrompt(0);
  } finally {
    [draft.value, control.value] = before;
    control.afterQueued?.({});
    node.setDirtyCanvas(true);
  }
}

export function addFinishButton(node) {
  const options = { serialize: false };
  node.addWidget("button", "finish with the last seed", "", () => finish(node), options).serialize = false;
}
