// Draws regions as smooth vector outlines, which stay sharp at any zoom.

import { svg } from "./dom.js";
import { bounds, decode } from "./pixels.js";

/** @import { Pixels } from "./pixels.js" */
/** @import { Runs } from "./types.js" */

/** East, south, west and north. */
const STEPS = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
];
/** For each direction, the pixel on the right of a step from a corner. The one on the left is the previous entry. */
const ON_RIGHT = [
  [0, 0],
  [-1, 0],
  [-1, -1],
  [0, -1],
];
const SMOOTHING_PASSES = 4;

/**
 * An SVG path for each label, to be filled by the even-odd rule.
 *
 * Borders run between pixels and are then smoothed. Corners where three regions meet stay in place, as does the frame,
 * so neighbours get the same curve and no gap opens between them.
 * @param {Pixels} pixels
 */
export function outlines({ width, height, labels }) {
  /** @type {(x: number, y: number, direction: number) => number} */
  const onRight = (x, y, direction) => {
    const [column, row] = [x + ON_RIGHT[direction % 4][0], y + ON_RIGHT[direction % 4][1]];
    return column < 0 || row < 0 || column >= width || row >= height ? -1 : labels[row * width + column];
  };
  /** Every loop has an eastward step, so only those are marked. */
  const walked = new Uint8Array(labels.length);
  /** @type {string[]} */
  const paths = [];
  for (let start = 0; start < labels.length; start++) {
    const label = labels[start];
    if (walked[start] || labels[start - width] === label) continue;
    const corners = [];
    let [x, y, direction] = [start % width, Math.floor(start / width), 0];
    do {
      if (direction === 0) walked[y * width + x] = 1;
      const [a, b, c, d] = [onRight(x, y, 0), onRight(x, y, 1), onRight(x, y, 2), onRight(x, y, 3)];
      const borders = Number(a !== b) + Number(b !== c) + Number(c !== d) + Number(d !== a);
      corners.push({ x, y, fixed: borders > 2 || a < 0 || c < 0 });
      x += STEPS[direction][0];
      y += STEPS[direction][1];
      if (onRight(x, y, direction) !== label) direction = (direction + 1) % 4;
      else if (onRight(x, y, direction + 3) === label) direction = (direction + 3) % 4;
    } while (direction !== 0 || x === width || y * width + x !== start);
    paths[label] = (paths[label] ?? "") + smoothed(corners);
  }
  return paths;
}

/** @param {{ x: number, y: number, fixed: boolean }[]} corners */
function smoothed(corners) {
  const count = corners.length;
  const relax = (/** @type {number[]} */ values) => {
    for (let pass = 0; pass < SMOOTHING_PASSES; pass++) {
      values = values.map((value, at, old) =>
        corners[at].fixed ? value : (old[(at + count - 1) % count] + 2 * value + old[(at + 1) % count]) / 4,
      );
    }
    return values.map((value) => Math.round(100 * value) / 100);
  };
  const [xs, ys] = [relax(corners.map(({ x }) => x)), relax(corners.map(({ y }) => y))];
  return `M${xs.map((x, at) => `${x} ${ys[at]}`).join(" ")}Z`;
}

/**
 * Outlines a mask, and dims what is outside it.
 * @param {Pixels} mask
 */
export function spotlight(mask) {
  const [outside = "", inside = ""] = outlines(mask);
  if (!inside) return [];
  return [
    svg("path", { class: "dimmed", d: outside }),
    svg("path", { class: "under", d: inside }),
    svg("path", { class: "lit", d: inside }),
  ];
}

/**
 * A square picture of part of a photo, with some of its surroundings.
 * @param {string} image The photo's address.
 * @param {Runs} part
 * @param {string} label
 */
export function closeUp(image, part, label) {
  const { width, height } = part;
  const mask = decode(part);
  const [left, top, right, bottom] = bounds(mask);
  const side = Math.max(1.4 * (right - left), 1.4 * (bottom - top), 140);
  /** @type {(from: number, to: number, size: number) => [number, number]} */
  const span = (from, to, size) => {
    const length = Math.min(side, width, height);
    return [Math.max(0, Math.min(size - length, (from + to - length) / 2)), length];
  };
  const [[x, across], [y, down]] = [span(left, right, width), span(top, bottom, height)];
  return svg(
    "svg",
    { class: "close-up", viewBox: `${x} ${y} ${across} ${down}`, role: "img", "aria-label": label },
    svg("image", { href: image, width, height, preserveAspectRatio: "none" }),
    ...spotlight(mask),
  );
}
