//! What the user has made can be changed, written out and read back.

use std::fs;

use crate::common::tiles::{self, found};
use crate::common::{Sandbox, repository};

fn taught() -> Sandbox {
    let sandbox = tiles::world(&[("alps", "s/n/f"), ("beach", "s/w/d"), ("peak", "o/n")]);
    sandbox.run(&["teach", "Firn", "photos/alps.png", "--at", "60,30", "--parent", "Snow"]);
    sandbox.run(&["teach", "Sand", "photos/beach.png", "--at", "60,55", "--not"]);
    sandbox
}

fn labels(sandbox: &Sandbox, more: &[&str]) -> Vec<serde_json::Value> {
    sandbox.json(&[&["annotate", "photos", "--json"], more].concat())
}

#[test]
fn written_examples_give_the_same_labels_in_a_new_knowledge_base() {
    let sandbox = taught();
    let before = labels(&sandbox, &[]);
    assert!(before[0]["cover"]["Firn"].as_f64() > Some(0.3) && before[1]["cover"].get("Sand").is_none());
    sandbox.run(&["examples", "--out", "mine"]);
    assert!(sandbox.fail(&["examples", "--out", "photos"]).contains("photos"), "it writes over nothing");
    sandbox.run(&["train", "mine", "--kb", "copy", "--classic"]);
    for (copy, original) in labels(&sandbox, &["--kb", "copy"]).iter().zip(before) {
        assert_eq!([&copy["cover"], &copy["scenes"]], [&original["cover"], &original["scenes"]]);
    }
}

#[test]
fn a_knowledge_base_that_is_cut_short_never_passes_for_an_empty_one() {
    let sandbox = taught();
    let whole = fs::read(sandbox.path("home/kb/knowledge.db")).unwrap();
    for length in [0, 50, whole.len() / 2] {
        sandbox.write("home/kb/knowledge.db", &whole[..length]);
        assert!(sandbox.fail(&["annotate", "photos"]).contains("knowledge.db"), "{length}");
    }
}

#[test]
fn concepts_are_renamed_moved_and_merged_and_each_step_is_undone() {
    let sandbox = taught();
    sandbox.run(&["index", "photos"]);
    let before = sandbox.run(&["concepts"]);
    let firn = found(&sandbox, "firn");
    sandbox.run(&["rename", "firn", "Old snow"]);
    assert_eq!([found(&sandbox, "old snow"), found(&sandbox, "firn")], [firn.clone(), firn]);
    assert!(!found(&sandbox, "water").contains("alps"));
    sandbox.run(&["move", "Old snow", "Water"]);
    assert!(found(&sandbox, "water").contains("alps"));
    sandbox.run(&["merge", "Old snow", "Boat"]);
    assert!(labels(&sandbox, &[])[0]["cover"]["Boat"].as_f64() > Some(0.3));
    assert!(sandbox.fail(&["rename", "Boat", "sea"]).contains("sea"));
    for _ in 0..3 {
        drop(sandbox.run(&["undo"]));
    }
    assert_eq!(sandbox.run(&["concepts"]), before);
}

#[test]
fn the_released_ontology_gains_the_new_concepts_and_keeps_its_users() {
    let sandbox = Sandbox::new();
    sandbox.write("home/kb/domain.ofn", fs::read(repository("tbox/landscape-0.1.ofn")).unwrap());
    sandbox.add_axioms("SubClassOf(:Heath :Vegetation)");
    let written = fs::read(sandbox.path("home/kb/domain.ofn")).unwrap();
    let concepts = sandbox.run(&["concepts"]);
    assert!(["Waterfall", "Cloud", "Heath", "BeachScene"].iter().all(|name| concepts.contains(name)), "{concepts}");
    assert_eq!(fs::read(sandbox.path("home/kb/domain.ofn")).unwrap(), written);
}

#[test]
fn copies_of_both_releases_gain_new_concepts_once_whatever_their_iri() {
    let removed = "SubClassOf(:Cliff :Relief)";
    for release in ["landscape-0.1.ofn", "landscape-0.2.ofn", "landscape.ofn"] {
        let sandbox = Sandbox::new();
        let text = fs::read_to_string(repository(&format!("tbox/{release}"))).unwrap();
        let edited =
            text.replace("Ontology(<https://ontopic.example/landscape", "Ontology(<https://mine.example/landscape");
        sandbox.write("home/kb/domain.ofn", edited.replace(removed, ""));
        let domain = ontopic::KnowledgeBase::at(sandbox.path("home/kb")).inventory().unwrap().domain;
        let is_a = |sub: &str, sup: &str| domain.is_a(domain.find(sub).unwrap(), domain.find(sup).unwrap());
        assert!(is_a("BareTree", "Tree") && is_a("Sun", "Sky") && domain.orphans().next().is_none(), "{release}");
        assert_eq!(is_a("Cliff", "Relief"), !text.contains(removed), "{release}: what was deleted stays deleted");
    }
}

#[test]
fn what_was_offered_is_recorded_and_outlasts_any_edit() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "--classic"]);
    let ontology =
        "Prefix(:=<https://ontopic.example/landscape#>) Ontology(<https://mine.example/> Declaration(Class(:Sky)))";
    sandbox.write("home/kb/domain.ofn", ontology);
    assert!(!sandbox.run(&["concepts"]).contains("Scene"));
}

#[test]
fn any_shipped_concept_or_branch_can_be_forgotten_and_comes_back_with_undo() {
    let sandbox = Sandbox::new();
    let before = sandbox.run(&["concepts"]);
    for name in ["Wetland", "FreshWater", "Tree"] {
        sandbox.run(&["forget", name, "--classic"]);
    }
    assert!(sandbox.fail(&["forget", "Tree", "--classic"]).contains("hidden already"));
    assert!(sandbox.command(&["concepts"]).output().unwrap().stderr.is_empty());
    let after = sandbox.run(&["concepts"]);
    let is_listed = |name: &str| after.lines().any(|line| line.split_whitespace().next() == Some(name));
    assert!(
        is_listed("Sea") && !["Wetland", "Lake", "Waterfall", "Tree", "Conifer"].into_iter().any(is_listed),
        "{after}"
    );
    for _ in 0..3 {
        sandbox.run(&["undo", "--classic"]);
    }
    assert_eq!(sandbox.run(&["concepts"]), before);
}
