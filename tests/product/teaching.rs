//! `teach`, `forget` and `concepts` without appearance, through the binary.

use std::fs;

use crate::common::Sandbox;
use crate::common::bands::*;

fn trained() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.train_bands(&[]);
    sandbox
}

fn line_of(concept: &str, sandbox: &Sandbox) -> String {
    sandbox
        .run(&["concepts"])
        .lines()
        .find(|line| line.split_whitespace().next() == Some(concept))
        .unwrap_or_default()
        .to_owned()
}

#[test]
fn a_taught_concept_outlives_its_photos_and_forgetting_restores_the_results() {
    let sandbox = trained();
    let before = sandbox.annotate_bands(&[SKY, PURPLE, GRASS]);
    sandbox.bands("one.png", &[SKY, PURPLE]);
    sandbox.bands("two.png", &[PURPLE, ROCK, SAND]);
    sandbox.run(&["teach", "Heather", "one.png", "--at", "40,30", "--parent", "vegetation"]);
    sandbox.run(&["teach", "heather", "two.png", "--box", "5,2,70,15"]);
    assert!(sandbox.run(&["teach", "HEATHER", "one.png", "--at", "40,30"]).contains("already"));
    fs::remove_file(sandbox.path("one.png")).unwrap();
    fs::remove_file(sandbox.path("two.png")).unwrap();
    sandbox.run(&["train", "data", "--classic", "--weights", "fixed"]);
    sandbox.run(&["train", "data", "--classic", "--weights", "learned"]);

    let after = sandbox.annotate_bands(&[SKY, PURPLE, GRASS]);
    assert_eq!(top_down(&after), ["Sky", "Heather", "Grass"]);
    let heather = after["regions"].as_array().unwrap().iter().find(|region| region["concept"] == "Heather").unwrap();
    assert!(heather["types"].as_array().unwrap().contains(&"Vegetation".into()));
    assert!(line_of("Heather", &sandbox).contains("2 examples"));

    sandbox.run(&["forget", "heather", "one.png"]);
    assert!(sandbox.run(&["concepts"]).contains("\n    Heather"), "it keeps its parent");
    assert!(line_of("Heather", &sandbox).contains("1 example"));
    sandbox.run(&["forget", "heather"]);
    assert_eq!(sandbox.annotate_bands(&[SKY, PURPLE, GRASS]), before);
    assert_eq!(line_of("Heather", &sandbox), "");
}

#[test]
fn a_correction_holds_on_its_photo_and_the_latest_wins() {
    let sandbox = trained();
    sandbox.bands("mask.png", &[[255; 3], [0; 3]]);
    sandbox.bands("picture.png", &[GRASS, SKY]);
    // Even against the constraint, which the untaught sky must then yield to.
    sandbox.run(&["teach", "sand", "picture.png", "--mask", "mask.png"]);
    let annotation = sandbox.annotate_bands(&[GRASS, SKY]);
    assert!(top_down(&annotation)[0] == "Sand" && !top_down(&annotation).contains(&"Sky"), "{annotation}");
    sandbox.run(&["teach", "rock", "picture.png", "--mask", "mask.png"]);
    assert_eq!(top_down(&sandbox.annotate_bands(&[GRASS, SKY])), ["Rock", "Sky"]);
}

#[test]
fn an_example_of_a_logical_concept_trains_its_base_and_its_context() {
    let sandbox = trained();
    sandbox.add_axioms("SubClassOf(:Verge :Sand) AnnotationAssertion(core:kind :Verge \"logical\")");
    sandbox.bands("verge.png", &[GRASS, RED]);
    sandbox.run(&["teach", "verge", "verge.png", "--box", "0,20,90,20"]);
    let beside_grass = sandbox.annotate_bands(&[SKY, GRASS, SAND]);
    assert!(beside_grass.to_string().contains("Verge"), "{beside_grass}");
    let elsewhere = sandbox.annotate_bands(&[SKY, SKY, RED]);
    assert_eq!(top_down(&elsewhere), ["Sky", "Sand"]);
    assert!(!elsewhere.to_string().contains("Verge"));
}

#[test]
fn commands_at_once_lose_nothing() {
    let sandbox = Sandbox::new();
    std::thread::scope(|scope| {
        for index in 0..4 {
            let sandbox = &sandbox;
            scope.spawn(move || {
                let name = format!("{index}.png");
                sandbox.bands(&name, &[[200, 30, 60 * index], SKY]);
                sandbox.run(&["teach", "Poppy", &name, "--at", "9,9", "--classic"]);
            });
        }
    });
    assert!(line_of("Poppy", &sandbox).contains("4 examples"));
}

#[test]
fn a_shipped_concept_is_hidden_and_teaching_brings_it_back() {
    let sandbox = Sandbox::new();
    sandbox.bands("sky.png", &[SKY, SKY, GRASS]);
    let has_sky = || sandbox.json(&["annotate", "sky.png", "--classic", "--json"])[0]["cover"].get("Sky").is_some();
    assert!(has_sky());
    assert!(sandbox.run(&["forget", "sky", "--classic"]).contains("Hid"));
    assert!(!has_sky());
    sandbox.run(&["teach", "sky", "sky.png", "--at", "1,1", "--classic"]);
    assert!(has_sky() && line_of("Sky", &sandbox).contains("shipped"));
}

#[test]
fn bad_lessons_are_refused_with_their_cause() {
    let sandbox = trained();
    sandbox.bands("a.png", &[SKY, SEA]);
    sandbox.bands("small.png", &[SNOW]);
    sandbox.bands("black.png", &[[0; 3]; 2]);
    let before = sandbox.run(&["concepts"]);
    for (arguments, cause) in [
        (&["teach", "Fog", "a.png", "--at", "90,0"][..], "outside the photo, which is 90 x 40"),
        (&["teach", "Fog", "a.png", "--box", "1,1,0,5"], "empty"),
        (&["teach", "Fog", "a.png", "--mask", "small.png"], "90 x 20"),
        (&["teach", "Fog", "a.png", "--mask", "black.png"], "black.png|empty"),
        (&["teach", "Fog", "a.png", "--at", "1,1", "--parent", "Watr"], "Did you mean Water?"),
        (&["teach", "Water", "a.png", "--at", "1,1", "--parent", "Sea"], "cannot be the parent"),
        (&["teach", "beach scene", "a.png", "--at", "1,1"], "a scene"),
        (&["teach", "unknown", "a.png", "--at", "1,1"], "without a label"),
        (&["forget", "Boat"], "nothing to forget"),
        (&["train", "data", "--classic", "--weights", "fixed", "--kb", "on-shipped"], "Add --from-scratch"),
    ] {
        let message = sandbox.fail(arguments);
        assert!(cause.split('|').any(|cause| message.contains(cause)), "{message}");
    }
    assert_eq!(sandbox.run(&["concepts"]), before);
}

#[test]
fn a_taught_concept_keeps_its_name_when_the_ontology_mentions_it() {
    let sandbox = trained();
    sandbox.bands("one.png", &[SKY, PURPLE]);
    sandbox.run(&["teach", "bell heather", "one.png", "--at", "40,30"]);
    sandbox.add_axioms("SubClassOf(<https://ontopic.example/taught#bell_heather> :Vegetation)");
    let annotation = sandbox.annotate_bands(&[SKY, PURPLE]);
    assert!(top_down(&annotation) == ["Sky", "bell heather"] && annotation.to_string().contains("Vegetation"));
}

#[test]
fn an_example_does_not_widen_a_logical_concept_that_is_defined() {
    let sandbox = trained();
    sandbox.bands("beach.png", &[GRASS, SAND]);
    sandbox.run(&["teach", "beach", "beach.png", "--at", "40,30"]);
    assert!(sandbox.run(&["annotate", "beach.png"]).contains("Beach"));
    assert!(!sandbox.annotate_bands(&[SKY, GRASS, SAND]).to_string().contains("Beach"));
    sandbox.add_axioms("SubClassOf(<https://ontopic.example/learned#Beach_Context> :Beach)");
    assert!(sandbox.annotate_bands(&[SKY, GRASS, SAND]).to_string().contains("Beach"));
}

#[test]
fn a_scenes_synonym_can_name_a_concept() {
    let sandbox = trained();
    sandbox.band_dataset("more", &[("coast", PURPLE), ("sky", SKY), ("BeachScene", RED)], &[vec![1, 0], vec![0, 1]]);
    sandbox.run(&["train", "more", "--classic"]);
    assert_eq!(top_down(&sandbox.annotate_bands(&[SKY, PURPLE])), ["Sky", "coast"]);
}

#[test]
fn a_renamed_class_is_reported_and_a_synonym_ties_it_again() {
    let sandbox = trained();
    let text = fs::read_to_string(sandbox.path("home/kb/domain.ofn")).unwrap();
    sandbox.write("home/kb/domain.ofn", text.replace(":Grass", ":Sward"));
    let warnings = sandbox.command(&["concepts"]).output().unwrap().stderr;
    assert!(String::from_utf8(warnings).unwrap().contains("Grass was learned"));
    sandbox.add_axioms("AnnotationAssertion(skos:altLabel :Sward \"Grass\")");
    assert_eq!(top_down(&sandbox.annotate_bands(&[SKY, GRASS])), ["Sky", "Sward"]);
}

#[test]
fn forget_leaves_the_example_of_another_photo_with_the_same_name() {
    let sandbox = trained();
    sandbox.bands("a/IMG_1.png", &[SKY, PURPLE]);
    sandbox.bands("b/IMG_1.png", &[GRASS, PURPLE]);
    sandbox.run(&["teach", "Heather", "a/IMG_1.png", "--at", "40,30"]);
    assert!(sandbox.fail(&["forget", "Heather", "b/IMG_1.png"]).contains("IMG_1.png"));
    assert!(line_of("Heather", &sandbox).contains("1 example"));
}

#[test]
fn a_rejection_outlasts_a_comment_that_is_written_into_its_photo() {
    let sandbox = trained();
    sandbox.bands("a.jpg", &[SKY, GRASS]);
    sandbox.run(&["teach", "Grass", "a.jpg", "--box", "0,20,90,20", "--not"]);
    let cover = || sandbox.json(&["annotate", "a.jpg", "--json"])[0]["cover"].clone();
    let before = cover();
    let plain = fs::read(sandbox.path("a.jpg")).unwrap();
    sandbox.write("a.jpg", [&plain[..2], b"\xff\xfe\0\x07Alps!", &plain[2..]].concat());
    assert!(before["Grass"].as_f64() < Some(0.05) && cover() == before, "{before}");
}
