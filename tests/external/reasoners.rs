//! The reasoner against ELK's test cases, Konclude and whelk.

use std::fs::read_to_string;

use ontopic::logic::model::THING;
use ontopic::logic::{Ontology, Reasoner};

use crate::common::owl::peers::{konclude_taxonomy, konclude_types, whelk_types};
use crate::common::owl::{Taxonomy, document, ontology, random};
use crate::common::{Sandbox, shared};

/// The constructs in ELK's cases that are outside the profile. Their one `ObjectOneOf` has three individuals.
const OUTSIDE: [&str; 6] =
    ["ObjectUnionOf", "ObjectComplementOf", "ObjectInverseOf", "DisjointUnion", "DataHasValue", "ObjectOneOf"];

#[test]
fn each_of_elks_cases_gives_its_taxonomy_or_is_refused_by_name() {
    let sandbox = Sandbox::new();
    let mut solved = 0;
    let mut refused = 0;
    for row in read_to_string(shared("data/el/index.csv")).unwrap().lines().skip(1) {
        let [case, task, constructs] = row.split(',').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let extension = match task {
            "classification" => "taxonomy",
            "realization" => "instancetaxonomy",
            _ => continue,
        };
        let input = shared(&format!("data/el/{case}.owl"));
        if let Some(construct) = OUTSIDE.iter().find(|construct| constructs.contains(**construct)) {
            let message = sandbox.fail(&["reason", &input]);
            assert!(message.contains(&input) && message.lines().next().unwrap().contains(construct), "{message}");
            refused += 1;
        } else {
            let expected = Taxonomy::parse(&read_to_string(shared(&format!("data/el/{case}.{extension}"))).unwrap());
            let mut found = Taxonomy::parse(&sandbox.run(&["reason", &input]));
            found.types.retain(|_, _| task == "realization");
            assert_eq!(found, expected, "{case}");
            solved += 1;
        }
    }
    assert_eq!((solved, refused), (44, 15));
}

#[test]
fn random_ontologies_agree_with_konclude() {
    let sandbox = Sandbox::new();
    let mut consistent = 0;
    for seed in 0..60 {
        let axioms = random::axioms(seed, false);
        let ontology = ontology(&axioms);
        let Ok(reasoner) = Reasoner::new(&[&ontology]) else { continue };
        let file = sandbox.write("random.ofn", ontology.to_functional());
        let found = Taxonomy::of(&reasoner);
        let types = found.all_types();
        assert_eq!(Taxonomy { types: Default::default(), ..found }, konclude_taxonomy(&file), "seed {seed}:\n{axioms}");
        if reasoner.is_consistent() {
            let is_trivial =
                |class: &str| reasoner.subsumes(reasoner.class(class).unwrap(), reasoner.class(THING).unwrap());
            let mut expected = konclude_types(&file).unwrap();
            for classes in expected.values_mut() {
                classes.retain(|class| !is_trivial(class));
            }
            expected.retain(|_, classes| !classes.is_empty());
            assert_eq!(types, expected, "seed {seed}:\n{axioms}");
            consistent += 1;
        }
    }
    assert!(consistent >= 40, "only {consistent} ontologies were compared");
}

#[test]
fn whelk_and_konclude_derive_the_scene_that_we_do() {
    let text = document(
        r#"SubObjectPropertyOf(:liesBeside :touches) SubClassOf(:Sea :Water) SubClassOf(:Navy :Blue)
        SubClassOf(ObjectSomeValuesFrom(:hasColor :Blue) :Water_C)
        EquivalentClasses(:Beach ObjectIntersectionOf(:Sand ObjectSomeValuesFrom(:touches :Water)))
        EquivalentClasses(:BeachScene ObjectSomeValuesFrom(:hasRegion :Beach))
        ClassAssertion(Annotation(rdfs:comment "a (good) guess") :Sand :left) ClassAssertion(:Sea :right)
        ClassAssertion(ObjectSomeValuesFrom(:hasColor :Navy) :right)
        ObjectPropertyAssertion(:liesBeside :left :right) ObjectPropertyAssertion(:hasRegion :photo :left)"#,
    );
    let sandbox = Sandbox::new();
    let file = sandbox.write("photo.ofn", Ontology::parse(&text, "photo").unwrap().to_functional());
    let types = Taxonomy::parse(&sandbox.run(&["reason", "photo.ofn"])).all_types();
    assert_eq!(types.values().flatten().count(), 6);
    assert_eq!(konclude_types(&file).unwrap(), types);
    assert_eq!(whelk_types(&file), types);
}
