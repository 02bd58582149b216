//! The words that every domain shares: photos, regions, features, relations, and the annotations that mark classes.

use std::collections::BTreeSet;

use horned_owl::visitor::immutable::{Walk, entity::IRIExtract};

use crate::features::{self, Condition, Feature, Relation, Value};
use crate::logic::model::*;
pub use crate::logic::shorthand::*;
use crate::logic::{Ontology, Reasoner, local_name};

/// The namespace of this vocabulary.
pub const CORE: &str = "https://ontopic.example/core#";
/// The namespace of concepts that examples name and the domain ontology does not.
pub const TAUGHT: &str = "https://ontopic.example/taught#";
/// The namespace of mu-concepts and evidence.
pub const LEARNED: &str = "https://ontopic.example/learned#";

/// The annotation property of remarks for people.
pub const COMMENT: &str = "http://www.w3.org/2000/01/rdf-schema#comment";

/// Its annotation properties.
const NOTES: &str = "kind denies unless leastCover overlayColor evidenceFor weight degree degreeRule describedAs leastGrade \
                     keyword keywordOmits fallback family isWholeBody isVegetation entails";

/// The IRI of a word of this vocabulary.
pub fn core(name: &str) -> String {
    format!("{CORE}{name}")
}

/// `property some filler`, for a property of this vocabulary.
pub fn some(property: &str, filler: Expression) -> Expression {
    Expression::ObjectSomeValuesFrom { ope: object_property(property), bce: Box::new(filler) }
}

/// A property of this vocabulary.
pub fn object_property(name: &str) -> ObjectPropertyExpression<ArcStr> {
    ObjectProperty(iri(&core(name))).into()
}

pub fn iris(axioms: &mut dyn Iterator<Item = &Axiom>) -> BTreeSet<Iri> {
    let mut walk = Walk::new(IRIExtract::default());
    for axiom in axioms {
        walk.annotated_component(axiom);
    }
    walk.into_visit().into_set().into_iter().collect()
}

/// A property of `written` that has the name of one of this vocabulary's, but another IRI, and is not tied to it.
pub(super) fn stray_property(written: &[Ontology], reasoner: &Reasoner) -> Option<String> {
    let is_stray = |iri: &&Iri| {
        let roles = reasoner.role(iri).zip(reasoner.role(&core(local_name(iri))));
        roles.is_some_and(|(theirs, ours)| !reasoner.is_subrole(ours, theirs))
    };
    iris(&mut written.iter().flat_map(Ontology::axioms)).iter().find(is_stray).map(ToString::to_string)
}

/// The first word of `written` that is in this vocabulary's namespace but not in `vocabulary`, and the one nearest to it.
pub(super) fn misspelling(vocabulary: &Ontology, written: &[Ontology]) -> Option<(String, Option<String>)> {
    let words = |axioms: &mut dyn Iterator<Item = &Axiom>| -> BTreeSet<String> {
        iris(axioms).iter().filter_map(|iri| iri.strip_prefix(CORE).map(String::from)).collect()
    };
    let known =
        words(&mut vocabulary.axioms().iter().filter(|axiom| !matches!(axiom.component, Component::SubClassOf(_))));
    let wrong = words(&mut written.iter().flat_map(Ontology::axioms)).into_iter().find(|word| !known.contains(word))?;
    let known = known.into_iter().map(|word| (word.to_lowercase(), word));
    let nearest = crate::spelling::nearest(&wrong.to_lowercase(), known).map(|near| near.0);
    Some((wrong, nearest))
}

/// An ontology with nothing in it but ontopic's prefixes.
pub fn empty(name: &str) -> Ontology {
    let mut ontology = Ontology::new(format!("https://ontopic.example/{name}"));
    let standard = [("rdfs", "http://www.w3.org/2000/01/rdf-schema#"), ("xsd", "http://www.w3.org/2001/XMLSchema#")];
    for (prefix, namespace) in [("core", CORE), ("taught", TAUGHT), ("mu", LEARNED)].into_iter().chain(standard) {
        ontology.add_prefix(prefix, namespace);
    }
    ontology
}

/// This vocabulary as an ontology.
pub fn ontology() -> Ontology {
    let mut ontology = empty("core");
    for name in ["Photo", "Region", "Unknown", "Rule"].into_iter().chain(Condition::ALL.map(Condition::name)) {
        ontology.declare(&core(name));
    }
    for name in Condition::ALL.map(Condition::region_name).into_iter().chain(features::all_times()) {
        ontology.declare(&core(&name));
    }
    for name in NOTES.split(' ') {
        ontology.push(DeclareAnnotationProperty(AnnotationProperty(iri(&core(name)))));
    }
    let properties = Feature::ALL.map(Feature::property).into_iter().chain(Relation::ALL.map(Relation::property));
    for name in properties.chain(["touches", "hasRegion"]) {
        ontology.push(DeclareObjectProperty(ObjectProperty(iri(&core(name)))));
    }
    ontology.push(ObjectPropertyDomain { ope: object_property("hasRegion"), ce: class(&core("Photo")) });
    for relation in Relation::ALL.into_iter().filter(|relation| relation.is_touching()) {
        let sub = object_property(relation.property()).into();
        ontology.push(SubObjectPropertyOf { sub, sup: object_property("touches") });
    }
    for value in Value::all() {
        let name = core(value.name());
        ontology.declare(&name);
        for superclass in value.superclasses() {
            ontology.subsume(class(&name), &core(superclass.name()));
        }
    }
    ontology
}

/// The namespace of saved scenes.
pub(super) const SAVED: &str = "https://ontopic.example/scenes#";

pub(super) fn is_saved(iri: &str) -> bool {
    iri.starts_with(SAVED)
}
