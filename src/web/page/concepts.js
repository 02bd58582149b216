// The hierarchy of concepts and scenes, and the examples of each.

import * as api from "./api.js";
import { button, counted, fill, h, icon, iconButton, section, spaced } from "./dom.js";
import { closeUp } from "./outline.js";
import { link } from "./router.js";
import { change, named, on, queryFor, removeExample, store } from "./store.js";

/** @import { Concept, Example, View } from "./types.js" */

const PAGE = 48;
const KINDS = {
  base: "It is recognised by its looks.",
  logical: "It follows from a region's label and from what lies around it.",
  general: "It gathers the concepts below it.",
  scene: "It is a kind of photo, and follows from the regions in it.",
};

/** Where the tree was scrolled to, so that choosing a concept does not move it. */
let treeScroll = 0;

/** @param {Concept} concept */
function title({ name, kind }) {
  return kind === "base" ? named(name) : h("span", {}, spaced(name));
}

/**
 * @param {Concept[]} concepts
 * @param {Concept | undefined} chosen
 */
function tree(concepts, chosen) {
  const names = new Set(concepts.map(({ name }) => name));
  /** @type {(test: (concept: Concept) => boolean) => HTMLElement | false} */
  const list = (test) => {
    const members = concepts.filter(test).sort((a, b) => a.name.localeCompare(b.name));
    return members.length > 0 && h("ul", {}, ...members.map(item));
  };
  const item = (/** @type {Concept} */ concept) => {
    const { name, examples } = concept;
    const count = examples > 0 && h("span", { class: "figure" }, counted(examples, "example"));
    const attributes = { class: "line", "aria-current": concept === chosen };
    const children = list(({ parents }) => parents.includes(name));
    return h("li", {}, link({ view: "concepts", concept: name }, attributes, title(concept), count), children);
  };
  return list(({ parents }) => !parents.some((parent) => names.has(parent)));
}

/** @param {Example} example */
function card({ id, role, photo, name, mask }) {
  const what = role === "trained" ? "this photo of a dataset, with all its labels" : "this example";
  const picture = closeUp(api.exampleImage(id), mask, name);
  return h(
    "div",
    { class: "card" },
    role === "trained" ? picture : link({ photo }, { state: { inPage: true } }, picture),
    h(
      "div",
      { class: "line" },
      h("small", { title: name }, name),
      iconButton("close", `Remove ${what}`, () => removeExample(id)),
    ),
  );
}

/**
 * A concept's examples, a page at a time.
 * @param {Concept} concept
 */
function examplesOf({ name, kind }) {
  const element = h("div");
  /** @type {Example[]} */
  const loaded = [];
  const more = async () => {
    const page = await api.examples(name, loaded.length, PAGE).catch(api.messageOf);
    if (typeof page === "string") return fill(element, h("p", { class: "problem" }, page));
    loaded.push(...page.examples);
    const cards = (/** @type {boolean} */ rejected) => {
      const chosen = loaded.filter(({ role }) => (role === "rejected") === rejected);
      return chosen.length > 0 && h("div", { class: "cards" }, ...chosen.map(card));
    };
    const advice =
      kind === "base" && h("p", { class: "hint" }, "None yet. Open a photo, choose Teach, and mark a region.");
    fill(
      element,
      section("Your examples", cards(false) || advice),
      section(`Not ${name}`, cards(true)),
      loaded.length < page.total && h("section", {}, button({ onclick: more }, "Show more")),
    );
  };
  more();
  return element;
}

/** @param {Concept} concept */
function sheet(concept) {
  const { name, kind, synonyms, parents, shipped, saved } = concept;
  const sentences = [
    KINDS[kind],
    parents.length > 0 && `It is a kind of ${parents.map(spaced).join(" and ")}.`,
    synonyms.length > 0 && `Also called ${synonyms.join(", ")}.`,
    shipped > 0 && `ontopic came with it, learned from ${counted(shipped, "photo")}.`,
  ];
  const remove = () =>
    confirm(`Remove the scene “${name}”?`) && change(() => api.unsave("scene", name).then(() => `Removed ${name}.`));
  const find = link({ q: queryFor(name) }, { class: "button" }, icon("search"), "Find photos");
  return [
    h("header", {}, h("h1", {}, title(concept)), saved && button({ onclick: remove }, "Remove"), find),
    h("p", {}, sentences.filter(Boolean).join(" ")),
    kind !== "scene" && examplesOf(concept),
  ];
}

/** @type {View} */
export function conceptsView(route, signal) {
  const onscroll = () => {
    treeScroll = nav.scrollTop;
  };
  /** @type {HTMLElement} */
  const nav = h("nav", { class: "tree", "aria-label": "Concepts and scenes", onscroll });
  const content = h("div", { class: "sheet" });
  const draw = () => {
    const known = store.concepts.filter(({ hidden }) => !hidden);
    const [scenes, concepts] = [true, false].map((wanted) => known.filter(({ kind }) => (kind === "scene") === wanted));
    const chosen =
      known.find(({ name }) => name === route.concept) ??
      concepts.find(({ examples }) => examples > 0) ??
      concepts.find(({ kind }) => kind === "base");
    fill(nav, section("Concepts", tree(concepts, chosen)), section("Scenes", tree(scenes, chosen)));
    fill(content, ...(chosen ? sheet(chosen) : [h("p", {}, "There are no concepts yet. Open a photo and teach one.")]));
  };
  on("knowledge", draw, signal);
  draw();
  queueMicrotask(() => {
    nav.scrollTop = treeScroll;
    if (nav.scrollHeight > nav.clientHeight)
      nav.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
    /** @type {HTMLElement | null} */ (route.concept ? nav.querySelector("[aria-current=true]") : null)?.focus({
      preventScroll: true,
    });
  });
  return { element: h("main", { class: "concepts" }, nav, content) };
}
