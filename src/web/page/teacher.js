// The panel that turns a selection into a lesson.

import * as api from "./api.js";
import { combobox } from "./combobox.js";
import { button, fill, focus, h, icon, percent, section } from "./dom.js";
import { inOrder } from "./history.js";
import { teach } from "./lessons.js";
import { blank, decode, encode } from "./pixels.js";
import { Selection } from "./selection.js";
import { conceptCalled, conceptList, labels, named } from "./store.js";
import { complain, toast } from "./toast.js";

/** @import { Overlay } from "./overlay.js" */
/** @import { Drag, Stage, Tool } from "./stage.js" */

/** The steps from coarse to fine: the labelled regions, the segments that were labelled, or that many times as many. */
const FINENESS = /** @type {const} */ (["regions", 0.3, "segments", 1.7, 10]);
const TOOLS = /** @type {const} */ ({
  select: ["Select", "V", "Click a thing, or drag a box around it. Click to add more, or to take a part out."],
  pieces: ["Pieces", "P", "Click or drag over pieces to select them, and again to take them out."],
  split: ["Split", "X", "Draw a line right across a piece, or a loop inside it. Then click the part that you mean."],
  brush: ["Brush", "B", "Paint to add to the selection."],
  erase: ["Erase", "E", "Paint to take from the selection."],
});

/** @typedef {keyof typeof TOOLS} ToolName */

/**
 * @param {string} label
 * @param {HTMLInputElement} input
 * @param {string[]} ends
 */
function slider(label, input, [low, high]) {
  input.ariaLabel = label;
  return h("label", { class: "slider" }, h("span", {}, low), input, h("span", {}, high));
}

/**
 * Lets a tool's strokes wait for the outlines that earlier clicks have asked for.
 * @param {Tool} tool
 * @returns {Tool}
 */
function afterClicks(tool) {
  return {
    ...tool,
    press: (start, event) => {
      /** @type {Drag | undefined} */
      let drag;
      inOrder(() => {
        drag = tool.press?.(start, event);
      });
      return { move: (from, to) => inOrder(() => drag?.move(from, to)), end: () => inOrder(() => drag?.end?.()) };
    },
  };
}

export class Teacher {
  #stage;
  #overlay;
  /** @type {ToolName} */
  #tool = "select";
  #tools = h("div", { class: "segmented tools", role: "group", "aria-label": "Tools" });
  #hint = h("p", { class: "hint" });
  #fineness = h("input", { type: "range", min: 0, max: FINENESS.length - 1, value: 2, oninput: () => this.#divide() });
  #size = h("input", { type: "range", min: 1, max: 30, value: 6 });
  #sliders = [slider("Pieces", this.#fineness, ["Coarser", "Finer"]), slider("Size", this.#size, ["Small", "Large"])];
  #summary = h("div", { class: "summary" });
  #name = h("input", { type: "text", placeholder: "A concept, old or new", "aria-label": "Concept", maxlength: 200 });
  #parent = h("select");
  #parentRow = h("label", { class: "field", hidden: true }, "A new concept. It is a kind of", this.#parent);
  #synonym = h("p", { class: "hint" });
  #submit = h("button", { class: "primary" }, "Teach");
  #actions = h("div", { class: "actions" });
  /** @type {Map<number, ReturnType<typeof api.pieces>>} */
  #divisions = new Map();

  /**
   * @param {Stage} stage
   * @param {Overlay} overlay
   * @param {AbortSignal} signal
   */
  constructor(stage, overlay, signal) {
    this.#stage = stage;
    this.#overlay = overlay;
    this.selection = new Selection(overlay.photo, overlay.segments, signal);
    this.selection.onchange = () => this.#describe();
    this.#size.oninput = () => {
      this.selection.radius = this.#size.valueAsNumber;
    };
    this.#name.addEventListener("input", () => this.#describe());
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      const parent = this.#parentRow.hidden ? undefined : this.#parent.value || undefined;
      const concept = this.#name.value.trim();
      if (concept) inOrder(() => void this.#teach(concept, { parent }));
    };
    const row = h(
      "div",
      { class: "row" },
      combobox(this.#name, () => this.#suggest()),
      this.#submit,
    );
    this.element = h(
      "div",
      {},
      section("1. Mark a part", this.#tools, this.#hint, ...this.#sliders),
      section(
        "2. Say what it is",
        this.#summary,
        h("form", { onsubmit }, row, this.#parentRow, this.#synonym),
        this.#actions,
      ),
    );
    this.update();
  }

  /** The keys that work while teaching. */
  keys = {
    v: () => this.use("select"),
    p: () => this.use("pieces"),
    x: () => this.use("split"),
    b: () => this.use("brush"),
    e: () => this.use("erase"),
    "[": () => this.#nudge(-1),
    "]": () => this.#nudge(1),
    n: () => this.#name.focus(),
    m: () => inOrder(() => void (this.#held().length > 1 && this.#teach(this.#held()[0]))),
    r: () => inOrder(() => void (this.#held().length > 0 && this.#teach(this.#held()[0], { rejected: true }))),
  };

  /** Follows new labels and concepts. */
  update() {
    const chosen = this.#parent.value;
    fill(this.#parent, ...conceptList("nothing else").options);
    this.#parent.value = chosen;
    this.#divide();
    this.#describe();
  }

  /** Hands the pointer to a tool. */
  use(name = this.#tool) {
    const { selection } = this;
    const tools = {
      select: () => selection.pointer(),
      pieces: () => afterClicks(selection.picker()),
      split: () => afterClicks(selection.knife(() => this.use("pieces"))),
      brush: () => afterClicks(selection.brush(1)),
      erase: () => afterClicks(selection.brush(0)),
    };
    this.#tool = name;
    this.#stage.use(tools[name]());
    if (!this.#tools.children.length) {
      for (const [key, [label, shortcut]] of Object.entries(TOOLS)) {
        const tool = /** @type {ToolName} */ (key);
        const attributes = { value: tool, title: `${label} (${shortcut})`, onclick: () => this.use(tool) };
        this.#tools.append(button(attributes, icon(tool), label));
      }
    }
    for (const element of this.#tools.querySelectorAll("button")) element.ariaPressed = `${element.value === name}`;
    this.#hint.textContent = TOOLS[name][2];
    const paints = name === "brush" || name === "erase";
    const showsPieces = name === "pieces" || name === "split";
    this.#sliders[0].hidden = !showsPieces;
    this.#sliders[1].hidden = !paints;
    this.selection.layer.classList.toggle("in-pieces", showsPieces);
  }

  /** @param {number} step */
  #nudge(step) {
    const input = this.#sliders[1].hidden ? this.#fineness : this.#size;
    input.stepUp(step);
    input.dispatchEvent(new Event("input"));
  }

  async #divide() {
    const level = () => FINENESS[this.#fineness.valueAsNumber];
    const wanted = level();
    if (typeof wanted === "string") return this.selection.divide(this.#overlay[wanted]);
    const count = Math.ceil(wanted * new Set(this.#overlay.segments.labels).size);
    const pending = this.#divisions.get(count) ?? api.pieces(this.#overlay.photo.id, count);
    this.#divisions.set(count, pending);
    try {
      const pieces = decode(await pending);
      if (level() === wanted) this.selection.divide(pieces);
    } catch (error) {
      this.#divisions.delete(count);
      complain(error);
    }
  }

  /** Enter completes the start of a known name. A new concept of such a name is the last choice. */
  #suggest() {
    const typed = this.#name.value.trim();
    const key = typed.toLowerCase();
    const starts = (/** @type {{ title: string }} */ { title }) => title.toLowerCase().startsWith(key);
    const isNew = Boolean(typed) && !conceptCalled(typed);
    const choice = (/** @type {string} */ name) => () => {
      this.#name.value = name;
      this.#describe();
    };
    const known = labels()
      .filter(({ title, synonyms }) => [title, ...synonyms].some((word) => word.toLowerCase().includes(key)))
      .sort((a, b) => Number(starts(b)) - Number(starts(a)))
      .map((label) => ({
        content: [named(label.name)],
        choose: choice(label.title),
        preferred: isNew && starts(label),
      }));
    return isNew && known.length
      ? [...known, { content: [`A new concept, “${typed}”`], choose: choice(typed) }]
      : known;
  }

  /** The labels that the selection has now, the largest first. */
  #held() {
    return this.#overlay.conceptsIn(this.selection.mask).filter((concept) => concept !== "Unknown");
  }

  #describe() {
    const { cover } = this.selection;
    const held = this.#held();
    const typed = this.#name.value.trim();
    const clear = button({ class: "plain", onclick: () => inOrder(() => this.selection.set()) }, "Clear");
    if (cover) fill(this.#summary, h("span", {}, `${percent(cover)} of the photo is selected.`), clear);
    else fill(this.#summary, h("span", {}, "Nothing is selected yet."));
    const known = conceptCalled(typed);
    const isSynonym = known && ![known.name, known.title].some((word) => word.toLowerCase() === typed.toLowerCase());
    this.#parentRow.hidden = !typed || Boolean(known);
    fill(this.#synonym, isSynonym && `That is another name for ${known?.title}.`);
    this.#submit.ariaDisabled = `${!cover || !typed}`;
    const confirm = (/** @type {string} */ concept) =>
      button(
        { onclick: () => inOrder(() => void this.#teach(concept)) },
        held.length > 1 ? "Merge as" : "Confirm",
        named(concept),
      );
    const reject = (/** @type {string} */ concept) =>
      button({ onclick: () => inOrder(() => void this.#teach(concept, { rejected: true })) }, "Not", named(concept));
    fill(
      this.#actions,
      ...held.slice(0, 3).map((concept) => h("div", { class: "row" }, confirm(concept), reject(concept))),
    );
  }

  /**
   * @param {string} concept
   * @param {{ parent?: string, rejected?: boolean }} more
   */
  async #teach(concept, more = {}) {
    const { selection } = this;
    const { mask, draft } = selection;
    if (!selection.cover) return;
    const typed = [this.#name.value, this.#parent.value];
    // The lesson takes the selection with it at once, so what is marked while it is saved is the next one's.
    const exchange = draft.bookmark({ fromAnyView: false });
    this.#name.value = "";
    this.#parent.value = "";
    draft.amend({ mask: blank(mask), kept: [] });
    // Out of the field, so that keys are shortcuts again.
    focus(this.element);
    toast(`Learning ${concept}…`);
    const lesson = { photo: this.#overlay.photo.id, concept, mask: encode(mask), ...more };
    if (await teach(lesson, { undo: exchange, redo: exchange })) return;
    if (!this.#name.value) [this.#name.value, this.#parent.value] = typed;
    selection.paint(mask, 1);
  }
}
