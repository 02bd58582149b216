//! A document as OWL, with the paper's two parts: the class hierarchy, and the descriptions hierarchy.
//!
//! A description is an individual with a `value`. A class has it by `hasX value`, and a photo by an assertion.

use std::collections::BTreeSet;

use horned_owl::io::{owx, rdf};
use horned_owl::ontology::component_mapped::ArcComponentMappedOntology;

use super::vocabulary::{
    GALLERY, LABEL, PHOTO, SIA, TRANSITIVE, VALUE, WORDNET, description_class, descriptions, descriptor_property,
};
use super::{Document, Entity, Format, Kind, printable};
use crate::Error;
use crate::logic::Ontology;
use crate::logic::model::*;

const ONTOLOGY: &str = "urn:ontopic:sia";

pub fn write(document: &Document, format: Format) -> Result<Vec<u8>, Error> {
    let (ontology, annotations) = axioms(document);
    let mapped = || {
        let mut mapped = ArcComponentMappedOntology::new_arc();
        mapped.insert(OntologyID { iri: Some(iri(ONTOLOGY)), viri: None });
        for axiom in ontology.axioms() {
            mapped.insert(axiom.clone());
        }
        // RDF cannot do without these declarations. Konclude's reader of functional syntax cannot do with them.
        for name in &annotations {
            mapped.insert(DeclareAnnotationProperty(AnnotationProperty(iri(name))));
        }
        mapped
    };
    let bytes = match format {
        Format::OwlXml => owx::writer::write(Vec::new(), &mapped(), None),
        Format::RdfXml => rdf::writer::write(Vec::new(), &mapped(), None),
        // Readers that go by content know Turtle by its opening prefix.
        Format::Turtle => {
            rdf::writer::write_to_rdf_format(format!("@prefix sia: <{SIA}> .\n").into_bytes(), &mapped(), "ttl")
        }
        _ => Ok(ontology.to_functional().into_bytes()),
    };
    bytes.map_err(|error| Error::Unwritable(error.to_string()))
}

/// The document's axioms, and the annotation properties that they use.
fn axioms(document: &Document) -> (Ontology, BTreeSet<String>) {
    let mut writer = Writer { document, ontology: Ontology::new(ONTOLOGY), annotations: BTreeSet::new() };
    for (name, namespace) in [("", GALLERY), ("sia", SIA), ("wordnet", WORDNET), ("photo", PHOTO)] {
        writer.ontology.add_prefix(name, namespace);
    }
    writer.descriptions_hierarchy();
    for entity in document.entities() {
        writer.entity(entity);
    }
    (writer.ontology, writer.annotations)
}

struct Writer<'a> {
    document: &'a Document,
    ontology: Ontology,
    annotations: BTreeSet<String>,
}

fn class(name: &str) -> Expression {
    Class(iri(name)).into()
}

fn individual(name: &str) -> Individual<ArcStr> {
    NamedIndividual(iri(name)).into()
}

fn property(name: &str) -> ObjectPropertyExpression<ArcStr> {
    ObjectProperty(iri(name)).into()
}

fn literal(text: &str) -> Literal<ArcStr> {
    Literal::Simple { literal: printable(text) }
}

impl Writer<'_> {
    fn push(&mut self, component: impl Into<Component<ArcStr>>) {
        self.ontology.push(component.into());
    }

    fn declare(&mut self, name: &str, kind: Kind) {
        match kind {
            Kind::Class => self.push(DeclareClass(Class(iri(name)))),
            Kind::Individual => self.push(DeclareNamedIndividual(NamedIndividual(iri(name)))),
            Kind::Property => self.push(DeclareObjectProperty(ObjectProperty(iri(name)))),
        }
    }

    fn descriptions_hierarchy(&mut self) {
        self.declare(&format!("{SIA}Description"), Kind::Class);
        for (name, parent) in descriptions() {
            self.declare(&format!("{SIA}{name}"), Kind::Class);
            self.is_a(&format!("{SIA}{name}"), Kind::Class, class(&format!("{SIA}{parent}")));
            if !["Description", "Size"].contains(&parent) {
                self.declare(&descriptor_property(name), Kind::Property);
            }
        }
    }

    fn is_a(&mut self, name: &str, kind: Kind, expression: Expression) {
        match kind {
            Kind::Individual => self.push(ClassAssertion { ce: expression, i: individual(name) }),
            _ => self.push(SubClassOf { sub: class(name), sup: expression }),
        }
    }

    fn entity(&mut self, entity: &Entity) {
        let name = entity.iri.as_str();
        self.declare(name, entity.kind);
        self.annotate(name, LABEL, &entity.name);
        for parent in &entity.parents {
            match (entity.kind, parent.as_str()) {
                (Kind::Property, TRANSITIVE) => self.push(TransitiveObjectProperty(property(name))),
                (Kind::Property, _) => {
                    self.push(SubObjectPropertyOf { sub: property(name).into(), sup: property(parent) })
                }
                _ => self.is_a(name, entity.kind, class(parent)),
            }
        }
        for (index, text) in entity.texts.iter().enumerate() {
            let Some(kind) = description_class(&text.property).filter(|_| entity.kind != Kind::Property) else {
                self.annotate(name, &text.property, &text.value);
                continue;
            };
            let description =
                match entity.texts[..index].iter().filter(|earlier| earlier.property == text.property).count() {
                    0 => format!("{name}.{kind}"),
                    earlier => format!("{name}.{kind}{}", earlier + 1),
                };
            let kind = match (kind, text.value.to_lowercase().as_str()) {
                ("Size", "small") => "Small",
                ("Size", "medium") => "Medium",
                ("Size", "big" | "large") => "Big",
                _ => kind,
            };
            self.declare(&description, Kind::Individual);
            self.is_a(&description, Kind::Individual, class(&format!("{SIA}{kind}")));
            self.annotate(&description, VALUE, &text.value);
            self.link(entity, &text.property, &description, Kind::Individual);
        }
        for link in &entity.associations {
            self.link(
                entity,
                &link.property,
                &link.value,
                self.document.get(&link.value).map_or(Kind::Individual, |target| target.kind),
            );
        }
    }

    fn link(&mut self, from: &Entity, by: &str, to: &str, to_kind: Kind) {
        let ope = property(by);
        match (from.kind, to_kind) {
            (_, Kind::Class) => {
                self.is_a(&from.iri, from.kind, Expression::ObjectSomeValuesFrom { ope, bce: Box::new(class(to)) })
            }
            (Kind::Individual, _) => {
                self.push(ObjectPropertyAssertion { ope, from: individual(&from.iri), to: individual(to) })
            }
            _ => self.is_a(&from.iri, from.kind, Expression::ObjectHasValue { ope, i: individual(to) }),
        }
    }

    fn annotate(&mut self, subject: &str, by: &str, text: &str) {
        self.annotations.extend((by != LABEL).then(|| by.into()));
        let ann = Annotation { ap: AnnotationProperty(iri(by)), av: literal(text).into(), ann: BTreeSet::new() };
        self.push(AnnotationAssertion { subject: iri(subject).into(), ann });
    }
}
