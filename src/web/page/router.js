// The address holds the state of the page, so that Back, reloading and bookmarks work.

import { h } from "./dom.js";

/** @import { Attributes, Child } from "./dom.js" */
/** @typedef {Partial<Record<"view" | "q" | "like" | "photo" | "at" | "concept", string>>} Route */

/** The server's secret. It is remembered for addresses that lack it: unlike a cookie, storage is this port's alone. */
function readToken() {
  const given = new URLSearchParams(location.search).get("token");
  try {
    if (given) localStorage.setItem("token", given);
    return localStorage.getItem("token") ?? "";
  } catch {
    return given ?? "";
  }
}

const token = readToken();

/** @returns {Route} */
export function route() {
  return Object.fromEntries(new URLSearchParams(location.search));
}

/**
 * A path with the token, and those parameters that have a value.
 * @param {string} path
 * @param {Record<string, string | number | boolean | undefined>} parameters
 */
export function address(path, parameters = {}) {
  const given = Object.entries({ ...parameters, token }).filter(([, value]) => value !== undefined && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given.map(([name, value]) => [name, `${value}`]))}` : path;
}

/**
 * @param {Route} to
 * @param {{ replace?: boolean, state?: object }} options `state` becomes `history.state`.
 */
export function go(to, { replace = false, state = {} } = {}) {
  const url = address("/", to);
  history[replace || url === location.pathname + location.search ? "replaceState" : "pushState"](state, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * Adds to what comes back with this entry of the history.
 * @param {object} state
 */
export function remember(state) {
  history.replaceState({ ...history.state, ...state }, "");
}

/**
 * A link within the page.
 * @param {Route} to
 * @param {Attributes & { state?: object }} attributes
 * @param {Child[]} children
 */
export function link(to, { state, ...attributes }, ...children) {
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(to, { state });
  };
  return h("a", { href: address("/", to), onclick, ...attributes }, ...children);
}
