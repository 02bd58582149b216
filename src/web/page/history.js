// One history for the buttons, the keys and the toasts.
//
// A step is recorded when the user acts, and not when the server answers. Requests that change anything take turns in
// that order, so the server's own history, which has only the lessons, agrees with this one. If the command or
// another tab changes the server's, the steps before that are dropped here, and the server's history has them.

import * as api from "./api.js";
import { announce, on, refresh, store } from "./store.js";
import { complain, toast } from "./toast.js";

/** @import { Status } from "./types.js" */
/** @typedef {"undo" | "redo"} Direction */
/**
 * @typedef {object} Step
 * @property {string} what
 * @property {() => unknown} [undo] What it takes back in the page.
 * @property {() => unknown} [redo]
 * @property {Promise<boolean>} [isStored] Whether the server has a step for it too.
 */

const DEPTH = 200;

/** @type {Record<Direction, Step[]>} The next step is the last. */
const steps = { undo: [], redo: [] };

/** How many changes have been asked for, and how many of those the server has answered. */
export const turns = { asked: 0, answered: 0 };
/** @type {Promise<unknown>} */
let lastTurn = Promise.resolve();

/**
 * @template T
 * @param {() => Promise<T>} request
 */
export function inTurn(request) {
  turns.asked++;
  const result = lastTurn.then(request).finally(() => turns.answered++);
  lastTurn = result.catch(() => {});
  return result;
}

/** @type {Promise<unknown> | undefined} */
let unfinished;

/**
 * Acts at once, unless an earlier action is unfinished. So an undo waits for the outline that a click has asked for.
 * @param {() => void | Promise<void>} action
 */
export function inOrder(action) {
  const result = unfinished ? unfinished.then(action) : action();
  if (!result) return;
  const finishing = result.catch(complain).finally(() => {
    if (unfinished === finishing) unfinished = undefined;
  });
  unfinished = finishing;
}

/** @param {Step} step */
export function record(step) {
  steps.undo = [...steps.undo.slice(-DEPTH), step];
  steps.redo = [];
  announce("history");
}

/**
 * The server's next steps once it had learned all that this page had asked for, and the page's steps when they were
 * last seen to be the same.
 */
let agreed = { asked: -1, next: "", steps: new Set(steps.undo) };

/** @param {Status} status */
function nextOf({ undo, redo }) {
  return JSON.stringify([undo, redo]);
}

async function followServer() {
  const { asked, answered } = turns;
  if (!store.status || answered < asked) return;
  const isSame = agreed.asked === asked && agreed.next === nextOf(store.status);
  // The stored status may be older than the last answer.
  const status = isSame ? store.status : await api.status().catch(() => undefined);
  if (!status || status.pending || turns.asked !== asked) return;
  if (agreed.asked === asked && agreed.next !== nextOf(status)) {
    // Strokes that were made since may be newer than the change, so they stay.
    steps.undo = steps.undo.filter((step) => !agreed.steps.has(step));
    steps.redo = [];
    announce("history");
  }
  agreed = { asked, next: nextOf(status), steps: new Set(steps.undo) };
}

on("status", followServer);

/** @param {Step} step */
function drop(step) {
  steps.undo = steps.undo.filter((other) => other !== step);
  steps.redo = steps.redo.filter((other) => other !== step);
  announce("history");
}

/**
 * Records a step, and has the server make it. It is dropped again if that fails, or changes nothing.
 * @template {{ undoable?: boolean } | void} T
 * @param {Step} step
 * @param {() => Promise<T>} request
 */
export async function commit(step, request) {
  const result = inTurn(request);
  step.isStored = result.then(
    (answer) => answer?.undoable !== false,
    () => false,
  );
  record(step);
  if (!(await step.isStored)) drop(step);
  return result;
}

/**
 * Says what came of a step, with a button that takes it back for as long as it is the last.
 * @param {string} text
 * @param {Step} done
 */
export function report(text, done) {
  if (!steps.redo.includes(done)) toast(text, { undo: () => step("undo"), holds: () => steps.undo.at(-1) === done });
}

/**
 * What a step would undo or redo, if anything. The server also has those from before the page was loaded.
 * @param {Direction} direction
 */
export function next(direction) {
  return steps[direction].at(-1)?.what ?? store.status?.[direction];
}

/** @param {Direction} direction */
export function step(direction) {
  inOrder(() => void take(direction));
}

/** @param {Direction} direction */
async function take(direction) {
  const what = next(direction);
  if (!what) return;
  const back = direction === "undo" ? "redo" : "undo";
  const known = steps[direction].pop();
  const taken = known ?? { what, isStored: Promise.resolve(true) };
  steps[back].push(taken);
  taken[direction]?.();
  announce("history");
  if (!taken.isStored) return;
  try {
    const done = await inTurn(async () => (await taken.isStored) && api.step(direction));
    await refresh();
    if (done) toast(`${direction === "undo" ? "Undid" : "Redid"} ${done.change}.`);
  } catch (error) {
    if (known) taken[back]?.();
    drop(taken);
    if (known) steps[direction].push(known);
    announce("history");
    complain(error);
  }
}
