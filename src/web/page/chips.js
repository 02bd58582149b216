// Chips for the scenes, the concepts and the saved searches of the library.

import { button, h } from "./dom.js";
import { go, link } from "./router.js";
import { named, queryFor, store } from "./store.js";

/** @import { Child } from "./dom.js" */
/** @import { Overview } from "./types.js" */

/** @type {Record<string, boolean>} */
const unfolded = {};

/**
 * @param {string} q The query that is shown.
 * @param {Overview} overview
 */
export function chips(q, overview) {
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
      const bracketed = [q, query].filter(Boolean).map((part) => (/\bor\b/i.test(part) ? `(${part})` : part));
      go({ q: bracketed.join(" and ") });
    });
    return element;
  };
  const present = store.concepts
    .map((concept) => ({ ...concept, count: overview.counts[concept.name] ?? 0 }))
    .filter(({ count, saved, hidden }) => (count > 0 && !hidden) || saved)
    .sort((a, b) => Number(b.examples > 0) - Number(a.examples > 0) || b.count - a.count);
  const of = (/** @type {(concept: (typeof present)[0]) => boolean} */ test) =>
    present.filter(test).map(({ name, title, kind, count }) => {
      const figure = h("span", { class: "figure" }, count.toLocaleString("en"));
      return chip(queryFor(name), kind === "base" ? named(name) : title, figure);
    });
  const rows = {
    Scenes: of(({ kind, saved }) => kind === "scene" && !saved),
    Concepts: of(({ kind }) => kind !== "scene"),
    Saved: [...of(({ saved }) => saved), ...overview.searches.map(({ name, query }) => chip(query, name))],
  };
  return Object.entries(rows).map(([title, members]) => members.length > 0 && chipRow(title, members));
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
    [more.ariaExpanded, more.textContent, list.scrollTop] = [`${open}`, open ? "Fewer" : "More", 0];
  };
  const more = button({ class: "plain", onclick: () => unfold(!unfolded[title]) });
  unfold(unfolded[title] ?? false);
  new ResizeObserver(() => {
    more.disabled = members[0].offsetTop === members.at(-1)?.offsetTop;
  }).observe(list);
  return h("nav", { class: "chips", "aria-label": title }, h("h3", {}, title), list, more);
}
