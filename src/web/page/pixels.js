// Maps of labels at the working size, and what the tools do to them.

/** @import { Point, Runs } from "./types.js" */
/** @typedef {{ width: number, height: number, labels: Uint16Array }} Pixels A mask has the labels 0 and 1. */

/**
 * @param {{ width: number, height: number }} size
 * @returns {Pixels}
 */
export function blank({ width, height }) {
  return { width, height, labels: new Uint16Array(width * height) };
}

/** @param {Runs} map */
export function decode(map) {
  const pixels = blank(map);
  let at = 0;
  for (const [label, length] of map.runs) {
    pixels.labels.fill(label, at, at + length);
    at += length;
  }
  return pixels;
}

/**
 * @param {Pixels} pixels
 * @returns {Runs}
 */
export function encode({ width, height, labels }) {
  /** @type {Runs["runs"]} */
  const runs = [];
  for (const label of labels) {
    const last = runs.at(-1);
    if (last?.[0] === label) last[1]++;
    else runs.push([label, 1]);
  }
  return { width, height, runs };
}

/**
 * The mask of the pixels that pass a test.
 * @param {Pixels} pixels
 * @param {(label: number, at: number) => unknown} test
 */
export function where(pixels, test) {
  return { ...pixels, labels: pixels.labels.map((label, at) => (test(label, at) ? 1 : 0)) };
}

/**
 * The position of the pixel nearest to a point.
 * @param {{ width: number, height: number }} size
 * @param {Point} point
 */
export function indexAt({ width, height }, { x, y }) {
  const cell = (/** @type {number} */ share, /** @type {number} */ cells) =>
    Math.max(0, Math.min(cells - 1, Math.floor(share * cells)));
  return cell(y, height) * width + cell(x, width);
}

/**
 * Visits the pixels within `radius` pixels of a line.
 * @param {Pixels} pixels
 * @param {Point} from
 * @param {Point} to
 * @param {number} radius
 * @param {(at: number) => void} visit
 */
export function stroke({ width, height }, from, to, radius, visit) {
  const [x0, y0, x1, y1] = [from.x * width - 0.5, from.y * height - 0.5, to.x * width - 0.5, to.y * height - 0.5];
  const [dx, dy] = [x1 - x0, y1 - y0];
  const [left, top] = [Math.min(x0, x1), Math.min(y0, y1)].map((start) => Math.max(0, Math.floor(start - radius)));
  for (let y = top; y < height && y <= Math.max(y0, y1) + radius; y++) {
    for (let x = left; x < width && x <= Math.max(x0, x1) + radius; x++) {
      const along = Math.max(0, Math.min(1, ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy || 1)));
      if (Math.hypot(x - x0 - along * dx, y - y0 - along * dy) <= radius) visit(y * width + x);
    }
  }
}

/**
 * Visits the up to four neighbours of a pixel.
 * @param {Pixels} pixels
 * @param {number} at
 * @param {(neighbour: number) => void} visit
 */
function around({ width, labels }, at, visit) {
  if (at % width > 0) visit(at - 1);
  if (at % width < width - 1) visit(at + 1);
  if (at >= width) visit(at - width);
  if (at + width < labels.length) visit(at + width);
}

/**
 * Cuts a map along a line: each connected part gets a label of its own.
 * @param {Pixels} pixels
 * @param {Point[]} line
 */
export function split(pixels, line) {
  const [blade, parts] = [blank(pixels).labels, blank(pixels)];
  for (let step = 1; step < line.length; step++) {
    stroke(pixels, line[step - 1], line[step], 0.75, (at) => {
      blade[at] = 1;
    });
  }
  /** Spreads labels through their old regions, on the blade or off it. */
  const flood = (/** @type {number[]} */ queue, /** @type {number} */ onBlade) => {
    for (const at of queue) {
      around(pixels, at, (next) => {
        if (parts.labels[next] || blade[next] !== onBlade || pixels.labels[next] !== pixels.labels[at]) return;
        parts.labels[next] = parts.labels[at];
        queue.push(next);
      });
    }
  };
  let count = 0;
  for (const onBlade of [0, 1]) {
    for (let at = 0; at < blade.length; at++) {
      if (parts.labels[at] || blade[at] !== onBlade) continue;
      parts.labels[at] = ++count;
      flood([at], onBlade);
    }
    // The pixels under the blade join the nearer side.
    if (!onBlade)
      flood(
        [...blade.keys()].filter((at) => !blade[at]),
        1,
      );
  }
  return parts;
}

/**
 * For each label, the point that is farthest from its border: the place for its name.
 * @param {Pixels} pixels
 */
export function centres(pixels) {
  const { width, height, labels } = pixels;
  const reached = where(pixels, (label, at) => {
    let alike = 0;
    around(pixels, at, (next) => {
      alike += Number(labels[next] === label);
    });
    return alike < 4;
  }).labels;
  const queue = [...reached.keys()].filter((at) => reached[at]);
  /** @type {Point[]} */
  const points = [];
  for (const at of queue) {
    points[labels[at]] = { x: ((at % width) + 0.5) / width, y: (Math.floor(at / width) + 0.5) / height };
    around(pixels, at, (next) => {
      if (!reached[next]) queue.push(next);
      reached[next] = 1;
    });
  }
  return points;
}

/**
 * The left, top, right and bottom of a mask.
 * @param {Pixels} mask
 */
export function bounds({ width, height, labels }) {
  let [left, top, right, bottom] = [width, height, 0, 0];
  labels.forEach((label, at) => {
    if (!label) return;
    const [x, y] = [at % width, Math.floor(at / width)];
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x + 1), y + 1];
  });
  return [left, top, right, bottom];
}
