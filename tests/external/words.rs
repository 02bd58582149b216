//! Search and teaching in any words, on photos that nothing was learned from.

use std::collections::BTreeSet;

use crate::common::{Sandbox, png_indices, shared, tiles};

fn set(sandbox: &Sandbox, query: &str) -> BTreeSet<String> {
    tiles::ranked(sandbox, &[query]).into_iter().collect()
}

#[test]
fn phrases_are_facts_that_queries_scenes_and_lessons_use() {
    let sandbox = Sandbox::new();
    let [photos, dogs] = ["data/photos", "data/dogs/references/pug"].map(shared);
    sandbox.run(&["index", &dogs, "--no-words"]);
    sandbox.run(&["index", &photos]);
    let told = sandbox.command(&["search", "not pug"]).output().unwrap();
    assert!(String::from_utf8_lossy(&told.stderr).contains("left out 6 photos"));
    assert_eq!(String::from_utf8_lossy(&told.stdout).lines().count(), 9);

    sandbox.run(&["index", &dogs]);
    let all = set(&sandbox, "photo");
    let pugs = set(&sandbox, "pug");
    assert!(all.len() == 15 && pugs.len() == 6 && pugs.iter().all(|name| name.starts_with("n0")), "{pugs:?}");
    assert_eq!(set(&sandbox, "Mops Hund"), pugs);
    assert!(set(&sandbox, "giraffe").is_empty());
    for query in ["pug", "wooden pier and sky", "pug or sandstone canyon", "wooden pier below sky", "pug > 20%"] {
        let found = set(&sandbox, query);
        let rest = set(&sandbox, &format!("not ({query})"));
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

#[test]
fn a_phrase_is_outlined_without_its_surroundings() {
    let sandbox = Sandbox::new();
    sandbox.run(&["index", &shared("data/scenes/places/aqueduct")]);
    let found = sandbox.json(&["search", "aqueduct", "--json"]);
    let is_sky = |region: &serde_json::Value| region["types"].as_array().unwrap().contains(&"Sky".into());
    let with_sky = found.iter().filter(|photo| photo["regions"].as_array().unwrap().iter().any(is_sky)).count();
    assert!(found.len() >= 10 && with_sky <= found.len() / 10, "{with_sky} of {}", found.len());
}

#[test]
fn a_correction_takes_back_only_the_resemblance_that_it_is_about() {
    let sandbox = Sandbox::new();
    let folder = shared("data/scenes/places/desert");
    sandbox.run(&["index", &folder]);
    let found = sandbox.json(&["search", "desert", "--json"]);
    let resembling = found.iter().find(|photo| photo["regions"].as_array().unwrap().is_empty()).unwrap();
    let photo = resembling["photo"].as_str().unwrap();
    let is_found = || sandbox.run(&["search", "desert"]).lines().any(|line| line == photo);
    sandbox.run(&["teach", "Sky", photo, "--box", "0,0,40,8"]);
    assert!(is_found());
    sandbox.run(&["teach", "Desert", photo, "--at", "60,100", "--not"]);
    assert!(!is_found());
}

#[test]
fn a_second_description_adds_to_the_first() {
    let sandbox = Sandbox::new();
    for text in ["green forest canopy", "sand dunes", "sand dunes"] {
        sandbox.run(&["teach", "Wilds", "--describe", text]);
    }
    let examples = ontopic::KnowledgeBase::at(sandbox.path("home/kb")).inventory().unwrap().examples;
    assert!(examples.iter().map(|example| &example.text).eq(["green forest canopy", "sand dunes"]));
}

#[test]
fn the_library_keeps_a_concept_from_taking_its_siblings() {
    let sandbox = Sandbox::new();
    let breeds =
        ["beagle", "boxer", "chow", "collie", "doberman"].map(|breed| shared(&format!("data/dogs/extra/{breed}")));
    for folder in breeds.iter().chain([&shared("data/lessons/train/images")]) {
        sandbox.run(&["index", folder, "--no-words"]);
    }
    let cow = 4;
    let mut cows = Vec::new();
    let masks = std::fs::read_dir(shared("data/lessons/train/masks")).unwrap().map(|entry| entry.unwrap().path());
    for path in BTreeSet::from_iter(masks) {
        let (width, height) = image::image_dimensions(&path).unwrap();
        let marked: Vec<u8> = png_indices(&path).into_iter().map(|value| 255 * u8::from(value == cow)).collect();
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        if marked.contains(&255) {
            image::GrayImage::from_raw(width, height, marked).unwrap().save(sandbox.path("cow.png")).unwrap();
            if cows.len() < 2 {
                let photo = shared(&format!("data/lessons/train/images/{name}.jpg"));
                sandbox.run(&["teach", "Thing", &photo, "--mask", "cow.png", "--parent", "Animal"]);
            }
            cows.push(name);
        }
    }
    let found = set(&sandbox, "Thing");
    let right = cows.iter().filter(|name| found.contains(*name)).count();
    assert!(2.0 * right as f32 / (found.len() + cows.len()) as f32 >= 0.8, "{right} of {} in {found:?}", cows.len());
}
