//! Other reasoners, given only the exported ontology of real photos, conclude what we do.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::common::core;
use ontopic::Annotator;
use ontopic::logic::model::{Component, Expression};
use ontopic::logic::shorthand::{LABEL, annotations, value_text};
use ontopic::logic::{ABox, IndividualId, Ontology};
use ontopic::{Kind, KnowledgeBase, Setup};

use crate::common::owl::Classes;
use crate::common::owl::peers::{konclude_types, whelk_types};
use crate::common::{Sandbox, shared};

const PHOTOS: usize = 20;

/// Real photos, among them some with a logical concept, a scene and a withdrawn label.
fn choose(annotator: &Annotator) -> Vec<PathBuf> {
    let found = ontopic::photo::find(&[shared("data/siftflow/test/images").into()]).photos;
    let mut chosen = Vec::new();
    let mut wanted = [3, 1, PHOTOS - 4];
    // Names sort by kind of scene, so striding meets all kinds early.
    for photo in (0..10).flat_map(|start| found.iter().skip(start).step_by(10)) {
        let annotation = annotator.annotate(&photo.path).unwrap();
        let is_logical = |&concept| annotator.knowledge().domain().concept(concept).kind == Kind::Logical;
        let has_logical = annotation.regions.iter().any(|region| region.types.iter().any(is_logical));
        let fits = [has_logical && !annotation.scenes.is_empty(), !annotation.withdrawals.is_empty(), true];
        if let Some(kind) = (0..3).find(|&kind| fits[kind] && wanted[kind] > 0) {
            wanted[kind] -= 1;
            chosen.push(photo.path.clone());
        }
        if chosen.len() == PHOTOS {
            return chosen;
        }
    }
    panic!("the photos lack {wanted:?}");
}

/// Each individual's types as they were while annotating.
fn our_types(annotator: &Annotator, file: &Ontology) -> Classes {
    let mut types = Classes::new();
    let reasoner = annotator.knowledge().reasoner();
    let mut add = |name: String, abox: &ABox, id: IndividualId| {
        types.insert(name, abox.types(id).map(|class| reasoner.class_iri(class).to_owned()).collect());
    };
    for (photo, _, path) in annotations(file).filter(|note| note.1 == LABEL && note.0.contains("/photos#")) {
        let reasoned = annotator.reason(&annotator.analyse_file(value_text(path)).unwrap(), None).unwrap();
        let (abox, whole, regions) = reasoned.region_abox();
        add(photo.to_owned(), abox, whole);
        for (number, &id) in regions.iter().enumerate() {
            add(format!("{photo}_r{number}"), abox, id);
        }
        let (abox, segments) = reasoned.segment_abox();
        for (number, &id) in segments.iter().enumerate() {
            add(format!("{photo}_s{number}"), abox, id);
        }
    }
    types
}

/// Follows `docs/exports.md`, with nothing but the file and the types. Returns how many degrees were checked.
fn recompute_degrees(file: &Ontology, types: &Classes) -> usize {
    let values = |name: &str| -> BTreeMap<&str, &str> {
        let property = core(name);
        annotations(file).filter(|note| note.1 == property).map(|note| (note.0, value_text(note.2))).collect()
    };
    let evidence_for = values("evidenceFor");
    let weights = values("weight");
    let mut checked = 0;
    let labels: BTreeSet<&str> = evidence_for.values().copied().collect();
    for axiom in file.axioms() {
        if let Component::OntologyAnnotation(note) = &axiom.component
            && note.0.ap.0.as_ref() == core("degreeRule")
        {
            assert_eq!(value_text(&note.0.av), "softmax");
        }
        let (Component::ClassAssertion(assertion), Some(degree)) = (&axiom.component, axiom.ann.first()) else {
            continue;
        };
        let (Expression::Class(label), individual) = (&assertion.ce, assertion.i.to_string()) else { continue };
        if individual.contains("_s") {
            let mut sums: BTreeMap<&str, f64> = labels.iter().map(|&label| (label, 0.0)).collect();
            for class in types[&individual].iter().map(String::as_str).filter(|class| weights.contains_key(class)) {
                *sums.get_mut(evidence_for[class]).unwrap() += weights[class].parse::<f64>().unwrap();
            }
            let softmax = sums[label.0.as_ref()].exp() / sums.values().map(|sum| sum.exp()).sum::<f64>();
            assert!((softmax - value_text(&degree.av).parse::<f64>().unwrap()).abs() < 1e-3, "{individual}: {softmax}");
            checked += 1;
        }
    }
    checked
}

#[test]
fn konclude_and_whelk_derive_our_types_and_degrees_from_the_export() {
    let sandbox = Sandbox::new();
    let annotator = Annotator::new(&KnowledgeBase::at(sandbox.path("home/kb")), &Setup::default()).unwrap();
    sandbox.command(&["annotate", "--export", "owl", "--out", "out"]).args(choose(&annotator)).assert().success();
    let path = sandbox.path("out/annotations.ofn");
    let (konclude, whelk) = std::thread::scope(|scope| {
        let whelk = scope.spawn(|| whelk_types(&path));
        (konclude_types(&path).expect("it is consistent"), whelk.join().unwrap())
    });
    let file = Ontology::read(&path).unwrap();
    let ours = our_types(&annotator, &file);
    assert_eq!(ours.values().filter(|types| types.contains(&core("Photo"))).count(), PHOTOS);
    for (name, theirs) in [("Konclude", &konclude), ("whelk", &whelk)] {
        assert_eq!(ours.len(), theirs.len(), "{name}");
        for (individual, types) in &ours {
            assert_eq!(types.symmetric_difference(&theirs[individual]).next(), None, "{name}: {individual}");
        }
    }

    let asserted = file.axioms().iter().filter_map(|axiom| match &axiom.component {
        Component::ClassAssertion(assertion) if let Expression::Class(class) = &assertion.ce => Some(class.to_string()),
        _ => None,
    });
    let asserted = asserted.collect::<BTreeSet<_>>();
    let domain = annotator.knowledge().domain();
    let derived: BTreeSet<&String> = konclude.values().flatten().filter(|class| !asserted.contains(*class)).collect();
    let kinds: Vec<Kind> = derived.iter().filter_map(|iri| Some(domain.concept(domain.by_iri(iri)?).kind)).collect();
    assert!(kinds.contains(&Kind::Logical) && kinds.contains(&Kind::Scene));
    assert!(derived.iter().any(|class| class.ends_with("#Sky_CBT")));
    let mut denials = domain.concepts().iter().filter(|concept| matches!(concept.kind, Kind::NonConcept(_)));
    assert!(denials.all(|concept| konclude.values().all(|types| !types.contains(&concept.iri))));
    assert_eq!(recompute_degrees(&file, &konclude), ours.keys().filter(|name| name.contains("_s")).count());
}
