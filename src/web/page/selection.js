// The part of a photo that is about to be taught, and the tools that shape it.

import { fill, svg } from "./dom.js";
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
  /** @type {{ mask: Pixels, pieces: Pixels }[][]} The states to undo and to redo. */
  #stacks = [[], []];

  /** @param {Pixels} pieces What a click selects. */
  constructor(pieces) {
    this.pieces = pieces;
    this.mask = blank(pieces);
    this.divide(pieces);
  }

  /** The share of the photo that is selected. */
  get cover() {
    return this.mask.labels.reduce((sum, label) => sum + label, 0) / this.mask.labels.length;
  }

  /** @param {Pixels} pieces */
  divide(pieces) {
    this.pieces = pieces;
    this.#paths = outlines(pieces);
    this.#borders.setAttribute("d", this.#paths.join(""));
    this.#hovered.setAttribute("d", "");
  }

  /** @param {Pixels} mask */
  set(mask) {
    this.#checkpoint();
    this.mask = mask;
    this.#draw();
  }

  /** Starts afresh, so that undo goes to the lessons again. */
  reset() {
    this.set(blank(this.mask));
    this.#stacks = [[], []];
  }

  /**
   * @param {"undo" | "redo"} direction
   * @returns {boolean} Whether there was a step to take.
   */
  step(direction) {
    const [from, to] = direction === "undo" ? this.#stacks : this.#stacks.toReversed();
    const state = from.pop();
    if (!state) return false;
    to.push({ mask: this.mask, pieces: this.pieces });
    this.mask = state.mask;
    this.divide(state.pieces);
    this.#draw();
    return true;
  }

  #checkpoint() {
    this.#stacks = [[...this.#stacks[0].slice(-50), { mask: this.mask, pieces: this.pieces }], []];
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
        this.#checkpoint();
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
        this.#checkpoint();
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
            this.#checkpoint();
            this.divide(split(this.pieces, [beyond(line), ...line, beyond(line.toReversed())]));
            done();
          },
        };
      },
    };
  }
}
