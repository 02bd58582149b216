//! The user's renames, merges and moves of concepts, which are laid over the ontology.

use std::collections::BTreeMap;

use crate::knowledge::Term;

impl Term {
    pub(crate) fn replaced(&self, old: &Self, new: &Self) -> Self {
        let parent = || self.parent.as_ref().map(|parent| Box::new(parent.replaced(old, new)));
        if self.iri == old.iri { new.clone() } else { Self { parent: parent(), ..self.clone() } }
    }
}

/// What the user has changed of concepts. They go by IRI.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Edits {
    pub names: BTreeMap<String, String>,
    /// Former names, and whose they are.
    pub synonyms: BTreeMap<String, String>,
    /// The only parent of each concept that was moved, or `None` at the top.
    pub parents: BTreeMap<String, Option<Term>>,
}

impl Edits {
    pub(crate) fn merge(&mut self, old: &Term, new: &Term) {
        self.names.remove(&old.iri);
        self.parents.remove(&old.iri);
        self.synonyms.insert(old.name.clone(), old.iri.clone());
        for iri in self.synonyms.values_mut().filter(|iri| **iri == old.iri) {
            iri.clone_from(&new.iri);
        }
        for parent in self.parents.values_mut().flatten() {
            *parent = parent.replaced(old, new);
        }
    }
}
