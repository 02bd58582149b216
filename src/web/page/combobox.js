// A text field with a list of suggestions, after the ARIA combobox pattern.

import { fill, h } from "./dom.js";

/** @import { Child } from "./dom.js" */
/** @typedef {{ content: Child[], choose: () => void, preferred?: boolean }} Suggestion Enter takes a preferred one. */

let lists = 0;

/**
 * @param {HTMLInputElement} input
 * @param {() => Suggestion[] | Promise<Suggestion[]>} suggest For what is in the field now.
 */
export function combobox(input, suggest) {
  const list = h("div", { class: "suggestions", role: "listbox", id: `suggestions-${lists++}`, hidden: true });
  Object.assign(list, { ariaLabel: "Suggestions", tabIndex: -1 });
  /** @type {Suggestion[]} */
  let suggestions = [];
  let active = -1;
  let latest = 0;

  const draw = () => {
    const option = (/** @type {Suggestion} */ suggestion, /** @type {number} */ index) => {
      const attributes = { role: "option", id: `${list.id}-${index}`, "aria-selected": index === active };
      return h("div", { ...attributes, onclick: () => choose(suggestion) }, ...suggestion.content);
    };
    fill(list, ...suggestions.map(option));
    list.hidden = !suggestions.length;
    list.children[active]?.scrollIntoView({ block: "nearest" });
    input.ariaExpanded = `${!list.hidden}`;
    input.setAttribute("aria-activedescendant", active < 0 ? "" : `${list.id}-${active}`);
  };
  const show = async (/** @type {ReturnType<typeof suggest>} */ found) => {
    const turn = ++latest;
    const answer = await found;
    if (turn !== latest) return;
    [suggestions, active] = [answer, answer.findIndex(({ preferred }) => preferred)];
    draw();
  };
  const choose = (/** @type {Suggestion} */ suggestion) => {
    show([]);
    suggestion.choose();
  };

  Object.assign(input, { role: "combobox", autocomplete: "off", spellcheck: false, ariaAutoComplete: "list" });
  input.setAttribute("aria-controls", list.id);
  // Keeps the focus in the field while an option is clicked.
  list.onmousedown = (event) => event.preventDefault();
  input.addEventListener("input", () => show(suggest()));
  input.addEventListener("blur", () => show([]));
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && list.hidden) show(suggest());
    else if (step) {
      active = ((active + 1 + step + suggestions.length + 1) % (suggestions.length + 1)) - 1;
      draw();
    } else if (event.key === "Escape") list.hidden ? input.blur() : show([]);
    else if (["Enter", "Tab"].includes(event.key) && !event.shiftKey && active >= 0) choose(suggestions[active]);
    else return void (event.key === "Enter" && show([]));
    event.preventDefault();
  });
  draw();
  return h("div", { class: "combobox" }, input, list);
}
