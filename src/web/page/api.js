// The server's JSON API.

import { address } from "./router.js";

/** @import * as T from "./types.js" */

const NO_ANSWER = "ontopic does not answer. Is “ontopic serve” still running?";

export class Refusal extends Error {
  /** @param {{ error: string, query?: T.QueryPlace }} answer */
  constructor({ error, query }) {
    super(error);
    this.query = query;
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  if (!(error instanceof Refusal)) return NO_ANSWER;
  return error.message.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1));
}

/**
 * @param {string} path
 * @param {Parameters<typeof address>[1]} [parameters]
 * @param {RequestInit} [options]
 */
async function call(path, parameters, options) {
  const response = await fetch(address(`/api/${path}`, parameters), options);
  if (!response.ok) throw new Refusal(await response.json());
  return response.status === 204 ? undefined : response.json();
}

/** @type {(path: string, body: object) => ReturnType<typeof call>} */
const post = (path, body) =>
  call(path, {}, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

/** @type {() => Promise<T.Status>} */
export const status = () => call("status");
/** @type {(wanted: { q?: string, like?: string, offset: number, limit: number }) => Promise<T.Page>} */
export const search = (wanted) => call("search", wanted);
/** @type {() => Promise<T.Word[]>} */
export const words = () => call("words");
/** @type {() => Promise<T.Overview>} */
export const overview = () => call("overview");
/** @type {() => Promise<T.Doubt[]>} */
export const uncertain = () => call("uncertain");
/** @type {(name: string, query: string) => Promise<{ kind: "scene" | "search" }>} */
export const save = (name, query) => post("saved", { name, query });
/** @type {(kind: "scene" | "search", name: string) => Promise<void>} */
export const unsave = (kind, name) => call(`saved/${kind}`, { name }, { method: "DELETE" });

/** @type {(id: string) => Promise<T.Photo>} */
export const photo = (id) => call(`photos/${encodeURIComponent(id)}`);
/** @type {(id: string, side?: number) => string} */
export const image = (id, side) => address(`/api/photos/${id}/image`, { side });
/** @type {(id: string, x: number, y: number) => Promise<T.Explanation>} */
export const explanation = (id, x, y) => call(`photos/${id}/explanation`, { x, y });
/** @type {(id: string, count: number) => Promise<T.Runs>} */
export const pieces = (id, count) => call(`photos/${id}/pieces`, { count });
/** @type {(id: string, q: string, signal: AbortSignal) => Promise<T.Matches>} */
export const matches = (id, q, signal) => call(`photos/${id}/matches`, { q }, { signal });

/** @type {() => Promise<T.Concept[]>} */
export const concepts = () => call("concepts");
/** @type {(concept: string, offset: number, limit: number) => Promise<{ total: number, examples: T.Example[] }>} */
export const examples = (concept, offset, limit) => call("examples", { concept, offset, limit });
/** @type {(id: number) => string} */
export const exampleImage = (id) => address(`/api/examples/${id}/image`);
/** @type {(lesson: T.Lesson) => Promise<{ concept: string, new_concept: boolean }>} */
export const teach = (lesson) => post("examples", lesson);
/** @type {(id: number) => Promise<void>} */
export const removeExample = (id) => call(`examples/${id}`, {}, { method: "DELETE" });
/** @type {(direction: "undo" | "redo") => Promise<{ change: string }>} */
export const step = (direction) => call(`history/${direction}`, {}, { method: "POST" });

/** @type {() => Promise<{ classes: object[], references: number }>} */
export const gallery = () => call("gallery");
/** @type {(id: string) => string} */
export const referenceImage = (id) => address(`/api/gallery/references/${id}`);
/** @type {(body: File) => Promise<{ width: number, height: number, image: string }>} */
export const preview = (body) => call("gallery/preview", {}, { method: "POST", body });
/** @type {(body: File, roi: string, method: string) => Promise<T.Ranking>} */
export const rank = (body, roi, method) => call("gallery/rank", { roi, method }, { method: "POST", body });
