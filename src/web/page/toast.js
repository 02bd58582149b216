// A short message at the bottom of the page.

import { messageOf } from "./api.js";
import { button, fill, h } from "./dom.js";
import { on } from "./store.js";

/** How many milliseconds a message stays. */
const STAY = 8000;
const ERROR_STAY = 14000;

export const toasts = h("div", { class: "toasts", role: "status" });

/**
 * @param {string} text
 * @param {{ error?: boolean, undo?: () => void, holds?: () => boolean }} options `undo` is offered while it `holds`.
 */
export function toast(text, { error = false, undo, holds } = {}) {
  const undoButton = holds?.() && button({ onclick: undo }, "Undo");
  const element = h("div", { class: error ? "toast error" : "toast" }, h("span", {}, text), undoButton);
  const shown = AbortSignal.timeout(error ? ERROR_STAY : STAY);
  shown.addEventListener("abort", () => element.remove());
  if (undoButton) on("history", () => holds?.() || undoButton.remove(), shown);
  fill(toasts, element);
}

/** @param {unknown} error */
export function complain(error) {
  toast(messageOf(error), { error: true });
}
