//! Gives a gallery's classes their place among others.

use std::collections::HashMap;
use std::path::Path;

use super::store::StoredClass;
use crate::document::vocabulary::{GALLERY, GLOSS, WORDNET, iri_in};
use crate::logic::{Ontology, Reasoner, local_name};
use crate::table::key;
use crate::wordnet::WordNet;
use crate::{Document, Error, Kind, Notes, Statement, Warning};

/// A source of superclasses and glosses.
pub struct Hierarchy(Source);

enum Source {
    WordNet(WordNet),
    Document(Document),
}

impl Hierarchy {
    /// WordNet's nouns, from the folder that has `data.noun` and `index.noun`.
    pub fn wordnet(folder: &Path) -> Result<Self, Error> {
        Ok(Self(Source::WordNet(WordNet::open(folder)?)))
    }

    /// An OWL file in any syntax. Its classes are classified first.
    pub fn ontology(path: &Path, notes: &mut Notes) -> Result<Self, Error> {
        let ontology = Ontology::read(path)?;
        let mut document = Document::from_owl(&ontology, notes);
        // An edited export still describes the references, which the gallery does itself.
        document.retain(|entity| !entity.is_photo());
        let reasoner = Reasoner::new(&[&ontology])?;
        reasoner.check()?;
        let classes: Vec<_> =
            reasoner.classes().filter(|&class| document.get(reasoner.class_iri(class)).is_some()).collect();
        for class in classes {
            let inferred = reasoner.direct_superclasses(class).map(|parent| reasoner.class_iri(parent).to_owned());
            let mut inferred: Vec<_> = inferred.filter(|parent| document.get(parent).is_some()).collect();
            // The path goes through the first parent, so the stated order is kept where it still holds.
            let parents = &mut document.entry(reasoner.class_iri(class), Kind::Class).parents;
            inferred.sort_by_key(|parent| {
                (parents.iter().position(|stated| stated == parent).unwrap_or(usize::MAX), parent.clone())
            });
            *parents = inferred;
        }
        Ok(Self::from_document(document))
    }

    pub(super) fn from_document(document: Document) -> Self {
        Self(Source::Document(document))
    }

    /// Sets each class's IRI, and returns the hierarchy that holds them all.
    pub(super) fn place(&self, classes: &mut [StoredClass], notes: &mut Notes) -> Result<Document, Error> {
        for class in classes.iter_mut() {
            class.iri = iri_in(GALLERY, &class.name);
        }
        let mut document = match &self.0 {
            Source::WordNet(wordnet) => from_wordnet(wordnet, classes, notes)?,
            Source::Document(document) => {
                match_names(document, classes, notes);
                document.clone()
            }
        };
        for class in classes {
            if document.get(&class.iri).is_none() {
                document.entry(&class.iri, Kind::Class).name.clone_from(&class.name);
            }
        }
        Ok(document)
    }
}

/// A class is known by its label or the end of its IRI.
fn match_names(document: &Document, classes: &mut [StoredClass], notes: &mut Notes) {
    let named = document.entities().filter(|entity| entity.kind == Kind::Class);
    let mut iris = HashMap::new();
    for entity in named.clone() {
        iris.extend(entity.labels().map(|label| (key(label), &entity.iri)));
    }
    for entity in named.clone() {
        iris.entry(key(local_name(&entity.iri))).or_insert(&entity.iri);
    }
    let has_hierarchy = named.clone().any(|entity| !entity.iri.starts_with(GALLERY));
    for class in classes.iter_mut().filter(|class| document.get(&class.iri).is_none()) {
        match iris.get(&key(&class.name)) {
            Some(iri) => class.iri.clone_from(iri),
            None => notes.warnings.extend(has_hierarchy.then(|| Warning::NotInHierarchy(class.name.clone()))),
        }
    }
}

/// A class takes its synset's place. Classes that share one go below it.
fn from_wordnet(wordnet: &WordNet, classes: &[StoredClass], notes: &mut Notes) -> Result<Document, Error> {
    let chosen =
        wordnet.choose(&classes.iter().map(|class| (class.name.as_str(), class.row.synset)).collect::<Vec<_>>())?;
    let mut owners: HashMap<u32, Vec<&StoredClass>> = HashMap::new();
    for (class, offset) in classes.iter().zip(chosen) {
        match offset {
            Some(offset) => owners.entry(offset).or_default().push(class),
            None => notes.warnings.push(Warning::NotInWordNet(class.name.clone())),
        }
    }
    let synsets = wordnet.closure(owners.keys().copied());
    let owners_of = |offset: &u32| owners.get(offset).map_or([].as_slice(), Vec::as_slice);
    let identity = |offset: &u32| match (owners_of(offset), &synsets.get(offset)?.name) {
        ([class], _) => Some((class.iri.clone(), class.name.clone())),
        (_, name) => Some((iri_in(WORDNET, &format!("{name}-n{offset:08}").replace(' ', "_")), name.clone())),
    };

    let mut document = Document::default();
    for (offset, synset) in &synsets {
        let mut add = |(iri, name): (String, String), parents: Vec<String>| {
            let entity = document.entry(&iri, Kind::Class);
            entity.name = name;
            entity.parents = parents;
            entity.texts.push(Statement::new(GLOSS, &synset.gloss));
        };
        let Some(synset_iri) = identity(offset) else { continue };
        add(synset_iri.clone(), synset.parents.iter().filter_map(identity).map(|(iri, _)| iri).collect());
        for class in owners_of(offset).iter().filter(|class| class.iri != synset_iri.0) {
            add((class.iri.clone(), class.name.clone()), vec![synset_iri.0.clone()]);
        }
    }
    Ok(document)
}
