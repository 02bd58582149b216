// Names a subject: drop a photo, drag a rectangle, and see the cut-out and the nearest references.

import * as api from "./api.js";
import { button, counted, fill, h, notice, section, svg } from "./dom.js";
import { spotlight } from "./outline.js";
import { decode } from "./pixels.js";
import { Stage } from "./stage.js";

/** @import { Point, RankedClass, RankedReference, Ranking, View } from "./types.js" */

/** @type {Record<string, [name: string, score: (score: number) => string]>} */
const METHODS = {
  "class-mean": ["Class mean", (score) => `distance ${score.toFixed(2)}`],
  "best-match": ["Best match", (score) => `distance ${score.toFixed(2)}`],
  "max-occurrence": ["Max occurrence", (score) => `${score} of the nearest`],
  avr: ["Average rank", (score) => `average rank ${score.toFixed(1)}`],
};
/** How many classes are described. */
const SHOWN = 3;
/** A rectangle with a side under this share of the photo's is a slip of the hand. */
const LEAST_SIDE = 0.02;

/** @param {RankedReference[]} references */
function thumbnails(references) {
  const figure = (/** @type {RankedReference} */ { id, name, distance, class: kind }) =>
    h(
      "figure",
      { title: `${name}, at a distance of ${distance.toFixed(2)}` },
      h("img", { src: api.referenceImage(id), alt: name }),
      h("figcaption", {}, kind.replaceAll("_", " ")),
    );
  return h("div", { class: "references" }, ...references.map(figure));
}

/** @param {Ranking} ranking */
function results({ near, method, classes, references, whole_rectangle }) {
  const described = (
    /** @type {RankedClass} */ { name, score, path, gloss, size, description, associations, nearest },
  ) =>
    h(
      "li",
      {},
      h(
        "div",
        { class: "line" },
        h("h2", {}, name.replaceAll("_", " ")),
        h("span", { class: "figure" }, METHODS[method][1](score)),
      ),
      path.length > 0 && h("small", { title: path.join(" › ") }, path.slice(-4).join(" › ")),
      ...[gloss, size && `Size: ${size}`, description].map((text) => text && h("p", {}, text)),
      ...associations.map(({ property, target }) => h("p", {}, `${property} ${target}`)),
      thumbnails(nearest),
    );
  return [
    !near && h("p", { class: "problem" }, "Nothing in the gallery is near. These are only the least far."),
    whole_rectangle && h("p", { class: "hint" }, "Nothing stood out, so the whole rectangle was used."),
    section("Best classes", h("ol", { class: "classes" }, ...classes.slice(0, SHOWN).map(described))),
    section("Nearest references", thumbnails(references)),
  ];
}

/**
 * The workspace for one photo.
 * @param {File} file
 * @param {HTMLElement} another The button that chooses another photo.
 * @param {AbortSignal} signal
 */
async function workspace(file, another, signal) {
  // The server decodes it, so that HEIC and TIFF show too, and upright just as they are ranked.
  const { image, width, height } = await api.preview(file);
  const [stage, answer] = [new Stage(signal), h("div", { "aria-live": "polite" })];
  const [cutout, rectangle] = [
    svg("svg", { class: "cutout", preserveAspectRatio: "none" }),
    svg("rect", { class: "lit" }),
  ];
  const option = (/** @type {[string, [string, unknown]]} */ [value, [name]]) => h("option", { value }, name);
  const method = h(
    "select",
    { "aria-label": "Method", onchange: () => rank() },
    ...Object.entries(METHODS).map(option),
  );
  /** @type {number[]} Left, top, width and height; empty for the whole photo. */
  let roi = [];
  let latest = 0;

  const rank = async () => {
    const turn = ++latest;
    answer.ariaBusy = "true";
    const ranking = await api.rank(file, roi.join(), method.value).catch(api.messageOf);
    if (turn !== latest) return;
    answer.ariaBusy = "false";
    if (typeof ranking === "string") return fill(answer, h("p", { class: "problem" }, ranking));
    cutout.setAttribute("viewBox", `0 0 ${ranking.cutout.width} ${ranking.cutout.height}`);
    fill(cutout, ...(roi.length ? spotlight(decode(ranking.cutout)) : []));
    fill(answer, ...results(ranking));
  };
  const draw = (/** @type {number[]} */ box) => {
    ["x", "y", "width", "height"].forEach((name, index) => {
      rectangle.setAttribute(name, `${box[index] ?? 0}`);
    });
  };
  const choose = (/** @type {number[]} */ box) => {
    roi = box;
    draw(roi);
    rank();
  };
  const press = (/** @type {Point} */ start) => {
    let box = [0, 0, 0, 0];
    /** @type {(a: number, b: number, size: number) => number[]} */
    const span = (a, b, size) => {
      const [from, to] = [Math.min(a, b), Math.max(a, b)].map((end) =>
        Math.round(Math.max(0, Math.min(1, end)) * size),
      );
      return [from, to - from];
    };
    return {
      move: (/** @type {Point} */ _, /** @type {Point} */ to) => {
        const [[x, across], [y, down]] = [span(start.x, to.x, width), span(start.y, to.y, height)];
        box = [x, y, across, down];
        draw(box);
      },
      end: () => (box[2] > LEAST_SIDE * width && box[3] > LEAST_SIDE * height ? choose(box) : draw(roi)),
    };
  };

  Object.assign(stage.image, { src: image, alt: file.name });
  stage.layers.before(cutout);
  stage.layers.append(rectangle);
  stage.resize({ width, height });
  stage.use({ cursor: "crosshair", press });
  rank();
  const panel = h(
    "aside",
    { class: "panel" },
    h("header", {}, h("div", {}, h("h1", {}, file.name)), another),
    h("p", { class: "hint" }, "Drag a rectangle around the subject, with a little room on each side."),
    h("div", { class: "row" }, method, button({ onclick: () => choose([]) }, "Use the whole photo")),
    answer,
  );
  return h("div", { class: "workspace" }, stage.element, panel);
}

/** @type {View} */
export function galleryView(_route, signal) {
  const picker = h("input", { type: "file", hidden: true });
  const content = h("div", { class: "fixed" });
  let current = new AbortController();

  /** @param {string} [problem] */
  const invite = (problem) => {
    const about = h("p", {}, "It is compared with the references in your gallery, and not stored.");
    const choose = button({ class: "primary", onclick: () => picker.click() }, "Choose a photo");
    const size = h("small");
    const zone = notice("Drop a photo here", about, choose, size, problem && h("p", { class: "problem" }, problem));
    zone.classList.add("drop-zone");
    fill(content, zone);
    api.gallery().then(
      ({ classes, references }) =>
        size.append(`${counted(references, "reference")} of ${counted(classes.length, "kind")}`),
      (error) => size.append(api.messageOf(error)),
    );
  };
  /** @param {FileList | null | undefined} files */
  const open = async (files) => {
    if (!files?.length) return;
    current.abort();
    current = new AbortController();
    const either = AbortSignal.any([signal, current.signal]);
    const another = button({ onclick: () => picker.click() }, "Another photo");
    const made = await workspace(files[0], another, either).catch(api.messageOf);
    picker.value = "";
    if (either.aborted) return;
    if (typeof made === "string") invite(made);
    else fill(content, made);
  };

  picker.onchange = () => open(picker.files);
  addEventListener("paste", (event) => open(event.clipboardData?.files), { signal });
  addEventListener("dragover", (event) => event.preventDefault(), { signal });
  /** @param {DragEvent} event */
  const drop = (event) => {
    event.preventDefault();
    open(event.dataTransfer?.files);
  };
  addEventListener("drop", drop, { signal });
  invite();
  return h("main", { class: "fixed" }, picker, content);
}
