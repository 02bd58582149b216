//! Classes, photos and what is said of them, in a form that both OWL and MPEG-7 can hold.

mod file;
mod mpeg7_reader;
mod mpeg7_writer;
mod owl_reader;
mod owl_writer;
mod visual;
pub(super) mod vocabulary;
mod xml;

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Error;
use crate::logic::local_name;

/// What an [`Entity`] is in OWL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// A class; in MPEG-7, an abstract object.
    Class,
    /// An individual, such as a photo.
    Individual,
    /// An object property.
    Property,
}

/// A property with a text, or with the IRI of another entity.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Statement {
    /// The property's IRI.
    pub property: String,
    /// The text or the IRI.
    pub value: String,
}

impl Statement {
    /// A statement of `value` as text.
    pub fn new(property: &str, value: impl ToString) -> Self {
        Self { property: property.into(), value: value.to_string() }
    }
}

/// A class, an individual or a property.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entity {
    /// Its IRI.
    pub iri: String,
    /// What it is.
    pub kind: Kind,
    /// Its label.
    pub name: String,
    /// The IRIs of a class's superclasses, an individual's classes, or a property's superproperties and characteristics.
    pub parents: Vec<String>,
    /// Glosses, visual text, descriptors and annotations.
    pub texts: Vec<Statement>,
    /// Links to other entities, such as part-of.
    pub associations: Vec<Statement>,
}

impl Entity {
    /// The texts that it has for one property.
    pub fn texts_of<'a>(&'a self, property: &'a str) -> impl Iterator<Item = &'a str> {
        self.texts.iter().filter(move |text| text.property == property).map(|text| text.value.as_str())
    }

    pub(super) fn labels(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.name.as_str()).chain(self.texts_of(vocabulary::SYNONYM))
    }

    pub(super) fn is_photo(&self) -> bool {
        self.kind == Kind::Individual && self.texts_of(vocabulary::FILE).next().is_some()
    }

    pub(super) fn add_parent(&mut self, iri: &str) {
        if !self.parents.iter().any(|parent| parent == iri) {
            self.parents.push(iri.into());
        }
    }
}

/// The formats that a [`Document`] is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// MPEG-7, in the namespace of 2004.
    Mpeg7,
    /// OWL's functional syntax.
    Functional,
    /// OWL/XML.
    OwlXml,
    /// OWL as RDF/XML.
    RdfXml,
    /// OWL as Turtle.
    Turtle,
}

impl Format {
    /// The format that a file's extension asks for. `.owl` is OWL/XML, which more reasoners read than RDF.
    pub fn of(path: &Path) -> Result<Self, Error> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "xml" | "mp7" | "mpeg7" => Ok(Self::Mpeg7),
            "ofn" => Ok(Self::Functional),
            "owl" | "owx" => Ok(Self::OwlXml),
            "rdf" => Ok(Self::RdfXml),
            "ttl" => Ok(Self::Turtle),
            _ => Err(Error::UnknownFormat(path.into())),
        }
    }
}

/// Entities, in the order of their IRIs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document(BTreeMap<String, Entity>);

impl Document {
    /// Every entity.
    pub fn entities(&self) -> impl Iterator<Item = &Entity> + Clone {
        self.0.values()
    }

    /// The entity with this IRI.
    pub fn get(&self, iri: &str) -> Option<&Entity> {
        self.0.get(iri)
    }

    /// The entity with this IRI, added as a `kind` named after the IRI's end if need be.
    pub fn entry(&mut self, iri: &str, kind: Kind) -> &mut Entity {
        self.0.entry(iri.into()).or_insert_with(|| Entity {
            iri: iri.into(),
            kind,
            name: percent_encoding::percent_decode_str(local_name(iri)).decode_utf8_lossy().into(),
            parents: Vec::new(),
            texts: Vec::new(),
            associations: Vec::new(),
        })
    }

    /// Keeps the entities that pass a test, and the associations between them.
    pub(super) fn retain(&mut self, keep: impl Fn(&Entity) -> bool) {
        let dropped: HashSet<_> = self.0.extract_if(.., |_, entity| !keep(entity)).map(|(iri, _)| iri).collect();
        for entity in self.0.values_mut() {
            entity.associations.retain(|link| !dropped.contains(&link.value));
        }
    }

    /// The given entities and all above them, nearest first; with `linked`, also all that their associations name.
    pub(super) fn closure<'a>(&'a self, iris: impl IntoIterator<Item = &'a str>, linked: bool) -> Vec<&'a Entity> {
        let mut open: VecDeque<&str> = iris.into_iter().collect();
        let mut seen = HashSet::new();
        let mut found = Vec::new();
        while let Some(iri) = open.pop_front() {
            let Some(entity) = self.get(iri).filter(|_| seen.insert(iri)) else { continue };
            let links = entity.associations.iter().filter(|_| linked).flat_map(|link| [&link.property, &link.value]);
            open.extend(entity.parents.iter().chain(links).map(String::as_str));
            found.push(entity);
        }
        found
    }
}

impl FromIterator<Entity> for Document {
    fn from_iter<I: IntoIterator<Item = Entity>>(entities: I) -> Self {
        Self(entities.into_iter().map(|entity| (entity.iri.clone(), entity)).collect())
    }
}

/// Text without the control characters that XML forbids.
fn printable(text: &str) -> String {
    text.replace(|letter| matches!(letter, '\0'..='\x08' | '\x0B'..='\x1F' | '\u{FFFE}' | '\u{FFFF}'), " ")
}
