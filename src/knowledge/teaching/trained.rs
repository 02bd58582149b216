//! What `train` reports, for a dataset or a backup.

use std::collections::BTreeSet;

/// What training did.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Trained {
    /// Photos that gave new examples, or new labels.
    pub added: usize,
    /// Photos whose labels were all known already.
    pub known: usize,
    /// Photos with no labelled pixel.
    pub unlabelled: usize,
    /// Shapes that cover no pixel, such as points and lines.
    pub empty_shapes: usize,
    /// What else of the datasets was passed over, in sentences.
    pub notes: Vec<String>,
    /// The concepts that the photos show.
    pub concepts: BTreeSet<String>,
}
