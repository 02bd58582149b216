// What can be kept of a search: a concept, a scene, a saved search, or files.

import * as api from "./api.js";
import { ask, button, h } from "./dom.js";
import { showChart, showExports } from "./exports.js";
import { inTurn, record, report } from "./history.js";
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
    const name = input.value;
    const { kind } = await inTurn(() => api.save(name, q));
    await refresh(true);
    const { remove, restore } = removal(kind, name, q);
    const step = { what: `saving ${name}`, undo: remove, redo: restore };
    record(step);
    report(`Saved the ${kind} ${name}. It is in the row “Saved”.`, step);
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

/**
 * What removes a saved name, and what brings it back.
 * @param {"scene" | "search"} kind
 * @param {string} name
 * @param {string} query
 */
function removal(kind, name, query) {
  /** @type {(request: () => Promise<unknown>, outcome: string) => Promise<unknown>} */
  const send = (request, outcome) =>
    inTurn(request)
      .then(() => refresh(true))
      .then(() => toast(outcome), complain);
  return {
    remove: () => send(() => api.unsave(kind, name), `Removed ${name}.`),
    restore: () => send(() => api.save(name, query), `Restored ${name}.`),
  };
}

/** @param {SavedSearch} search */
async function removeSearch({ name, query }) {
  await inTurn(() => api.unsave("search", name));
  await refresh(true);
  const { remove, restore } = removal("search", name, query);
  const step = { what: `removing the search ${name}`, undo: restore, redo: remove };
  record(step);
  report(`Removed ${name}.`, step);
}

/**
 * @param {Route} search
 * @param {Page | undefined} page Without one, the search has failed. A saved one can still be removed.
 */
export function actions(search, page) {
  const { q } = search;
  const saved = store.searches.find(({ name, query }) => query === q || name.toLowerCase() === q?.toLowerCase());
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
