// What can be kept of a search: a concept, a scene, a saved search, or files.

import * as api from "./api.js";
import { ask, button, h } from "./dom.js";
import { showChart, showExports } from "./exports.js";
import { record, report } from "./history.js";
import { change } from "./lessons.js";
import { go } from "./router.js";
import { conceptCalled, conceptList, queryFor, refresh, store } from "./store.js";
import { complain, toast } from "./toast.js";

/** @import { Route } from "./router.js" */
/** @import { Page, SavedSearch } from "./types.js" */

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
    await refresh(true);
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
    if (known) throw new api.Refusal({ error: `There is already a concept ${known.title}. Choose another name.` });
    const { concept } = await change(
      { what: `describing ${input.value}` },
      () => api.describe(input.value, phrase, parent.value || undefined),
      ({ concept }) => `Learned ${concept}. Say yes or no to its photos, and it gets sharper.`,
    );
    go({ q: queryFor(concept) });
  };
  const about = h("p", { class: "hint" }, `Regions that look like “${phrase}” get a label of their own.`);
  ask("Make it a concept", "Learn it", learn, about, field, h("label", { class: "field" }, "It is a kind of", parent));
}

/** @param {SavedSearch} search */
async function removeSearch({ name, query }) {
  const remove = () => api.unsave("search", name).then(() => refresh(true));
  const restore = () => api.save(name, query).then(() => refresh(true));
  const step = {
    what: `removing the search ${name}`,
    undo: () => restore().then(() => toast(`Restored ${name}.`), complain),
    redo: () => remove().then(() => toast(`Removed ${name}.`), complain),
  };
  await remove();
  record(step);
  report(`Removed ${name}.`, step);
}

/**
 * @param {Route} search
 * @param {Page | undefined} page Without one, the search has failed. A saved one can still be removed.
 */
export function actions(search, page) {
  const { q } = search;
  const saved = store.searches.find(({ query }) => query === q);
  const { phrase, expressible = false, matched: total = 0 } = page ?? {};
  const canSave = page && q && !saved && !conceptCalled(q);
  return [
    phrase && total > 0 && button({ class: "primary", onclick: () => askToLearn(phrase) }, "Make it a concept"),
    canSave && button({ onclick: () => askToSave(q, expressible) }, expressible ? "Save as a scene" : "Save search"),
    saved && button({ onclick: () => removeSearch(saved).catch(complain) }, "Remove saved search"),
    total > 1 && button({ onclick: () => showChart(search) }, "Over time"),
    total > 0 && button({ onclick: () => showExports(search, total) }, "Export"),
  ];
}
