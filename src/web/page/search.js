// The photos that match a query, with how it was read.

import * as api from "./api.js";
import { chips } from "./chips.js";
import { button, counted, fill, h, notice } from "./dom.js";
import { folderForm, scanAgain } from "./folders.js";
import { Grid } from "./grid.js";
import { actions } from "./keeping.js";
import { resultsFor } from "./results.js";
import { link, remember } from "./router.js";
import { on, store } from "./store.js";

/** @import { Overview, Page, View } from "./types.js" */

/** Milliseconds between notes of the place in the grid, for browsers limit how often the history may be written. */
const REST = 150;

/** The last counts, which stand in until new ones come, so that the chips do not jump. */
let overview = /** @type {Overview} */ ({ counts: {}, searches: [] });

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

/** @param {HTMLElement} adding The form for a first folder, which keeps what was typed into it. */
function nothing(adding) {
  const { photos, settled, problem, work } = store.status ?? {};
  if (photos && settled) return notice("No photo matches", h("p", {}, "Try other words, or one of the chips above."));
  if (photos) return notice("No photo matches yet", h("p", {}, "More are coming, for the work is not done."));
  if (problem) {
    const again = button({ class: "primary", onclick: scanAgain }, "Try again");
    return notice("Your photos could not be indexed", h("p", {}, api.plain(problem)), again);
  }
  if (settled) return notice("No photos yet", adding);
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

/** @type {View} */
export function searchView({ q, like }, signal) {
  const [top, tally, message] = [h("div"), h("div", { class: "tally" }), h("div")];
  const element = h("main", { class: localStorage.highlight === "false" ? "browse plain-tiles" : "browse" });
  const grid = new Grid(element, { q, like }, signal);
  const [heading, buttons] = [h("h1", { "aria-live": "polite" }, "Searching"), h("div", { class: "row" })];
  const [read, adding] = [h("p", { class: "hint reading", hidden: !q }), folderForm()];
  const highlight = h("input", { type: "checkbox", checked: localStorage.highlight !== "false" });
  highlight.onchange = () => {
    localStorage.highlight = !element.classList.toggle("plain-tiles", !highlight.checked);
  };
  fill(tally, heading, q && h("label", { class: "row hint" }, highlight, "Highlight"), buttons);
  fill(top, ...chips(q ?? "", overview));
  element.append(read, top, tally, message, grid.element);
  const notePlace = () => signal.aborted || remember({ scroll: element.scrollTop });
  let noting = 0;
  element.addEventListener("click", notePlace, { capture: true });
  element.addEventListener("scroll", () => {
    clearTimeout(noting);
    noting = window.setTimeout(notePlace, REST);
  });
  let scroll = history.state?.scroll;
  let latest = 0;

  async function load() {
    const [turn, results] = [++latest, resultsFor({ q, like }, true)];
    const [answer, counts] = await Promise.allSettled([results.page(0), api.overview()]);
    if (turn !== latest || signal.aborted) return;
    if (counts.status === "fulfilled" && JSON.stringify(counts.value) !== JSON.stringify(overview)) {
      overview = counts.value;
      fill(top, ...chips(q ?? "", overview));
    }
    const page = answer.status === "fulfilled" ? answer.value : undefined;
    const total = page?.total ?? 0;
    fill(heading, counted(total, "photo") + (like ? ", the most alike first" : ""));
    fill(buttons, ...actions({ q, like }, page, overview));
    fill(read, ...(page ? reading(page) : []));
    fill(message, answer.status === "rejected" ? refusal(answer.reason) : !total && nothing(adding));
    grid.show(results, total);
    if (scroll) element.scrollTop = scroll;
    scroll = undefined;
  }
  on("library", load, signal);
  load();
  return element;
}
