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

/**
 * A message of the server's, with the page's remedy in place of the terminal's.
 * @param {string} message
 */
export function plain(message) {
  return message
    .replace(/(?:run|make one with) `ontopic index[^`]*`[^.]*/gi, "Choose Folders, and scan again")
    .replace(/`(ontopic [^`]*)`/g, "“$1” in a terminal")
    .replace(/`([^`]*)`/g, "“$1”")
    .replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1));
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Refusal ? plain(error.message) : NO_ANSWER;
}

/**
 * @param {string} path
 * @param {Parameters<typeof address>[1]} [parameters]
 * @param {RequestInit} [options]
 */
async function request(path, parameters, options) {
  const response = await fetch(address(`/api/${path}`, parameters), options);
  if (!response.ok) throw new Refusal(await response.json());
  return response;
}

/** @param {Parameters<typeof request>} given */
async function call(...given) {
  const response = await request(...given);
  return response.status === 204 ? undefined : response.json();
}

/** @param {Parameters<typeof request>} given */
async function download(...given) {
  const response = await request(...given);
  const name = response.headers.get("content-disposition")?.split("filename=")[1] ?? "";
  return { blob: await response.blob(), name, skipped: Number(response.headers.get("ontopic-skipped")) };
}

/** Browsers refuse to keep larger requests alive, in all, after their page has closed. */
const KEPT_ALIVE = 64_000;
let inFlight = 0;

/** @type {(path: string, fields: object) => ReturnType<typeof call>} */
async function post(path, fields) {
  const body = new Blob([JSON.stringify(fields)], { type: "application/json" });
  inFlight += body.size;
  try {
    return await call(path, {}, { method: "POST", body, keepalive: inFlight < KEPT_ALIVE });
  } finally {
    inFlight -= body.size;
  }
}

/** @type {() => Promise<T.Status>} */
export const status = () => call("status");
/** @type {(wanted: T.Wanted & { offset: number, limit: number }) => Promise<T.Page>} */
export const search = (wanted) => call("search", wanted);
/** @type {() => Promise<T.Word[]>} */
export const words = () => call("words");
/** @type {() => Promise<T.Facet[]>} */
export const chips = () => call("chips");
/** @type {(wanted: T.Wanted) => Promise<T.Facets>} */
export const facets = (wanted) => call("facets", wanted);
/** @type {() => Promise<{ searches: T.SavedSearch[] }>} */
export const overview = () => call("overview");
/** @type {(concept: string | undefined, limit: number) => Promise<T.Doubt[]>} */
export const uncertain = (concept, limit) => call("uncertain", { concept, limit });
/** @type {() => Promise<{ path: string, files: number }[]>} */
export const folders = () => call("folders", { counts: true });
/** @type {(path?: string) => Promise<void>} */
export const scan = (path) => post("folders", { path });
/** @type {(path: string) => Promise<{ removed: number }>} */
export const removeFolder = (path) => call("folders", { path }, { method: "DELETE" });
/** @type {(wanted: T.Wanted & { format: string, classes?: string }) => ReturnType<typeof download>} */
export const exported = (wanted) => download("export", wanted);
/** @type {(wanted: T.Wanted) => string} */
export const chart = (wanted) => address("/api/export", { ...wanted, format: "chart" });
/** @type {(search: T.Wanted) => Promise<{ photos: number, skipped: string[] }>} */
export const writeSidecars = (search) => post("export", search);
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
/** @type {(id: string, gesture: object) => Promise<T.Runs>} */
export const selection = (id, gesture) => post(`photos/${id}/selection`, gesture);
/** @type {(id: string, concept: string) => ReturnType<typeof download>} */
export const matte = (id, concept) => download(`photos/${id}/matte`, { concept });
/** @type {(id: string, q: string, signal: AbortSignal) => Promise<T.Matches>} */
export const matches = (id, q, signal) => call(`photos/${id}/matches`, { q }, { signal });

/** @type {() => Promise<T.Concept[]>} */
export const concepts = () => call("concepts");
/** @type {(concept: string, offset: number, limit: number) => Promise<{ total: number, examples: T.Example[] }>} */
export const examples = (concept, offset, limit) => call("examples", { concept, offset, limit });
/** @type {(id: number) => string} */
export const exampleImage = (id) => address(`/api/examples/${id}/image`);
/** @type {(lesson: T.Lesson) => Promise<T.Taught>} */
export const teach = (lesson) => post("examples", lesson);
/** @type {(concept: string, text: string, parent?: string) => Promise<T.Taught>} */
export const describe = (concept, text, parent) => post("concepts", { concept, text, parent });
/** @type {(concept: string, kind: "rename" | "move" | "merge" | "top", name: string | null) => Promise<{ change: string, undoable: boolean }>} */
export const edit = (concept, kind, name) => post("edits", { concept, [kind]: name });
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
