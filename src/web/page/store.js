// What every view shares: the server's status, the concepts, and changes that can be undone.

import * as api from "./api.js";
import { button, fill, h } from "./dom.js";

/** @import { Concept, Lesson, Status, Word } from "./types.js" */
/** @typedef {"status" | "knowledge" | "library"} Topic */

const events = new EventTarget();

export const store = {
  /** @type {Status | undefined} */
  status: undefined,
  /** @type {Concept[]} */
  concepts: [],
  /** @type {Word[]} */
  words: [],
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

async function fetchNews() {
  /** @type {Topic[]} */
  const topics = ["status"];
  try {
    const status = await api.status();
    if (status.knowledge !== store.status?.knowledge) {
      [store.concepts, store.words] = await Promise.all([api.concepts(), api.words()]);
      topics.push("knowledge");
    }
    const isNew = status.revision !== store.status?.revision || status.settled !== store.status.settled;
    if (isNew || store.offline) topics.push("library");
    [store.status, store.offline] = [status, ""];
  } catch (error) {
    store.offline = api.messageOf(error);
  }
  for (const topic of topics) events.dispatchEvent(new Event(topic));
}

let news = Promise.resolve();

/** Asks the server what has changed, and tells the views. Calls take turns, so an old answer never wins. */
export function refresh() {
  news = news.then(fetchNews);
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

/** @param {string} name A name or a synonym. */
export function conceptCalled(name) {
  return store.concepts.find((concept) => [concept.name, ...concept.synonyms].some((own) => key(own) === key(name)));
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
 * A concept's name beside its colour.
 * @param {string} name
 */
export function named(name, text = name) {
  return h("span", { class: "named", style: { "--colour": colourOf(name) } }, text);
}

export const toasts = h("div", { class: "toasts", role: "status" });

/**
 * @param {string} text
 * @param {{ error?: boolean, undoable?: boolean }} options
 */
export function toast(text, { error = false, undoable = false } = {}) {
  const element = h("div", { class: error ? "toast error" : "toast" }, h("span", {}, text));
  if (undoable) element.append(button({ onclick: undo }, "Undo"));
  fill(toasts, element);
  setTimeout(() => element.remove(), error ? 12000 : 5000);
}

/**
 * Makes a change and says what came of it.
 * @param {() => Promise<string>} action Returns what to say.
 * @returns {Promise<boolean>} Whether it worked.
 */
export async function change(action, undoable = false) {
  const before = store.status?.knowledge;
  document.body.ariaBusy = "true";
  try {
    const text = await action();
    await refresh();
    toast(text, { undoable: undoable && before !== store.status?.knowledge });
    return true;
  } catch (error) {
    toast(api.messageOf(error), { error: true });
    return false;
  } finally {
    document.body.ariaBusy = "false";
  }
}

/** @param {Lesson} lesson */
export function teach(lesson) {
  return change(async () => {
    const { concept, new_concept } = await api.teach(lesson);
    if (lesson.rejected) return `Noted: that is not ${concept}.`;
    return new_concept ? `Learned the new concept ${concept}. One more example will help.` : `Learned ${concept}.`;
  }, true);
}

/** @param {number} id */
export function removeExample(id) {
  return change(() => api.removeExample(id).then(() => "Removed the example."), true);
}

export function undo() {
  return store.status?.undo && change(async () => `Undid ${(await api.step("undo")).change}.`);
}

export function redo() {
  return store.status?.redo && change(async () => `Redid ${(await api.step("redo")).change}.`);
}
