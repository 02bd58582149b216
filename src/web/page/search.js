// The photos that match a query, with how it was read.

import * as api from "./api.js";
import { chips, facets } from "./chips.js";
import { button, counted, fill, h, notice } from "./dom.js";
import { folderForm, scanAgain } from "./folders.js";
import { Grid } from "./grid.js";
import { actions } from "./keeping.js";
import { followStored } from "./question.js";
import { keep, Results, resultsFor } from "./results.js";
import { link, remember } from "./router.js";
import { on, store } from "./store.js";

/** @import { Page, View } from "./types.js" */

/** Milliseconds between notes of the place in the grid, for browsers limit how often the history may be written. */
const REST = 150;

/** @param {unknown} error */
function refusal(error) {
  const place = error instanceof api.Refusal && error.query;
  if (!place) return notice("The search failed", h("p", {}, api.messageOf(error)));
  const { before, wrong, after, suggestion } = place;
  const mended = before + suggestion + after;
  return notice(
    "That search is not understood",
    h("code", {}, before, h("mark", {}, wrong || " "), after),
    h("p", {}, api.messageOf(error)),
    suggestion && link({ q: mended }, { class: "button primary" }, `Search for “${mended}”`),
  );
}

/**
 * @param {Page} page
 * @param {HTMLElement} adding The form for a first folder, which keeps what was typed into it.
 */
function nothing({ emptied, photos: nearest }, adding) {
  const { photos, settled, problem, work } = store.status ?? {};
  const cause = emptied ? `${api.plain(emptied)}. ` : "";
  const advice = nearest.length ? "These come nearest." : "Try other words, or one of the chips above.";
  if (photos && settled) return notice("No photo matches", h("p", {}, cause + advice));
  if (photos) return notice("No photo matches yet", h("p", {}, "More are coming, for the work is not done."));
  if (problem) {
    const again = button({ class: "primary", onclick: scanAgain }, "Try again");
    return notice("Your photos could not be indexed", h("p", {}, api.plain(problem)), again);
  }
  if (settled) {
    const empty = h("p");
    const tell = (/** @type {{ path: string }[]} */ folders) =>
      fill(empty, folders.length > 0 && `No photo was found in ${folders.map(({ path }) => path).join(" or ")}.`);
    api.folders().then(tell, () => {});
    return notice("No photos yet", empty, adding);
  }
  const first = work?.stage === "model" ? "A model is being downloaded first, this once. " : "";
  return notice("Looking at your photos", h("p", {}, `${first}They appear here as they are indexed.`));
}

/** @param {Page} page */
function reading({ plain, reading, respelt, outdated, undescribed, undated }) {
  const caveats = [
    outdated > 0 && `Not yet relabelled: ${counted(outdated, "photo")}.`,
    undescribed > 0 && `Left out until they are scanned again: ${counted(undescribed, "photo")}.`,
    undated > 0 && `No date is known of ${counted(undated, "photo")}.`,
  ];
  return [
    h("span", { title: reading }, `Read as: ${plain}. `),
    respelt && link({ q: respelt }, { class: "mended" }, `Did you mean “${respelt}”?`),
    ` ${caveats.filter(Boolean).join(" ")}`,
  ];
}

/**
 * A checkbox that is on until the user turns it off, and that the browser remembers.
 * @param {string} key
 * @param {string} label
 * @param {() => unknown} onchange
 */
function setting(key, label, onchange) {
  const box = h("input", { type: "checkbox", checked: localStorage[key] !== "false" });
  box.onchange = () => {
    localStorage[key] = box.checked;
    onchange();
  };
  return h("label", { class: "row hint" }, box, label);
}

/**
 * Keeps the place of a scrolled element with this entry of the history.
 * @param {HTMLElement} element
 * @param {AbortSignal} signal
 */
function rememberScroll(element, signal) {
  const note = () => signal.aborted || remember({ scroll: element.scrollTop });
  let timer = 0;
  element.addEventListener("click", note, { capture: true });
  element.addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = window.setTimeout(note, REST);
  });
}

/** @type {View} */
export function searchView({ q, like }, signal) {
  const search = { q, like };
  const element = h("main", { class: "browse" });
  const grid = new Grid(element, signal);
  const heading = h("h1", { "aria-live": "polite" }, "Searching");
  const narrowing = h("div", { class: "row facets" });
  const buttons = h("div", { class: "row" });
  const message = h("div");
  const read = h("p", { class: "hint reading", hidden: !q });
  const adding = folderForm();
  const renew = () => show(new Results(search));
  const offer = button({ class: "primary", hidden: true, onclick: renew }, "Show the new results");
  const highlight = () => element.classList.toggle("plain-tiles", localStorage.highlight === "false");
  const settings = [q && setting("highlight", "Highlight", highlight), setting("stacks", "Stacks", renew)];
  const tally = h("div", { class: "tally" }, heading, narrowing, ...settings, buttons);
  element.append(h("div", { class: "offer" }, offer), read, chips(search, signal), tally, message, grid.element);
  highlight();
  rememberScroll(element, signal);

  // Back shows the results as they were left.
  let results = history.state?.wasShown ? resultsFor(search) : new Results(search);
  remember({ wasShown: true });
  /** @type {Page | undefined} */
  let page;
  let latest = 0;
  const showActions = () => fill(buttons, ...actions(search, page));

  /** @param {Results} wanted */
  async function show(wanted) {
    results = keep(wanted);
    offer.hidden = true;
    const [answer] = await Promise.allSettled([wanted.page(0)]);
    if (results !== wanted || signal.aborted) return;
    page = answer.status === "fulfilled" ? answer.value : undefined;
    const count = counted(page?.matched ?? 0, "photo");
    const isAlone = !q && page?.matched === 1;
    fill(heading, page?.like ? `${isAlone ? "No other photo is" : count} like ${page.like}` : count);
    showActions();
    fill(read, ...(page ? reading(page) : []));
    fill(
      message,
      answer.status === "rejected" ? refusal(answer.reason) : !page?.total && nothing(answer.value, adding),
    );
    grid.show(wanted, page?.total || page?.photos.length || 0);
    api.facets(wanted.search).then(
      (found) => results !== wanted || narrowing.matches(":focus-within") || fill(narrowing, ...facets(search, found)),
      () => fill(narrowing),
    );
  }

  /** Takes up a change of the library, unless that would move tiles under the user's hands. */
  async function follow() {
    const turn = ++latest;
    const old = results;
    const fresh = new Results(search);
    const keepsPlaces = await fresh.page(0).then(
      () => old.leadInto(fresh).catch(() => true),
      () => false,
    );
    if (signal.aborted || turn !== latest || results !== old) return;
    if (keepsPlaces) Object.assign(fresh, { isHeld: old.isHeld, questions: old.questions });
    if (keepsPlaces || !old.isHeld) show(fresh);
    else offer.hidden = false;
  }

  const { scroll = 0 } = history.state;
  const first = results;
  show(first).then(() => {
    element.scrollTop = scroll;
    if (first.lastSeen !== undefined) grid.reveal(first.lastSeen);
    first.lastSeen = undefined;
    if (first.revision !== store.status?.revision) follow();
  });
  on("library", follow, signal);
  on("knowledge", showActions, signal);
  followStored(() => results.questions.values(), signal);
  return element;
}
