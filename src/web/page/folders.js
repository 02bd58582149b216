// Adding folders, and scanning them again.

import * as api from "./api.js";
import { button, dialog, fill, form, h } from "./dom.js";
import { change, refresh } from "./store.js";

export function scanAgain() {
  return change(() => api.scan().then(() => "Scanning the folders again."));
}

/** @param {() => void} [done] */
export function folderForm(done) {
  const path = h("input", { type: "text", required: true, placeholder: "~/Pictures" });
  const add = async () => {
    await api.scan(path.value);
    done?.();
    await refresh();
  };
  const about = h("p", { class: "hint" }, "Your photos stay on this computer, and adding a folder does not change it.");
  return form("Add the folder", add, h("label", { class: "field" }, "The path of a folder of photos", path), about);
}

export async function showFolders() {
  const list = h("div");
  const close = () => box.close();
  const box = dialog("Folders", list, folderForm(close));
  const folders = await api.folders().catch(() => []);
  const again = button({ onclick: () => scanAgain().then(close) }, "Scan again");
  fill(list, h("ul", {}, ...folders.map((folder) => h("li", {}, folder))), folders.length > 0 && h("p", {}, again));
}
