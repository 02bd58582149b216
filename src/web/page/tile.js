// One photo of the grid, with what matched in it.

import * as api from "./api.js";
import { button, counted, dialog, fill, h, svg } from "./dom.js";
import { outlines } from "./outline.js";
import { decode } from "./pixels.js";
import { Question } from "./question.js";
import { link, remember } from "./router.js";
import { colourOf, conceptCalled, named } from "./store.js";

/** @import { Results } from "./results.js" */
/** @import { Route } from "./router.js" */
/** @import { Hit, Matches } from "./types.js" */

/** Milliseconds that a tile must stay before it asks for anything, so that flying past photos costs nothing. */
const PATIENCE = 60;
/** How many of its matching concepts a tile names. */
const NAMED = 3;
/** From this share on, a match counts as the whole photo. */
const WHOLE_PHOTO = 0.9;

/**
 * The phrases that a photo matched, and the labels of the regions that matched anything else.
 * @param {Matches} matches
 */
function tags({ regions, why }) {
  const phrasesOf = (/** @type {Matches["why"][0]} */ { grades = {} }) =>
    Object.keys(grades).filter((text) => !conceptCalled(text));
  const byLabel = new Set(why.filter((reason) => !phrasesOf(reason).length).flatMap((reason) => reason.regions));
  const labels = regions.filter(({ id, concept }) => byLabel.has(id) && concept !== "Unknown");
  return [
    ...[...new Set(why.flatMap(phrasesOf))].map((text) => h("span", { class: "phrase" }, `“${text}”`)),
    ...[...new Set(labels.map(({ concept }) => concept))].map((name) => named(name)),
  ];
}

/**
 * A concept that the user has taught gets sharper with each yes or no.
 * @param {Hit} hit
 * @param {Matches} matches
 * @param {string} q
 */
function questionOf({ id, offline }, { regions, map }, q) {
  const concept = conceptCalled(q);
  const isOutlined = map.runs.some(([label]) => label);
  if (!concept?.examples || offline || !isOutlined || regions.some(({ taught }) => taught)) return undefined;
  // A match that fills the photo tells nothing of where the thing is, so the user marks it.
  const isEverywhere = regions.reduce((sum, { cover }) => sum + cover, 0) > WHOLE_PHOTO;
  const mark = link({ q, photo: id }, { class: "button", state: { inPage: true, teaching: true } }, "Mark it");
  const lesson = { photo: id, concept: concept.name, mask: map };
  return new Question(lesson, [isEverywhere ? mark : "Yes", "No"], { prefix: "Noted: " });
}

/**
 * @param {Hit[]} stack
 * @param {Route} search
 */
function showStack(stack, search) {
  const card = (/** @type {Hit} */ { id, name }) => {
    const picture = h("img", { src: api.image(id), alt: "", loading: "lazy" });
    const open = link(
      { ...search, photo: id },
      { class: "card", state: { inPage: true } },
      picture,
      h("small", {}, name),
    );
    open.addEventListener("click", () => box.close());
    return open;
  };
  const box = dialog(`A stack of ${counted(stack.length, "photo")}`, h("div", { class: "cards" }, ...stack.map(card)));
  box.classList.add("wide");
}

export class Tile {
  element = h("div", { class: "tile" });
  #requests = new AbortController();
  #marks = svg("svg", { "aria-hidden": true });
  #image = h("img", { alt: "", decoding: "async", onerror: () => this.element.classList.add("missing") });
  #question = h("div", { class: "judge" });
  #stack = h("div", { class: "stack" });
  #names = h("div", { class: "matched", "aria-hidden": true });
  #id = "";

  /**
   * @param {Results} results
   * @param {number} index
   * @param {() => void} shown
   */
  async load(results, index, shown) {
    this.#requests.abort();
    this.#requests = new AbortController();
    const { signal } = this.#requests;
    await new Promise((resolve) => setTimeout(resolve, PATIENCE));
    const hit = signal.aborted ? undefined : await results.at(index);
    if (!hit || signal.aborted) return;
    const { q, like } = results.search;
    if (hit.id !== this.#id) this.#show(hit, { q, like }, index);
    const stack = [hit, ...(hit.stack ?? [])];
    const unstack = button({ onclick: () => showStack(stack, { q, like }) }, counted(stack.length, "photo"));
    fill(this.#stack, stack.length > 1 && unstack);
    fill(this.#question, results.questions.get(hit.id)?.element);
    shown();
    const matches = q && (await api.matches(hit.id, q, signal).catch(() => undefined));
    if (!matches) return;
    this.#highlight(matches);
    const question = !results.questions.has(hit.id) && questionOf(hit, matches, q);
    if (!question) return;
    results.questions.set(hit.id, question);
    fill(this.#question, question.element);
  }

  /** @param {Matches} matches */
  #highlight(matches) {
    const { regions, map } = matches;
    const [outside, ...paths] = outlines(decode(map));
    const shape = (/** @type {{ concept: string }} */ { concept }, /** @type {number} */ index) =>
      svg("path", { class: "match", d: paths[index], style: { "--colour": colourOf(concept) } });
    this.#marks.setAttribute("viewBox", `0 0 ${map.width} ${map.height}`);
    fill(this.#marks, paths.length > 0 && svg("path", { class: "dimmed", d: outside }), ...regions.map(shape));
    fill(this.#names, ...tags(matches).slice(0, NAMED));
  }

  /**
   * @param {Hit} hit
   * @param {Route} search
   * @param {number} index
   */
  #show({ id, name, offline }, search, index) {
    this.#id = id;
    this.element.classList.toggle("missing", offline);
    if (offline) this.#image.removeAttribute("src");
    else this.#image.src = api.image(id);
    fill(this.#marks);
    fill(this.#names);
    const away = h("small", { class: "away" }, "Offline or moved");
    const parts = [this.#image, this.#marks, this.#names, away, h("p", {}, name)];
    const open = link({ ...search, photo: id, at: `${index}` }, { state: { inPage: true } }, ...parts);
    open.addEventListener("focus", () => remember({ focus: index }));
    fill(this.element, open, this.#stack, this.#question);
  }

  remove() {
    this.#requests.abort();
    this.#image.removeAttribute("src");
    this.element.remove();
  }
}
