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
        let found = set(sentence);
        let rest = set(&format!("not ({sentence})"));
        let plain = set(&format!("\"{}\"", sentence.trim_start_matches("a ")));
        assert!(!found.is_empty() && found.is_superset(&plain), "{sentence}");
        assert!(found.is_disjoint(&rest) && &found | &rest == all, "{sentence}");
    }
    assert!(set("a waterfall with a giraffe").len() <= set("\"a waterfall with a giraffe\"").len() + 2);
    assert!(set("mountains with a lake, but no snow").is_disjoint(&set("snow")));
    assert!(set("lake in Norway").is_empty());
    assert_eq!(set("Berge"), set("mountains"));
}

#[test]
fn a_query_with_phrases_gives_what_the_reasoner_gives() {
    let sandbox = Sandbox::new();
    let photos = shared("data/photos");
    let mut random = fastrand::Rng::with_seed(3);
    let things = [
        ("\"wooden pier\"", ":P0"),
        ("\"sandstone canyon\"", ":P1"),
        ("\"mossy boulders\"", ":P2"),
        ("sky", ":Sky"),
        ("water", ":Water"),
        ("vegetation", ":Vegetation"),
    ];
    let relations = [("above", "core:isAbove"), ("touching", "core:touches"), ("overlooks", ":overlooks")];
    let mut axioms = "SubObjectPropertyOf(ObjectPropertyChain(core:touches core:isAbove) :overlooks)\n".to_owned();
    for (phrase, class) in &things[..3] {
        axioms += &format!("AnnotationAssertion(core:describedAs {class} {phrase})\n");
    }
    let mut queries = Vec::new();
    for number in 0..30 {
        let mut pair = [things[random.usize(..3)], things[random.usize(..6)]];
        random.shuffle(&mut pair);
        let [(first, subject), (second, object)] = pair;
        let (word, property) = relations[number % 3];
        queries.push(format!("{first} {word} {second}"));
        axioms += &format!(
            "EquivalentClasses(:Q{number} ObjectIntersectionOf(core:Photo ObjectSomeValuesFrom(core:hasRegion
                ObjectIntersectionOf({subject} ObjectSomeValuesFrom({property} {object})))))\n"
        );
    }
    sandbox.run(&["init"]);
    sandbox.add_axioms(&axioms);
    sandbox.run(&["index", &photos]);
    let reasoned = sandbox.json(&["annotate", &photos, "--json"]);
    let mut chained = 0;
    for (number, query) in queries.iter().enumerate() {
        let holds =
            |photo: &&serde_json::Value| photo["scenes"].as_array().unwrap().contains(&format!("Q{number}").into());
        let stem = |photo: &serde_json::Value| {
            std::path::Path::new(photo["photo"].as_str().unwrap()).file_stem().unwrap().to_str().unwrap().to_owned()
        };
        let expected = BTreeSet::from_iter(reasoned.iter().filter(holds).map(stem));
        assert_eq!(BTreeSet::from_iter(tiles::ranked(&sandbox, &[query])), expected, "{query}");
        chained += usize::from(query.contains("overlooks") && !expected.is_empty());
    }
    assert!(chained >= 2, "{chained}");
}
