// Follows each run, and keeps its stage and its reports under the workflow that queued it.
import { api } from "../../scripts/api.js";

const IDLE = { stage: "Press Run", share: 0, lines: {} };
const keyOf = (workflowId) => `omnipano:run:${workflowId}`;
const fetchJson = async (route) => (await api.fetchApi(route)).json();
let running = Promise.resolve(); // of the run's prompt, as the server has it

/** It sends "change" after each event, and "picture" with the `workflowId` and `blob` of a preview. */
export const runs = new EventTarget();
export const lastRunOf = (workflowId) => JSON.parse(sessionStorage.getItem(keyOf(workflowId))) ?? IDLE;
export const promptOf = ([, , graph, extra]) => ({ graph, workflowId: extra.extra_pnginfo?.workflow?.id });
export const controlsOf = (graph) => Object.values(graph).find((it) => it.class_type === "OmniPanoControls");

// Events name no workflow, and the open tab may be another. A quick run is in the history already.
async function findPrompt(id) {
  const queued = (await fetchJson("/queue")).queue_running.find(([, own]) => own === id);
  const item = queued ?? (await fetchJson(`/history/${id}`))[id]?.prompt;
  return item && controlsOf(item[2]) ? promptOf(item) : undefined;
}

/** `change` gives a run's new fields, from an event's detail and the run's prompt. */
function on(event, change) {
  api.addEventListener(event, async ({ detail }) => {
    const prompt = await running;
    if (!prompt) return;
    const titleOf = (id) => prompt.graph[id]?._meta?.title ?? "";
    const run = lastRunOf(prompt.workflowId);
    const changed = { ...run, ...change(detail, { ...prompt, titleOf, lines: run.lines }) };
    sessionStorage.setItem(keyOf(prompt.workflowId), JSON.stringify(changed));
    runs.dispatchEvent(new Event("change"));
  });
}

// A node that is in view shows its own report.
function withReport({ titleOf, lines }, id, text, kind) {
  const isInSubgraph = String(id).includes(":");
  if (!text || !isInSubgraph) return {};
  return { lines: { ...lines, [`node ${id}`]: { text: `${titleOf(id)}: ${text}`, kind } } };
}

function showPicture(workflowId, blob) {
  runs.dispatchEvent(new CustomEvent("picture", { detail: { workflowId, blob } }));
}

function ended({ workflowId }, stage, share = 0) {
  showPicture(workflowId, null);
  return { stage, share };
}

/** Start to follow runs. Until a Panorama Controls needs it, a run costs no request. */
export function followRuns() {
  if (followRuns.isOn) return;
  followRuns.isOn = true;
  api.addEventListener("execution_start", ({ detail }) => (running = findPrompt(detail.prompt_id)));
  on("execution_start", (_, { graph }) => {
    const { seed, draft } = controlsOf(graph).inputs;
    const text = `${draft === true ? "Draft" : "Run"} of seed ${seed}.`;
    return { ...IDLE, stage: "Starting", lines: typeof seed === "number" ? { seed: { text } } : {} };
  });
  on("executing", (id, { titleOf }) => (id ? { stage: titleOf(id), share: 0 } : {}));
  on("progress", ({ node, value, max }, { titleOf }) => ({
    stage: `${titleOf(node)}: ${value} of ${max}`,
    share: value / max,
  }));
  on("b_preview_with_metadata", ({ blob }, { workflowId }) => showPicture(workflowId, blob));
  on("omnipano.note", ({ node, text }, prompt) => withReport(prompt, node, text));
  on("executed", ({ display_node: node, output }, prompt) =>
    withReport(prompt, node, output?.note?.[0], output?.doubts && "doubt"),
  );
  on("execution_success", (_, prompt) => ended(prompt, "Done", 1));
  on("execution_interrupted", (_, prompt) => ended(prompt, "Cancelled"));
  on("execution_error", ({ node_id: id, exception_message: message }, prompt) => ({
    ...ended(prompt, `${prompt.titleOf(id)} failed`),
    lines: { ...prompt.lines, error: { text: message.trim(), kind: "failure" } },
  }));
}
