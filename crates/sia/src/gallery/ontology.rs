//! What a gallery's ontology says of a class, and the documents that describe references and results.

use serde::Serialize;

use super::store::StoredClass;
use super::{Gallery, Reference};
use crate::document::vocabulary::{
    CANDIDATE, DESCRIPTION, FILE, GLOSS, GLOSSES, METHOD, PHOTO, RESEMBLES, ROI, SCORE, SIZE, descriptor_property,
    descriptor_text, iri_in, uri_of,
};
use crate::photo::ContentId;
use crate::{Descriptors, Document, Entity, Kind, Ranking, Roi, Statement};

/// The classes and the references that a result names.
const NAMED: usize = 3;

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
            let own = line.first()?;
            let texts = properties.iter().map(|property| own.texts_of(property).collect::<Vec<_>>().join("; "));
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

impl Gallery {
    /// The whole ontology: the classes with their descriptions, and the references with their descriptors.
    pub fn document(&self) -> Document {
        let mut document = self.ontology.clone();
        for reference in &self.references {
            self.add_reference(&mut document, reference);
        }
        document
    }

    /// A result for the photo called `name`: its descriptors, its best classes with all that is said of them and of
    /// those above, and its nearest references. It belongs to the first class only if something is near.
    pub fn annotation(&self, ranking: &Ranking, name: &str) -> Document {
        let classes = ranking.classes.iter().take(NAMED);
        let references = ranking.references.iter().take(NAMED).map(|ranked| ranked.reference);
        let of_references = references.clone().map(|reference| &self.classes[reference.class_index]);
        let named = classes.clone().map(|ranked| ranked.class).chain(of_references).map(|class| class.iri.as_str());
        let mut document: Document = self.ontology.closure(named, true).into_iter().cloned().collect();

        let mut links: Vec<_> = classes.clone().map(|ranked| Statement::new(CANDIDATE, &ranked.class.iri)).collect();
        links.extend(
            references.map(|reference| Statement::new(RESEMBLES, self.add_reference(&mut document, reference))),
        );
        links.iter().for_each(|link| _ = document.entry(&link.property, Kind::Property));

        // Two photos of one name must not become one individual when their results are merged.
        let identity = ContentId::of(format!("{name} {:?}", ranking.descriptors).as_bytes()).to_string();
        let photo = add_photo(&mut document, &identity[..32], name, ranking.cutout.roi, &ranking.descriptors);
        photo.associations = links;
        photo.parents.extend(classes.clone().take(usize::from(ranking.is_near)).map(|ranked| ranked.class.iri.clone()));
        photo.texts.push(Statement::new(METHOD, ranking.method));
        let score = |(place, ranked): (usize, &crate::RankedClass)| {
            format!("{}. {}: {}", place + 1, ranked.class.name, ranked.score)
        };
        photo.texts.extend(classes.enumerate().map(|ranked| Statement::new(SCORE, score(ranked))));
        document
    }

    /// Returns its IRI.
    fn add_reference(&self, document: &mut Document, reference: &Reference) -> String {
        let entity = add_photo(document, &reference.id, &reference.name, reference.roi, &reference.descriptors);
        entity.add_parent(&self.classes[reference.class_index].iri);
        entity.iri.clone()
    }
}

fn add_photo<'a>(
    document: &'a mut Document,
    id: &str,
    name: &str,
    roi: Option<Roi>,
    descriptors: &Descriptors,
) -> &'a mut Entity {
    let entity = document.entry(&iri_in(PHOTO, &format!("p{id}")), Kind::Individual);
    entity.name = name.into();
    entity.texts = vec![Statement::new(FILE, uri_of(name))];
    entity.texts.extend(roi.map(|roi| Statement::new(ROI, roi)));
    let measured = descriptors
        .iter()
        .map(|(descriptor, values)| (descriptor_property(descriptor.name()), descriptor_text(descriptor, values)));
    entity.texts.extend(measured.map(|(property, text)| Statement::new(&property, text)));
    entity
}
