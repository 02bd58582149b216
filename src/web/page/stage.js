// A photo that can be zoomed and panned, with layers above it. A tool decides what the pointer does.

import { button, h, iconButton, setStyle, shortcuts, svg } from "./dom.js";

/** @import { Point } from "./types.js" */
/**
 * @typedef {object} Tool
 * @property {string} cursor
 * @property {(point: Point) => void} [click] For a tool that leaves dragging to pan.
 * @property {(point: Point | null) => void} [hover]
 * @property {(point: Point, event: MouseEvent) => Drag} [press]
 */
/** @typedef {{ move: (from: Point, to: Point) => void, end?: () => void }} Drag */

const GREATEST_ZOOM = 16;
/** How much of the view an arrow key pans by. */
const PAN_STEP = 0.15;
/** How much of the view an arrow key moves the crosshair by, and with Shift. */
const AIM_STEPS = [0.04, 0.005];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** A press that moves fewer pixels than this is a click. */
const SLACK = 4;

export class Stage {
  image = h("img", { alt: "", draggable: "false" });
  layers = svg("svg", { preserveAspectRatio: "none", "aria-hidden": true });
  /** The keyboard's pointer. It shows while it has the focus. */
  #crosshair = button({ class: "crosshair", "aria-label": "Crosshair: arrows move it, and Enter presses or lifts it" });
  frame = h("div", { class: "frame" }, this.image, this.layers, this.#crosshair);
  surface = h("div", { class: "surface" }, this.frame);
  element = h("div", { class: "stage" }, this.surface);
  /** Told the photo's longer side in device pixels. */
  onresize = (/** @type {number} */ _side) => {};

  /** @type {Tool} */
  #tool = { cursor: "default" };
  #aspect = 1.5;
  #zoom = 1;
  /** The point of the photo that is in the middle of the stage. */
  #centre = { x: 0.5, y: 0.5 };
  /** Where the crosshair is. */
  #aim = { x: 0.5, y: 0.5 };
  /** @type {Map<number, { clientX: number, clientY: number }>} */
  #pointers = new Map();
  /** @type {Drag | undefined} */
  #drag;
  #travelled = 0;
  #spaceHeld = false;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    const [closer, farther, fit] = [1.5, 1 / 1.5, 0].map((factor) => () => this.#zoomBy(factor));
    const buttons = [
      iconButton("minus", "Zoom out (-)", farther),
      iconButton("fit", "Fit (0)", fit),
      iconButton("plus", "Zoom in (+)", closer),
    ];
    this.element.append(h("div", { class: "floating zoom" }, ...buttons));
    const pan = (/** @type {number} */ x, /** @type {number} */ y) => () => this.#zoom > 1 && this.#pan(x, y);
    const arrows = Object.fromEntries(Object.entries(ARROWS).map(([key, [x, y]]) => [key.toLowerCase(), pan(x, y)]));
    shortcuts({ "+": closer, "=": closer, "-": farther, 0: fit, ...arrows }, signal);

    this.#listenToCrosshair();
    const { surface } = this;
    surface.onpointerdown = (event) => this.#press(event);
    surface.onpointermove = (event) => this.#move(event);
    surface.onpointerup = surface.onpointercancel = (event) => this.#release(event);
    surface.onpointerleave = () => this.#tool.hover?.(null);
    surface.onwheel = (event) => {
      event.preventDefault();
      // A pinch on a touchpad comes as small steps with Ctrl.
      const step = Math.max(-40, Math.min(40, event.deltaY));
      this.#zoomBy(Math.exp(-step / (event.ctrlKey ? 100 : 200)), this.#pointAt(event));
    };
    /** @param {KeyboardEvent} event */
    const space = (event) => {
      if (event.key === " ") this.#spaceHeld = event.type === "keydown";
    };
    addEventListener("keydown", space, { signal });
    addEventListener("keyup", space, { signal });
    const observer = new ResizeObserver(() => this.#place());
    observer.observe(surface);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  /** @param {Tool} tool */
  use(tool) {
    this.#tool.hover?.(null);
    this.#tool = tool;
    this.surface.style.cursor = tool.cursor;
  }

  /**
   * Gives the layers their coordinates, and the frame its shape.
   * @param {{ width: number, height: number }} size
   */
  resize({ width, height }) {
    this.#aspect = width / height;
    this.layers.setAttribute("viewBox", `0 0 ${width} ${height}`);
    setStyle(this.element, { "--aspect": `${this.#aspect}` });
    this.#place();
  }

  #listenToCrosshair() {
    const crosshair = this.#crosshair;
    const aim = (/** @type {Point} */ to) => {
      this.#drag?.move(this.#aim, to);
      this.#aim = this.#centre = to;
      setStyle(crosshair, { left: `${100 * to.x}%`, top: `${100 * to.y}%` });
      this.#tool.hover?.(to);
      this.#place();
    };
    crosshair.onfocus = () => aim(this.#zoom > 1 ? this.#centre : this.#aim);
    crosshair.onblur = () => this.#lift();
    crosshair.onkeydown = (event) => {
      const way = Object.entries(ARROWS).find(([key]) => key === event.key)?.[1];
      if (!way || event.altKey) return;
      event.preventDefault();
      const step = AIM_STEPS[Number(event.shiftKey)] / this.#zoom;
      const [x, y] = [this.#aim.x, this.#aim.y].map((at, axis) => Math.max(0, Math.min(0.999, at + way[axis] * step)));
      aim({ x, y });
    };
    crosshair.onclick = (event) => {
      if (this.#drag) return this.#lift();
      this.#tool.click?.(this.#aim);
      this.#drag = this.#tool.press?.(this.#aim, event);
      crosshair.ariaPressed = `${Boolean(this.#drag)}`;
    };
  }

  #lift() {
    const drag = this.#drag;
    [this.#drag, this.#crosshair.ariaPressed] = [undefined, "false"];
    drag?.end?.();
  }

  #place() {
    const { clientWidth, clientHeight } = this.surface;
    const width = this.#zoom * Math.min(clientWidth, clientHeight * this.#aspect);
    const height = width / this.#aspect;
    if (!width) return;
    /** Keeps the stage covered, or the photo centred where it is the smaller. */
    const confined = (/** @type {number} */ share, /** @type {number} */ half) =>
      half >= 0.5 ? 0.5 : Math.max(half, Math.min(1 - half, share));
    const x = confined(this.#centre.x, clientWidth / width / 2);
    const y = confined(this.#centre.y, clientHeight / height / 2);
    this.#centre = { x, y };
    setStyle(this.frame, {
      width: `${width}px`,
      height: `${height}px`,
      translate: `${Math.round(clientWidth / 2 - x * width)}px ${Math.round(clientHeight / 2 - y * height)}px`,
    });
    this.onresize(Math.max(width, height) * devicePixelRatio);
  }

  /** @type {(across: number, down: number) => void} */
  #pan(across, down) {
    const step = PAN_STEP / this.#zoom;
    this.#centre = { x: this.#centre.x + across * step, y: this.#centre.y + down * step };
    this.#place();
  }

  /** @param {number} factor */
  #zoomBy(factor, still = this.#centre) {
    const zoom = Math.max(1, Math.min(GREATEST_ZOOM, this.#zoom * factor));
    const [{ x, y }, shrink] = [this.#centre, this.#zoom / zoom];
    this.#centre = { x: still.x + (x - still.x) * shrink, y: still.y + (y - still.y) * shrink };
    this.#zoom = zoom;
    this.#place();
  }

  /** @param {{ clientX: number, clientY: number }} position */
  #pointAt({ clientX, clientY }) {
    const { left, top, width, height } = this.frame.getBoundingClientRect();
    return { x: (clientX - left) / width, y: (clientY - top) / height };
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button > 1) return;
    this.surface.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, event);
    this.#crosshair.blur();
    this.#lift();
    const pans = event.button === 1 || this.#spaceHeld || this.#pointers.size > 1;
    this.#drag = pans ? undefined : this.#tool.press?.(this.#pointAt(event), event);
    this.#travelled = pans ? SLACK : 0;
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const [last, to] = [this.#pointers.get(event.pointerId), this.#pointAt(event)];
    this.#tool.hover?.(isWithin(to) ? to : null);
    if (!last) return;
    this.#pointers.set(event.pointerId, event);
    this.#travelled += distance(last, event);
    const from = this.#pointAt(last);
    if (this.#drag) return this.#drag.move(from, to);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== event);
    if (other) return this.#zoomBy(distance(event, other) / (distance(last, other) || 1), this.#pointAt(other));
    this.#centre = { x: this.#centre.x + from.x - to.x, y: this.#centre.y + from.y - to.y };
    this.#place();
  }

  /** @param {PointerEvent} event */
  #release(event) {
    if (!this.#pointers.delete(event.pointerId)) return;
    const point = this.#pointAt(event);
    if (event.type === "pointerup" && this.#travelled < SLACK && isWithin(point)) this.#tool.click?.(point);
    this.#lift();
  }
}

/** @param {Point} point */
export function isWithin({ x, y }) {
  return x >= 0 && x < 1 && y >= 0 && y < 1;
}

/**
 * @param {{ clientX: number, clientY: number }} a
 * @param {{ clientX: number, clientY: number }} b
 */
function distance(a, b) {
  return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
}
