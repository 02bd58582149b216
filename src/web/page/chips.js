// Chips for the scenes, the concepts and the saved searches of the library, and lists that narrow a search.

import * as api from "./api.js";
import { button, fill, h } from "./dom.js";
import { go, link } from "./router.js";
import { named, on, queryFor, store } from "./store.js";

/** @import { Child } from "./dom.js" */
/** @import { Route } from "./router.js" */
/** @import { Facet, Facets } from "./types.js" */

/** @type {Record<string, boolean>} */
const unfolded = {};

/** The last counts, which stand in until new ones come, so that the chips do not jump. */
const counts = { revision: "", isLoading: false, byName: /** @type {Map<string, number>} */ (new Map()) };
const counted = new EventTarget();

/** Each count is a search, so only one request runs at a time. */
async function loadCounts() {
  const revision = store.status?.revision ?? "";
  if (counts.isLoading || counts.revision === revision) return;
  counts.isLoading = true;
  const found = await api.chips().catch(() => undefined);
  counts.isLoading = false;
  if (!found) return;
  Object.assign(counts, { revision, byName: new Map(found.map(({ name, count }) => [name, count])) });
  counted.dispatchEvent(new Event("change"));
  loadCounts();
}

/**
 * The query for the photos that match both. Without brackets, a "without" in the first would deny the second too.
 * @param {string[]} parts
 */
function both(...parts) {
  const given = parts.filter(Boolean);
  const isOneTerm = (/** @type {string} */ part) => /^(\w+:"[^"]*"|in \d+|[\p{L}\p{N}]+)$/u.test(part);
  return given.map((part) => (given.length === 1 || isOneTerm(part) ? part : `(${part})`)).join(" and ");
}

/**
 * @param {Route} search The one that is shown.
 * @param {AbortSignal} signal
 */
export function chips(search, signal) {
  const element = h("div");
  let isStale = false;
  const draw = () => {
    // A chip stays under the pointer that aims at it.
    isStale = Boolean(element.querySelector(".chip:hover"));
    if (!isStale) fill(element, ...chipRows(search));
  };
  element.addEventListener("pointerleave", () => isStale && draw());
  counted.addEventListener("change", draw, { signal });
  on("knowledge", draw, signal);
  on("library", loadCounts, signal);
  draw();
  loadCounts();
  return element;
}

/** @param {Route} search */
function chipRows({ q = "", like }) {
  const parts = q.toLowerCase().split(" and ");
  /** @type {(query: string, ...content: Child[]) => HTMLElement} */
  const chip = (query, ...content) => {
    const isActive = q === query || parts.includes(query) || parts.includes(`(${query})`);
    const attributes = {
      class: "chip",
      title: "Shift-click adds it to the search",
      "aria-current": isActive,
    };
    const element = link({ q: q === query ? "" : query }, attributes, ...content);
    element.addEventListener("click", (event) => {
      if (!event.shiftKey) return;
      event.preventDefault();
      if (!isActive) go({ q: both(q, query), like });
    });
    return element;
  };
  const present = store.concepts
    .map((concept) => ({ ...concept, count: counts.byName.get(concept.name) ?? 0 }))
    .filter(({ count, saved, hidden }) => (count > 0 && !hidden) || saved)
    .sort((a, b) => Number(b.examples > 0) - Number(a.examples > 0) || b.count - a.count);
  const of = (/** @type {(concept: (typeof present)[0]) => boolean} */ test) =>
    present.filter(test).map(({ name, title, kind, count }) => {
      const figure = h("span", { class: "figure" }, count.toLocaleString("en"));
      return chip(queryFor(name), kind === "base" ? named(name) : title, figure);
    });
  const saved = [...of(({ saved }) => saved), ...store.searches.map(({ name, query }) => chip(query, name))];
  // These two have their room before their counts come, or the grid would move.
  const hasRoom = Boolean(store.status?.photos || present.length);
  return [
    hasRoom &&
      chipRow(
        "Scenes",
        of(({ kind, saved }) => kind === "scene" && !saved),
      ),
    hasRoom &&
      chipRow(
        "Concepts",
        of(({ kind }) => kind !== "scene"),
      ),
    saved.length > 0 && chipRow("Saved", saved),
  ];
}

/**
 * @param {Route} search
 * @param {Facets} found
 */
export function facets({ q = "", like }, { places, years, cameras }) {
  const list = (/** @type {[string, Facet[]]} */ [title, members]) => {
    const option = (/** @type {Facet} */ { name, query, count }) =>
      h("option", { value: query }, `${name} (${count.toLocaleString("en")})`);
    const select = h("select", { "aria-label": title }, h("option", { value: "" }, title), ...members.map(option));
    select.onchange = () => go({ q: both(q, select.value), like });
    return members.length > 0 && select;
  };
  return Object.entries({ Place: places, Year: years, Camera: cameras }).map(list);
}

/**
 * One line of chips, which unfolds if there are more. It is one stop for Tab, and the arrows move within it.
 * @param {string} title
 * @param {HTMLElement[]} members
 */
function chipRow(title, members) {
  /** @param {KeyboardEvent} event */
  const onkeydown = ({ key, target }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) members[members.indexOf(/** @type {HTMLElement} */ (target)) + step]?.focus();
  };
  for (const member of members.slice(1)) member.tabIndex = -1;
  const list = h("div", { onkeydown }, ...members);
  /** @param {boolean} open */
  const unfold = (open) => {
    unfolded[title] = open;
    more.ariaExpanded = `${open}`;
    more.textContent = open ? "Fewer" : "More";
    list.scrollTop = 0;
  };
  const more = button({ class: "plain", onclick: () => unfold(!unfolded[title]) });
  unfold(unfolded[title] ?? false);
  new ResizeObserver(() => {
    more.disabled = members[0]?.offsetTop === members.at(-1)?.offsetTop;
  }).observe(list);
  return h("nav", { class: "chips", "aria-label": title }, h("h3", {}, title), list, more);
}
