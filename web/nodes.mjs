// What all of the pack's widgets need of the canvas's nodes.
import { app } from "../../scripts/app.js";

export const widgetOf = (node, name) => node.widgets?.find((widget) => widget.name === name);

export function chain(object, name, after) {
  const original = object[name];
  object[name] = function (...values) {
    const result = original?.apply(this, values);
    after(...values);
    return result;
  };
}

// An older Nodes 2.0 mounts a widget that was hidden only when the node's list of widgets changes.
export function setHidden(node, widget, hidden) {
  const appears = widget.hidden && !hidden;
  widget.hidden = widget.options.hidden = hidden;
  if (appears) node.widgets.push(node.widgets.pop());
}

// The browser's tab keeps what a node shows, so it outlives a reload and stays out of saved workflows.
export function memoryOf(node, topic) {
  const key = () => `omnipano:${topic}:${node.graph?.id}:${node.id}`;
  return {
    get: () => JSON.parse(sessionStorage.getItem(key())),
    set: (value) => sessionStorage.setItem(key(), JSON.stringify(value)),
  };
}

// An id such as 12:3 leads through subgraphs.
export function nodeAt(id) {
  const inside = (node, own) => node?.subgraph?.getNodeById(own);
  return String(id).split(":").reduce(inside, { subgraph: app.rootGraph });
}

// After an undo, Nodes 2.0 leaves the old node's element on the page, in place of the new one's.
export function keepElement(node, element, topic) {
  const mark = () => `${topic} ${node.id}`;
  chain(node, "onRemoved", () => (element.dataset.omnipanoWas = mark()));
  chain(node, "onAdded", () =>
    document.querySelector(`[data-omnipano-was="${CSS.escape(mark())}"]`)?.replaceWith(element),
  );
}
