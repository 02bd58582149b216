// The changes that the user makes to the knowledge base. Each is a step of the history.

import * as api from "./api.js";
import { commit, report } from "./history.js";
import { conceptCalled, refresh, titleOf } from "./store.js";
import { complain } from "./toast.js";

/** @import { Step } from "./history.js" */
/** @import { Lesson, Taught } from "./types.js" */

/**
 * Makes a change, and says what came of it.
 * @template {{ undoable?: boolean } | void} T
 * @param {Step} step
 * @param {() => Promise<T>} request
 * @param {(answer: T) => string} outcome
 */
export async function change(step, request, outcome) {
  document.body.ariaBusy = "true";
  try {
    const answer = await commit(step, request);
    await refresh();
    report(outcome(answer), step);
    return answer;
  } finally {
    document.body.ariaBusy = "false";
  }
}

/** @param {Lesson} lesson */
function whatIs({ concept, rejected }) {
  return `${rejected ? "rejecting" : "teaching"} ${titleOf(concept)}`;
}

/** @param {Taught} taught */
function learned({ concept, new_concept }) {
  if (new_concept) return `Learned the new concept ${concept}. One more example will help.`;
  const { title = concept, kind, parents = [] } = conceptCalled(concept) ?? {};
  if (kind === "general")
    return `Learned ${title}. It gathers other concepts, and the region shows the likeliest of them.`;
  if (kind !== "logical") return `Learned ${title}.`;
  const base = parents.map(titleOf).join(" and ");
  return `Learned ${title}. That is ${base} in a certain setting, so the region is labelled ${base}, and is ${title} too.`;
}

/**
 * @param {Lesson} lesson
 * @param {Partial<Step>} inPage What undo and redo do besides.
 * @returns {Promise<boolean>} Whether it worked.
 */
export async function teach(lesson, inPage = {}) {
  const outcome = (/** @type {Taught} */ taught) =>
    lesson.rejected ? `Noted: that is not ${titleOf(taught.concept)}.` : learned(taught);
  try {
    await change({ ...inPage, what: whatIs(lesson) }, () => api.teach(lesson), outcome);
    return true;
  } catch (error) {
    complain(error);
    return false;
  }
}

/**
 * Hands a lesson over without waiting for it to be learned, so that answers can follow each other quickly.
 * @param {Lesson} lesson
 * @param {Partial<Step>} inPage
 * @returns {Promise<boolean>} Whether it is stored.
 */
export async function answer(lesson, inPage) {
  /** @type {Promise<Taught> | undefined} */
  let request;
  const send = () => {
    request ??= api.teach({ ...lesson, later: true });
    return request;
  };
  let isUndone = false;
  /** @type {Step} */
  const step = { what: whatIs(lesson) };
  for (const direction of /** @type {const} */ (["undo", "redo"])) {
    step[direction] = () => {
      isUndone = direction === "undo";
      inPage[direction]?.();
    };
  }
  // A page that closes cannot wait for its turn.
  const sendNow = () => isUndone || send();
  addEventListener("pagehide", sendNow);
  try {
    await commit(step, send);
    refresh();
    return true;
  } catch (error) {
    complain(error);
    return false;
  } finally {
    removeEventListener("pagehide", sendNow);
  }
}

/** @param {number} id */
export function removeExample(id) {
  const remove = () => api.removeExample(id);
  return change({ what: "removing an example" }, remove, () => "Removed the example.").catch(complain);
}
