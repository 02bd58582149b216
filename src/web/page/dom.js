// Builds elements. Strings become text nodes and nothing here parses HTML, so names always stay text.

import { messageOf } from "./api.js";

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, unknown>} Attributes `on...` adds a listener, and `style` is an object. */

/**
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (name === "style") setStyle(element, /** @type {Record<string, string>} */ (value));
    else if (name.startsWith("aria-") || (value !== false && value !== undefined))
      element.setAttribute(name, `${value}`);
  }
  fill(element, ...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Replaces an element's children. If one had the focus, that goes to its like among the new ones, or to the element.
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  element.replaceChildren(...children.flatMap((child) => child || []));
  if (!focused || focused === document.activeElement) return;
  const name = (/** @type {Element} */ control) =>
    control.getAttribute("href") ?? control.ariaLabel ?? control.textContent;
  const alike = [...element.querySelectorAll(focused.tagName)].find((control) => name(control) === name(focused));
  focus(focused.isConnected ? focused : (alike ?? element));
}

/**
 * Gives any element the focus, without making it a stop for Tab.
 * @param {Element | null | undefined} element
 */
export function focus(element) {
  if (!(element instanceof HTMLElement)) return;
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/**
 * @param {ElementCSSInlineStyle} element
 * @param {Record<string, string>} style
 */
export function setStyle(element, style) {
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
}

const ICONS = {
  back: "M19 12H5m6-6-6 6 6 6",
  brush: "M20 4 10 14m0 0c-3-1-4 1-4.5 3S4 19 3 19.5c4 1.5 9 .5 7-5.5",
  check: "m5 12 5 5 9-10",
  close: "m6 6 12 12M18 6 6 18",
  download: "M12 4v11m-5-4 5 5 5-5M5 20h14",
  erase: "M20 20H8l-4.5-4.5L14 5l6.5 6.5L12 20M8 11l6.5 6.5",
  fit: "M4 9V4h5m6 0h5v5m0 6v5h-5m-6 0H4v-5",
  help: "M9 9a3 3 0 1 1 4.5 2.6C12.5 12.2 12 13 12 14m0 4v.01",
  minus: "M5 12h14",
  next: "m9 5 7 7-7 7",
  pieces: "M4 4h16v16H4zM4 13l7-2 2-7m-2 7 3 9m-1.5-5L20 12",
  plus: "M5 12h14m-7-7v14",
  previous: "m15 5-7 7 7 7",
  redo: "m15 4 5 5-5 5m5-5H10a5.5 5.5 0 0 0 0 11h3",
  search: "M17 10.5a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M20 20l-5-5",
  select: "m5 4 5 16 2.5-7.5L20 10z",
  similar: "M9 9h11v11H9zM5 15H4V4h11v1",
  split: "M11 4H4v16h3m6 0h7V4h-3m-2-2L9 22",
  undo: "M9 4 4 9l5 5M4 9h10a5.5 5.5 0 0 1 0 11h-3",
};

/** @typedef {keyof typeof ICONS} IconName */

/** @param {IconName} name */
export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));
}

/**
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function button(attributes, ...children) {
  return h("button", { type: "button", ...attributes }, ...children);
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  return button({ class: "round", title: label, "aria-label": label, onclick }, icon(name));
}

/**
 * A horizontal bar.
 * @param {number} share From 0 to 1.
 * @param {string} colour
 */
export function bar(share, colour) {
  return h("span", { class: "bar", style: { "--share": `${share}`, "--colour": colour } });
}

/**
 * A titled part of a panel, or nothing if it has no content.
 * @param {string} title
 * @param {Child[]} children
 */
export function section(title, ...children) {
  return children.some(Boolean) && h("section", {}, h("h3", {}, title), ...children);
}

/**
 * A message in place of content.
 * @param {string} title
 * @param {Child[]} children
 */
export function notice(title, ...children) {
  return h("div", { class: "notice" }, h("h2", {}, title), ...children);
}

/** @param {number} share */
export function percent(share) {
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}

/**
 * "1 photo", "1,200 photos".
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Listens for keys that are not typed into a field. Names are lower case, such as `t`, `escape` and `mod+shift+z`.
 * An action that returns false leaves the key to others.
 * @param {Record<string, () => unknown>} actions
 * @param {AbortSignal} [signal]
 */
export function shortcuts(actions, signal) {
  /** @param {KeyboardEvent} event */
  const listener = (event) => {
    const { target, key } = event;
    const isTaken = (/** @type {HTMLInputElement} */ input) => input.type === "text" || key.startsWith("Arrow");
    if (event.defaultPrevented || event.altKey || document.querySelector("dialog[open]")) return;
    if (target instanceof HTMLSelectElement || (target instanceof HTMLInputElement && isTaken(target))) return;
    const prefix = event.ctrlKey || event.metaKey ? (event.shiftKey ? "mod+shift+" : "mod+") : "";
    // A letter that is held down would answer one card after another, unseen.
    if (event.repeat && !prefix && /^\p{L}$/u.test(key)) return;
    const action = actions[prefix + key.toLowerCase()];
    if (action && action() !== false) event.preventDefault();
  };
  addEventListener("keydown", listener, { signal });
}

/**
 * Shows a modal dialog, which is removed when it closes.
 * @param {string} title
 * @param {Child[]} children
 */
export function dialog(title, ...children) {
  const close = iconButton("close", "Close", () => element.close());
  /** @type {HTMLDialogElement} */
  const element = h(
    "dialog",
    { "aria-label": title, onclose: () => element.remove() },
    h("header", {}, h("h2", {}, title), close),
    ...children,
  );
  document.body.append(element);
  element.showModal();
  return element;
}

/**
 * A form that shows why its action failed, and keeps what was typed.
 * @param {string} verb
 * @param {() => Promise<unknown>} action
 * @param {Child[]} children
 */
export function form(verb, action, ...children) {
  const [problem, submit] = [h("p", { class: "problem", role: "alert" }), h("button", { class: "primary" }, verb)];
  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (submit.ariaDisabled) return;
    submit.ariaDisabled = "true";
    fill(problem, await action().then(() => "", messageOf));
    submit.ariaDisabled = null;
  };
  return h("form", { onsubmit }, ...children, problem, submit);
}

/**
 * A form in a dialog, which closes when its action has worked.
 * @param {string} title
 * @param {Parameters<typeof form>} content
 */
export function ask(title, ...[verb, action, ...children]) {
  const done = () => action().then(() => box.close());
  const box = dialog(title, form(verb, done, ...children));
  return box;
}
