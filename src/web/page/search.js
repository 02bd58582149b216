// The photos that match a query, under chips for scenes, concepts and saved searches.

import * as api from "./api.js";
import { button, counted, dialog, fill, h, notice, spaced } from "./dom.js";
import { Grid } from "./grid.js";
import { resultsFor } from "./results.js";
import { go, link, remember } from "./router.js";
import { change, conceptCalled, named, on, queryFor, store } from "./store.js";

/** @import { Child } from "./dom.js" */
/** @import { Overview, Page, View } from "./types.js" */

/** The last counts, which stand in until new ones come, so that the chips do not jump. */
let overview = /** @type {Overview} */ ({ counts: {}, searches: [] });

/** @type {Record<string, boolean>} */
const unfolded = {};

/** @param {string} q The query that is shown. */
function chips(q) {
  const parts = q.toLowerCase().split(" and ");
  /** @type {(query: string, ...content: Child[]) => HTMLElement} */
  const chip = (query, ...content) => {
    const attributes = {
      class: "chip",
      title: "Shift-click adds it to the search",
      "aria-current": q === query || parts.includes(query),
    };
    const element = link({ q: q === query ? "" : query }, attributes, ...content);
    element.addEventListener("click", (event) => {
      if (!event.shiftKey) return;
      event.preventDefault();
      go({
        q: [q, query]
          .filter(Boolean)
          .map((part) => (/\bor\b/i.test(part) ? `(${part})` : part))
          .join(" and "),
      });
    });
    return element;
  };
  const present = store.concepts
    .map((concept) => ({ ...concept, count: overview.counts[concept.name] ?? 0 }))
    .filter(({ count, saved }) => count > 0 || saved)
    .sort((a, b) => b.count - a.count);
  const of = (/** @type {string[]} */ kinds) =>
    present
      .filter(({ kind }) => kinds.includes(kind))
      .map(({ name, kind, count }) => {
        const label = kind === "base" ? named(name) : spaced(name);
        return chip(queryFor(name), label, h("span", { class: "figure" }, count.toLocaleString("en")));
      });
  const rows = {
    Scenes: of(["scene"]),
    Concepts: of(["base", "logical", "general"]),
    Saved: overview.searches.map(({ name, query }) => chip(query, name)),
  };
  return Object.entries(rows).map(([title, members]) => members.length > 0 && chipRow(title, members));
}

/**
 * One line of chips, which unfolds if there are more.
 * @param {string} title
 * @param {HTMLElement[]} members
 */
function chipRow(title, members) {
  const list = h("div", {}, ...members);
  /** @param {boolean} open */
  const unfold = (open) => {
    unfolded[title] = open;
    [more.ariaExpanded, more.textContent, list.scrollTop] = [`${open}`, open ? "Fewer" : "More", 0];
  };
  const more = button({ class: "plain", onclick: () => unfold(!unfolded[title]) });
  unfold(unfolded[title] ?? false);
  new ResizeObserver(() => {
    more.disabled = members[0].offsetTop === members.at(-1)?.offsetTop;
  }).observe(list);
  return h("nav", { class: "chips", "aria-label": title }, h("h3", {}, title), list, more);
}

/**
 * @param {string} q
 * @param {Page} page
 * @param {() => void} done
 */
function askToSave(q, { expressible }, done) {
  const name = h("input", { type: "text", required: true, maxlength: 200, autofocus: true });
  const problem = h("p", { class: "problem", role: "alert" });
  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    const saved = await api.save(name.value, q).catch(api.messageOf);
    if (typeof saved === "string") return fill(problem, saved);
    box.close();
    await change(async () => `Saved the ${saved.kind} ${name.value}.`);
    done();
  };
  const about = expressible
    ? "A scene gets a chip of its own, works as a word in searches, and goes into exported keywords."
    : "A query with or, not, a share or a date cannot define a scene, so it is kept as a search.";
  const box = dialog(
    expressible ? "Save as a scene" : "Save this search",
    h(
      "form",
      { onsubmit },
      h("p", {}, h("code", {}, q)),
      h("p", { class: "hint" }, about),
      h("label", { class: "field" }, "Name", name),
      problem,
      h("button", { class: "primary" }, "Save"),
    ),
  );
}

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

function nothing() {
  if (store.status?.photos)
    return notice("No photo matches", h("p", {}, "Try fewer words, or one of the chips above."));
  if (!store.status?.settled)
    return notice("Looking at your photos", h("p", {}, "They appear here as they are indexed."));
  return notice(
    "No photos yet",
    h("p", {}, "Stop the server with Ctrl-C, and start it again with a folder of photos:"),
    h("code", {}, "ontopic serve ~/Pictures"),
    h("p", { class: "hint" }, "Your photos stay on this computer, and their folders are never changed."),
  );
}

/** @type {View} */
export function searchView({ q, like }, signal) {
  const [top, tally, message] = [h("div"), h("div", { class: "tally" }), h("div")];
  const element = h("main", { class: localStorage.highlight === "false" ? "browse plain-tiles" : "browse" });
  const grid = new Grid(element, { q, like }, signal);
  const [heading, actions] = [h("h1", { "aria-live": "polite" }), h("div", { class: "row" })];
  const highlight = h("input", { type: "checkbox", checked: localStorage.highlight !== "false" });
  highlight.onchange = () => {
    localStorage.highlight = !element.classList.toggle("plain-tiles", !highlight.checked);
  };
  fill(tally, heading, q && h("label", { class: "row hint" }, highlight, "Highlight"), actions);
  fill(top, ...chips(q ?? ""));
  element.append(top, tally, message, grid.element);
  element.addEventListener("click", () => remember({ scroll: element.scrollTop }), { capture: true });
  let scroll = history.state?.scroll;
  let latest = 0;

  /** @param {Page} page */
  const saving = (page) => {
    const saved = overview.searches.find(({ query }) => query === q);
    if (!q || conceptCalled(q)) return null;
    if (!saved)
      return button({ onclick: () => askToSave(q, page, load) }, page.expressible ? "Save as a scene" : "Save search");
    const remove = () => change(() => api.unsave("search", saved.name).then(() => `Removed ${saved.name}.`)).then(load);
    return button({ onclick: remove }, "Remove saved search");
  };

  async function load() {
    const [turn, results] = [++latest, resultsFor({ q, like }, true)];
    const [page, counts] = await Promise.allSettled([results.page(0), api.overview()]);
    if (turn !== latest || signal.aborted) return;
    if (counts.status === "fulfilled" && JSON.stringify(counts.value) !== JSON.stringify(overview)) {
      overview = counts.value;
      fill(top, ...chips(q ?? ""));
    }
    const total = page.status === "fulfilled" ? page.value.total : 0;
    tally.hidden = !total;
    grid.show(results, total);
    if (page.status === "rejected") return fill(message, refusal(page.reason));
    const { outdated, reading } = page.value;
    const count = counted(total, "photo") + (like ? ", the most alike first" : "");
    heading.title = q ? reading : "";
    fill(heading, count);
    fill(actions, saving(page.value));
    const behind =
      (q || like) && outdated > 0 && h("p", { class: "hint" }, `Not yet relabelled: ${counted(outdated, "photo")}.`);
    fill(message, behind, !total && nothing());
    if (scroll) element.scrollTop = scroll;
    scroll = undefined;
  }
  on("library", load, signal);
  load();
  return { element };
}
