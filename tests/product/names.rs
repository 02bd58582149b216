//! A name is never taken by surprise, and `move` moves.

use ontopic::KnowledgeBase;

use crate::common::Sandbox;
use crate::common::bands::*;

fn parents(sandbox: &Sandbox, concept: &str) -> Vec<String> {
    let domain = KnowledgeBase::at(sandbox.path("home/kb")).inventory().unwrap().domain;
    domain.concept(domain.require(concept).unwrap()).parents.iter().map(|&id| domain.name(id).to_owned()).collect()
}

fn with_picture() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.train_bands(&[]);
    sandbox.bands("one.png", &[SKY, PURPLE]);
    sandbox
}

#[test]
fn a_parent_places_a_new_concept_and_moves_no_old_one() {
    let sandbox = with_picture();
    let lesson = |name, parent| ["teach", name, "one.png", "--at", "40,30", "--parent", parent];
    assert!(sandbox.fail(&lesson("Rocks", "Structure")).contains("\"Rocks\" already means the concept Rock"));
    sandbox.run(&lesson("Rocks", "Terrain"));
    assert_eq!(parents(&sandbox, "Rock"), ["BareGround"]);

    sandbox.run(&["teach", "Heather", "one.png", "--at", "40,30"]);
    sandbox.run(&lesson("Heather", "Shrub"));
    sandbox.run(&lesson("Heather", "Vegetation"));
    sandbox.fail(&lesson("Heather", "Structure"));
    assert_eq!(parents(&sandbox, "Heather"), ["Shrub"]);
}

#[test]
fn a_moved_concept_leaves_its_parents() {
    let sandbox = with_picture();
    sandbox.run(&["teach", "Heather", "one.png", "--at", "40,30", "--parent", "Shrub"]);
    for concept in ["Heather", "Rock", "WoodedSlope"] {
        let before = parents(&sandbox, concept);
        sandbox.run(&["move", concept, "Structure"]);
        assert_eq!(parents(&sandbox, concept), ["Structure"]);
        let listing = sandbox.command(&["concepts"]).output().unwrap();
        assert!(!String::from_utf8_lossy(&listing.stderr).contains("core:family"));
        sandbox.run(&["move", concept, "--top"]);
        assert!(parents(&sandbox, concept).is_empty());
        sandbox.run(&["undo"]);
        sandbox.run(&["undo"]);
        assert_eq!(parents(&sandbox, concept), before);
    }
    sandbox.run(&["move", "Rock", "Structure"]);
    let totals = &sandbox.annotate_bands(&[SKY, ROCK])["totals"];
    assert!(totals["Structure"].as_f64() > Some(0.4) && totals["Terrain"].is_null(), "{totals}");

    sandbox
        .add_axioms("EquivalentClasses(:Scree ObjectIntersectionOf(:Soil ObjectSomeValuesFrom(core:touches :Snow)))");
    assert!(sandbox.fail(&["move", "Scree", "Structure"]).contains("make it a kind of Soil"));
}
