// The graph's own undo history, which a viewer's changes are a part of.
import { app } from "../../scripts/app.js";

const currentHistory = () => app.extensionManager.workflow?.activeWorkflow?.changeTracker;

/** Make a step of all that has changed since the last one. */
export function commit() {
  const history = currentHistory();
  (history?.captureCanvasState ?? history?.checkState)?.call(history); // it has had both names
}

/** What a serialised workflow holds of a node, which may be in a subgraph. */
function savedIn(workflow, node) {
  const graph = workflow.definitions?.subgraphs?.find(({ id }) => id === node.graph.id) ?? workflow;
  return graph.nodes.find(({ id }) => String(id) === String(node.id));
}

/** Give a widget its earlier value, in the history too, so that Ctrl+Z can't bring this one back. */
export function retract(node, widget, earlier) {
  const later = widget.value;
  widget.value = earlier;
  commit();
  const history = currentHistory();
  const isSame = history?.constructor.graphEqual;
  if (!history?.undoQueue || !isSame) return;
  const [steps, slot] = [history.undoQueue, node.widgets.indexOf(widget)];
  for (let k = steps.length - 1; k >= 0; k--) {
    const step = JSON.parse(JSON.stringify(steps[k])); // the first is also the saved file's state
    const saved = savedIn(step, node);
    if (saved?.widgets_values?.[slot] !== later) break;
    saved.widgets_values[slot] = earlier;
    if (saved.widgets_values_named) saved.widgets_values_named[widget.name] = earlier;
    steps[k] = step;
  }
  const changes = steps.filter((step, k) => !isSame(step, steps[k + 1] ?? history.activeState));
  steps.splice(0, Infinity, ...changes);
}
