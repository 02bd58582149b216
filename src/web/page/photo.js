// One photo: its regions, why they have their labels, and teaching.

import * as api from "./api.js";
import {
  bar,
  button,
  fill,
  focus,
  h,
  icon,
  iconButton,
  notice,
  percent,
  section,
  setStyle,
  shortcuts,
  svg,
} from "./dom.js";
import { explanation, grounds } from "./explanation.js";
import { saveMatte } from "./exports.js";
import { removeExample, teach } from "./lessons.js";
import { outlines, spotlight } from "./outline.js";
import { Overlay } from "./overlay.js";
import { centres, decode, encode } from "./pixels.js";
import { resultsFor } from "./results.js";
import { go, link, remember } from "./router.js";
import { Stage } from "./stage.js";
import { colourOf, named, on, queryFor, titleOf } from "./store.js";
import { Teacher } from "./teacher.js";
import { complain, toast } from "./toast.js";

/** @import { Route } from "./router.js" */
/** @import { Photo, Point, View } from "./types.js" */

/** The sizes at which the photo is fetched as the zoom grows. */
const SIDES = [1280, 2560, 5120];

/**
 * Where the photo is, and what its owner has written of it.
 * @param {Photo} photo
 */
function file({ photo: path, metadata: { rating, keywords, caption } }) {
  const copy = () => navigator.clipboard.writeText(path).then(() => toast("Copied the path."));
  const search = (/** @type {string} */ field, /** @type {string} */ text) => ({
    q: `${field}:"${text.replaceAll('"', " ")}"`,
  });
  const stars = rating && (rating < 0 ? "Rejected" : "★".repeat(rating));
  const folder = path.replace(/[^\\/]*$/, "");
  return section(
    "File",
    h("p", {}, h("small", {}, path)),
    stars ? h("p", {}, stars) : null,
    caption && h("p", {}, caption),
    h(
      "div",
      { class: "scene" },
      button({ class: "chip", onclick: copy }, "Copy the path"),
      link(search("folder", folder), { class: "chip" }, "Its folder"),
      ...keywords.map((keyword) => link(search("keyword", keyword), { class: "chip" }, keyword)),
    ),
  );
}

class PhotoView {
  #route;
  #signal;
  #stage;
  #overlay;
  #teacher;
  #teaching = false;
  #reloads = 0;
  /** @type {Point | undefined} The place that is being explained. */
  #point;
  #spot = svg("g");
  #matched = svg("g", { class: "matches" });
  /** @type {Element | null} What had the focus before the explanation took it. */
  #opener = null;
  #tabs = ["Look", "Teach"].map((name, index) => button({ onclick: () => this.#setMode(index === 1) }, name));
  #work = h("div");
  #summary = h("div");
  #opacity = h("input", { type: "range", min: 0, max: 1, step: 0.05, value: localStorage.opacity ?? 0.3 });

  /**
   * @param {Photo} photo
   * @param {Route} route
   * @param {AbortSignal} signal
   */
  constructor(photo, route, signal) {
    this.#route = route;
    this.#signal = signal;
    const stage = new Stage(signal);
    this.#stage = stage;
    this.#overlay = new Overlay(photo);
    this.#teacher = new Teacher(stage, this.#overlay, signal);
    stage.layers.append(this.#overlay.layer, this.#matched, this.#spot, this.#teacher.selection.layer);
    stage.frame.append(this.#overlay.names);
    this.#loadImage(photo);
    stage.resize(photo.region_map);

    this.#opacity.oninput = () => this.#setOpacity(this.#opacity.valueAsNumber);
    this.#setOpacity(this.#opacity.valueAsNumber);
    stage.element.append(h("label", { class: "floating opacity" }, "Overlay", this.#opacity));
    const tabs = h("div", { class: "segmented", role: "group", "aria-label": "Mode" }, ...this.#tabs);
    const panel = h("aside", { class: "panel" }, this.#heading(photo), tabs, this.#work, this.#summary);
    this.element = h("div", { class: "workspace" }, stage.element, panel);

    this.#listen();
    this.#summarise();
    this.#setMode(Boolean(history.state?.teaching));
    if (history.state?.selection) this.#teacher.selection.propose(decode(history.state.selection));
    remember({ selection: undefined });
    this.#addNeighbours();
    this.#markMatches();
  }

  async #markMatches() {
    const { q } = this.#route;
    const matches = q && (await api.matches(this.#overlay.photo.id, q, this.#signal).catch(() => undefined));
    const paths = matches ? outlines(decode(matches.map)).slice(1) : [];
    fill(this.#matched, ...paths.map((d) => svg("path", { d })));
  }

  /** @param {Photo} photo */
  #heading({ id, name, photo, width, height, taken }) {
    const date = taken && new Date(taken).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const details = h("small", {}, [date, `${width} × ${height}`].filter(Boolean).join(" · "));
    const back = iconButton("back", "Back to the photos (Esc)", () => this.#leave());
    const similar = iconButton("similar", "Find similar photos (S)", () => go({ like: id }));
    return h("header", {}, back, h("div", {}, h("h1", { title: photo }, name), details), similar);
  }

  /** @param {Photo} photo */
  #loadImage({ id, name, width, height }) {
    const { image } = this.#stage;
    let side = 0;
    // The thumbnail is in the browser's cache, and stands in until the larger picture has come.
    Object.assign(image, { src: api.image(id), alt: name });
    image.onerror = () => {
      image.hidden = true;
      const text = "The file is offline, or has moved. Plug in its drive, or choose Folders and scan again.";
      this.#stage.element.append(h("p", { class: "floating away", role: "alert" }, text));
    };
    this.#stage.onresize = async (shown) => {
      const wanted = SIDES.find((side) => side >= Math.min(shown, Math.max(width, height))) ?? Math.max(...SIDES);
      if (wanted <= side) return;
      side = wanted;
      const larger = h("img", { src: api.image(id, side) });
      // The thumbnail may have come from the cache.
      larger.onerror = () => image.hidden || image.onerror?.("");
      larger.onload = () => {
        if (side === wanted) image.src = larger.src;
      };
    };
  }

  /** @param {number} opacity */
  #setOpacity(opacity) {
    localStorage.opacity = opacity;
    setStyle(this.#stage.element, { "--opacity": `${opacity}` });
    this.#stage.element.classList.toggle("bare", opacity === 0);
  }

  #listen() {
    const whileTeaching = Object.entries(this.#teacher.keys).map(([key, act]) => [key, () => this.#teaching && act()]);
    const keys = {
      ...Object.fromEntries(whileTeaching),
      s: () => go({ like: this.#overlay.photo.id }),
      t: () => this.#setMode(!this.#teaching),
      o: () => this.#stage.element.classList.toggle("bare"),
      escape: () => this.#retreat(),
    };
    shortcuts(keys, this.#signal);
    on("knowledge", () => this.#reload(), this.#signal);
    // Undo may bring a selection back.
    on("draft", () => this.#teaching || (this.#teacher.selection.cover && this.#setMode(true)), this.#signal);
  }

  async #addNeighbours() {
    const { photo, at, q, like } = this.#route;
    const [search, index] = [{ q, like }, Number(at)];
    if (!Number.isInteger(index)) return;
    const results = resultsFor(search);
    Object.assign(results, { isHeld: true, lastSeen: index });
    for (const [name, key, step] of /** @type {const} */ ([
      ["previous", "arrowleft", -1],
      ["next", "arrowright", 1],
    ])) {
      const hit = await results.at(index + step);
      if (!hit || hit.id === photo) continue;
      const state = () => ({ inPage: history.state?.inPage, teaching: this.#teaching });
      const open = () => go({ ...search, photo: hit.id, at: `${index + step}` }, { replace: true, state: state() });
      this.#stage.element.append(h("div", { class: `floating ${name}` }, iconButton(name, `The ${name} photo`, open)));
      shortcuts({ [key]: open }, this.#signal);
    }
  }

  #retreat() {
    const { selection } = this.#teacher;
    if (this.#teaching && selection.cover) selection.set();
    else if (this.#teaching) this.#setMode(false);
    else if (this.#point) this.#explain();
    else this.#leave();
  }

  #leave() {
    // A photo that was opened within the page has its origin just before it in the history.
    if (history.state?.inPage) history.back();
    else go({ q: this.#route.q, like: this.#route.like });
  }

  async #reload() {
    const turn = ++this.#reloads;
    const photo = await api.photo(this.#overlay.photo.id).catch(complain);
    if (!photo || turn !== this.#reloads) return;
    this.#overlay.update(photo);
    this.#teacher.update();
    this.#summarise();
    this.#markMatches();
    if (this.#point) this.#explain(this.#point);
  }

  /** @param {boolean} teaching */
  #setMode(teaching) {
    this.#teaching = teaching;
    this.#tabs.forEach((tab, index) => {
      tab.ariaPressed = `${index === Number(teaching)}`;
    });
    this.#teacher.selection.layer.style.display = teaching ? "" : "none";
    this.#stage.element.classList.toggle("teaching", teaching);
    this.#explain();
    if (!teaching) return this.#stage.use({ cursor: "pointer", click: (point) => this.#explain(point) });
    fill(this.#work, this.#teacher.element);
    this.#teacher.use();
  }

  /** @param {Point} [point] Without one, it closes the explanation. */
  async #explain(point) {
    const overlay = this.#overlay;
    const [wasOpen, isNew] = [Boolean(this.#point), point !== this.#point];
    if (!wasOpen) this.#opener = document.activeElement;
    this.#point = point;
    if (!point) {
      this.#summary.hidden = false;
      fill(this.#spot);
      fill(this.#work, h("p", { class: "hint" }, "Choose a region to see why it has its label."));
      return wasOpen && focus(this.#opener?.isConnected ? this.#opener : this.#work);
    }
    const region = overlay.maskAt("regions", point);
    const d = outlines(overlay.maskAt("segments", point))[1];
    fill(this.#spot, ...spotlight(region), svg("path", { class: "under", d }), svg("path", { class: "segment", d }));
    const { id, width, height } = overlay.photo;
    const why = await api
      .explanation(id, Math.floor(point.x * width), Math.floor(point.y * height))
      .catch(api.messageOf);
    if (this.#point !== point) return;
    if (typeof why === "string") return fill(this.#work, h("p", { class: "problem" }, why));

    const { concept, degree } = why.label;
    const correct = () => {
      this.#setMode(true);
      this.#teacher.selection.set(region);
    };
    const confirm = () => teach({ photo: id, concept, mask: encode(region) });
    const verdict = h(
      "div",
      { class: "verdict" },
      h("h2", {}, named(concept)),
      iconButton("close", "Close the explanation (Esc)", () => this.#explain()),
      h("p", {}, `${percent(degree)} sure of the dashed piece. The region covers ${percent(why.cover)}.`),
      h(
        "div",
        { class: "row" },
        concept !== "Unknown" && button({ onclick: confirm }, icon("check"), "Confirm"),
        button({ onclick: correct }, icon("brush"), "Change"),
      ),
    );
    const article = h("article", { "aria-label": "Explanation" }, verdict, ...explanation(why));
    fill(this.#work, article);
    this.#summary.hidden = true;
    if (!isNew) return;
    focus(article);
    // Under the photo, as on a phone, the panel is too low for its heading too.
    if (this.#stage.element.offsetWidth >= innerWidth) article.scrollIntoView({ block: "start" });
    else verdict.scrollIntoView({ block: "nearest" });
  }

  /** The legend with the cover, the scenes, and what the user has said of this photo. */
  #summarise() {
    const overlay = this.#overlay;
    const { cover, reasons, corrections, conditions, trusted } = overlay.photo;
    const entry = (/** @type {[string, number]} */ [concept, share]) => {
      const [stress, relax] = [() => overlay.stress(concept), () => overlay.stress()];
      const onclick = () => {
        const mask = overlay.maskOf(concept);
        relax();
        if (this.#teaching) this.#teacher.selection.set(mask);
        else this.#explain(centres(mask)[1]);
      };
      const listeners = { onclick, onpointerenter: stress, onfocus: stress, onpointerleave: relax, onblur: relax };
      const figure = h("span", { class: "figure" }, percent(share));
      const matte = iconButton("download", `Save the matte of ${titleOf(concept)}`, () =>
        saveMatte(overlay.photo, concept),
      );
      return h(
        "div",
        { class: "row" },
        button(listeners, named(concept), bar(share, colourOf(concept)), figure),
        matte,
      );
    };
    const shares = Object.entries(cover).filter(([, share]) => share > 0);
    const light = [...conditions.map(titleOf), !trusted && "its cover cannot be trusted"].filter(Boolean).join(", ");
    const correction = (/** @type {Photo["corrections"][0]} */ { id, concept, role, mask }) => {
      const text = `${role === "rejected" ? "Not " : ""}${titleOf(concept)}`;
      const onpointerenter = () => fill(this.#spot, ...spotlight(decode(mask)));
      const remove = iconButton("close", `Remove “${text}”`, () => removeExample(id));
      return h(
        "li",
        { class: "line", onpointerenter, onpointerleave: () => fill(this.#spot) },
        named(concept, text),
        remove,
      );
    };
    const scene = (/** @type {Photo["reasons"][0]} */ reason) =>
      h(
        "div",
        { class: "scene" },
        link({ q: queryFor(reason.concept) }, { class: "chip" }, titleOf(reason.concept)),
        grounds(reason, "Why"),
      );
    if (!this.#point) fill(this.#spot);
    fill(
      this.#summary,
      section("Cover", h("div", { class: "legend" }, ...shares.sort((a, b) => b[1] - a[1]).map(entry))),
      section("Scenes", ...reasons.map(scene)),
      section("Conditions", light && h("p", {}, light)),
      section(
        "Your corrections",
        corrections.length > 0 && h("ul", { class: "corrections" }, ...corrections.map(correction)),
      ),
      file(overlay.photo),
    );
  }
}

/** @type {View} */
export function photoView(route, signal) {
  const element = h("main", { class: "fixed" });
  api.photo(route.photo ?? "").then(
    (photo) => {
      if (signal.aborted) return;
      document.title = `${photo.name} · ontopic`;
      fill(element, new PhotoView(photo, route, signal).element);
    },
    (error) => {
      const back = link({ ...route, photo: undefined }, { class: "button" }, "Back to the photos");
      fill(element, notice("This photo cannot be shown", h("p", {}, api.messageOf(error)), back));
    },
  );
  return element;
}
