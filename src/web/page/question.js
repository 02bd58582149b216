// "Is this region a Rock?", as a tile or a card asks it. A question keeps its answer, wherever it is shown.

import * as api from "./api.js";
import { button, fill, h } from "./dom.js";
import { turns } from "./history.js";
import { answer } from "./lessons.js";
import { decode } from "./pixels.js";
import { on, store, titleOf } from "./store.js";

/** @import { Example, Lesson } from "./types.js" */

/** A correction answers a question if it covers this share of the region. */
const COVERED = 0.5;

export class Question {
  element = h("div", { class: "row answers" });
  /** Whether the user has answered it, or gone to correct its region. */
  isTouched = false;
  /** @type {object | undefined} Stands for the answer that holds now. */
  #given;
  #lesson;
  #choices;
  #prefix;

  /**
   * @param {Lesson} lesson
   * @param {(HTMLElement | "Yes" | "No")[]} choices
   * @param {{ prefix?: string, onanswer?: () => void, onundo?: () => void }} options `prefix` stands before a stored answer.
   */
  constructor(lesson, choices, { prefix = "", onanswer, onundo } = {}) {
    this.#lesson = lesson;
    this.#prefix = prefix;
    const choice = (/** @type {"Yes" | "No"} */ text) => {
      const onclick = () => {
        onanswer?.();
        this.#give(text === "No", onundo);
      };
      return button({ "data-key": text[0].toLowerCase(), onclick }, text);
    };
    this.#choices = choices.map((given) => (typeof given === "string" ? choice(given) : given));
    this.element.addEventListener("click", () => {
      this.isTouched = true;
    });
    this.#show();
  }

  get isOpen() {
    return !this.element.classList.contains("given");
  }

  /** @param {string} [text] Without it, the question is open. */
  #show(text) {
    if (text ? text === this.element.textContent : this.isOpen && this.element.children.length) return;
    this.element.classList.toggle("given", Boolean(text));
    fill(this.element, ...(text ? [h("span", {}, text)] : this.#choices));
  }

  /** @type {(concept: string, rejected: boolean) => string} */
  #verdict(concept, rejected) {
    const verb = concept === this.#lesson.concept ? "Confirmed as" : "Changed to";
    return `${this.#prefix}${rejected ? "Not" : verb} ${titleOf(concept)}`;
  }

  /**
   * @param {boolean} rejected
   * @param {() => void} [onundo]
   */
  async #give(rejected, onundo) {
    const given = { text: "Sending…" };
    const redo = () => {
      this.#given = given;
      this.#show(given.text);
    };
    const reopen = () => {
      this.#given = undefined;
      this.#show();
    };
    const undo = () => {
      reopen();
      onundo?.();
    };
    redo();
    const isStored = await answer({ ...this.#lesson, rejected }, { undo, redo });
    given.text = this.#verdict(this.#lesson.concept, rejected);
    if (this.#given === given) (isStored ? redo : reopen)();
  }

  /** Fetches what is stored of its region, and returns what shows that. */
  async stored() {
    const { photo, concept, mask } = this.#lesson;
    const region = decode(mask).labels;
    const area = region.filter(Boolean).length;
    const isAnswer = (/** @type {Example} */ example) => {
      const shared = decode(example.mask).labels.filter((label, at) => label && region[at]).length;
      return shared > COVERED * area && (example.role !== "rejected" || example.concept === concept);
    };
    const last = (await api.photo(photo)).corrections.findLast(isAnswer);
    return () => this.#show(last && this.#verdict(last.concept, last.role === "rejected"));
  }
}

/**
 * Lets questions follow changes that were made elsewhere, such as a correction or its removal. That waits until the
 * server has learned all that it was given, for until then it knows less than the page does.
 * @param {() => Iterable<Question>} questions
 * @param {AbortSignal} signal
 */
export function followStored(questions, signal) {
  let followed = "";
  const state = () => `${store.status?.knowledge} ${turns.asked}`;
  const follow = async () => {
    const touched = [...questions()].filter(({ isTouched }) => isTouched);
    const before = state();
    if (!touched.length || before === followed || turns.answered < turns.asked || store.status?.pending) return;
    followed = before;
    if ((await api.status()).pending) throw new Error("not yet");
    const updates = await Promise.all(touched.map((question) => question.stored()));
    if (state() === before) for (const update of updates) update();
  };
  const tryToFollow = () =>
    follow().catch(() => {
      followed = "";
    });
  on("status", tryToFollow, signal);
  tryToFollow();
}
