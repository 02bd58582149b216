// Adding and removing folders, and scanning them again.

import * as api from "./api.js";
import { ask, button, counted, dialog, fill, form, h, iconButton } from "./dom.js";
import { go, route } from "./router.js";
import { on, refresh, store } from "./store.js";
import { complain, toast } from "./toast.js";

export function scanAgain() {
  return api
    .scan()
    .then(() => toast("Scanning the folders again."), complain)
    .then(() => refresh());
}

/**
 * Waits for the scan, and names the new folders in which it found nothing.
 * @param {string[]} earlier The paths of the others.
 */
function tellIfEmpty(earlier) {
  const scanning = new AbortController();
  const check = async () => {
    if (!store.status?.settled) return;
    scanning.abort();
    const empty = (await api.folders().catch(() => [])).filter(({ path, files }) => !files && !earlier.includes(path));
    if (empty.length && !store.status.problem) toast(`No photo was found in ${empty[0].path}.`);
  };
  on("status", check, scanning.signal);
}

/** @param {() => void} [done] */
export function folderForm(done) {
  const path = h("input", { type: "text", required: true, placeholder: "~/Pictures" });
  const add = async () => {
    const before = await api.folders();
    await api.scan(path.value);
    done?.();
    await refresh();
    if (!route().photo && !route().view) go(route(), { replace: true });
    tellIfEmpty(before.map((folder) => folder.path));
  };
  const about = h("p", { class: "hint" }, "Your photos stay on this computer, and adding a folder does not change it.");
  return form("Add the folder", add, h("label", { class: "field" }, "The path of a folder of photos", path), about);
}

/** @param {string} folder */
function askToRemove(folder) {
  const remove = async () => {
    const { removed } = await api.removeFolder(folder);
    await refresh();
    go(route().photo ? {} : route(), { replace: true });
    toast(`Removed ${counted(removed, "file")} from the library.`);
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
  const item = (/** @type {{ path: string, files: number }} */ { path: folder, files }) => {
    const remove = () => {
      close();
      askToRemove(folder);
    };
    return h(
      "li",
      { class: "line" },
      h("span", {}, folder, h("br"), h("small", {}, files ? counted(files, "photo") : "It has no photos.")),
      iconButton("close", `Remove ${folder}`, remove),
    );
  };
  fill(list, h("ul", {}, ...folders.map(item)), folders.length > 0 && h("p", {}, again));
}
