// The frame of the page, and the view that the address names.

import { conceptsView } from "./concepts.js";
import { button, counted, dialog, fill, h, iconButton, section, shortcuts } from "./dom.js";
import { galleryView } from "./gallery.js";
import { photoView } from "./photo.js";
import { reviewView } from "./review.js";
import { link, route } from "./router.js";
import { searchView } from "./search.js";
import { searchBox } from "./search-box.js";
import { on, redo, store, toasts, undo, watch } from "./store.js";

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
    "← →": "Previous and next photo",
    "+ - 0": "Zoom in, zoom out, fit",
    O: "Hide or show the overlay",
    T: "Teach, or look",
    Esc: "Step back",
  },
  Teaching: {
    "V X B E": "Select, split, brush, erase",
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

/** @param {"undo" | "redo"} direction */
function step(direction) {
  if (!view?.step?.(direction)) ({ undo, redo })[direction]();
}

const box = searchBox();
const tabs = h("nav", { "aria-label": "Views" });
const undoButton = iconButton("undo", "Undo", undo);
const redoButton = iconButton("redo", "Redo", redo);
const progress = h("div", { class: "activity work", hidden: true });
const activity = h("footer", { class: "activity", hidden: true });
/** @type {ReturnType<View> | undefined} */
let view;
let lifetime = new AbortController();
let shownActivity = "";

function showView() {
  const current = route();
  const [shown, title, open] = VIEWS.find(([name]) => name === current.view) ?? VIEWS[0];
  const offered = VIEWS.filter(([name]) => name !== "gallery" || store.status?.gallery);
  const tabsHadFocus = tabs.contains(document.activeElement);
  fill(tabs, ...offered.map(([name, text]) => link({ view: name }, { "aria-current": name === shown }, text)));
  if (tabsHadFocus) /** @type {HTMLElement} */ (tabs.querySelector("[aria-current=true]"))?.focus();
  document.title = `${current.q || title} · ontopic`;
  if (box.input.value.trim() !== current.q) box.input.value = current.q ?? "";
  lifetime.abort();
  lifetime = new AbortController();
  view?.element.remove();
  view = (current.photo ? photoView : open)(current, lifetime.signal);
  activity.before(view.element);
}

function showStatus() {
  const { status, offline } = store;
  Object.assign(undoButton, { disabled: !status?.undo, title: `Undo ${status?.undo ?? ""} (Ctrl+Z)` });
  Object.assign(redoButton, { disabled: !status?.redo, title: `Redo ${status?.redo ?? ""} (Ctrl+Shift+Z)` });
  const { work, skipped = [], skipped_count = 0, raw = 0 } = status ?? {};
  progress.hidden = !work || Boolean(offline);
  if (work) {
    const { stage, done, total } = work;
    const counts = total && stage !== "model" ? `: ${done.toLocaleString("en")} of ${counted(total, "photo")}` : "";
    const meter = h("progress", { "aria-label": STAGES[stage], ...(total ? { value: done, max: total } : {}) });
    fill(progress, meter, STAGES[stage] + counts);
  }

  const problem = offline || status?.problem;
  const summary = JSON.stringify([problem, skipped_count, raw]);
  if (summary === shownActivity) return;
  shownActivity = summary;
  const listSkipped = () => dialog("Skipped files", h("ul", {}, ...skipped.map((reason) => h("li", {}, reason))));
  fill(
    activity,
    problem && h("span", { class: "problem", role: "alert" }, problem),
    skipped_count > 0 && button({ onclick: listSkipped }, `${counted(skipped_count, "file")} skipped`),
    raw > 0 && h("span", {}, `${counted(raw, "picture")} in a format that is not read`),
  );
  activity.hidden = !activity.children.length;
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
document.body.append(h("header", { class: "top" }, brand, tabs, box.element, buttons), activity, progress, toasts);
shortcuts({
  "/": () => box.input.select(),
  "?": showKeys,
  "mod+z": () => step("undo"),
  "mod+shift+z": () => step("redo"),
  "mod+y": () => step("redo"),
});
on("status", showStatus);
await watch();
addEventListener("popstate", showView);
showView();
