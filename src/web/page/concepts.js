// The hierarchy of concepts and scenes, and the examples of each.

import * as api from "./api.js";
import { ask, button, counted, fill, h, icon, iconButton, section } from "./dom.js";
import { record } from "./history.js";
import { change, removeExample } from "./lessons.js";
import { closeUp } from "./outline.js";
import { address, go, link } from "./router.js";
import { conceptCalled, conceptList, named, on, queryFor, refresh, store, titleOf } from "./store.js";
import { toast } from "./toast.js";

/** @import { Concept, Example, View } from "./types.js" */

const PAGE = 48;
const KINDS = {
  base: "It is recognised by its looks.",
  logical: "It follows from a region's label and from what lies around it.",
  general: "It gathers the concepts below it.",
  scene: "It is a kind of photo, and follows from the regions in it.",
};

const EDITS = {
  rename: ["Rename", "Its new name. The old one keeps working"],
  move: ["Move", "It is a kind of"],
  merge: ["Merge", "Its examples and its name go to"],
};

/** Where the tree was scrolled to, so that choosing a concept does not move it. */
let treeScroll = 0;

/**
 * A concept by its IRI, which it keeps when it is renamed.
 * @param {string} iri
 */
function conceptAt(iri) {
  return store.concepts.find((concept) => concept.iri === iri);
}

/** @param {Concept} concept */
function title({ name, title, kind }) {
  return kind === "base" ? named(name) : h("span", {}, title);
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

/**
 * @param {Example} example
 * @param {boolean} isGone Its card keeps its place, or the next one's button would come under the pointer.
 */
function card({ id, role, photo, name, text, mask }, isGone) {
  if (isGone) return h("div", { class: "card" }, h("p", { class: "close-up words" }, "Removed"));
  const what = role === "trained" ? "this photo of a dataset, with all its labels" : "this example";
  const picture = photo ? closeUp(api.exampleImage(id), mask, name) : h("p", { class: "close-up words" }, `“${text}”`);
  return h(
    "div",
    { class: "card" },
    role === "trained" || !photo ? picture : link({ photo }, { state: { inPage: true } }, picture),
    h(
      "div",
      { class: "line" },
      h("small", { title: name }, photo ? name : "Its description"),
      iconButton("close", `Remove ${what}`, () => removeExample(id)),
    ),
  );
}

/**
 * A concept's examples, a page at a time. `load` brings them up to date.
 * @param {Concept} concept
 */
function examplesOf({ iri, kind }) {
  const element = h("div");
  /** @type {Map<number, Example>} All that have been shown. */
  const seen = new Map();
  let pages = 1;
  let latest = 0;
  const load = async () => {
    const turn = ++latest;
    const name = conceptAt(iri)?.name ?? "";
    const fetchPage = (/** @type {unknown} */ _, /** @type {number} */ page) => api.examples(name, page * PAGE, PAGE);
    const answers = await Promise.all(Array.from({ length: name ? pages : 0 }, fetchPage)).catch(api.messageOf);
    if (turn !== latest) return;
    if (typeof answers === "string") return fill(element, h("p", { class: "problem" }, answers));
    const present = new Map(answers.flatMap(({ examples }) => examples).map((example) => [example.id, example]));
    for (const [id, example] of present) seen.set(id, example);
    const cards = (/** @type {boolean} */ rejected) => {
      const chosen = [...seen.values()].filter(({ role }) => (role === "rejected") === rejected);
      return (
        chosen.length > 0 &&
        h("div", { class: "cards" }, ...chosen.map((example) => card(example, !present.has(example.id))))
      );
    };
    const advice =
      kind === "base" && h("p", { class: "hint" }, "None yet. Open a photo, choose Teach, and mark a region.");
    const more = button({ onclick: () => ++pages && load() }, "Show more");
    fill(
      element,
      section("Your examples", cards(false) || advice),
      section(name ? `Not ${titleOf(name)}` : "Rejected", cards(true)),
      present.size < (answers[0]?.total ?? 0) && h("section", {}, more),
    );
  };
  return { element, load };
}

/**
 * @param {Concept} concept
 * @param {"rename" | "move" | "merge"} kind
 */
function editButton({ name, title }, kind) {
  const [verb, label] = EDITS[kind];
  const onclick = () => {
    const list = () => conceptList(kind === "move" ? "nothing else" : undefined);
    const input = kind === "rename" ? h("input", { type: "text", required: true, value: title }) : list();
    input.autofocus = true;
    const apply = async () => {
      const request = () => (input.value ? api.edit(name, kind, input.value) : api.edit(name, "top", null));
      await change({ what: `${kind.replace(/e$/, "ing")} ${title}` }, request, (done) => `Finished ${done.change}.`);
      if (kind === "merge") go({ view: "concepts", concept: input.value }, { replace: true });
    };
    ask(`${verb} ${title}`, verb, apply, h("label", { class: "field" }, label, input));
  };
  return button({ onclick }, verb);
}

/** @param {Concept} scene */
function askToRemove({ name, title }) {
  const letters = (/** @type {string} */ text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const users = store.searches.filter(({ query }) => letters(query).includes(letters(name)));
  const warning = `These saved searches name it, and will mean something else: ${users.map((search) => search.name).join(", ")}.`;
  const remove = async () => {
    await api.unsave("scene", name);
    // Its definition is gone, but undo must not pass over it and take back an earlier lesson.
    const refuse = () => toast(`${title} cannot be restored. Save its search as a scene again.`);
    record({ what: `removing ${title}`, undo: refuse });
    await refresh();
    toast(`Removed ${title}.`);
  };
  ask(`Remove ${title}?`, "Remove", remove, h("p", {}, users.length ? warning : "No saved search names it."));
}

/** @param {Concept} concept */
function about(concept) {
  const { name, kind, condition, synonyms, parents, shipped, examples, saved } = concept;
  const sentences = [
    condition ? "It tells of a photo's light or weather." : KINDS[kind],
    parents.length > 0 && `It is a kind of ${parents.map(titleOf).join(" and ")}.`,
    synonyms.length > 0 && `Also called ${synonyms.join(", ")}.`,
    shipped > 0 && `ontopic came with it, learned from ${counted(shipped, "photo")}.`,
  ];
  const buttons = [
    saved && button({ onclick: () => askToRemove(concept) }, "Remove"),
    ...(kind === "scene" ? [] : [editButton(concept, "rename"), editButton(concept, "move")]),
    examples > 0 && !shipped && editButton(concept, "merge"),
    kind === "base" && link({ view: "review", concept: name }, { class: "button" }, "Review it"),
    link({ q: queryFor(name) }, { class: "button" }, icon("search"), "Find photos"),
  ];
  return [h("header", {}, h("h1", {}, title(concept)), ...buttons), h("p", {}, sentences.filter(Boolean).join(" "))];
}

/** @type {View} */
export function conceptsView(route, signal) {
  const onscroll = () => {
    treeScroll = nav.scrollTop;
  };
  /** @type {HTMLElement} */
  const nav = h("nav", { class: "tree", "aria-label": "Concepts and scenes", onscroll });
  const known = () => store.concepts.filter(({ hidden }) => !hidden);
  // It stays the one that is shown, even when its last example goes.
  const first =
    conceptCalled(route.concept ?? "") ??
    known().find(({ examples }) => examples > 0) ??
    known().find(({ kind }) => kind === "base");
  const [head, examples] = [
    h("div", { class: "about" }),
    first && first.kind !== "scene" ? examplesOf(first) : undefined,
  ];
  const draw = () => {
    const [scenes, concepts] = [true, false].map((wanted) =>
      known().filter(({ kind }) => (kind === "scene") === wanted),
    );
    const chosen = first && conceptAt(first.iri);
    // So that a reload finds it after a rename, or the undo of one.
    if (chosen && route.concept)
      history.replaceState(history.state, "", address("/", { ...route, concept: chosen.name }));
    fill(nav, section("Concepts", tree(concepts, chosen)), section("Scenes", tree(scenes, chosen)));
    const none = first ? `${first.title} is gone.` : "There are no concepts yet. Open a photo and teach one.";
    fill(head, ...(chosen ? about(chosen) : [h("header", {}, h("h1", {}, "Concepts")), h("p", {}, none)]));
    examples?.load();
  };
  on("knowledge", draw, signal);
  draw();
  queueMicrotask(() => {
    nav.scrollTop = treeScroll;
    const current = /** @type {HTMLElement | null} */ (nav.querySelector("[aria-current=true]"));
    if (nav.scrollHeight > nav.clientHeight) current?.scrollIntoView({ block: "nearest" });
    if (route.concept) current?.focus({ preventScroll: true });
  });
  return h("main", { class: "concepts" }, h("div", { class: "sheet" }, head, examples?.element), nav);
}
