// The shapes of the API's answers, which docs/api.md describes. Only the type checker reads this file.

/** @typedef {{ x: number, y: number }} Point Shares of the photo's width and height. */
/** @typedef {{ width: number, height: number, runs: [label: number, length: number][] }} Runs */

/**
 * Makes a view, which lives until the signal is aborted.
 * @callback View
 * @param {import("./router.js").Route} route
 * @param {AbortSignal} signal
 * @returns {HTMLElement}
 */

/**
 * @typedef {object} Status
 * @property {string} knowledge
 * @property {string} revision
 * @property {number} photos
 * @property {boolean} settled
 * @property {number} pending
 * @property {{ stage: "model" | "indexing" | "labelling", done: number, total: number } | null} work
 * @property {string | null} problem
 * @property {string[]} skipped
 * @property {number} skipped_count
 * @property {number} raw
 * @property {string | null} undo
 * @property {string | null} redo
 * @property {boolean} gallery
 */

/**
 * @typedef {object} Concept
 * @property {string} iri
 * @property {string} name
 * @property {string} title
 * @property {boolean} condition
 * @property {"base" | "logical" | "general" | "scene"} kind
 * @property {string} colour
 * @property {string[]} synonyms
 * @property {string[]} parents
 * @property {number} examples
 * @property {number} shipped
 * @property {boolean} hidden
 * @property {boolean} saved
 */

/** @typedef {{ text: string, kind: "scene" | "concept" | "relation" | "keyword" | "feature" }} Word */
/** @typedef {{ name: string, query: string }} SavedSearch */
/** @typedef {{ name: string, query: string, count: number }} Facet */
/** @typedef {Record<"places" | "years" | "cameras", Facet[]>} Facets */
/** @typedef {{ q?: string, like?: string, similar?: boolean, nearest?: boolean, stacks?: boolean }} Wanted */
/** @typedef {{ concept: string, new_concept: boolean, undoable?: boolean }} Taught */
/** @typedef {{ id: string, name: string, offline: boolean, stack?: Hit[] }} Hit */
/** @typedef {{ before: string, wrong: string, after: string, suggestion: string | null }} QueryPlace */
/** @typedef {{ id: number, concept: string, types: string[], cover: number, taught: boolean }} Region */
/** @typedef {{ regions: Region[], why: { regions: number[], grades?: Record<string, number> }[], map: Runs }} Matches */
/** @typedef {{ photo: string, name: string, concept: string, degree: number, mask: Runs }} Doubt */
/** @typedef {{ photo: string, concept: string, mask: Runs, parent?: string, rejected?: boolean, later?: boolean }} Lesson */

/**
 * @typedef {object} Page
 * @property {number} total
 * @property {number} matched
 * @property {string | null} like
 * @property {string | null} emptied
 * @property {number} outdated
 * @property {number} undescribed
 * @property {number} undated
 * @property {string} reading
 * @property {string} plain
 * @property {string | null} respelt
 * @property {string | null} phrase
 * @property {boolean} expressible
 * @property {Hit[]} photos
 */

/**
 * @typedef {object} Example
 * @property {number} id
 * @property {string} concept
 * @property {"taught" | "rejected" | "trained" | "described"} role
 * @property {string | null} photo
 * @property {string | null} text
 * @property {string} name
 * @property {Runs} mask
 */

/**
 * @typedef {object} Photo
 * @property {string} id
 * @property {string} name
 * @property {string} photo Its path.
 * @property {number} width
 * @property {number} height
 * @property {string | null} taken
 * @property {Region[]} regions
 * @property {boolean} offline
 * @property {{ rating: number | null, keywords: string[], caption: string | null }} metadata
 * @property {string[]} conditions
 * @property {boolean} trusted
 * @property {Record<string, number>} cover
 * @property {Derived[]} reasons
 * @property {Example[]} corrections
 * @property {Runs} region_map
 * @property {Runs} segment_map
 */

/** @typedef {{ concept: string, facts: string[], axioms: string[] }} Derived */
/** @typedef {{ concept: string, degree: number, evidence: { fact: string, axiom: string, weight: number }[] }} Standing */

/**
 * @typedef {object} Explanation
 * @property {number} cover
 * @property {[feature: string, value: string][]} facts
 * @property {string[]} reasons
 * @property {Standing} label
 * @property {Standing | null} runner_up
 * @property {{ concept: string, degree: number, cause: Derived }[]} withdrawn
 * @property {Derived[]} logical
 * @property {{ concept: string, photo: string, example: number | null, similarity: number }[]} resembles
 */

/** @typedef {{ id: string, name: string, class: string, distance: number }} RankedReference */

/**
 * @typedef {object} RankedClass
 * @property {string} name
 * @property {number} score
 * @property {string[]} path
 * @property {string | null} gloss
 * @property {string | null} size
 * @property {string | null} description
 * @property {{ property: string, target: string }[]} associations
 * @property {RankedReference[]} nearest
 */

/**
 * @typedef {object} Ranking
 * @property {string} method
 * @property {boolean} near
 * @property {RankedClass[]} classes
 * @property {RankedReference[]} references
 * @property {Runs} cutout
 * @property {boolean} whole_rectangle
 */

export {};
