// A photo's labelled regions, drawn over it in their colours and with their names.

import { fill, h, svg } from "./dom.js";
import { outlines } from "./outline.js";
import { centres, decode, indexAt, where } from "./pixels.js";
import { colourOf, conceptCalled, named, titleOf } from "./store.js";

/** @import { Pixels } from "./pixels.js" */
/** @import { Photo, Point } from "./types.js" */

/** A region has its name on it from this share of the photo. */
const NAMED_COVER = 0.02;
/** A label is said to be in a selection from this share of it. */
const HELD_SHARE = 0.03;

export class Overlay {
  layer = svg("g", { class: "regions" });
  names = h("div", { class: "names", "aria-hidden": true });

  /** @param {Photo} photo */
  constructor(photo) {
    this.photo = photo;
    this.regions = decode(photo.region_map);
    this.segments = decode(photo.segment_map);
    this.#draw();
  }

  /** @param {Photo} photo */
  update(photo) {
    [this.photo, this.regions, this.segments] = [photo, decode(photo.region_map), decode(photo.segment_map)];
    this.#draw();
  }

  #draw() {
    const [paths, places, { regions }] = [outlines(this.regions), centres(this.regions), this.photo];
    const shape = (/** @type {Photo["regions"][0]} */ { id, concept }) =>
      svg("path", { d: paths[id], "data-concept": concept, style: { "--colour": colourOf(concept) } });
    fill(this.layer, ...regions.map(shape));
    const name = (/** @type {Photo["regions"][0]} */ { id, concept, types }) => {
      const logical = types.filter((type) => type !== concept && conceptCalled(type)?.kind === "logical");
      const style = { left: `${100 * places[id].x}%`, top: `${100 * places[id].y}%` };
      return h("span", { style }, named(concept, [concept, ...logical].map(titleOf).join(" · ")));
    };
    fill(this.names, ...regions.filter(({ cover, taught }) => taught || cover >= NAMED_COVER).map(name));
  }

  /**
   * Makes one concept stand out, or none.
   * @param {string} [concept]
   */
  stress(concept) {
    for (const path of this.layer.querySelectorAll("path")) {
      path.classList.toggle("stressed", path.dataset.concept === concept);
    }
  }

  /**
   * The mask of the region or the segment at a point.
   * @param {"regions" | "segments"} map
   * @param {Point} point
   */
  maskAt(map, point) {
    const wanted = this[map].labels[indexAt(this[map], point)];
    return where(this[map], (label) => label === wanted);
  }

  /** @param {string} concept */
  maskOf(concept) {
    const ids = new Set(this.photo.regions.filter((region) => region.concept === concept).map(({ id }) => id));
    return where(this.regions, (id) => ids.has(id));
  }

  /**
   * The labels within a mask, the largest first.
   * @param {Pixels} mask
   */
  conceptsIn(mask) {
    const conceptOf = new Map(this.photo.regions.map(({ id, concept }) => [id, concept]));
    const inside = this.regions.labels.filter((_, at) => mask.labels[at]);
    const areas = [...Map.groupBy(inside, (id) => conceptOf.get(id) ?? "Unknown")];
    return areas
      .filter(([, pixels]) => pixels.length >= HELD_SHARE * inside.length)
      .sort((a, b) => b[1].length - a[1].length)
      .map(([concept]) => concept);
  }
}
