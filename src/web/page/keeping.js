// What can be kept of a search: a concept, a scene, a saved search, or files.

import * as api from "./api.js";
import { ask, button, counted, dialog, h } from "./dom.js";
import { record } from "./history.js";
import { go } from "./router.js";
import { announce, change, conceptCalled, conceptList, queryFor, refresh, toast } from "./store.js";

/** @import { Route } from "./router.js" */
/** @import { Overview, Page } from "./types.js" */

const DOWNLOADS = { csv: "Cover as a table (CSV)", paths: "A list of the files", owl: "Regions and labels (OWL)" };

function nameField(value = "") {
  const input = h("input", { type: "text", required: true, maxlength: 200, autofocus: true, value });
  return { input, field: h("label", { class: "field" }, "Name", input) };
}

/**
 * @param {string} q
 * @param {boolean} expressible
 */
function askToSave(q, expressible) {
  const { input, field } = nameField();
  const about = expressible
    ? "A scene gets a chip of its own, works as a word in searches, and goes into exported keywords."
    : "A query with or, not, a share or a date cannot define a scene, so it is kept as a search.";
  const save = async () => {
    const { kind } = await api.save(input.value, q);
    await refresh();
    announce("library");
    toast(`Saved the ${kind} ${input.value}. It is in the row “Saved”.`);
  };
  const intro = [h("p", {}, h("code", {}, q)), h("p", { class: "hint" }, about)];
  ask(expressible ? "Save as a scene" : "Save this search", "Save", save, ...intro, field);
}

/** @param {string} phrase */
function askToLearn(phrase) {
  const { input, field } = nameField(phrase[0].toUpperCase() + phrase.slice(1));
  const parent = conceptList("nothing else");
  const learn = async () => {
    const known = conceptCalled(input.value);
    if (known) throw new Error(`There is already a concept ${known.title}. Choose another name.`);
    const { concept } = await api.describe(input.value, phrase, parent.value || undefined);
    await change(async () => `Learned ${concept}. Say yes or no to its photos, and it gets sharper.`, true, true);
    go({ q: queryFor(concept) });
  };
  const about = h("p", { class: "hint" }, `Regions that look like “${phrase}” get a label of their own.`);
  ask("Make it a concept", "Learn it", learn, about, field, h("label", { class: "field" }, "It is a kind of", parent));
}

/** @param {Overview["searches"][0]} search */
async function removeSearch({ name, query }) {
  const after = (/** @type {() => Promise<unknown>} */ action, /** @type {string} */ text) => () =>
    change(() => action().then(() => text)).finally(() => announce("library"));
  const redo = after(() => api.unsave("search", name), `Removed ${name}.`);
  const undo = after(() => api.save(name, query), `Restored ${name}.`);
  if (!(await redo())) return;
  record({ what: `removing the search ${name}`, undo, redo });
  toast(`Removed ${name}.`, { undoable: true });
}

/**
 * @param {Route} search
 * @param {number} total
 */
function showExports(search, total) {
  const download = (/** @type {[string, string]} */ [format, text]) =>
    h("li", {}, h("a", { class: "button", href: api.exported(search, format), download: "" }, text));
  const write = async () => {
    const { photos, skipped } = await api.writeSidecars(search);
    const rest = skipped.length ? ` ${counted(skipped.length, "problem")}, such as: ${skipped[0]}` : "";
    toast(`Went through the sidecars of ${counted(photos, "photo")}.${rest}`, { error: skipped.length > 0 });
  };
  const about = "Keywords go into XMP files beside the photos, for your photo manager. Your own keywords stay.";
  const list = h("ul", {}, ...Object.entries(DOWNLOADS).map(download));
  ask(`Export ${counted(total, "photo")}`, "Write keywords", write, list, h("p", { class: "hint" }, about));
}

/** @param {Route} search */
function showChart(search) {
  const src = api.exported(search, "chart");
  const chart = h("img", { class: "chart", src, alt: "The cover and the greenness of these photos over time" });
  const about =
    "Dark, foggy and blurred photos are left out, and so are undated ones beside dated ones. For one camera, search folder:NAME.";
  const save = h("p", {}, h("a", { class: "button", href: src, download: "" }, "Save the chart"));
  dialog("Cover over time", chart, h("p", { class: "hint" }, about), save).classList.add("wide");
}

/**
 * @param {Route} search
 * @param {Page | undefined} page Without one, the search has failed. A saved one can still be removed.
 * @param {Overview} overview
 */
export function actions(search, page, overview) {
  const { q } = search;
  const saved = overview.searches.find(({ query }) => query === q);
  const { phrase, expressible = false, total = 0 } = page ?? {};
  const canSave = page && q && !saved && !conceptCalled(q);
  return [
    phrase && total > 0 && button({ class: "primary", onclick: () => askToLearn(phrase) }, "Make it a concept"),
    canSave && button({ onclick: () => askToSave(q, expressible) }, expressible ? "Save as a scene" : "Save search"),
    saved && button({ onclick: () => removeSearch(saved) }, "Remove saved search"),
    total > 1 && button({ onclick: () => showChart(search) }, "Over time"),
    total > 0 && button({ onclick: () => showExports(search, total) }, "Export"),
  ];
}
