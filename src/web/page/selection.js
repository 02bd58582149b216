// The part of a photo that is about to be taught, and the tools that shape it.

import { fill, svg } from "./dom.js";
import { disown, record } from "./history.js";
import { outlines } from "./outline.js";
import { blank, indexAt, split, stroke, where } from "./pixels.js";
import { isWithin } from "./stage.js";

/** @import { Pixels } from "./pixels.js" */
/** @import { Tool } from "./stage.js" */
/** @import { Point } from "./types.js" */

/** A cut goes on for this share of the photo at each end, so that one that stops just short of a border still cuts. */
const OVERSHOOT = 0.025;

/**
 * The point at which a cut really starts.
 * @param {Point[]} line
 */
function beyond([start, ...rest]) {
  const reach = (/** @type {Point} */ { x, y }) => Math.hypot(start.x - x, start.y - y);
  const inner = rest.find((point) => reach(point) > OVERSHOOT);
  if (!inner) return start;
  const share = OVERSHOOT / reach(inner);
  return { x: start.x + (start.x - inner.x) * share, y: start.y + (start.y - inner.y) * share };
}

/** @typedef {{ mask: Pixels, cuts: Point[][] }} Draft */

/** @type {Map<string, Draft>} What was marked on each photo and not yet taught, for when the user comes back to it. */
const drafts = new Map();

export class Selection {
  /** The brush's radius, in pixels of the working size. */
  radius = 6;
  onchange = () => {};

  #borders = svg("path", { class: "borders" });
  #hovered = svg("path", { class: "hovered" });
  #marked = svg("g");
  #guide = svg("g", { class: "guide" });
  layer = svg("g", {}, this.#borders, this.#hovered, this.#marked, this.#guide);
  /** @type {string[]} */
  #paths = [];
  /** @type {Point[][]} They hold for pieces of any fineness. */
  #cuts = [];
  #uncut;

  /**
   * @param {string} photo
   * @param {Pixels} pieces What a click selects.
   * @param {AbortSignal} signal
   */
  constructor(photo, pieces, signal) {
    this.pieces = this.#uncut = pieces;
    this.mask = blank(pieces);
    this.#restore(drafts.get(photo) ?? { mask: this.mask, cuts: [] });
    signal.addEventListener("abort", () => {
      disown(this);
      if (this.cover || this.#cuts.length) drafts.set(photo, { mask: this.mask, cuts: this.#cuts });
      else drafts.delete(photo);
    });
  }

  /** The share of the photo that is selected. */
  get cover() {
    return this.mask.labels.reduce((sum, label) => sum + label, 0) / this.mask.labels.length;
  }

  /** @param {Pixels} pieces */
  divide(pieces) {
    [this.#uncut, this.pieces] = [pieces, this.#cuts.reduce(split, pieces)];
    this.#paths = outlines(this.pieces);
    this.#borders.setAttribute("d", this.#paths.join(""));
    this.#hovered.setAttribute("d", "");
  }

  /** @param {Pixels} mask */
  set(mask) {
    this.#checkpoint("the selection");
    this.mask = mask;
    this.#draw();
  }

  /** Empties the selection once it has become a lesson, which is what undo now takes back. */
  reset() {
    disown(this);
    this.#restore({ mask: blank(this.mask), cuts: this.#cuts });
  }

  /** @param {Draft} draft */
  #restore({ mask, cuts }) {
    [this.mask, this.#cuts] = [mask, cuts];
    this.divide(this.#uncut);
    this.#draw();
  }

  /** @param {string} what The step that is about to be made. */
  #checkpoint(what) {
    let other = { mask: this.mask, cuts: this.#cuts };
    const exchange = () => {
      const now = { mask: this.mask, cuts: this.#cuts };
      this.#restore(other);
      other = now;
    };
    record({ what, undo: exchange, redo: exchange, owner: this });
    this.mask = where(this.mask, Boolean);
  }

  #draw() {
    const d = outlines(this.mask)[1] ?? "";
    fill(this.#marked, svg("path", { class: "halo", d }), svg("path", { class: "selected", d }));
    this.onchange();
  }

  /**
   * Adds the pieces that the pointer crosses, or takes them out if it starts on the selection.
   * @returns {Tool}
   */
  picker() {
    const pieceAt = (/** @type {Point} */ point) => this.pieces.labels[indexAt(this.pieces, point)];
    return {
      cursor: "pointer",
      hover: (point) => this.#hovered.setAttribute("d", point ? this.#paths[pieceAt(point)] : ""),
      press: (start) => {
        this.#checkpoint("the selection");
        const value = isWithin(start) && this.mask.labels[indexAt(this.mask, start)] ? 0 : 1;
        const crossed = new Set(isWithin(start) ? [pieceAt(start)] : []);
        const apply = () => {
          this.mask = where(this.mask, (old, at) => (crossed.has(this.pieces.labels[at]) ? value : old));
          this.#draw();
        };
        apply();
        return {
          move: (from, to) => {
            const before = crossed.size;
            stroke(this.pieces, from, to, 0.5, (at) => crossed.add(this.pieces.labels[at]));
            if (crossed.size > before) apply();
          },
        };
      },
    };
  }

  /**
   * @param {0 | 1} value 1 paints, and 0 erases. Alt swaps them.
   * @returns {Tool}
   */
  brush(value) {
    const { width, height } = this.mask;
    return {
      cursor: "crosshair",
      hover: (point) =>
        fill(this.#guide, point && svg("circle", { cx: point.x * width, cy: point.y * height, r: this.radius })),
      press: (start, { altKey }) => {
        this.#checkpoint("the stroke");
        const move = (/** @type {Point} */ from, /** @type {Point} */ to) => {
          stroke(this.mask, from, to, this.radius, (at) => {
            this.mask.labels[at] = altKey ? 1 - value : value;
          });
          this.#draw();
        };
        move(start, start);
        return { move };
      },
    };
  }

  /**
   * Cuts the pieces along a drawn line.
   * @param {() => void} done
   * @returns {Tool}
   */
  knife(done) {
    const { width, height } = this.mask;
    return {
      cursor: "crosshair",
      press: (start) => {
        const line = [start];
        return {
          move: (_, to) => {
            line.push(to);
            fill(
              this.#guide,
              svg("polyline", { points: line.map(({ x, y }) => `${x * width},${y * height}`).join(" ") }),
            );
          },
          end: () => {
            fill(this.#guide);
            if (line.length < 2) return;
            this.#checkpoint("the cut");
            this.#cuts = [...this.#cuts, [beyond(line), ...line, beyond(line.toReversed())]];
            this.divide(this.#uncut);
            done();
          },
        };
      },
    };
  }
}
