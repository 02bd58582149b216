// The grid of results. Only the tiles near the window exist, so it costs the same for any number of photos.

import * as api from "./api.js";
import { button, fill, focus, h, setStyle, svg } from "./dom.js";
import { outlines } from "./outline.js";
import { decode } from "./pixels.js";
import { link, remember } from "./router.js";
import { answer, colourOf, conceptCalled, named } from "./store.js";

/** @import { Results } from "./results.js" */
/** @import { Route } from "./router.js" */
/** @import { Hit, Matches } from "./types.js" */

const GAP = 6;
const TILE_WIDTH = 290;
/** Rows that are kept ready above and below the window. */
const SPARE_ROWS = 2;
/** Milliseconds that a tile must stay before it asks for anything, so that flying past photos costs nothing. */
const PATIENCE = 60;
/** How many of its matching concepts a tile names. */
const NAMED = 3;
/** From this share on, a match counts as the whole photo. */
const WHOLE_PHOTO = 0.9;

class Tile {
  element = h("div", { class: "tile" });
  #requests = new AbortController();
  #marks = svg("svg", { "aria-hidden": true });
  #image = h("img", { alt: "", decoding: "async", onerror: () => this.element.classList.add("missing") });
  #verdict = h("div", { class: "row judge" });
  #names = h("div", { class: "matched", "aria-hidden": true });
  #id = "";

  /**
   * @param {Results} results
   * @param {Route} search
   * @param {number} index
   * @param {() => void} shown
   */
  async load(results, search, index, shown) {
    this.#requests.abort();
    this.#requests = new AbortController();
    const { signal } = this.#requests;
    await new Promise((resolve) => setTimeout(resolve, PATIENCE));
    const hit = signal.aborted ? undefined : await results.at(index);
    if (!hit || signal.aborted) return;
    if (hit.id !== this.#id) this.#show(hit, search, index);
    shown();
    const matches = search.q && (await api.matches(hit.id, search.q, signal).catch(() => undefined));
    if (!matches) return;
    this.#highlight(matches);
    this.#ask(hit, matches, search.q ?? "");
  }

  /**
   * A concept that the user has taught gets sharper with each yes or no.
   * @param {Hit} hit
   * @param {Matches} matches
   * @param {string} q
   */
  #ask({ id, offline }, { regions, map }, q) {
    const concept = conceptCalled(q);
    const say = (/** @type {string} */ text) => () => {
      fill(this.#verdict, h("span", {}, "Noted"));
      answer({ photo: id, concept: concept?.name ?? "", mask: map, rejected: text === "No" });
    };
    const isOpen = concept?.examples && !offline && regions.length && !regions.some(({ taught }) => taught);
    const choice = (/** @type {string} */ text) => button({ onclick: say(text) }, text);
    // A match that fills the photo tells nothing of where the thing is, so the user marks it.
    const isEverywhere = regions.reduce((sum, { cover }) => sum + cover, 0) > WHOLE_PHOTO;
    const state = { inPage: true, teaching: true };
    const yes = isEverywhere ? link({ q, photo: id }, { class: "button", state }, "Mark it") : choice("Yes");
    fill(this.#verdict, ...(isOpen ? [yes, choice("No")] : []));
  }

  /** @param {Matches} matches */
  #highlight({ regions, map }) {
    const [outside, ...paths] = outlines(decode(map));
    const shape = (/** @type {{ concept: string }} */ { concept }, /** @type {number} */ index) =>
      svg("path", { class: "match", d: paths[index], style: { "--colour": colourOf(concept) } });
    this.#marks.setAttribute("viewBox", `0 0 ${map.width} ${map.height}`);
    fill(this.#marks, paths.length > 0 && svg("path", { class: "dimmed", d: outside }), ...regions.map(shape));
    // A phrase also matches regions that have no label.
    const names = [...new Set(regions.map(({ concept }) => concept))].filter((name) => name !== "Unknown");
    fill(this.#names, ...names.slice(0, NAMED).map((name) => named(name)));
  }

  /**
   * @param {Hit} hit
   * @param {Route} search
   * @param {number} index
   */
  #show({ id, name, offline }, search, index) {
    this.#id = id;
    this.element.classList.toggle("missing", offline);
    if (offline) this.#image.removeAttribute("src");
    else this.#image.src = api.image(id);
    for (const part of [this.#marks, this.#names, this.#verdict]) fill(part);
    const away = h("small", { class: "away" }, "Offline or moved");
    const parts = [this.#image, this.#marks, this.#names, away, h("p", {}, name)];
    const open = link({ ...search, photo: id, at: `${index}` }, { state: { inPage: true } }, ...parts);
    open.addEventListener("focus", () => remember({ focus: index }));
    fill(this.element, open, this.#verdict);
  }

  remove() {
    this.#requests.abort();
    this.#image.removeAttribute("src");
    this.element.remove();
  }
}

export class Grid {
  element = h("div", { class: "grid", onkeydown: (/** @type {KeyboardEvent} */ event) => this.#walk(event) });
  /** @type {Map<number, Tile>} */
  #tiles = new Map();
  /** @type {Results | undefined} */
  #results;
  #total = 0;
  #columns = 1;
  #scroller;
  #search;
  /** @type {number | undefined} The tile that gets the focus once it shows, unless the user has put that elsewhere. */
  #awaited = history.state?.focus;

  /**
   * @param {HTMLElement} scroller
   * @param {Route} search
   * @param {AbortSignal} signal
   */
  constructor(scroller, search, signal) {
    this.#scroller = scroller;
    this.#search = search;
    this.element.classList.toggle("whole", Boolean(search.q));
    scroller.addEventListener("scroll", () => this.layout(), { passive: true });
    addEventListener("resize", () => this.layout(), { signal });
    signal.addEventListener("abort", () => {
      for (const tile of this.#tiles.values()) tile.remove();
    });
  }

  /**
   * Shows new results. A tile whose photo stays the same does not flicker.
   * @param {Results} results
   * @param {number} total
   */
  show(results, total) {
    [this.#results, this.#total] = [results, total];
    for (const [index, tile] of this.#tiles) this.#load(tile, results, index);
    this.layout();
  }

  /**
   * @param {Tile} tile
   * @param {Results} results
   * @param {number} index
   */
  #load(tile, results, index) {
    tile.load(results, this.#search, index, () => {
      if (index !== this.#awaited) return;
      this.#awaited = undefined;
      if (document.activeElement === this.#scroller) focus(tile.element.querySelector("a"));
    });
  }

  layout() {
    const [{ clientWidth, offsetTop }, { scrollTop, clientHeight }] = [this.element, this.#scroller];
    if (!this.#results || !clientWidth) return;
    const columns = Math.max(2, Math.round(clientWidth / TILE_WIDTH));
    const across = (clientWidth + GAP) / columns;
    const down = Math.round(across / 1.45);
    this.#columns = columns;
    setStyle(this.element, {
      height: `${Math.ceil(this.#total / columns) * down}px`,
      "--tile-width": `${across - GAP}px`,
      "--tile-height": `${down - GAP}px`,
    });
    const first = Math.max(0, Math.floor((scrollTop - offsetTop) / down) - SPARE_ROWS) * columns;
    const end = Math.min(
      this.#total,
      (Math.ceil((scrollTop - offsetTop + clientHeight) / down) + SPARE_ROWS) * columns,
    );
    for (const [index, tile] of this.#tiles) {
      if (index >= first && index < end) continue;
      tile.remove();
      this.#tiles.delete(index);
    }
    // Tiles stay in the order of their photos, which Tab follows.
    /** @type {Element | undefined} */
    let previous;
    for (let index = first; index < end; index++) {
      let tile = this.#tiles.get(index);
      if (!tile) {
        tile = new Tile();
        this.#tiles.set(index, tile);
        if (previous) previous.after(tile.element);
        else this.element.prepend(tile.element);
        this.#load(tile, this.#results, index);
      }
      setStyle(tile.element, {
        left: `${(index % columns) * across}px`,
        top: `${Math.floor(index / columns) * down}px`,
      });
      previous = tile.element;
    }
  }

  /** @param {KeyboardEvent} event */
  #walk(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -this.#columns, ArrowDown: this.#columns }[event.key];
    const from = [...this.#tiles].find(([, tile]) => tile.element.contains(document.activeElement));
    if (!step || !from || event.altKey) return;
    event.preventDefault();
    const target = this.#tiles.get(from[0] + step)?.element;
    target?.querySelector("a")?.focus({ preventScroll: true });
    target?.scrollIntoView({ block: "nearest" });
  }
}
