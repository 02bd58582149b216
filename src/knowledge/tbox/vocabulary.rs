//! The words that every domain shares: photos, regions, features, relations, and the annotations that mark classes.

use std::collections::BTreeSet;

use horned_owl::visitor::immutable::{Walk, entity::IRIExtract};

use crate::features::{Feature, Relation, Value};
use crate::logic::model::*;
use crate::logic::{Ontology, Reasoner, local_name};

/// The namespace of this vocabulary.
pub const CORE: &str = "https://ontopic.example/core#";
/// The namespace of concepts that examples name and the domain ontology does not.
pub const TAUGHT: &str = "https://ontopic.example/taught#";
/// The namespace of mu-concepts and evidence.
pub const LEARNED: &str = "https://ontopic.example/learned#";
/// `rdfs:label`.
pub const LABEL: &str = "http://www.w3.org/2000/01/rdf-schema#label";
const DECIMAL: &str = "http://www.w3.org/2001/XMLSchema#decimal";

/// The IRI of a word of this vocabulary.
pub fn core(name: &str) -> String {
    format!("{CORE}{name}")
}

/// A named class.
pub fn class(class: &str) -> Expression {
    Class(iri(class)).into()
}

/// `property some filler`, for a property of this vocabulary.
pub fn some(property: &str, filler: Expression) -> Expression {
    Expression::ObjectSomeValuesFrom { ope: object_property(property), bce: Box::new(filler) }
}

/// A property of this vocabulary.
pub fn object_property(name: &str) -> ObjectPropertyExpression<ArcStr> {
    ObjectProperty(iri(&core(name))).into()
}

/// Plain text as an annotation's value.
pub fn text(text: &str) -> AnnotationValue<ArcStr> {
    Literal::Simple { literal: text.to_owned() }.into()
}

/// A number as an annotation's value.
pub fn decimal(number: f32) -> AnnotationValue<ArcStr> {
    Literal::Datatype { literal: number.to_string(), datatype_iri: iri(DECIMAL) }.into()
}

/// `property value`, to annotate something with.
pub fn annotation(property: &str, value: AnnotationValue<ArcStr>) -> Annotation<ArcStr> {
    Annotation { ap: AnnotationProperty(iri(property)), av: value, ann: Default::default() }
}

/// Short ways to write the axioms that ontopic makes.
pub trait Write {
    /// Declares a class.
    fn declare(&mut self, class: &str);
    /// States `sub SubClassOf sup`.
    fn subsume(&mut self, sub: Expression, sup: &str);
    /// Annotates an entity.
    fn annotate(&mut self, subject: &str, property: &str, value: AnnotationValue<ArcStr>);
}

impl Write for Ontology {
    fn declare(&mut self, class: &str) {
        self.push(DeclareClass(Class(iri(class))));
    }

    fn subsume(&mut self, sub: Expression, sup: &str) {
        self.push(SubClassOf { sub, sup: class(sup) });
    }

    fn annotate(&mut self, subject: &str, property: &str, value: AnnotationValue<ArcStr>) {
        self.push(AnnotationAssertion { subject: iri(subject).into(), ann: annotation(property, value) });
    }
}

/// Each annotation of a named entity, as subject, property and value.
pub fn annotations(ontology: &Ontology) -> impl Iterator<Item = (&str, &str, &AnnotationValue<ArcStr>)> {
    ontology.axioms().iter().filter_map(|axiom| match &axiom.component {
        Component::AnnotationAssertion(AnnotationAssertion { subject: AnnotationSubject::IRI(subject), ann }) => {
            Some((subject.as_ref(), ann.ap.0.as_ref(), &ann.av))
        }
        _ => None,
    })
}

/// An annotation's value as text: a literal's characters, or an IRI.
pub fn value_text(value: &AnnotationValue<ArcStr>) -> &str {
    match value {
        AnnotationValue::Literal(literal) => literal.literal(),
        AnnotationValue::IRI(iri) => iri.as_ref(),
        AnnotationValue::AnonymousIndividual(_) => "",
    }
}

fn iris(axioms: &mut dyn Iterator<Item = &Axiom>) -> BTreeSet<Iri> {
    let mut walk = Walk::new(IRIExtract::default());
    axioms.for_each(|axiom| walk.annotated_component(axiom));
    walk.into_visit().into_set().into_iter().collect()
}

/// A property of `written` that has the name of one of this vocabulary's, but another IRI, and is not tied to it.
pub(super) fn stray_property(written: &[Ontology], reasoner: &Reasoner) -> Option<String> {
    let is_stray = |iri: &&Iri| {
        let roles = reasoner.role(iri).zip(reasoner.role(&core(local_name(iri))));
        roles.is_some_and(|(own, ours)| !reasoner.is_subrole(ours, own))
    };
    iris(&mut written.iter().flat_map(Ontology::axioms)).iter().find(is_stray).map(ToString::to_string)
}

/// The first word of `written` that is in this vocabulary's namespace but not in `vocabulary`, and the one nearest to it.
pub(super) fn misspelling(vocabulary: &Ontology, written: &[Ontology]) -> Option<(String, String)> {
    let words = |axioms: &mut dyn Iterator<Item = &Axiom>| -> BTreeSet<String> {
        iris(axioms).iter().filter_map(|iri| iri.strip_prefix(CORE).map(String::from)).collect()
    };
    let known =
        words(&mut vocabulary.axioms().iter().filter(|axiom| !matches!(axiom.component, Component::SubClassOf(_))));
    let wrong = words(&mut written.iter().flat_map(Ontology::axioms)).into_iter().find(|word| !known.contains(word))?;
    let likeness = |word: &String| strsim::jaro_winkler(word, &wrong);
    let nearest = known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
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
    for name in ["Photo", "Region", "Unknown"] {
        ontology.declare(&core(name));
    }
    for name in ["kind", "denies", "leastCover", "overlayColor", "evidenceFor", "weight", "degree", "degreeRule"] {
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
