//! What the user said of one photo. There it holds as it was drawn.

use super::Knowledge;
use crate::knowledge::learn::{self, Hints};
use crate::knowledge::ontology::domain::{ConceptId, Term};
use crate::knowledge::storage::example::{Example, Role};
use crate::photo::ContentId;

/// A lesson, or a dataset's photo.
#[derive(Clone)]
pub(crate) struct Correction {
    pub example: Example,
    /// One for each term of the example, unless the domain has lost that.
    pub labels: Vec<Option<ResolvedLabel>>,
    /// Whether the user drew a lesson's outline, so that it does not spread over the rest of the photo.
    pub is_outline: bool,
}

/// A label of an example, resolved against the domain and the learned concepts.
#[derive(Clone)]
pub(crate) struct ResolvedLabel {
    pub concept: ConceptId,
    /// The candidates that it speaks for, or against.
    pub candidates: Vec<usize>,
    /// Whether lessons are all that is known of its concept.
    pub is_only_taught: bool,
}

impl Correction {
    /// The candidates of all its labels.
    pub fn candidates(&self) -> impl Iterator<Item = usize> {
        self.labels.iter().flatten().flat_map(|resolved| resolved.candidates.iter().copied())
    }
}

impl Knowledge {
    pub(super) fn gather_corrections(&self, examples: Vec<Example>) -> Vec<Correction> {
        let labels: Vec<ConceptId> = self.labels().collect();
        let mut lessons = vec![0; self.domain.concepts().len()];
        for example in examples.iter().filter(|example| example.role == Role::Taught) {
            lessons[self.domain.resolve(&example.terms[0]).unwrap_or(ConceptId::UNKNOWN).index()] += 1;
        }
        let resolve = |term: &Term| {
            let concept = self.domain.resolve(term)?;
            let resolved = learn::concepts_for_label(&self.domain, concept, &labels);
            let candidates: Vec<usize> = (0..labels.len()).filter(|&label| resolved.contains(&labels[label])).collect();
            let photos = |&candidate: &usize| self.layer.concepts[self.candidates[candidate].learned].photos;
            let is_only_taught = candidates.iter().map(photos).sum::<usize>() <= lessons[concept.index()];
            Some(ResolvedLabel { concept, candidates, is_only_taught })
        };
        let correction = |example: Example| Correction {
            labels: example.terms.iter().map(resolve).collect(),
            is_outline: Hints::is_outline(&example.context),
            example,
        };
        examples.into_iter().filter(|example| example.photo.is_some()).map(correction).collect()
    }

    /// What the user said of a photo, oldest first.
    pub(crate) fn corrections(&self, photo: ContentId, aliases: &[ContentId]) -> Vec<&Correction> {
        self.corrections.iter().filter(|correction| correction.example.is_on(photo, aliases)).collect()
    }
}
