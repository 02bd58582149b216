// The search box, which completes the word at the caret.

import { combobox } from "./combobox.js";
import { h, icon } from "./dom.js";
import { go } from "./router.js";
import { conceptCalled, named, store } from "./store.js";

const SUGGESTED = 8;
/** What may follow a relation. */
const REGION_WORDS = ["concept", "feature"];

export function searchBox() {
  const placeholder = "Search: foggy forest, sea without boats, sky > 40%";
  const input = h("input", { type: "text", placeholder, "aria-label": "Search", enterkeyhint: "search" });

  const suggest = () => {
    const caret = input.selectionStart ?? input.value.length;
    const before = input.value.slice(0, caret);
    // A name may have several words, so each word before the caret may be its start. The earliest that fits wins.
    const starts = before.trim() ? [...before.matchAll(/[^\s()]+/g)].map(({ index }) => index) : [0];
    const saved = store.searches.map(({ name }) => ({
      text: /^[\p{L}\p{N} ]+$/u.test(name) ? name : `“${name}”`,
      kind: "saved search",
    }));
    const completing = (/** @type {number} */ start) => {
      const typed = before.slice(start).toLowerCase();
      const fits = (/** @type {string} */ text) =>
        [text, text.slice(Number(text[0] === "“"))].some((form) => form.toLowerCase().startsWith(typed));
      const earlier = ` ${before.slice(0, start).trimEnd().toLowerCase()}`;
      const wantsRegion = store.words.some(({ text, kind }) => kind === "relation" && earlier.endsWith(` ${text}`));
      return [...saved, ...store.words]
        .filter(({ text, kind }) => fits(text) && text !== typed && (!wantsRegion || REGION_WORDS.includes(kind)))
        .sort((a, b) => (typed ? a.text.length - b.text.length : 0))
        .map((word) => ({ ...word, start }));
    };
    return starts
      .flatMap(completing)
      .filter((word, index, all) => all.findIndex(({ text }) => text === word.text) === index)
      .slice(0, SUGGESTED)
      .map(({ text, kind, start }) => {
        const concept = kind === "concept" && conceptCalled(text);
        const label = concept && concept.kind !== "general" ? named(concept.name, text) : h("span", {}, text);
        const choose = () => {
          input.setRangeText(`${text} `, start, caret, "end");
          if (["scene", "concept", "saved search"].includes(kind)) go({ q: input.value.trim() });
        };
        return { content: [label, h("small", {}, kind)], choose };
      });
  };

  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    input.blur();
    go({ q: input.value.trim() }, { state: { focus: 0 } });
  };
  return {
    input,
    element: h("form", { class: "search-box", role: "search", onsubmit }, icon("search"), combobox(input, suggest)),
  };
}
