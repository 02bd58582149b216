//! From the names that people type to the terms that examples store.

use super::derive::Sources;
use super::example::Role;
use super::store::Store;
use super::{ConceptId, Domain, Error, Kind, Result, Term};
use crate::dataset::label_key;

/// The longest name of a concept, in characters.
const LONGEST_NAME: usize = 200;

/// The term for a label, which may be new.
pub(super) fn term_for(domain: &Domain, label: &str) -> Result<Term> {
    let refuse = |what| Err(Error::NotALabel { name: label.chars().take(LONGEST_NAME).collect(), what });
    // "coast" is a synonym of a scene, and may still be the name of a kind of region.
    let is_meant = |&id: &ConceptId| domain.concept(id).can_label() || label_key(domain.name(id)) == label_key(label);
    match domain.find(label).filter(is_meant).map(|id| (id, domain.concept(id).kind)) {
        _ if label_key(label).is_empty() => refuse("empty"),
        _ if label.chars().count() > LONGEST_NAME => refuse("longer than 200 characters"),
        _ if label.trim().chars().any(char::is_control) => refuse("not a single line of text"),
        Some((ConceptId::UNKNOWN, _)) => refuse("what a region without a label is called"),
        Some((_, Kind::Scene)) => refuse("a scene, which describes a whole photo"),
        Some((_, Kind::NonConcept(_))) => refuse("a non-concept, which marks a contradiction"),
        Some((id, _)) => Ok(domain.term(id)),
        None => Ok(Term::new(label)),
    }
}

/// The term for a concept that `term` may be put under.
pub(super) fn parent_for(domain: &Domain, term: &Term, name: &str) -> Result<Term> {
    let parent = domain.require(name)?;
    let refuse = |why| Err(Error::Parent { concept: term.name.clone(), parent: domain.name(parent).to_owned(), why });
    if term_for(domain, name).is_err() {
        refuse("it is not a kind of region")
    } else if domain.resolve(term).is_some_and(|concept| domain.is_a(parent, concept)) {
        refuse("it is that concept, or lies below it")
    } else {
        Ok(domain.term(parent))
    }
}

impl Sources {
    /// Gives a term's parent to the earlier lessons of its concept, or theirs to it if it has none. Every lesson carries
    /// the parent, so that forgetting one does not lose it.
    pub(super) fn put_under(&mut self, store: &Store, term: &mut Term) -> Result<()> {
        for earlier in &mut self.examples {
            if earlier.role != Role::Trained && earlier.terms[0].iri == term.iri {
                term.parent = term.parent.take().or(earlier.terms[0].parent.clone());
                if earlier.terms[0].parent != term.parent {
                    earlier.terms[0].parent.clone_from(&term.parent);
                    store.put_example(earlier)?;
                }
            }
        }
        Ok(())
    }
}
