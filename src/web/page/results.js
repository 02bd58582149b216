// The results of a search, fetched a page at a time. The grid and the photo's arrows share them.
//
// They are a snapshot: a tile has its photo for as long as they are shown.

import * as api from "./api.js";
import { store } from "./store.js";

/** @import { Question } from "./question.js" */
/** @import { Route } from "./router.js" */
/** @import { Page } from "./types.js" */

const PAGE = 200;
/** How many photos stand in for an empty result. */
const NEAREST = 12;

export class Results {
  revision = store.status?.revision;
  /** Whether the user has begun to work on them. Others then take their place only when asked to. */
  isHeld = false;
  /** @type {Map<string, Question>} By photo. */
  questions = new Map();
  /** @type {number | undefined} The place of the photo that was last open. */
  lastSeen;
  /** @type {Map<number, Promise<Page>>} */
  #pages = new Map();

  /** @param {Route} search */
  constructor({ q, like }) {
    this.search = { q, like, similar: like ? true : undefined };
  }

  /** @param {number} number */
  page(number) {
    const page = this.#pages.get(number) ?? this.#fetch(number);
    this.#pages.set(number, page);
    page.catch(() => this.#pages.delete(number));
    return page;
  }

  /** @param {number} number */
  async #fetch(number) {
    const wanted = { ...this.search, stacks: localStorage.stacks !== "false" };
    const page = await api.search({ ...wanted, offset: number * PAGE, limit: PAGE });
    if (page.total || number || !wanted.q) return page;
    const { photos } = await api.search({ ...wanted, nearest: true, offset: 0, limit: NEAREST });
    return { ...page, photos };
  }

  /** @param {number} index */
  async at(index) {
    if (index < 0) return undefined;
    const page = await this.page(Math.floor(index / PAGE)).catch(() => undefined);
    return page?.photos[index % PAGE];
  }

  /**
   * Whether each photo that was fetched has the same place in other results.
   * @param {Results} other
   */
  async leadInto(other) {
    const isSame = async (/** @type {number} */ number) => {
      const [shown, others] = await Promise.all([this.page(number), other.page(number)]);
      return shown.photos.every(({ id }, place) => id === others.photos[place]?.id);
    };
    return (await Promise.all([...this.#pages.keys()].map(isSame))).every(Boolean);
  }
}

/** @type {Results | undefined} */
let shown;

/**
 * The results that were last shown, if they are of this search, and otherwise new ones.
 * @param {Route} search
 */
export function resultsFor(search) {
  return shown && shown.search.q === search.q && shown.search.like === search.like ? shown : keep(new Results(search));
}

/** @param {Results} results */
export function keep(results) {
  shown = results;
  return results;
}
