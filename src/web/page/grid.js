// The grid of results. Only the tiles near the window exist, so it costs the same for any number of photos.

import { focus, h, setStyle } from "./dom.js";
import { Tile } from "./tile.js";

/** @import { Results } from "./results.js" */

const GAP = 6;
const TILE_WIDTH = 290;
/** Rows that are kept ready above and below the window. */
const SPARE_ROWS = 2;

export class Grid {
  element = h("div", { class: "grid", onkeydown: (/** @type {KeyboardEvent} */ event) => this.#walk(event) });
  /** @type {Map<number, Tile>} */
  #tiles = new Map();
  /** @type {Results | undefined} */
  #results;
  #total = 0;
  #columns = 1;
  #rowHeight = 1;
  #scroller;
  /** @type {number | undefined} The tile that gets the focus once it shows, unless the user has put that elsewhere. */
  #awaited = history.state?.focus;

  /**
   * @param {HTMLElement} scroller
   * @param {AbortSignal} signal
   */
  constructor(scroller, signal) {
    this.#scroller = scroller;
    const hold = () => {
      if (this.#results) this.#results.isHeld = true;
    };
    this.element.addEventListener("pointermove", ({ movementX, movementY }) => (movementX || movementY) && hold());
    this.element.addEventListener("pointerdown", hold);
    this.element.addEventListener("keydown", hold);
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
    this.#results = results;
    this.#total = total;
    this.element.classList.toggle("whole", Boolean(results.search.q));
    for (const [index, tile] of this.#tiles) this.#load(tile, results, index);
    this.layout();
  }

  /**
   * @param {Tile} tile
   * @param {Results} results
   * @param {number} index
   */
  #load(tile, results, index) {
    tile.load(results, index, () => {
      if (index !== this.#awaited) return;
      this.#awaited = undefined;
      if (document.activeElement === this.#scroller) focus(tile.element.querySelector("a"));
    });
  }

  /**
   * Scrolls as little as it takes to show a tile, and gives that the focus.
   * @param {number} index
   */
  reveal(index) {
    const top = this.element.offsetTop + Math.floor(index / this.#columns) * this.#rowHeight;
    const { scrollTop, clientHeight } = this.#scroller;
    this.#scroller.scrollTop = Math.min(top, Math.max(scrollTop, top + this.#rowHeight - clientHeight));
    this.#awaited = index;
    this.layout();
  }

  layout() {
    const [{ clientWidth, offsetTop }, { scrollTop, clientHeight }] = [this.element, this.#scroller];
    if (!this.#results || !clientWidth) return;
    const columns = Math.max(2, Math.round(clientWidth / TILE_WIDTH));
    const across = (clientWidth + GAP) / columns;
    const down = Math.round(across / 1.45);
    this.#columns = columns;
    this.#rowHeight = down;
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
