// What every view shares: the server's status, and the concepts.

import * as api from "./api.js";
import { h } from "./dom.js";

/** @import { Concept, SavedSearch, Status, Word } from "./types.js" */
/** @typedef {"status" | "knowledge" | "library" | "history" | "draft"} Topic */

const events = new EventTarget();

export const store = {
  /** @type {Status | undefined} */
  status: undefined,
  /** @type {Concept[]} */
  concepts: [],
  /** @type {Word[]} */
  words: [],
  /** @type {SavedSearch[]} */
  searches: [],
  /** Why the server does not answer, if it does not. */
  offline: "",
};

/**
 * @param {Topic} topic
 * @param {() => unknown} listener
 * @param {AbortSignal} [signal]
 */
export function on(topic, listener, signal) {
  events.addEventListener(topic, listener, { signal });
}

/** @param {Topic} topic */
export function announce(topic) {
  events.dispatchEvent(new Event(topic));
}

/** @param {boolean} isForced Whether to fetch the names even if the knowledge base is the same. */
async function fetchNews(isForced) {
  /** @type {Topic[]} */
  const topics = ["status"];
  try {
    const status = await api.status();
    if (isForced || status.knowledge !== store.status?.knowledge) {
      const [concepts, words, { searches }] = await Promise.all([api.concepts(), api.words(), api.overview()]);
      Object.assign(store, { concepts, words, searches });
      topics.push("knowledge");
    }
    const state = (/** @type {Status | undefined} */ of) => `${of?.revision} ${of?.settled} ${of?.work?.stage}`;
    if (state(status) !== state(store.status) || store.offline) topics.push("library");
    Object.assign(store, { status, offline: "" });
  } catch (error) {
    store.offline = api.messageOf(error);
  }
  topics.forEach(announce);
}

let news = Promise.resolve();

/** Asks the server what has changed, and tells the views. Calls take turns, so an old answer never wins. */
export function refresh(isForced = false) {
  news = news.then(() => fetchNews(isForced));
  return news;
}

/** Keeps up with the server while the page is visible. */
export async function watch() {
  if (!document.hidden || !store.status) await refresh();
  setTimeout(watch, store.status?.settled ? 2000 : 500);
}

/**
 * Names are the same whatever their case, spaces, hyphens and quotes.
 * @param {string} name
 */
function key(name) {
  return name.toLowerCase().replace(/[\s_“”-]/g, "");
}

/** @param {string} name A name or a synonym, in the singular or the plural. */
export function conceptCalled(name) {
  const typed = key(name);
  const forms = [typed, typed.replace(/s$/, ""), typed.replace(/es$/, ""), typed.replace(/ies$/, "y")];
  const called = (/** @type {string} */ form) =>
    store.concepts.find((concept) => [concept.name, ...concept.synonyms].some((word) => key(word) === form));
  return forms.map(called).find(Boolean);
}

/**
 * A concept as it is typed in a query.
 * @param {string} name
 */
export function queryFor(name) {
  return store.words.find(({ text }) => key(text) === key(name))?.text ?? `“${name}”`;
}

/** @param {string} name */
export function colourOf(name) {
  return store.concepts.find((concept) => concept.name === name)?.colour ?? "#8a8f98";
}

/**
 * "BeachScene" as "Beach scene". A query may use either.
 * @param {string} name
 */
export function titleOf(name) {
  return store.concepts.find((concept) => concept.name === name)?.title ?? name;
}

/** The concepts that a region can be. */
export function labels() {
  return store.concepts.filter(({ kind, hidden }) => kind !== "scene" && !hidden);
}

/**
 * A list to choose one of those from.
 * @param {string} [none] The text of a first choice, which is no concept.
 */
export function conceptList(none) {
  const options = labels().map(({ name, title }) => h("option", { value: name }, title));
  options.sort((a, b) => a.text.localeCompare(b.text));
  return h("select", { required: !none }, h("option", { value: "" }, none ?? ""), ...options);
}

/**
 * A concept's name beside its colour.
 * @param {string} name
 */
export function named(name, text = titleOf(name)) {
  return h("span", { class: "named", style: { "--colour": colourOf(name) } }, text);
}
