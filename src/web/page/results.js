// The results of a search, fetched a page at a time. The grid and the photo's arrows share them.

import * as api from "./api.js";
import { store } from "./store.js";

/** @import { Route } from "./router.js" */
/** @import { Page } from "./types.js" */

const PAGE = 200;

export class Results {
  /** @type {Map<number, Promise<Page>>} */
  #pages = new Map();
  #search;

  /** @param {Route} search */
  constructor({ q, like }) {
    this.#search = { q, like };
    this.revision = store.status?.revision;
  }

  /** @param {Route} search */
  answers({ q, like }) {
    return q === this.#search.q && like === this.#search.like;
  }

  /** @param {number} number */
  page(number) {
    const page = this.#pages.get(number) ?? api.search({ ...this.#search, offset: number * PAGE, limit: PAGE });
    this.#pages.set(number, page);
    page.catch(() => this.#pages.delete(number));
    return page;
  }

  /** @param {number} index */
  async at(index) {
    if (index < 0) return undefined;
    const page = await this.page(Math.floor(index / PAGE)).catch(() => undefined);
    return page?.photos[index % PAGE];
  }
}

/** @type {Results | undefined} */
let latest;

/**
 * @param {Route} search
 * @param {boolean} fresh Whether results from before the library's last change are too old.
 */
export function resultsFor(search, fresh = false) {
  if (!latest?.answers(search) || (fresh && latest.revision !== store.status?.revision)) latest = new Results(search);
  return latest;
}
