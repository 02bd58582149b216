//! Search and teaching in any words, on photos that nothing was learned from.

use std::collections::BTreeSet;

use crate::common::{Sandbox, shared, tiles};

fn set(sandbox: &Sandbox, query: &str) -> BTreeSet<String> {
    tiles::ranked(sandbox, &[query]).into_iter().collect()
}

#[test]
fn phrases_are_facts_that_queries_scenes_and_lessons_use() {
    let (sandbox, [photos, dogs]) = (Sandbox::new(), ["data/photos", "data/dogs/references/pug"].map(shared));
    sandbox.run(&["index", &dogs, "--no-words"]);
    sandbox.run(&["index", &photos]);
    let told = sandbox.command(&["search", "not pug"]).output().unwrap();
    assert!(String::from_utf8_lossy(&told.stderr).contains("left out 6 photos"));
    assert_eq!(String::from_utf8_lossy(&told.stdout).lines().count(), 9);

    sandbox.run(&["index", &dogs]);
    let (all, pugs) = (set(&sandbox, "photo"), set(&sandbox, "pug"));
    assert!(all.len() == 15 && pugs.len() == 6 && pugs.iter().all(|name| name.starts_with("n0")), "{pugs:?}");
    assert_eq!(set(&sandbox, "Mops Hund"), pugs);
    assert!(set(&sandbox, "giraffe").is_empty());
    for query in ["pug", "wooden pier and sky", "pug or sandstone canyon", "wooden pier below sky", "pug > 20%"] {
        let (found, rest) = (set(&sandbox, query), set(&sandbox, &format!("not ({query})")));
        assert!(!found.is_empty() && found.is_disjoint(&rest) && &found | &rest == all, "{query}");
    }
    let why = sandbox.json(&["search", "pug", "--json"]).remove(0);
    assert!(why["why"][0]["grades"]["pug"].as_f64() > Some(0.5) && why["regions"][0].is_object(), "{why}");

    sandbox.run(&["teach", "Lapdog", "--describe", "pug"]);
    let labelled = sandbox.json(&["annotate", &dogs, &photos, "--json", "--no-words"]);
    let has: Vec<bool> = labelled.iter().map(|photo| photo["cover"]["Lapdog"].as_f64() > Some(0.05)).collect();
    assert_eq!(has, [[true; 6].as_slice(), &[false; 9]].concat());
    sandbox.run(&["undo"]);

    sandbox.run(&["init"]);
    sandbox.add_axioms(
        "AnnotationAssertion(core:describedAs :Dock \"wooden pier\")
         EquivalentClasses(:Mooring ObjectIntersectionOf(core:Photo
             ObjectSomeValuesFrom(core:hasRegion :Dock) ObjectSomeValuesFrom(core:hasRegion :Water)))",
    );
    assert_eq!(tiles::found(&sandbox, "mooring"), "lake-pier");
    assert!(sandbox.run(&["annotate", &format!("{photos}/lake-pier.jpg")]).contains("Mooring"));
}

#[test]
fn a_rejection_reaches_other_photos_of_a_concept_that_has_only_words() {
    let sandbox = Sandbox::new();
    let [rejected, other] =
        ["06_15_120109", "07_02_120109"].map(|day| shared(&format!("data/series/dukehw_2015_{day}.jpg")));
    let cover = || sandbox.json(&["annotate", &other, "--json"])[0]["cover"]["Greenwood"].as_f64().unwrap_or(0.0);
    sandbox.run(&["teach", "Greenwood", "--describe", "green forest canopy"]);
    let before = cover();
    sandbox.run(&["teach", "Greenwood", &rejected, "--box", "100,480,1100,460", "--not"]);
    assert!(before > 0.3 && cover() < before / 2.0, "{before} and {}", cover());
}
