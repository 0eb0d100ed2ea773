// Training in the canvas: upload a folder, and review a dataset's pairs.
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
    const message = `The input folder has ${name} already. Replace its files of the same names?`;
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

// Fill `element` with a sheet of pairs. Each change goes straight into the dataset.
export function showPairs(element, sheet, say) {
  async function ask(change) {
    const body = JSON.stringify({ dataset: sheet.dataset, sheet: sheet.sheet, ...change });
    const headers = { "Content-Type": "application/json" };
    const reply = await api.fetchApi("/omnipano/review", { method: "POST", headers, body });
    if (!reply.ok) return complain("The dataset was not changed", await reply.text());
    const next = await reply.json();
    showPairs(element, next, say);
    say(next.note);
  }
  const cards = sheet.pairs.map(({ code, task, words, rejected, image }) => {
    const src = api.apiURL(`/view?${new URLSearchParams(image)}`);
    const title = rejected ? "Click to take it back" : "Click to reject it";
    const onclick = () => ask({ [rejected ? "restore" : "reject"]: code });
    const picture = make("img", { src, title, alt: title, onclick });
    picture.style.cssText = `width: 100%; cursor: pointer; opacity: ${rejected ? 0.3 : 1}`;
    const text = make("textarea", { value: words, rows: 2, ariaLabel: `The words of ${code}` });
    text.style.cssText = "width: 100%; box-sizing: border-box; font: inherit; resize: none";
    text.onchange = () => ask({ reword: { [code]: text.value } });
    const label = make("div", {}, `${task} · ${code}${rejected ? " · rejected" : ""}`);
    label.style.color = rejected ? "#f66" : "";
    return make("div", { className: "omnipano-pair" }, label, picture, text);
  });
  const turn = (text, to) =>
    make("button", { disabled: to < 1 || to > sheet.sheets, onclick: () => ask({ sheet: to }) }, text);
  const place = ` Sheet ${sheet.sheet} of ${sheet.sheets} `;
  const bar = make("div", {}, turn("Previous", sheet.sheet - 1), place, turn("Next", sheet.sheet + 1));
  bar.style.cssText = "grid-column: 1 / -1; text-align: center";
  element.replaceChildren(bar, ...cards);
}
