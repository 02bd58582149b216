//! What a lesson took from the library and from its name. It is stored with the lesson, which so always teaches the same.

use serde::{Deserialize, Serialize};

use crate::analysis::Embedding;
use crate::knowledge::example::Example;

/// An example's context. Users keep it, so a change of its form needs a migration.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Hints {
    /// Whether the user drew the outline. What lies outside it is then not meant.
    pub is_outline: bool,
    /// The name of the space of the vectors below.
    pub space: String,
    /// Weights by which what the lesson's text describes scores about 1, and other things about 0.
    pub named: Option<Vec<f32>>,
    /// What the library holds that is like a rejected part, with weights that sum to 1.
    pub kin: Vec<(Embedding, f32)>,
    /// For a dataset's photo, the IRIs of the dataset's labels that lie below another of them.
    pub finer: std::collections::BTreeSet<String>,
}

impl Hints {
    pub fn of(example: &Example) -> Self {
        postcard::from_bytes(&example.context).unwrap_or_default()
    }

    /// An example's hints, unless they are from another space.
    pub fn within(example: &Example, space: &str) -> Self {
        Some(Self::of(example)).filter(|hints| hints.space == space).unwrap_or_default()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("our types serialise")
    }
}
