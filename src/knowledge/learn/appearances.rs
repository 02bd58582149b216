//! What the scorer reads of a photo's segments.

use crate::analysis::{Analysis, Embedding};

/// The segments of one photo, as the scorer sees them.
pub struct Appearances<'a> {
    /// Empty without the network.
    pub embeddings: Vec<&'a Embedding>,
    pub areas: Vec<u32>,
    pub colours: Vec<[u8; 3]>,
}

impl<'a> Appearances<'a> {
    pub fn of(analysis: &'a Analysis) -> Self {
        Self {
            embeddings: analysis.segments.iter().filter_map(|segment| segment.embedding.as_ref()).collect(),
            areas: analysis.map.areas(),
            colours: analysis.segments.iter().map(|segment| segment.colour).collect(),
        }
    }
}
