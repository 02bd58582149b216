//! What a gallery's ontology says of a class.

use serde::Serialize;

use super::store::StoredClass;
use crate::document::vocabulary::{DESCRIPTION, GLOSS, GLOSSES, SIZE};
use crate::{Document, Entity, Kind, Statement};

/// The classes and the references that a result names.
pub(super) const NAMED: usize = 3;

/// A class that has references.
#[derive(Clone, Debug, Serialize)]
pub struct Class {
    /// Its folder's name.
    pub name: String,
    /// Its IRI in the ontology.
    pub iri: String,
    /// The classes above it, from the top down.
    pub path: Vec<String>,
    /// Its definition.
    pub gloss: Option<String>,
    /// Such as `small`.
    pub size: Option<String>,
    /// What it looks like.
    pub description: Option<String>,
    /// Its associations, and those of the classes above it.
    pub associations: Vec<Association>,
}

/// A link from a class to another, such as `part of`, `herd`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Association {
    /// The property's name.
    pub property: String,
    /// The name of what it leads to.
    pub target: String,
}

impl Class {
    pub(super) fn new(class: &StoredClass, ontology: &Document) -> Self {
        let mut line: Vec<&Entity> = Vec::from_iter(ontology.get(&class.iri));
        while let Some(parent) =
            line.last().and_then(|last| ontology.get(last.parents.first()?)).filter(|parent| !line.contains(parent))
        {
            line.push(parent);
        }
        let text = |properties: &[&str]| {
            let nearest = line.first()?;
            let texts = properties.iter().map(|property| nearest.texts_of(property).collect::<Vec<_>>().join("; "));
            texts.into_iter().find(|text| !text.is_empty())
        };
        let name = |iri: &str| ontology.get(iri).map_or(iri, |entity| &entity.name).to_owned();
        let mut associations = Vec::new();
        for link in ontology.closure([class.iri.as_str()], false).iter().flat_map(|entity| &entity.associations) {
            let association = Association { property: name(&link.property), target: name(&link.value) };
            if !associations.contains(&association) {
                associations.push(association);
            }
        }
        Self {
            name: class.name.clone(),
            iri: class.iri.clone(),
            path: line.iter().skip(1).rev().map(|entity| entity.name.clone()).collect(),
            gloss: text(&GLOSSES),
            size: text(&[SIZE]),
            description: text(&[DESCRIPTION]),
            associations,
        }
    }
}

/// Adds what `classes.csv` says, in place of what the hierarchy says on the same point.
pub(super) fn with_texts(mut hierarchy: Document, classes: &[StoredClass]) -> Document {
    for class in classes {
        let text = |(column, cell): &(String, String)| match column.as_str() {
            "size" => Statement::new(SIZE, cell),
            "gloss" => Statement::new(GLOSS, cell),
            "description" => Statement::new(DESCRIPTION, cell),
            _ => Statement::new(DESCRIPTION, format!("{column}: {cell}")),
        };
        let given: Vec<_> = class.row.texts.iter().map(text).collect();
        let texts = &mut hierarchy.entry(&class.iri, Kind::Class).texts;
        texts.retain(|old| given.iter().all(|new| new.property != old.property));
        texts.extend(given);
    }
    hierarchy
}
