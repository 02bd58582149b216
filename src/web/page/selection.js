// The part of a photo that is about to be taught, and the tools that shape it.

import * as api from "./api.js";
import { fill, svg } from "./dom.js";
import { Draft } from "./draft.js";
import { inOrder } from "./history.js";
import { outlines } from "./outline.js";
import { blank, decode, indexAt, split, stroke, where } from "./pixels.js";
import { isWithin } from "./stage.js";
import { on } from "./store.js";

/** @import { Pixels } from "./pixels.js" */
/** @import { Tool } from "./stage.js" */
/** @import { Photo, Point } from "./types.js" */

/** A drag across less than this share of the photo is a click. */
const LEAST_BOX = 0.015;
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
  /** @type {Point[][]} The cuts that the pieces were last divided by. */
  #cuts = [];
  #uncut;
  #photo;

  /**
   * @param {Photo} photo
   * @param {Pixels} pieces What the tool for pieces selects.
   * @param {AbortSignal} signal
   */
  constructor(photo, pieces, signal) {
    this.#photo = photo;
    this.draft = Draft.of(photo.id, pieces);
    this.pieces = this.#uncut = pieces;
    on("draft", () => this.#draw(), signal);
    this.#draw();
  }

  get mask() {
    return this.draft.marks.mask;
  }

  /** The share of the photo that is selected. */
  get cover() {
    return this.mask.labels.reduce((sum, label) => sum + label, 0) / this.mask.labels.length;
  }

  /** @param {Pixels} pieces */
  divide(pieces) {
    this.#uncut = pieces;
    this.#cuts = this.draft.marks.cuts;
    this.pieces = this.#cuts.reduce(split, pieces);
    this.#paths = outlines(this.pieces);
    this.#borders.setAttribute("d", this.#paths.join(""));
    this.#hovered.setAttribute("d", "");
  }

  /** @param {Pixels} mask Without one, nothing is selected. */
  set(mask = blank(this.mask)) {
    this.draft.begin("the selection");
    this.draft.amend({ mask, kept: [] });
  }

  /**
   * Starts from a region that was asked about. That is a step only if it replaces the user's own marks.
   * @param {Pixels} mask
   */
  propose(mask) {
    if (this.cover) this.draft.begin("the selection");
    this.draft.amend({ mask, kept: [] });
  }

  /**
   * Gives the pixels that another mask marks a value.
   * @param {Pixels} marked
   * @param {number} value
   */
  paint(marked, value) {
    this.draft.amend({ mask: where(this.mask, (old, at) => (marked.labels[at] ? value : old)) });
  }

  #draw() {
    if (this.#cuts !== this.draft.marks.cuts) this.divide(this.#uncut);
    const d = outlines(this.mask)[1] ?? "";
    fill(this.#marked, svg("path", { class: "halo", d }), svg("path", { class: "selected", d }));
    this.onchange();
  }

  /**
   * Adds the thing under a click or in a box. A click on the selection takes that part out, and so does Alt.
   * @returns {Tool}
   */
  pointer() {
    const { width, height } = this.mask;
    return {
      cursor: "crosshair",
      press: (start, { altKey }) => {
        let end = start;
        return {
          move: (_, to) => {
            end = to;
            const corners = [start, { x: end.x, y: start.y }, end, { x: start.x, y: end.y }, start];
            const points = corners.map(({ x, y }) => `${x * width},${y * height}`).join(" ");
            fill(this.#guide, svg("polyline", { points }));
          },
          end: () => inOrder(() => this.#pointAt(start, end, altKey).finally(() => fill(this.#guide))),
        };
      },
    };
  }

  /**
   * @param {Point} start
   * @param {Point} end
   * @param {boolean} removes
   */
  async #pointAt(start, end, removes) {
    const { id, width, height } = this.#photo;
    const inside = (/** @type {number} */ share, /** @type {number} */ size) =>
      Math.max(0, Math.min(size - 1, Math.floor(share * size)));
    const pixel = (/** @type {Point} */ { x, y }) => [inside(x, width), inside(y, height)];
    const [left, top] = pixel({ x: Math.min(start.x, end.x), y: Math.min(start.y, end.y) });
    const [right, bottom] = pixel({ x: Math.max(start.x, end.x), y: Math.max(start.y, end.y) });
    const isBox = Math.hypot(start.x - end.x, start.y - end.y) > LEAST_BOX;
    if (!isBox && !isWithin(start)) return;
    const middle = { x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 };
    const isSelected = (/** @type {Point} */ point) => this.mask.labels[indexAt(this.mask, point)] > 0;
    const adds = !removes && (isBox || !isSelected(middle));
    const kept = this.draft.marks.kept.filter(isSelected);
    const click = adds ? { at: pixel(middle) } : { remove: { at: pixel(middle), kept: kept.map(pixel) } };
    const part = await api.selection(id, isBox ? { box: [left, top, right + 1, bottom + 1] } : click);
    this.draft.begin("the selection");
    this.draft.amend({ kept: adds ? [...kept, middle] : kept });
    this.paint(decode(part), Number(adds));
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
        this.draft.begin("the selection");
        const value = isWithin(start) && this.mask.labels[indexAt(this.mask, start)] ? 0 : 1;
        const crossed = new Set(isWithin(start) ? [pieceAt(start)] : []);
        const apply = () => {
          const marked = where(this.pieces, (piece) => crossed.has(piece));
          this.paint(marked, value);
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
        this.draft.begin("the stroke");
        const move = (/** @type {Point} */ from, /** @type {Point} */ to) => {
          const marked = blank(this.mask);
          stroke(marked, from, to, this.radius, (at) => {
            marked.labels[at] = 1;
          });
          this.paint(marked, altKey ? 1 - value : value);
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
            this.draft.begin("the cut");
            this.draft.amend({ cuts: [...this.#cuts, [beyond(line), ...line, beyond(line.toReversed())]] });
            done();
          },
        };
      },
    };
  }
}
