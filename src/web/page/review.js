// The queue of the regions that ontopic is least sure of.

import * as api from "./api.js";
import { button, fill, h, notice, percent } from "./dom.js";
import { closeUp } from "./outline.js";
import { link } from "./router.js";
import { named, on, store, teach } from "./store.js";

/** @import { Doubt, View } from "./types.js" */

/** @param {Doubt} doubt */
function card({ photo, name, concept, degree, mask }) {
  const picture = closeUp(api.image(photo), mask, `A region of ${name}`);
  const correct = link(
    { photo },
    { class: "button", state: { inPage: true, teaching: true, selection: mask } },
    "Change",
  );
  const answers = h("div", { class: "row" });
  /** @param {boolean} rejected */
  const answer = async (rejected) => {
    if (element.matches(".answered")) return;
    element.classList.add("answered");
    /** @type {HTMLElement | null} */ (element.nextElementSibling)?.focus();
    if (!(await teach({ photo, concept, mask, rejected }))) return element.classList.remove("answered");
    fill(answers, h("span", {}, rejected ? `Not ${concept}` : `Confirmed as ${concept}`));
  };
  const isUnknown = concept === "Unknown";
  const [yes, no] = isUnknown
    ? []
    : ["Yes", "No"].map((text) => button({ onclick: () => answer(text === "No") }, text));
  fill(answers, yes, no, correct);
  /** @param {KeyboardEvent} event */
  const onkeydown = ({ key, ctrlKey, metaKey }) => ctrlKey || metaKey || { y: yes, n: no, c: correct }[key]?.click();
  const question = h("h2", {}, isUnknown ? "What is this?" : named(concept, `${concept}?`));
  /** @type {HTMLElement} */
  const element = h(
    "article",
    { class: "card", tabindex: 0, title: name, onkeydown },
    picture,
    h(
      "div",
      {},
      h("div", { class: "line" }, question, !isUnknown && h("span", { class: "figure" }, `${percent(degree)} sure`)),
      answers,
    ),
  );
  return element;
}

/** @type {View} */
export function reviewView(_route, signal) {
  const queue = h("div", { class: "cards queue" });
  const message = h("div");
  // Cards stay where they are while the user answers them, although each answer changes the order of the queue.
  const load = async () => {
    const doubts = await api.uncertain().catch(api.messageOf);
    if (typeof doubts === "string") return fill(message, h("p", { class: "problem" }, doubts));
    fill(queue, ...doubts.map(card));
    const why = store.status?.photos ? "No region is in doubt." : "Index some photos first.";
    fill(message, !doubts.length && notice("Nothing to review", h("p", {}, why)));
    if (document.activeElement === document.body) queue.querySelector("article")?.focus({ preventScroll: true });
  };
  on("library", () => queue.querySelector(".card:not(.answered)") || !store.status?.settled || load(), signal);
  load();
  const header = h("header", {}, h("h1", {}, "Review"), button({ onclick: load }, "Refresh the queue"));
  const about = h(
    "p",
    {},
    "These are the regions that ontopic is least sure of, so your answers here teach it most. Press Y for yes, N for no, and C to change the label or the outline.",
  );
  return { element: h("main", { class: "sheet" }, header, about, queue, message) };
}
