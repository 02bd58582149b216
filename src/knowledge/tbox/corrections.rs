//! What the user said of one photo. There it holds as it was drawn.

use crate::knowledge::ontology::domain::ConceptId;
use crate::knowledge::storage::example::Example;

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
