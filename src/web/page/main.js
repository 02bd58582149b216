// The frame of the page, and the view that the address names.

import { plain } from "./api.js";
import { conceptsView } from "./concepts.js";
import { button, counted, dialog, fill, focus, h, iconButton, section, shortcuts } from "./dom.js";
import { showFolders } from "./folders.js";
import { galleryView } from "./gallery.js";
import { next, step } from "./history.js";
import { photoView } from "./photo.js";
import { reviewView } from "./review.js";
import { link, route } from "./router.js";
import { searchView } from "./search.js";
import { searchBox } from "./search-box.js";
import { on, store, watch } from "./store.js";
import { toasts } from "./toast.js";

/** @import { View } from "./types.js" */

/** @type {[view: string | undefined, title: string, open: View][]} */
const VIEWS = [
  [undefined, "Photos", searchView],
  ["concepts", "Concepts", conceptsView],
  ["review", "Review", reviewView],
  ["gallery", "Gallery", galleryView],
];

const KEYS = {
  Everywhere: { "/": "Search", "Ctrl+Z": "Undo", "Ctrl+Shift+Z": "Redo" },
  "On a photo": {
    "← →": "Previous and next photo; pan, when zoomed in",
    "+ - 0": "Zoom in, zoom out, fit",
    Tab: "Reach the crosshair. Arrows move it, and Enter presses or lifts it",
    O: "Hide or show the overlay",
    T: "Teach, or look",
    S: "Find similar photos",
    Esc: "Step back",
  },
  Teaching: {
    "V P X B E": "Select, pieces, split, brush, erase",
    "[ ]": "Coarser or finer pieces; brush size",
    Space: "Hold it to pan",
    N: "Name the selection",
    M: "Merge it into its largest concept",
    R: "Reject its label",
  },
  Reviewing: { "Y N C": "Yes, no, change" },
};

const STAGES = { model: "Fetching the model", indexing: "Indexing", labelling: "Updating labels" };

function showKeys() {
  const entry = (/** @type {[string, string]} */ [keys, meaning]) => [
    h("dt", {}, ...keys.split(" ").map((key) => h("kbd", {}, key))),
    h("dd", {}, meaning),
  ];
  const groups = Object.entries(KEYS).map(([title, keys]) =>
    section(title, h("dl", {}, ...Object.entries(keys).flatMap(entry))),
  );
  dialog("Keyboard shortcuts", ...groups);
}

const box = searchBox();
const tabs = h("nav", { "aria-label": "Views" });
const undoButton = iconButton("undo", "Undo", () => step("undo"));
const redoButton = iconButton("redo", "Redo", () => step("redo"));
const undone = h("small", { "aria-hidden": true });
undoButton.prepend(undone);
const [progress, activity] = [h("div", { class: "row" }), h("div", { class: "row news" })];
// It is always there, so that the photo does not move under the pointer as work comes and goes.
const footer = h("footer", { class: "activity" }, button({ onclick: showFolders }, "Folders"), activity, progress);
/** @type {HTMLElement | undefined} */
let view;
let lifetime = new AbortController();
let shownActivity = "";

function showView() {
  const current = route();
  const [shown, title, open] = VIEWS.find(([name]) => name === current.view) ?? VIEWS[0];
  const offered = VIEWS.filter(([name]) => name !== "gallery" || store.status?.gallery);
  fill(tabs, ...offered.map(([name, text]) => link({ view: name }, { "aria-current": name === shown }, text)));
  document.title = `${current.q || title} · ontopic`;
  if (box.input.value.trim() !== current.q) box.input.value = current.q ?? "";
  lifetime.abort();
  lifetime = new AbortController();
  view?.remove();
  view = (current.photo ? photoView : open)(current, lifetime.signal);
  footer.before(view);
  if (document.activeElement === document.body) focus(view);
}

function showHistory() {
  const [undo, redo] = [next("undo"), next("redo")];
  Object.assign(undoButton, { ariaDisabled: `${!undo}`, title: `Undo ${undo ?? ""} (Ctrl+Z)` });
  Object.assign(redoButton, { ariaDisabled: `${!redo}`, title: `Redo ${redo ?? ""} (Ctrl+Shift+Z)` });
  // A finger cannot hover.
  fill(undone, undo && `Undo ${undo}`);
  undoButton.ariaLabel = undone.textContent || "Undo";
}

function showStatus() {
  const { status, offline } = store;
  showHistory();
  const { work, skipped = [], skipped_count = 0, raw = 0 } = status ?? {};
  progress.hidden = !work || Boolean(offline);
  if (work) {
    const { stage, done, total } = work;
    const counts = total && stage !== "model" ? `: ${done.toLocaleString("en")} of ${counted(total, "photo")}` : "";
    const meter = h("progress", { "aria-label": STAGES[stage], ...(total ? { value: done, max: total } : {}) });
    fill(progress, meter, STAGES[stage] + counts);
  }

  const problem = offline || plain(status?.problem ?? "");
  const summary = JSON.stringify([problem, skipped_count, raw]);
  if (summary === shownActivity) return;
  shownActivity = summary;
  const listSkipped = () =>
    dialog("Skipped files", h("ul", {}, ...skipped.map((reason) => h("li", {}, plain(reason)))));
  fill(
    activity,
    problem && h("span", { class: "problem", role: "alert" }, problem),
    skipped_count > 0 && button({ onclick: listSkipped }, `${counted(skipped_count, "file")} skipped`),
    raw > 0 && h("span", {}, `${counted(raw, "picture")} in a format that is not read`),
  );
}

const brand = link(
  {},
  { class: "brand", "aria-label": "ontopic" },
  h("img", { src: "/logo.svg", alt: "", width: 28, height: 28 }),
  h("span", {}, "ontopic"),
);
const buttons = h(
  "div",
  { class: "history" },
  undoButton,
  redoButton,
  iconButton("help", "Keyboard shortcuts (?)", showKeys),
);
document.body.append(h("header", { class: "top" }, brand, tabs, box.element, buttons), footer, toasts);
shortcuts({
  "/": () => box.input.select(),
  "?": showKeys,
  "mod+z": () => step("undo"),
  "mod+shift+z": () => step("redo"),
  "mod+y": () => step("redo"),
});
on("status", showStatus);
on("history", showHistory);
await watch();
addEventListener("popstate", showView);
showView();
