// What every view shares: the server's status, the concepts, and changes that can be undone.

import * as api from "./api.js";
import { button, fill, h } from "./dom.js";

/** @import { Concept, Lesson, Status, Word } from "./types.js" */
/** @typedef {"status" | "knowledge" | "library" | "history" | "lesson" | "lessons settled" | "undo"} Topic */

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

/** @param {Topic} topic */
export function announce(topic) {
  events.dispatchEvent(new Event(topic));
}

/** Whether lessons have been given or changed since "lessons settled" was last announced. */
let unsettled = false;

async function fetchNews() {
  /** @type {Topic[]} */
  const topics = ["status"];
  try {
    const status = await api.status();
    if (status.knowledge !== store.status?.knowledge) {
      [store.concepts, store.words] = await Promise.all([api.concepts(), api.words()]);
      topics.push("knowledge");
    }
    unsettled ||= topics.includes("knowledge");
    if (unsettled && !status.pending) topics.push("lessons settled");
    unsettled &&= status.pending > 0;
    const state = (/** @type {Status | undefined} */ own) => `${own?.revision} ${own?.settled} ${own?.work?.stage}`;
    const isNew = state(status) !== state(store.status);
    if (isNew || store.offline) topics.push("library");
    [store.status, store.offline] = [status, ""];
  } catch (error) {
    store.offline = api.messageOf(error);
  }
  topics.forEach(announce);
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

/** @param {string} name A name or a synonym, in the singular or the plural. */
export function conceptCalled(name) {
  const typed = key(name);
  const forms = [typed, typed.replace(/s$/, ""), typed.replace(/es$/, ""), typed.replace(/ies$/, "y")];
  const called = (/** @type {string} */ form) =>
    store.concepts.find((concept) => [concept.name, ...concept.synonyms].some((own) => key(own) === form));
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

export const toasts = h("div", { class: "toasts", role: "status" });

/**
 * @param {string} text
 * @param {{ error?: boolean, undoable?: boolean }} options
 */
export function toast(text, { error = false, undoable = false } = {}) {
  const element = h("div", { class: error ? "toast error" : "toast" }, h("span", {}, text));
  if (undoable) element.append(button({ onclick: () => announce("undo") }, "Undo"));
  fill(toasts, element);
  // Its button takes the last step back, which is no longer the one that it names.
  if (undoable) events.addEventListener("history", () => element.remove(), { once: true });
  setTimeout(() => element.remove(), error ? 12000 : 5000);
}

/**
 * Makes a change and says what came of it.
 * @param {() => Promise<string>} action Returns what to say.
 * @param {boolean} undoable Whether the server can take it back, if it changes anything.
 * @param {boolean} done Whether it has been made already.
 * @returns {Promise<boolean>} Whether it worked.
 */
export async function change(action, undoable = false, done = false) {
  const before = done ? "" : store.status?.knowledge;
  document.body.ariaBusy = "true";
  try {
    const text = await action();
    await refresh();
    const isStep = undoable && before !== store.status?.knowledge;
    if (isStep) announce("lesson");
    toast(text, { undoable: isStep });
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

/**
 * Hands a lesson over without waiting for it to be learned, so that answers can follow each other quickly.
 * @param {Lesson} lesson
 */
export async function answer(lesson) {
  try {
    await api.teach({ ...lesson, later: true });
  } catch (error) {
    toast(api.messageOf(error), { error: true });
    return false;
  }
  announce("lesson");
  news = news.then(() => {
    unsettled = true;
  });
  refresh();
  return true;
}

/** @param {number} id */
export function removeExample(id) {
  return change(() => api.removeExample(id).then(() => "Removed the example."), true);
}
