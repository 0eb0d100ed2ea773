// Training in the canvas: upload a folder, and review a dataset.
import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";

const complain = (summary, detail) =>
  app.extensionManager.toast.add({ severity: "error", summary, detail });

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Copy a folder of the user's disk into the input folder, and choose it in `list`.
export async function uploadFolder(list, files, say) {
  const shown = [...files].filter((file) => !/(^|\/)\./.test(file.webkitRelativePath));
  const name = shown[0]?.webkitRelativePath.split("/")[0];
  if (!name) return complain("Nothing to upload", "That folder is empty.");
  const known = await (await api.fetchApi("/object_info/OmniPanoReviewDataset")).json();
  if (known.OmniPanoReviewDataset.input.required.dataset[1].options.includes(name)) {
    const message = `The input folder has ${name} already. Replace its files of the same names? Its other files stay.`;
    if (!(await app.extensionManager.dialog.confirm({ title: "Upload again", message }))) return;
  }
  for (const [index, file] of shown.entries()) {
    say(`Uploading ${index + 1} of ${shown.length}: ${file.name}`);
    const body = new FormData();
    body.append("image", file, file.name);
    body.append("subfolder", file.webkitRelativePath.replace(/\/[^/]*$/, ""));
    body.append("overwrite", "true");
    const reply = await api.fetchApi("/upload/image", { method: "POST", body });
    if (!reply.ok) {
      say(`The upload stopped at ${file.name}.`);
      return complain(reply.statusText, `Copy ${name} into ComfyUI's input folder instead.`);
    }
  }
  if (!list.options.values.includes(name)) list.options.values.push(name);
  list.value = name;
  list.callback?.(name);
  say(`Uploaded ${shown.length} files to input/${name}.`);
}

// Nodes 2.0 strips the browser's own look from buttons and fields.
const OUTLINED = "font: inherit; border: 1px solid var(--border-color, #666); border-radius: 3px";
const button = (properties, ...children) =>
  make("button", { style: `${OUTLINED}; padding: 0 6px; cursor: pointer`, ...properties }, ...children);

const NOTHING = { sheet: 1, sheets: 1, cards: [] };

/** A sheet of cards in `element`. Each change goes straight into the dataset.
 *
 * A reply updates the cards where they stand, so that the field being typed in keeps its keys.
 */
export class ReviewSheet {
  #sheet = NOTHING;
  #cards = new Map(); // by code
  #requests = Promise.resolve();

  constructor(element, onChange) {
    Object.assign(this, { element, onChange });
    const turn = (text, step) =>
      button({ onclick: () => this.ask({ sheet: this.#sheet.sheet + step }) }, text);
    [this.previous, this.place, this.next] = [turn("Previous", -1), make("span"), turn("Next", 1)];
    this.bar = make("div", {}, this.previous, this.place, this.next);
    this.bar.style.cssText = "grid-column: 1 / -1; text-align: center";
  }

  /** Requests go one after another, so that the last change is the one that stays. */
  ask(change, { quiet = false } = {}) {
    const { dataset } = { ...this.#sheet, ...change };
    const send = async () => {
      const body = JSON.stringify({ dataset, sheet: this.#sheet.sheet, ...change });
      const headers = { "Content-Type": "application/json" };
      const reply = await api.fetchApi("/omnipano/review", { method: "POST", headers, body });
      if (!reply.ok) throw new Error(await reply.text());
      this.show(await reply.json());
      return true;
    };
    const fail = (error) => void (quiet || complain("The dataset was not changed", error.message));
    return (this.#requests = this.#requests.then(send).catch(fail));
  }

  /** Resolves once all that was typed or clicked is in the dataset. */
  flush() {
    for (const text of this.element.querySelectorAll("textarea")) text.save();
    return this.#requests;
  }

  show(sheet) {
    const known = sheet.dataset === this.#sheet.dataset ? this.#cards : new Map();
    const viewOf = ({ code }) => known.get(code) ?? new CardView((change) => this.ask(change));
    this.#sheet = sheet;
    this.#cards = new Map(sheet.cards.map((card) => [card.code, viewOf(card).show(card)]));
    this.place.textContent = ` Sheet ${sheet.sheet} of ${sheet.sheets} `;
    this.previous.disabled = sheet.sheet <= 1;
    this.next.disabled = sheet.sheet >= sheet.sheets;
    arrange(this.element, [this.bar, ...[...this.#cards.values()].map((view) => view.element)]);
    this.onChange(sheet);
  }
}

// Like replaceChildren, but what stays is not moved, since that would take its focus.
function arrange(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

class CardView {
  #fields = new Map(); // by code

  constructor(ask) {
    this.ask = ask;
    this.label = make("span");
    this.button = button();
    this.head = make("div", {}, this.label, this.button);
    this.head.style.cssText = "display: flex; justify-content: space-between; align-items: center";
    this.picture = make("img");
    this.picture.style.cssText = "display: block; width: 100%; aspect-ratio: 4; cursor: pointer";
    [this.summary, this.records, this.pairs] = [make("summary"), make("div"), make("div")];
    this.records.style.whiteSpace = "pre-line";
    this.details = make("details", {}, this.summary, this.records);
    this.element = make("div", { className: "omnipano-pair" });
    this.element.style.minWidth = 0;
  }

  show({ code, title, scene, rejected, with_scene, image, wordings, tasks, records, rejected_pairs }) {
    const toggle = () => with_scene || this.ask({ [rejected ? "restore" : "reject"]: code });
    const action = `${rejected ? "Restore" : "Reject"}${scene ? " scene" : ""}`;
    this.label.textContent = `${title} · ${code}${rejected ? " · rejected" : ""}${with_scene ? " with its scene" : ""}`;
    this.label.style.color = rejected ? "#f66" : "";
    Object.assign(this.button, { textContent: action, disabled: with_scene, onclick: toggle });
    const src = api.apiURL(`/view?${new URLSearchParams(image)}`);
    Object.assign(this.picture, { src, title: action, alt: action, onclick: toggle });
    this.picture.style.opacity = rejected ? 0.3 : 1;
    const counts = Object.entries(tasks).map(([task, count]) => `${count} ${task}`);
    this.summary.textContent = counts.join(", ");
    this.records.textContent = records.join("\n");
    this.details.hidden = !records.length;
    const restorer = ([restore, task]) =>
      button({ onclick: () => this.ask({ restore }) }, `Restore ${task} ${restore}`);
    this.pairs.replaceChildren(...Object.entries(rejected_pairs).map(restorer));
    const fields = Object.entries(wordings).map(([code, words]) => this.#field(code, words));
    arrange(this.element, [this.head, this.picture, ...fields, this.details, this.pairs]);
    return this;
  }

  /** Words that are being typed, or are not yet saved, are never written over. */
  #field(code, words) {
    if (!this.#fields.has(code)) {
      const text = make("textarea", { rows: 2, placeholder: "No caption", ariaLabel: `The words of ${code}` });
      text.style.cssText = `${OUTLINED}; width: 100%; box-sizing: border-box; resize: none`;
      text.oninput = () => (text.unsaved = true);
      text.onblur = text.save = async () => {
        const { value } = text;
        if (!text.unsaved) return;
        const saved = await this.ask({ reword: { [code]: value } });
        if (text.value !== value) return;
        text.unsaved = !saved && Boolean(value.trim());
        text.style.outline = text.unsaved ? "1px solid #f66" : "";
        if (!value.trim()) text.value = text.stored;
      };
      this.#fields.set(code, text);
    }
    const text = this.#fields.get(code);
    text.stored = words;
    if (!text.unsaved && text.value !== words) text.value = words;
    return text;
  }
}
