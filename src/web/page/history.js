// One history for the buttons, the keys and the toasts. The server keeps the lessons, and the page the steps that only
// it knows of, such as brush strokes. Here they are put in the order in which they were made.

import * as api from "./api.js";
import { announce, change, on, store } from "./store.js";

/** @typedef {"undo" | "redo"} Direction */
/** @typedef {{ what: string, undo: () => unknown, redo: () => unknown, owner?: object }} Step */

const DEPTH = 200;

/** @type {Record<Direction, (Step | "server")[]>} The next step is the last. */
const steps = { undo: [], redo: [] };

/** @param {Step | "server"} step */
export function record(step) {
  steps.undo = [...steps.undo.slice(-DEPTH), step];
  steps.redo = [];
  announce("history");
}

on("lesson", () => record("server"));

/**
 * Drops the steps of something that is no longer shown.
 * @param {object} owner
 */
export function disown(owner) {
  const stays = (/** @type {Step | "server"} */ step) => step === "server" || step.owner !== owner;
  [steps.undo, steps.redo] = [steps.undo.filter(stays), steps.redo.filter(stays)];
  announce("history");
}

/**
 * What a step would undo or redo, if anything.
 * @param {Direction} direction
 */
export function next(direction) {
  const step = steps[direction].at(-1);
  if (step && step !== "server") return step.what;
  return direction === "undo" && store.status?.pending ? "the last answer" : store.status?.[direction];
}

/** @param {Direction} direction */
export async function step(direction) {
  if (!steps[direction].length && !next(direction)) return;
  const taken = steps[direction].pop() ?? "server";
  steps[direction === "undo" ? "redo" : "undo"].push(taken);
  if (taken !== "server") await taken[direction]();
  else await change(async () => `${direction === "undo" ? "Undid" : "Redid"} ${(await api.step(direction)).change}.`);
  announce("history");
}
