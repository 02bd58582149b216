//! What a time series needs of one photo or plot.

use chrono::NaiveDateTime;

use crate::annotate::{Greenness, Share};
use crate::knowledge::ConceptId;

/// What is kept of one photo and plot.
pub(super) struct Frame {
    pub(super) photo: String,
    /// Empty for the whole photo.
    pub(super) plot: String,
    pub(super) taken: Option<NaiveDateTime>,
    pub(super) trusted: bool,
    pub(super) conditions: Vec<ConceptId>,
    pub(super) shares: Vec<Share>,
    pub(super) greenness: Greenness,
}

impl Frame {
    pub(super) fn share_of(&self, concept: ConceptId) -> Share {
        let found = self.shares.iter().find(|share| share.concept == concept);
        found.copied().unwrap_or(Share { concept, share: 0.0, margin: 0.0 })
    }
}
