//! The phrases that an ontology uses as classes.

use crate::logic::{ClassId, Reasoner};
use crate::words::Phrase;

/// The phrases that a reasoner knows, with their classes.
pub fn all(reasoner: &Reasoner) -> Vec<(Phrase, ClassId)> {
    reasoner.classes().filter_map(|class| Some((Phrase::of_iri(reasoner.class_iri(class))?, class))).collect()
}
