// The queue of the regions that ontopic is least sure of.

import * as api from "./api.js";
import { button, fill, h, notice, percent, shortcuts } from "./dom.js";
import { closeUp } from "./outline.js";
import { followStored, Question } from "./question.js";
import { go, link, remember } from "./router.js";
import { named, on, store, titleOf } from "./store.js";

/** @import { Doubt, View } from "./types.js" */
/** @typedef {{ key: string, element: HTMLElement, question: Question }} Card */

/** How many cards come at a time, and how few open ones may be left before more do. */
const BATCH = 24;
const RESERVE = 6;

/** Cards stay where they are, although each answer changes the server's order. New ones only follow them. */
class Queue {
  element = h("div", { class: "cards queue" });
  message = h("div");
  /** @type {Card[]} */
  cards = [];
  /** @type {Card | undefined} The one that the keys answer. */
  #current;
  #isLoading = false;

  /** @param {string} [concept] */
  constructor(concept) {
    this.concept = concept;
  }

  async loadMore() {
    if (this.#isLoading || this.#ahead().length >= RESERVE) return;
    this.#isLoading = true;
    const doubts = await api.uncertain(this.concept, this.cards.length + BATCH).catch(api.messageOf);
    this.#isLoading = false;
    if (typeof doubts === "string") return fill(this.message, h("p", { class: "problem" }, doubts));
    const known = new Set(this.cards.map(({ key }) => key));
    const cards = doubts
      .filter((doubt) => !known.has(keyOf(doubt)))
      .slice(0, BATCH)
      .map((doubt) => this.#card(doubt));
    this.cards.push(...cards);
    this.element.append(...cards.map(({ element }) => element));
    const why = store.status?.photos ? "No other region is in doubt." : "Add a folder of photos first.";
    fill(
      this.message,
      !this.cards.some(({ question }) => question.isOpen) && notice("Nothing to review", h("p", {}, why)),
    );
    if (!this.#current?.question.isOpen && cards.length && !document.activeElement?.closest("input"))
      this.#ahead()[0]?.element.focus({ preventScroll: !this.#current });
  }

  /** The open cards, from the current one on. */
  #ahead() {
    const start = this.#current ? this.cards.indexOf(this.#current) : 0;
    return this.cards.slice(start).filter(({ question }) => question.isOpen);
  }

  /** @param {Card} card */
  #leave(card) {
    this.#current = card;
    (this.#ahead().find((other) => other !== card) ?? card).element.focus();
    this.loadMore();
  }

  /**
   * Presses a button of the card that has the focus. A card without that button is passed over.
   * @param {string} key
   */
  press(key) {
    const card = this.#ahead()[0] ?? this.cards.find(({ question }) => question.isOpen);
    const choice = card?.element.querySelector(`[data-key=${key}]`);
    if (choice instanceof HTMLElement) choice.click();
    else if (card) this.#leave(card);
  }

  /** @param {Doubt} doubt */
  #card(doubt) {
    const { photo, name, concept, degree, mask } = doubt;
    const isUnknown = concept === "Unknown";
    const state = { inPage: true, teaching: true, selection: mask };
    const correct = link({ photo }, { class: "button", "data-key": "c", state }, "Change");
    const onanswer = () => this.#leave(card);
    const question = new Question({ photo, concept, mask }, isUnknown ? [correct] : ["Yes", "No", correct], {
      onanswer,
      onundo: () => {
        this.#current = card;
        this.restore();
      },
    });
    const title = h("h2", {}, isUnknown ? "What is this?" : named(concept, `${titleOf(concept)}?`));
    const sure = !isUnknown && h("span", { class: "figure" }, `${percent(degree)} sure`);
    const choose = () => {
      this.#current = card;
    };
    correct.addEventListener("click", choose);
    const element = h(
      "article",
      { class: "card", tabindex: 0, title: name, onfocusin: choose },
      closeUp(api.image(photo), mask, `A region of ${name}`),
      h("div", {}, h("div", { class: "line" }, title, sure), question.element),
    );
    /** @type {Card} */
    const card = { key: keyOf(doubt), element, question };
    return card;
  }

  /** After Change, the card that was left has the focus again, answered or not. */
  restore() {
    this.#current?.element.focus();
  }
}

/** @param {Doubt} doubt */
function keyOf({ photo, concept }) {
  return `${photo} ${concept}`;
}

/** @type {Queue | undefined} */
let shown;

/** @type {View} */
export function reviewView({ view, concept }, signal) {
  const { wasShown, scroll = 0 } = history.state ?? {};
  const queue = wasShown && shown && shown.concept === concept ? shown : new Queue(concept);
  shown = queue;
  remember({ wasShown: true });
  const press = (/** @type {string} */ key) => () => queue.press(key);
  shortcuts({ y: press("y"), n: press("n"), c: press("c") }, signal);
  on("library", () => store.status?.settled && queue.loadMore(), signal);
  followStored(() => queue.cards.map(({ question }) => question), signal);
  queue.loadMore();
  const title = h("h1", {}, concept ? `Review ${titleOf(concept)}` : "Review");
  const about = h(
    "p",
    {},
    "These are the regions that ontopic is least sure of, so your answers here teach it most. Press Y for yes, N for no, and C to change the label or the outline.",
  );
  const header = h("header", {}, title, button({ onclick: () => go({ view, concept }) }, "Refresh the queue"));
  const element = h("main", { class: "sheet" }, header, about, queue.element, queue.message);
  element.addEventListener("click", () => remember({ scroll: element.scrollTop }), { capture: true });
  queueMicrotask(() => {
    element.scrollTop = scroll;
    queue.restore();
  });
  return element;
}
