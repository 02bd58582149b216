//! From the names that people type to the terms that examples store, and changes to those names.

use super::forget;
use crate::dataset::label_key;
use crate::knowledge::layers::derive::Sources;
use crate::knowledge::ontology::vocabulary::TAUGHT;
use crate::knowledge::storage::example::Role;
use crate::knowledge::storage::store::Store;
use crate::knowledge::{ConceptId, Domain, Error, Kind, KnowledgeBase, Result, Setup, Term};

/// The longest name of a concept, in characters.
const LONGEST_NAME: usize = 200;

/// The term for a label, which may be new.
pub(crate) fn term_for(domain: &Domain, label: &str) -> Result<Term> {
    let refuse = |what| Err(Error::NotALabel { name: label.chars().take(LONGEST_NAME).collect(), what });
    // "coast" is a synonym of a scene, and may still be the name of a kind of region.
    let is_meant = |&id: &ConceptId| {
        let concept = domain.concept(id);
        concept.can_label() || !concept.is_condition && label_key(&concept.name) == label_key(label)
    };
    match domain.find_label(label).filter(is_meant).map(|id| (id, domain.concept(id).kind)) {
        _ if label_key(label).is_empty() => refuse("empty"),
        _ if label.chars().count() > LONGEST_NAME => refuse("longer than 200 characters"),
        _ if label.trim().chars().any(char::is_control) => refuse("not a single line of text"),
        Some((ConceptId::UNKNOWN, _)) => refuse("what a region without a label is called"),
        Some((_, Kind::Scene)) => refuse("a scene, which describes a whole photo"),
        Some((_, Kind::NonConcept(_))) => refuse("a non-concept, which marks a contradiction"),
        Some((id, _)) => Ok(domain.term(id)),
        None => {
            // A concept that was renamed still has the IRI of its first name.
            let mut term = Term::new(label);
            while domain.by_iri(&term.iri).is_some() {
                term.iri.push('_');
            }
            Ok(term)
        }
    }
}

/// The term for a lesson's concept, under its parent. A new name must not take a word from a scene: only a dataset's
/// labels may. And a parent must not move a concept that has the name already, for the user may have meant a new one.
pub(super) fn lesson_term(domain: &Domain, label: &str, parent: Option<&str>) -> Result<Term> {
    if domain.find_label(label).is_some_and(|id| domain.concept(id).kind == Kind::Scene) {
        return Err(Error::NotALabel { name: label.to_owned(), what: "a scene, which describes a whole photo" });
    }
    let term = term_for(domain, label)?;
    let Some(parent) = parent else { return Ok(term) };
    let parent = parent_for(domain, &term, parent)?;
    if let Some(known) = domain.resolve(&term) {
        if domain.resolve(&parent).is_some_and(|parent| domain.is_a(known, parent)) {
            return Ok(term);
        } else if !term.iri.starts_with(TAUGHT) || !domain.concept(known).parents.is_empty() {
            return Err(Error::Elsewhere { name: label.trim().to_owned(), concept: term.name, parent: parent.name });
        }
    }
    Ok(Term { parent: Some(Box::new(parent)), ..term })
}

/// A concept's term, with the taught concepts above it, which so outlive their last examples.
fn lineage(domain: &Domain, concept: ConceptId) -> Term {
    let above = domain.concept(concept).parents.first().filter(|_| domain.concept(concept).iri.starts_with(TAUGHT));
    Term { parent: above.map(|&above| Box::new(lineage(domain, above))), ..domain.term(concept) }
}

/// The term for a concept that `term` may be put under.
fn parent_for(domain: &Domain, term: &Term, name: &str) -> Result<Term> {
    let parent = domain.require(name)?;
    let refuse = |why| Err(Error::Parent { concept: term.name.clone(), parent: domain.name(parent).to_owned(), why });
    if term_for(domain, name).is_err() {
        refuse("it is not a kind of region")
    } else if domain.resolve(term).is_some_and(|concept| domain.is_a(parent, concept)) {
        refuse("it is that concept, or lies below it")
    } else {
        Ok(lineage(domain, parent))
    }
}

impl Sources {
    /// Gives a term's parent to the earlier lessons of its concept, or theirs to it if it has none. Every lesson carries
    /// the parent, so that forgetting one does not lose it.
    pub(super) fn put_under(&mut self, store: &Store, term: &mut Term) -> Result<()> {
        if term.parent.is_some() {
            self.settings.edits.parents.remove(&term.iri);
        }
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

/// A change to a concept.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Edit {
    /// Give it this name. The old one remains as a synonym, so saved searches keep their meaning.
    Rename(String),
    /// Put it under this concept, and under no other.
    Move(String),
    /// Put it under none.
    #[serde(rename = "top")]
    MoveToTop,
    /// Make its examples, its subclasses and its name those of this concept. Its rejections go.
    Merge(String),
}

impl KnowledgeBase {
    /// Changes a concept without touching the domain ontology, and tells what it did. That can be undone.
    pub fn edit(&self, concept: &str, edit: &Edit, setup: &Setup) -> Result<String> {
        self.change(setup, |store, sources| {
            let domain = sources.domain(&sources.base_concepts())?;
            let id = domain.require(concept)?;
            let term = term_for(&domain, domain.name(id))?;
            let edits = &mut sources.settings.edits;
            let doing = match edit {
                Edit::Rename(name) => {
                    if domain.find_any_form(name).is_some_and(|other| other != id) {
                        return Err(Error::NameTaken(name.clone()));
                    }
                    term_for(&domain, name)?;
                    edits.synonyms.insert(term.name.clone(), term.iri.clone());
                    edits.names.insert(term.iri, name.trim().to_owned());
                    format!("renaming {} to {}", term.name, name.trim())
                }
                Edit::Move(parent) => {
                    let parent = parent_for(&domain, &term, parent)?;
                    let doing = format!("putting {} under {}", term.name, parent.name);
                    edits.parents.insert(term.iri, Some(parent));
                    doing
                }
                Edit::MoveToTop => {
                    edits.parents.insert(term.iri, None);
                    format!("putting {} at the top", term.name)
                }
                Edit::Merge(other) => {
                    let into = domain.require(other)?;
                    let other = term_for(&domain, other).map(|_| lineage(&domain, into))?;
                    let refuse = |why| Err(Error::Merge { concept: term.name.clone(), other: other.name.clone(), why });
                    let is_written = |ontology: &crate::logic::Ontology| {
                        crate::knowledge::ontology::vocabulary::iris(&mut ontology.axioms().iter())
                            .iter()
                            .any(|iri| **iri == *term.iri)
                    };
                    if domain.is_a(into, id) {
                        return refuse("that is the same concept, or lies below it");
                    } else if !term.iri.starts_with(TAUGHT) || sources.ontologies.iter().any(is_written) {
                        return refuse(
                            "the ontology or a saved scene names it. Merge the other way round, or change that first",
                        );
                    }
                    edits.merge(&term, &other);
                    for example in sources
                        .examples
                        .iter()
                        .filter(|example| example.terms.iter().any(|stored| stored.replaced(&term, &other) != *stored))
                    {
                        // What is no lighthouse may well be a building.
                        let is_void = example.role == Role::Rejected && example.terms[0].iri == term.iri;
                        forget::relabel(store, example, |stored| (!is_void).then(|| stored.replaced(&term, &other)))?;
                    }
                    format!("merging {} into {}", term.name, other.name)
                }
            };
            if matches!(edit, Edit::Move(_) | Edit::MoveToTop) {
                check_moved(sources, &domain.concept(id).iri)?;
            }
            sources.doing = Some(doing.clone());
            Ok(doing)
        })
    }
}

/// Refuses a move that has left a concept under another parent too, because a definition puts it there.
fn check_moved(sources: &Sources, iri: &str) -> Result<()> {
    let domain = sources.domain(&sources.base_concepts())?;
    let Some(moved) = domain.by_iri(iri) else { return Ok(()) };
    let parent = sources.settings.edits.parents[iri].as_ref().and_then(|parent| domain.resolve(parent));
    match domain.concept(moved).parents.iter().find(|&&other| Some(other) != parent) {
        Some(&other) => Err(Error::Defined { concept: domain.name(moved).into(), parent: domain.name(other).into() }),
        None => Ok(()),
    }
}
