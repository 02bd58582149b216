// Adding and removing folders, and scanning them again.

import * as api from "./api.js";
import { ask, button, counted, dialog, fill, form, h, iconButton } from "./dom.js";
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

/** @param {string} folder */
function askToRemove(folder) {
  const remove = async () => {
    const { removed } = await api.removeFolder(folder);
    await change(async () => `Removed ${counted(removed, "file")} from the library.`);
  };
  const about = h("p", { class: "hint" }, "Its photos leave the library. Nothing happens to the files.");
  ask("Remove this folder?", "Remove", remove, h("p", {}, h("code", {}, folder)), about);
}

export async function showFolders() {
  const list = h("div");
  const close = () => box.close();
  const box = dialog("Folders", list, folderForm(close));
  const folders = await api.folders().catch(() => []);
  const again = button({ onclick: () => scanAgain().then(close) }, "Scan again");
  const item = (/** @type {string} */ folder) => {
    const remove = () => {
      close();
      askToRemove(folder);
    };
    return h("li", { class: "line" }, h("span", {}, folder), iconButton("close", `Remove ${folder}`, remove));
  };
  fill(list, h("ul", {}, ...folders.map(item)), folders.length > 0 && h("p", {}, again));
}
