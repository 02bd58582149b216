//! Short ways to write and read common axioms.

use crate::Ontology;
use crate::model::*;

/// `rdfs:label`.
pub const LABEL: &str = "http://www.w3.org/2000/01/rdf-schema#label";
const DECIMAL: &str = "http://www.w3.org/2001/XMLSchema#decimal";

/// A named class.
pub fn class(class: &str) -> Expression {
    Class(iri(class)).into()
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

impl Ontology {
    /// Declares a class.
    pub fn declare(&mut self, class: &str) {
        self.push(DeclareClass(Class(iri(class))));
    }

    /// States `sub SubClassOf sup`.
    pub fn subsume(&mut self, sub: Expression, sup: &str) {
        self.push(SubClassOf { sub, sup: class(sup) });
    }

    /// Annotates an entity.
    pub fn annotate(&mut self, subject: &str, property: &str, value: AnnotationValue<ArcStr>) {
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
