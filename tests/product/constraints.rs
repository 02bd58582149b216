//! Non-concepts, logical concepts and scenes, through the binary.

use crate::common::bands::*;
use crate::common::{Sandbox, tiles};

/// Fixed weights, the paper's constraint on water, and evidence that makes purple weak Sea, then Rock; and red weak Sky, then Snow.
fn with_weak_colours() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.train_bands(&["--weights", "fixed"]);
    sandbox.add_axioms(
        "SubClassOf(ObjectIntersectionOf(:Water ObjectSomeValuesFrom(core:isAbove :Sky)) :NonWater)
         AnnotationAssertion(core:denies :NonWater :Water)",
    );
    for (colour, concept, weight) in
        [("Purple", "Sea", 0.3), ("Purple", "Rock", 0.15), ("Red", "Sky", 0.3), ("Red", "Snow", 0.15)]
    {
        let class = format!(":{colour}{concept}");
        sandbox.add_axioms(&format!(
            "SubClassOf(ObjectSomeValuesFrom(core:hasColor core:Vivid{colour}) {class})
             AnnotationAssertion(core:evidenceFor {class} :{concept})
             AnnotationAssertion(core:weight {class} \"{weight}\"^^xsd:decimal)"
        ));
    }
    sandbox
}

#[test]
fn weak_water_above_strong_sky_takes_its_next_concept() {
    let sandbox = with_weak_colours();
    assert_eq!(top_down(&sandbox.annotate_bands(&[SKY, PURPLE])), ["Sky", "Sea"]);
    let annotation = sandbox.annotate_bands(&[PURPLE, SKY]);
    assert_eq!(top_down(&annotation), ["Rock", "Sky"]);
    assert!(!annotation.to_string().contains("Non"));
    let explanation = sandbox.run(&["explain", "picture.png", "--at", "40,8"]);
    for part in
        ["is Rock", "colour very-light-vivid-purple", "+0.15", "withdrew Sea", "is above Sky", "NonWater", "runner-up"]
    {
        assert!(explanation.contains(part), "{part} in {explanation}");
    }
}

#[test]
fn weak_sky_yields_to_strong_water() {
    let sandbox = with_weak_colours();
    assert_eq!(top_down(&sandbox.annotate_bands(&[RED, SEA])), ["Sky", "Sea"]);
    assert_eq!(top_down(&sandbox.annotate_bands(&[SEA, RED])), ["Sea", "Snow"]);
}

#[test]
fn sand_beside_sea_is_beach_and_the_photo_a_beach_scene() {
    let sandbox = Sandbox::new();
    sandbox.train_bands(&[]);
    let beach = sandbox.annotate_bands(&[SKY, SEA, SAND]);
    assert_eq!(top_down(&beach), ["Sky", "Sea", "Sand"]);
    assert!(beach["regions"].to_string().contains("\"Beach\""));
    assert!(beach["scenes"].as_array().unwrap().contains(&"BeachScene".into()));
    let cover: f64 = beach["cover"].as_object().unwrap().values().map(|share| share.as_f64().unwrap()).sum();
    assert!((cover - 1.0).abs() < 1e-5);
    assert!(!sandbox.annotate_bands(&[SKY, GRASS, SAND]).to_string().contains("Beach"));
}

#[test]
fn an_edit_of_the_ontology_takes_effect_without_training() {
    let sandbox = Sandbox::new();
    sandbox.train_bands(&[]);
    assert_eq!(top_down(&sandbox.annotate_bands(&[GRASS, SAND])), ["Grass", "Sand"]);
    sandbox.add_axioms(
        "EquivalentClasses(:SandScene ObjectSomeValuesFrom(core:hasRegion :Sand))
         SubClassOf(ObjectIntersectionOf(:Grass ObjectSomeValuesFrom(core:isAbove :Sand)) :NotHere)
         AnnotationAssertion(core:denies :NotHere :Grass)",
    );
    let after = sandbox.annotate_bands(&[GRASS, SAND]);
    assert_ne!(top_down(&after), ["Grass", "Sand"]);
    assert!(sandbox.annotate_bands(&[SAND, GRASS])["scenes"].as_array().unwrap().contains(&"SandScene".into()));
}

#[test]
fn a_concept_below_its_least_cover_makes_no_scene() {
    let sandbox = Sandbox::new();
    sandbox.train_bands(&[]);
    sandbox.add_axioms(
        "AnnotationAssertion(core:kind :Shoal \"base\") SubClassOf(:Shoal :Sand)
         AnnotationAssertion(core:leastCover :Shoal \"0.3\"^^xsd:decimal)
         EquivalentClasses(:ShoalScene ObjectSomeValuesFrom(core:hasRegion :Shoal))",
    );
    sandbox.band_dataset("shoals", &[("shoal", RED), ("sky", SKY)], &[vec![1, 0], vec![0, 1], vec![1, 1, 1, 0]]);
    sandbox.run(&["train", "shoals", "--classic"]);
    assert!(sandbox.annotate_bands(&[SKY, RED]).to_string().contains("ShoalScene"));
    let small = sandbox.annotate_bands(&[SKY, SKY, SKY, RED]);
    assert_eq!(top_down(&small), ["Sky", "Shoal"]);
    assert!(!small.to_string().contains("ShoalScene"));
}

#[test]
fn labels_that_contradict_the_ontology_are_an_error_that_names_the_axiom() {
    let sandbox = Sandbox::new();
    sandbox.train_bands(&[]);
    sandbox.add_axioms("DisjointClasses(:Grass ObjectSomeValuesFrom(core:isAbove :Sand))");
    sandbox.bands("picture.png", &[GRASS, SAND]);
    let message = sandbox.fail(&["annotate", "picture.png"]);
    assert!(message.contains("picture.png") && message.contains("DisjointClasses"), "{message}");
}

#[test]
fn a_mistake_that_would_keep_an_axiom_from_firing_is_an_error() {
    for (axiom, meant) in [
        ("SubClassOf(ObjectSomeValuesFrom(core:isAbov :Sky) :High)", "core:isAbove?"),
        ("SubClassOf(ObjectSomeValuesFrom(core:hasTexture core:Homogenous) :Flat)", "core:Homogeneous?"),
        ("AnnotationAssertion(core:denys :NonRoad :Road)", "core:denies?"),
        ("SubClassOf(ObjectSomeValuesFrom(:isBelow :Sky) :Low)", "Write core:isBelow"),
        ("Declaration(Class(:Hint)) AnnotationAssertion(core:weight :Hint \"30,5\")", "a number"),
        ("Declaration(Class(:NonBay)) AnnotationAssertion(core:denies :NonBay :BeachScene)", "class of regions"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(&["init", "--classic"]);
        sandbox.add_axioms(axiom);
        assert!(sandbox.fail(&["concepts"]).contains(meant), "{axiom}");
    }
}

#[test]
fn either_side_of_a_clash_yields_without_a_mirror_axiom() {
    let sandbox = with_weak_colours();
    sandbox.add_axioms(
        "SubClassOf(ObjectIntersectionOf(:Sand ObjectSomeValuesFrom(core:isAbove :Water)) :NonSand)
         AnnotationAssertion(core:denies :NonSand :Sand)",
    );
    assert_eq!(top_down(&sandbox.annotate_bands(&[SAND, PURPLE])), ["Sand", "Rock"]);
    let explanation = sandbox.run(&["explain", "picture.png", "--at", "40,30"]);
    assert!(
        explanation.contains("withdrew Sea") && explanation.contains("another region was a NonSand"),
        "{explanation}"
    );
}

#[test]
fn the_month_and_the_season_are_facts_that_constraints_and_searches_use() {
    let sandbox = tiles::world(&[]);
    let axioms = "SubClassOf(core:TakenInJuly :NonSnow) SubClassOf(core:TakenInSummer :NonSnow)
                  AnnotationAssertion(core:denies :NonSnow :Snow)";
    sandbox.write("home/kb/domain.ofn", tiles::domain(axioms));
    sandbox.write("photos/january.png", tiles::dated_picture("s/n", Some("2024:01:10")));
    sandbox.write("photos/south.png", tiles::dated_picture("s/s/n", Some("2024:01:11")));
    sandbox.write("photos/july.png", tiles::dated_picture("s/n/n", Some("2024:07:10")));
    sandbox.write(
        "photos/south.png.xmp",
        r#"<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
           <rdf:Description xmlns:exif="http://ns.adobe.com/exif/1.0/" exif:GPSLatitude="43,31.5S"/></rdf:RDF></x:xmpmeta>"#,
    );
    let has_snow = |photo: &serde_json::Value| photo["cover"].get("Snow").is_some();
    assert_eq!(
        Vec::from_iter(sandbox.json(&["annotate", "photos", "--json"]).iter().map(has_snow)),
        [true, false, false]
    );
    assert!(!String::from_utf8_lossy(&sandbox.command(&["concepts"]).output().unwrap().stderr).contains("never act"));
    sandbox.run(&["index", "photos"]);
    assert_eq!(tiles::found(&sandbox, "snow"), "january");
    // Relabelling has only what the library stored.
    sandbox.write("home/kb/domain.ofn", tiles::domain(&axioms.replace("Summer", "Autumn")));
    assert_eq!(tiles::found(&sandbox, "snow"), "january south");
    sandbox.write("home/kb/domain.ofn", tiles::domain(&axioms.replace("July", "June")));
    assert_eq!(tiles::found(&sandbox, "snow"), "january july");
}

#[test]
fn an_author_s_slips_are_named_and_the_shipped_ontology_has_none() {
    let warnings = |axioms: &str| {
        let sandbox = Sandbox::new();
        sandbox.run(&["init", "--classic"]);
        sandbox.add_axioms(axioms);
        String::from_utf8(sandbox.command(&["concepts"]).assert().success().get_output().stderr.clone()).unwrap()
    };
    assert_eq!(warnings(""), "");
    for (axioms, words) in [
        ("AnnotationAssertion(core:family :Sea :Sky)", &["core:family of Sea", "none of its superclasses"][..]),
        ("AnnotationAssertion(core:isWholeBody :Snow \"yes\")", &["core:isWholeBody of Snow"]),
        ("SubClassOf(:Sea :Watter)", &["Watter", "never declared", "Did you mean Water?"]),
        (
            "Declaration(Class(:Briny)) AnnotationAssertion(rdfs:label :Briny \"sea\")",
            &["#Briny>", "#Sea>", "own label"],
        ),
        (
            "Declaration(Class(:Mirrored))
             EquivalentClasses(:Mirrored ObjectIntersectionOf(:Sky ObjectSomeValuesFrom(core:isBelow :Grass)))",
            &["nothing is ever a Mirrored", "NonGround"],
        ),
    ] {
        let said = warnings(axioms);
        assert!(words.iter().all(|word| said.contains(word)), "{said}");
    }
    let acts = "Declaration(Class(:Wet)) Declaration(Class(:NonWet)) AnnotationAssertion(core:denies :NonWet :Wet)
                EquivalentClasses(:Wet ObjectIntersectionOf(:Sand ObjectSomeValuesFrom(core:touches :Water)))
                SubClassOf(ObjectSomeValuesFrom(core:hasColor core:Green) :NonWet)";
    assert_eq!(warnings(acts), "");
}
