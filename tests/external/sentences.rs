//! Sentences, against the plain phrase and against their logic.

use std::collections::BTreeSet;

use crate::common::{Sandbox, shared, tiles};

#[test]
fn a_sentence_finds_all_that_its_phrase_does_and_its_negation_finds_the_rest() {
    let sandbox = Sandbox::new();
    sandbox.run(&["index", &shared("data/photos"), &shared("data/scenes/sun/waterfall")]);
    let set = |query: &str| BTreeSet::from_iter(tiles::ranked(&sandbox, &[query]));
    let all = set("photo");
    for sentence in ["a nice photo of a waterfall", "mountains with snow on top", "a wooden pier on a lake"] {
        let (found, rest) = (set(sentence), set(&format!("not ({sentence})")));
        let plain = set(&format!("\"{}\"", sentence.trim_start_matches("a ")));
        assert!(!found.is_empty() && found.is_superset(&plain), "{sentence}");
        assert!(found.is_disjoint(&rest) && &found | &rest == all, "{sentence}");
    }
    assert!(set("a waterfall with a giraffe").is_subset(&set("\"waterfall with a giraffe\"")));
    assert!(set("mountains with a lake, but no snow").is_disjoint(&set("snow")));
    assert!(set("lake in Norway").is_empty());
    assert_eq!(set("Berge"), set("mountains"));
}
