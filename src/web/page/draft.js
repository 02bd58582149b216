// What is marked on a photo and not yet taught. It outlasts the photo's view, and so do its steps in the history.

import { record } from "./history.js";
import { blank } from "./pixels.js";
import { go, route } from "./router.js";
import { announce } from "./store.js";

/** @import { Pixels } from "./pixels.js" */
/** @import { Point } from "./types.js" */
/**
 * No part of it is ever changed in place.
 * @typedef {object} Marks
 * @property {Pixels} mask
 * @property {Point[][]} cuts They hold for pieces of any fineness.
 * @property {Point[]} kept Where the user has clicked to add to the mask.
 */

/** @type {Map<string, Draft>} */
const drafts = new Map();

export class Draft {
  #photo;

  /**
   * @param {string} photo
   * @param {{ width: number, height: number }} size
   */
  constructor(photo, size) {
    this.#photo = photo;
    /** @type {Marks} */
    this.marks = { mask: blank(size), cuts: [], kept: [] };
  }

  /**
   * @param {string} photo
   * @param {{ width: number, height: number }} size
   */
  static of(photo, size) {
    const draft = drafts.get(photo) ?? new Draft(photo, size);
    drafts.set(photo, draft);
    return draft;
  }

  /**
   * Changes it as part of the step at hand.
   * @param {Partial<Marks>} changes
   */
  amend(changes) {
    this.marks = { ...this.marks, ...changes };
    announce("draft");
  }

  /**
   * Returns a function that swaps the marks with those of now, for undo and redo. It also opens the photo if another is
   * shown, so that nothing changes unseen.
   * @param {{ fromAnyView: boolean }} options Whether it does so from the grid and the other views too.
   */
  bookmark({ fromAnyView }) {
    const place = route().photo === this.#photo ? route() : { photo: this.#photo };
    let other = this.marks;
    return () => {
      const now = this.marks;
      this.amend(other);
      other = now;
      const shown = route().photo;
      const state = { inPage: !shown || history.state?.inPage, teaching: true };
      if (shown !== this.#photo && (shown || fromAnyView)) go(place, { replace: Boolean(shown), state });
    };
  }

  /**
   * Begins a step.
   * @param {string} what
   */
  begin(what) {
    const swap = this.bookmark({ fromAnyView: true });
    record({ what, undo: swap, redo: swap });
  }
}
