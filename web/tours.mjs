// Puts the tour's editor on Save Tour. Its own code loads with the first of them.
import { api } from "../../scripts/api.js";
import { chain, memoryOf, widgetOf } from "./nodes.mjs";
import { say } from "./notes.mjs";
import { addViewer, poll } from "./viewers.mjs";

async function ask(route, query, body) {
  const options = body ? { method: "POST", body } : { cache: "no-store" };
  const reply = await api.fetchApi(`/omnipano/${route}?${new URLSearchParams(query)}`, options);
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

const urlOfSite = (site) => api.apiURL(`/omnipano/sites/${site.split("/").map(encodeURIComponent).join("/")}/index.html`);

export function addTourEditor(node) {
  const [list, lastRun] = [widgetOf(node, "folder"), memoryOf(node, "site")];
  const host = { ask, say: (...note) => say(node, ...note), memory: memoryOf(node, "room") };
  const parts = Promise.all([addViewer(node), import("./viewer/tour.mjs")]);
  const editor = parts.then(([viewer, { TourEditor }]) => new TourEditor(viewer, host));
  let shown;
  const open = async (folder, quiet) => {
    const run = lastRun.get();
    shown = folder;
    (await editor).offer(run?.folder === folder ? urlOfSite(run.site) : null);
    await (await editor).open(folder, { quiet });
  };
  const isWired = () => node.graph && node.isInputConnected(node.findInputSlot("folder"));
  const chosen = () => (isWired() ? lastRun.get()?.folder : list.value);
  poll(node, () => chosen() && chosen() !== shown && open(chosen(), false));
  chain(list, "callback", () => (shown = null)); // as after an upload into the same folder
  chain(node, "onExecuted", ({ tour: [run] }) => (lastRun.set(run), open(chosen(), true)));
  // A run waits for the changes that are still being saved.
  list.serializeValue = async () => (await (await editor).saving, list.value);
}
