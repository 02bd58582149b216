// The queue of the regions that ontopic is least sure of.

import * as api from "./api.js";
import { button, fill, h, notice, percent, shortcuts } from "./dom.js";
import { closeUp } from "./outline.js";
import { link } from "./router.js";
import { answer, named, on, store, titleOf } from "./store.js";

/** @import { Doubt, View } from "./types.js" */

/**
 * @param {Doubt} doubt
 * @param {AbortSignal} signal
 */
function card({ photo, name, concept, degree, mask }, signal) {
  const picture = closeUp(api.image(photo), mask, `A region of ${name}`);
  const state = { inPage: true, teaching: true, selection: mask };
  const correct = link({ photo }, { class: "button", "data-key": "c", state }, "Change");
  const answers = h("div", { class: "row" });
  /** @param {boolean | undefined} rejected Undefined while it has no answer. */
  const show = (rejected) => {
    element.classList.toggle("answered", rejected !== undefined);
    if (rejected === undefined) fill(answers, ...choices, correct);
    else fill(answers, h("span", {}, `${rejected ? "Not" : "Confirmed as"} ${titleOf(concept)}`));
  };
  let answered = 0;
  /** @param {boolean} rejected */
  const give = async (rejected) => {
    answered++;
    /** @type {HTMLElement} */ (element.nextElementSibling ?? element).focus();
    show(rejected);
    if (!(await answer({ photo, concept, mask, rejected }))) show(undefined);
  };
  // What is stored decides, so the card follows undo and redo, and a lesson that failed.
  const follow = async () => {
    const turn = answered;
    const now = turn && (await api.photo(photo).catch(() => undefined));
    if (!now || turn !== answered || store.status?.pending) return;
    const own = now.corrections.find((correction) => correction.concept === concept);
    show(own && own.role === "rejected");
  };
  on("lessons settled", follow, signal);
  const isUnknown = concept === "Unknown";
  const choice = (/** @type {string} */ text) =>
    button({ "data-key": text[0].toLowerCase(), onclick: () => give(text === "No") }, text);
  const choices = isUnknown ? [] : ["Yes", "No"].map(choice);
  const question = h("h2", {}, isUnknown ? "What is this?" : named(concept, `${titleOf(concept)}?`));
  const sure = !isUnknown && h("span", { class: "figure" }, `${percent(degree)} sure`);
  /** @type {HTMLElement} */
  const element = h(
    "article",
    { class: "card", tabindex: 0, title: name },
    picture,
    h("div", {}, h("div", { class: "line" }, question, sure), answers),
  );
  show(undefined);
  return element;
}

/** @type {View} */
export function reviewView({ concept }, signal) {
  const queue = h("div", { class: "cards queue" });
  const message = h("div");
  let shown = new AbortController();
  // Cards stay where they are while the user answers them, although each answer changes the order of the queue.
  const load = async () => {
    const doubts = await api.uncertain(concept).catch(api.messageOf);
    if (typeof doubts === "string") return fill(message, h("p", { class: "problem" }, doubts));
    shown.abort();
    shown = new AbortController();
    fill(queue, ...doubts.map((doubt) => card(doubt, AbortSignal.any([signal, shown.signal]))));
    const why = store.status?.photos ? "No region is in doubt." : "Add a folder of photos first.";
    fill(message, !doubts.length && notice("Nothing to review", h("p", {}, why)));
    if (document.activeElement === document.body) queue.querySelector("article")?.focus({ preventScroll: true });
  };
  const press = (/** @type {string} */ key) => () => {
    const card = document.activeElement?.closest(".card") ?? queue.querySelector(".card:not(.answered)");
    /** @type {HTMLElement | null | undefined} */ (card?.querySelector(`[data-key=${key}]`))?.click();
  };
  shortcuts({ y: press("y"), n: press("n"), c: press("c") }, signal);
  on("library", () => queue.children.length || !store.status?.settled || load(), signal);
  load();
  const title = h("h1", {}, concept ? `Review ${titleOf(concept)}` : "Review");
  const about = h(
    "p",
    {},
    "These are the regions that ontopic is least sure of, so your answers here teach it most. Press Y for yes, N for no, and C to change the label or the outline.",
  );
  const header = h("header", {}, title, button({ onclick: load }, "Refresh the queue"));
  return h("main", { class: "sheet" }, header, about, queue, message);
}
