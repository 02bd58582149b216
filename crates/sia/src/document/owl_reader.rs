//! The part of an ontology that a document can hold: named classes, individuals and properties, and links between them.

use std::collections::{HashMap, HashSet};

use super::vocabulary::{LABEL, SIA, SYNONYM, TRANSITIVE, VALUE, description_class, descriptions};
use super::{Document, Entity, Kind, Statement};
use crate::logic::model::*;
use crate::logic::{Ontology, local_name, render_axiom};
use crate::{Notes, Warning};

impl Document {
    /// Takes what it can from an ontology. The other axioms are named in `notes`.
    pub fn from_owl(ontology: &Ontology, notes: &mut Notes) -> Self {
        let mut reader = Reader::default();
        for axiom in ontology.axioms() {
            if let Component::AnnotationAssertion(AnnotationAssertion { subject, ann }) = &axiom.component
                && let (AnnotationSubject::IRI(subject), AnnotationValue::Literal(text)) = (subject, &ann.av)
                && &*ann.ap.0 == VALUE
            {
                reader.descriptions.insert(subject, text.literal());
            }
        }
        // Annotations come last, since they do not say what kind of entity they are about. English ones come first.
        let mut axioms: Vec<_> = ontology.axioms().iter().collect();
        axioms.sort_by_key(|axiom| match &axiom.component {
            Component::AnnotationAssertion(assertion) => match &assertion.ann.av {
                AnnotationValue::Literal(Literal::Language { lang, .. }) if !lang.starts_with("en") => 2,
                _ => 1,
            },
            _ => 0,
        });
        axioms.retain(|axiom| reader.take(&axiom.component).is_none());
        let left_out: Vec<_> = axioms.iter().map(|axiom| render_axiom(axiom, &|iri| local_name(iri).into())).collect();
        notes.warnings.extend((!left_out.is_empty()).then_some(Warning::LeftOut(left_out)));
        reader.document
    }
}

#[derive(Default)]
struct Reader<'a> {
    document: Document,
    /// The text of each individual that is a description.
    descriptions: HashMap<&'a str, &'a str>,
    labelled: HashSet<&'a str>,
}

fn named(individual: &Individual<ArcStr>) -> Option<&str> {
    if let Individual::Named(NamedIndividual(iri)) = individual { Some(iri) } else { None }
}

fn class(expression: &Expression) -> Option<&str> {
    if let Expression::Class(Class(iri)) = expression { Some(iri) } else { None }
}

fn property(expression: &ObjectPropertyExpression<ArcStr>) -> Option<&str> {
    if let ObjectPropertyExpression::ObjectProperty(ObjectProperty(iri)) = expression { Some(iri) } else { None }
}

impl<'a> Reader<'a> {
    /// Whether the writer makes this entity by itself.
    fn is_built_in(&self, iri: &str) -> bool {
        let is_description_class = |name| descriptions().any(|(class, parent)| name == class || name == parent);
        iri == THING
            || self.descriptions.contains_key(iri)
            || description_class(iri).is_some()
            || iri.strip_prefix(SIA).is_some_and(is_description_class)
    }

    /// `None` if the IRI is already another kind of entity.
    fn entity(&mut self, iri: &str, kind: Kind) -> Option<&mut Entity> {
        Some(self.document.entry(iri, kind)).filter(|entity| entity.kind == kind)
    }

    fn declare(&mut self, iri: &str, kind: Kind) -> Option<()> {
        if self.is_built_in(iri) { Some(()) } else { self.entity(iri, kind).map(drop) }
    }

    /// `None` if any of the axiom is lost.
    fn take(&mut self, component: &'a Component<ArcStr>) -> Option<()> {
        match component {
            Component::DeclareClass(DeclareClass(Class(iri))) => self.declare(iri, Kind::Class),
            Component::DeclareNamedIndividual(DeclareNamedIndividual(NamedIndividual(iri))) => {
                self.declare(iri, Kind::Individual)
            }
            Component::DeclareObjectProperty(DeclareObjectProperty(ObjectProperty(iri))) => {
                self.declare(iri, Kind::Property)
            }
            Component::SubClassOf(SubClassOf { sub, sup }) => self.is_a(class(sub)?, Kind::Class, sup),
            Component::ClassAssertion(ClassAssertion { ce, i }) => self.is_a(named(i)?, Kind::Individual, ce),
            Component::EquivalentClasses(EquivalentClasses(expressions)) => {
                // What a definition demands of its class is kept; that it also suffices is lost.
                for name in expressions.iter().filter_map(class) {
                    for other in expressions.iter().filter(|other| class(other) != Some(name)) {
                        self.is_a(name, Kind::Class, other);
                    }
                }
                expressions.iter().all(|expression| class(expression).is_some()).then_some(())
            }
            Component::ObjectPropertyAssertion(ObjectPropertyAssertion { ope, from, to }) => {
                self.link((named(from)?, Kind::Individual), property(ope)?, (named(to)?, Kind::Individual))
            }
            Component::SubObjectPropertyOf(SubObjectPropertyOf {
                sub: SubObjectPropertyExpression::ObjectPropertyExpression(sub),
                sup,
            }) => {
                self.entity(property(sup)?, Kind::Property)?;
                self.parent(property(sub)?, Kind::Property, property(sup)?)
            }
            Component::TransitiveObjectProperty(TransitiveObjectProperty(transitive)) => {
                self.parent(property(transitive)?, Kind::Property, TRANSITIVE)
            }
            Component::AnnotationAssertion(AnnotationAssertion { subject: AnnotationSubject::IRI(subject), ann }) => {
                self.annotation(subject, ann)
            }
            Component::OntologyID(_)
            | Component::DocIRI(_)
            | Component::Import(_)
            | Component::DeclareAnnotationProperty(_)
            | Component::DeclareDataProperty(_)
            | Component::DeclareDatatype(_) => Some(()),
            _ => None,
        }
    }

    fn is_a(&mut self, iri: &str, kind: Kind, expression: &Expression) -> Option<()> {
        if self.is_built_in(iri) {
            return Some(());
        }
        match expression {
            Expression::Class(Class(parent)) if &**parent == THING => self.declare(iri, kind),
            Expression::Class(Class(parent)) => {
                self.entity(parent, Kind::Class)?;
                self.parent(iri, kind, parent)
            }
            Expression::ObjectIntersectionOf(parts) => {
                (parts.iter().filter(|part| self.is_a(iri, kind, part).is_none()).count() == 0).then_some(())
            }
            Expression::ObjectSomeValuesFrom { ope, bce } => {
                self.link((iri, kind), property(ope)?, (class(bce)?, Kind::Class))
            }
            Expression::ObjectHasValue { ope, i } => {
                self.link((iri, kind), property(ope)?, (named(i)?, Kind::Individual))
            }
            _ => None,
        }
    }

    fn parent(&mut self, iri: &str, kind: Kind, parent: &str) -> Option<()> {
        self.entity(iri, kind).map(|entity| entity.add_parent(parent))
    }

    fn text(&mut self, iri: &str, kind: Kind, property: &str, text: &str) -> Option<()> {
        self.entity(iri, kind).map(|entity| entity.texts.push(Statement::new(property, text)))
    }

    fn link(&mut self, from: (&str, Kind), property: &str, to: (&str, Kind)) -> Option<()> {
        if let Some(text) = self.descriptions.get(to.0) {
            return self.text(from.0, from.1, property, text);
        }
        self.entity(to.0, to.1)?;
        self.entity(property, Kind::Property)?;
        self.entity(from.0, from.1).map(|entity| entity.associations.push(Statement::new(property, to.0)))
    }

    fn annotation(&mut self, subject: &'a str, annotation: &Annotation<ArcStr>) -> Option<()> {
        let text: &str = match &annotation.av {
            AnnotationValue::Literal(literal) => literal.literal(),
            AnnotationValue::IRI(iri) => iri,
            AnnotationValue::AnonymousIndividual(_) => return None,
        };
        if &*annotation.ap.0 == VALUE {
            return Some(());
        }
        let kind = self.document.get(subject)?.kind;
        if &*annotation.ap.0 == LABEL && self.labelled.insert(subject) {
            return self.entity(subject, kind).map(|entity| entity.name = text.into());
        }
        self.text(subject, kind, if &*annotation.ap.0 == LABEL { SYNONYM } else { &annotation.ap.0 }, text)
    }
}
