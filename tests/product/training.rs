//! `train`, `evaluate` and `annotate` without appearance, through the binary.

use std::fs;

use crate::common::bands::*;
use crate::common::{Sandbox, repository};

fn learned(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.path("home/kb/learned.ofn")).unwrap()
}

#[test]
fn the_example_photos_are_annotated_with_no_training() {
    let photos = Sandbox::new().json(&["annotate", &repository("examples/photos"), "--classic", "--json"]);
    assert_eq!(photos.len(), 4);
    assert!(photos.iter().filter(|photo| photo["cover"]["Sky"].as_f64() > Some(0.1)).count() >= 2);
}

#[test]
fn equal_input_gives_equal_bytes_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    let [one, other] = ["1", "3"].map(|threads| {
        _ = fs::remove_dir_all(sandbox.path("home"));
        sandbox.train_bands(&["--threads", threads]);
        ["learned.ofn", "knowledge.db"].map(|name| fs::read(sandbox.path("home/kb").join(name)).unwrap())
    });
    assert!(one == other);
}

#[test]
fn training_writes_weighed_evidence_and_the_papers_conjunctions() {
    let sandbox = Sandbox::new();
    sandbox.train_bands(&[]);
    let text = learned(&sandbox);
    for axiom in [
        "SubClassOf(ObjectSomeValuesFrom(core:hasColor core:Green) mu:Grass_C_Green)",
        "SubClassOf(mu:Grass_C_Green mu:Grass_C)",
        "AnnotationAssertion(core:weight mu:Grass_C_Green",
        "EquivalentClasses(mu:Sea_CBT ObjectIntersectionOf(mu:Sea_C mu:Sea_B mu:Sea_T))",
        "mu:Sea_S_liesBeneath_Sky",
    ] {
        assert!(text.contains(axiom), "{axiom}");
    }
    assert!(!text.contains("SubClassOf(mu:Sky_C_Green mu:Sky_C)"), "evidence against is not below the mu-concept");
    assert!(sandbox.run(&["reason", "home/kb/learned.ofn"]).contains("Sea_CBT"));
}

#[test]
fn with_fixed_weights_the_direct_type_decides() {
    let sandbox = Sandbox::new();
    sandbox.train_bands(&["--weights", "fixed"]);
    assert!(learned(&sandbox).contains("SubClassOf(ObjectSomeValuesFrom(core:hasTexture core:Homogeneous) mu:Sky_T)"));
    sandbox.bands("grass.png", &[GRASS]);
    let explanation = sandbox.run(&["explain", "grass.png", "--at", "0,0"]);
    // C + T + B is 14 of 15, and T + B is 6.
    assert!(
        explanation.contains("for Grass is 0.93. It is a Grass_CBT.") && explanation.contains("degree of 0.40"),
        "{explanation}"
    );
}

#[test]
fn training_again_adds_and_never_duplicates() {
    let sandbox = Sandbox::new();
    sandbox.train_bands(&[]);
    let before = learned(&sandbox);
    let concepts = sandbox.run(&["concepts"]);
    assert!(sandbox.run(&["train", "data", "--classic"]).contains("0 new photos, beside 12 known"));
    assert!(learned(&sandbox) == before && sandbox.run(&["concepts"]) == concepts);
    sandbox.band_dataset("more", &[("Вереск <&> \"x\"", PURPLE), ("SKY", SKY)], &[vec![1, 0], vec![0, 1]]);
    sandbox.run(&["train", "more", "--classic"]);
    assert_eq!(top_down(&sandbox.annotate_bands(&[SKY, PURPLE, GRASS])), ["Sky", "Вереск <&> \"x\"", "Grass"]);
}

#[test]
fn an_existing_knowledge_base_is_refused_and_a_failed_start_leaves_none() {
    let sandbox = Sandbox::new();
    sandbox.band_dataset("broken", &LANDSCAPE, &[vec![0, 1], vec![1, 2]]);
    sandbox.write("broken/images/1.png", "not a photo");
    assert!(sandbox.fail(&["train", "broken", "--classic", "--from-scratch"]).contains("1.png"));
    sandbox.train_bands(&[]);
    let before = learned(&sandbox);
    assert!(sandbox.fail(&["init", "--from-scratch"]).contains("already a knowledge base"));
    assert!(learned(&sandbox) == before);
    assert!(sandbox.fail(&["concepts", "--kb", "mistyped"]).contains("no knowledge base in mistyped"));
}

#[test]
fn a_superclass_is_trained_alone_and_does_not_contradict_its_subclasses() {
    let photos = [vec![1, 0], vec![1, 1, 0], vec![1, 0, 0], vec![1, 0, 0, 0]];
    let labels = [("water", SEA), ("sky", SKY)];
    let alone = Sandbox::new();
    let beside = Sandbox::new();
    alone.band_dataset("water", &labels, &photos);
    alone.run(&["train", "water", "--classic", "--from-scratch", "--ontology", &repository("tbox/landscape.ofn")]);
    assert_eq!(top_down(&alone.annotate_bands(&[SKY, SEA])), ["Sky", "Water"]);

    beside.train_bands(&[]);
    beside.band_dataset("water", &labels, &photos);
    beside.run(&["train", "water", "--classic"]);
    assert_eq!(top_down(&beside.annotate_bands(&[SKY, SEA])), ["Sky", "Sea"]);
    beside.band_dataset("more water", &labels, &photos);
    let result = beside.json(&["evaluate", "more water", "--json"]).remove(0);
    assert!(result["pixel"].as_f64() > Some(93.0) && result["trained_on"] == 0, "{result}");
}

#[test]
fn evaluation_counts_confusions() {
    let sandbox = Sandbox::new();
    sandbox.train_bands(&[]);
    // Half of what this truth calls sand is grass.
    sandbox.band_dataset("truth", &[("sky", SKY), ("Sand", SAND), ("sand", GRASS)], &[vec![0, 0, 1, 2]]);
    let result = sandbox.json(&["evaluate", "truth", "--json"]).remove(0);
    for (figure, expected) in
        [(&result["pixel"], 75.0), (&result["class"], 75.0), (&result["confusions"][0]["share"], 25.0)]
    {
        assert!((figure.as_f64().unwrap() - expected).abs() < 4.0, "{result}");
    }
    assert_eq!([&result["confusions"][0]["truth"], &result["confusions"][0]["predicted"]], ["Sand", "Grass"]);
}

#[test]
fn a_few_regions_of_each_concept_can_be_drawn() {
    let sandbox = Sandbox::new();
    sandbox.train_bands(&["--regions-per-concept", "2", "--seed", "5"]);
    let concepts = sandbox.run(&["concepts"]);
    let with_two =
        concepts.lines().filter(|line| line.contains(" 2 examples")).filter_map(|line| line.split_whitespace().next());
    assert_eq!(with_two.collect::<std::collections::BTreeSet<_>>().len(), LANDSCAPE.len());
}

#[test]
fn a_bad_file_is_named_and_skipped() {
    let sandbox = Sandbox::new();
    sandbox.bands("photos/a.png", &[SKY]);
    sandbox.write("photos/b.jpg", "");
    sandbox.bands("photos/c.png", &[GRASS]);
    let output = sandbox.command(&["annotate", "photos", "--classic", "--json"]).assert().code(2).get_output().clone();
    assert_eq!(String::from_utf8(output.stdout).unwrap().lines().count(), 2);
    assert!(String::from_utf8(output.stderr).unwrap().contains("b.jpg"));
}

#[test]
fn without_the_model_the_error_names_both_ways_out() {
    let sandbox = Sandbox::new();
    sandbox.bands("a.png", &[SKY]);
    let mut command = sandbox.command(&["annotate", "a.png"]);
    let output = command
        .env("HF_HUB_CACHE", sandbox.path("cache"))
        .env("HF_HUB_OFFLINE", "1")
        .assert()
        .code(2)
        .stdout("")
        .get_output()
        .clone();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.contains("--classic") && message.contains("--model"), "{message}");
}
