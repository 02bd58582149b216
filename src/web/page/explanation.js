// Why a region has its label.

import * as api from "./api.js";
import { bar, h, percent, section } from "./dom.js";
import { colourOf, named, titleOf } from "./store.js";

/** @import { Derived, Explanation, Standing } from "./types.js" */

/** How many pieces of evidence are shown before "more". */
const SHOWN = 5;

/**
 * Bars to the right for a concept, and to the left against it.
 * @param {Standing} standing
 * @param {number} scale The weight that fills a bar.
 * @param {number} shown
 */
function evidence({ concept, evidence }, scale, shown) {
  const rows = evidence.map(({ fact, axiom, weight }) =>
    h(
      "li",
      { class: weight < 0 ? "against" : "for" },
      h("span", {}, h("span", { class: "fact" }, fact), h("small", { class: "fact-axiom" }, axiom)),
      bar(Math.abs(weight) / scale, weight < 0 ? "var(--danger)" : colourOf(concept)),
      h("span", { class: "figure" }, `${weight < 0 ? "−" : "+"}${Math.abs(weight).toFixed(1)}`),
    ),
  );
  const more = rows.splice(shown);
  const list = (/** @type {Node[]} */ items) => h("ul", { class: "evidence" }, ...items);
  return [list(rows), more.length > 0 && h("details", {}, h("summary", {}, `${more.length} more`), list(more))];
}

/**
 * What a conclusion rests on, with the ontology's own words folded away.
 * @param {Derived} derived
 * @param {string} [title] Folds the facts away too, under this.
 */
export function grounds({ facts, axioms }, title) {
  const sentence = facts.length ? `It ${new Intl.ListFormat("en").format(facts)}.` : "It follows from the ontology.";
  return h(
    "details",
    {},
    h("summary", {}, title ?? sentence),
    title && h("p", { class: "hint" }, sentence),
    ...axioms.map((axiom) => h("code", { class: "axiom" }, axiom)),
  );
}

/** @param {Explanation} why */
export function explanation({ reasons, label, runner_up, withdrawn, logical, facts, resembles }) {
  const weights = [label, runner_up].flatMap((standing) => standing?.evidence ?? []);
  const scale = Math.max(0.1, ...weights.map(({ weight }) => Math.abs(weight)));
  /** @type {(concept: string, figure: string) => HTMLElement} */
  const line = (concept, figure) => h("p", { class: "line" }, named(concept), h("span", { class: "figure" }, figure));
  const fact = (/** @type {[string, string]} */ [feature, value]) =>
    h("div", {}, h("dt", {}, feature), h("dd", {}, { true: "yes", false: "no" }[value] ?? value));
  const similar = resembles.map(({ concept, photo, example, similarity }) =>
    h(
      "li",
      {},
      example !== null && h("img", { src: api.exampleImage(example), alt: "" }),
      h("div", {}, line(concept, `${percent(similarity)} alike`), h("small", {}, example ? photo : "built in")),
    ),
  );
  const details = [
    section("Evidence", ...evidence(label, scale, SHOWN)),
    section(
      "Withdrawn by a rule",
      ...withdrawn.flatMap(({ concept, degree, cause }) => [line(concept, percent(degree)), grounds(cause)]),
    ),
    runner_up &&
      section("Runner-up", line(runner_up.concept, percent(runner_up.degree)), ...evidence(runner_up, scale, 2)),
    section("Measured facts", h("dl", { class: "facts" }, ...facts.map(fact))),
  ];
  return [
    section(
      "Why",
      h("ul", { class: "reasons" }, ...reasons.map((reason) => h("li", {}, reason.replace(/\p{L}+/gu, titleOf)))),
    ),
    section("It is also", ...logical.flatMap((derived) => [h("p", {}, titleOf(derived.concept)), grounds(derived)])),
    section("Similar examples", similar.length > 0 && h("ul", { class: "similar" }, ...similar)),
    h("section", {}, h("details", {}, h("summary", {}, "Weights and axioms"), ...details)),
  ];
}
