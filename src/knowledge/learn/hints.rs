//! What a lesson took from the library and from its words. It is stored with the lesson, which so always teaches the same.
//!
//! These are samples, and never fitted weights, so a better learner can use them too.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::analysis::Embedding;
use crate::vector::{self, dot};
use crate::words::Zone;

/// The first byte of the stored form. Version 1 had none, and began with `is_outline`, as 0 or 1.
const VERSION: u8 = 2;

/// An example's context. Users keep it, so a change of its form needs a new [`VERSION`], and a way from the old one.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Hints {
    /// Whether the user drew the outline. What lies outside it is then not meant.
    pub is_outline: bool,
    /// For a dataset's photo, the IRIs of the dataset's labels that lie below another of them.
    pub finer: BTreeSet<String>,
    /// The name of the space of the embeddings below.
    pub space: String,
    /// The version of the analysis that was current when they were taken, or 0 if that is not known.
    pub analysis_version: u32,
    /// What the lesson's text describes.
    pub words: Option<Contrast>,
    /// Zones of the library that look somewhat like the example, each with the share of the library that it stands for.
    pub library: Vec<(Embedding, f32)>,
}

/// Zones that show what some words describe, and some like them that do not.
#[derive(Clone, Serialize, Deserialize)]
pub struct Contrast {
    pub positives: Vec<Embedding>,
    pub negatives: Vec<Embedding>,
}

impl Hints {
    /// Reads the stored form of any version; `None` if it is damaged.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [] => Some(Self::default()),
            [0 | 1, ..] => postcard::from_bytes::<Version1>(bytes).ok().map(Version1::upgraded),
            [VERSION, rest @ ..] => postcard::from_bytes(rest).ok(),
            _ => None,
        }
    }

    /// [`Hints::is_outline`] of a stored form, without reading the samples.
    pub fn is_outline(bytes: &[u8]) -> bool {
        matches!(bytes, [1, ..] | [VERSION, 1, ..])
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_extend(self, vec![VERSION]).expect("our types serialise")
    }
}

/// Hints as release 0.2 stored them.
#[derive(Deserialize)]
struct Version1 {
    is_outline: bool,
    space: String,
    /// Weights by which what the lesson's text describes scores about 1, and other things about 0.
    text_weights: Option<Vec<f32>>,
    /// What the library held that is like a rejected part. That may be the concept itself, so it is not used.
    _look_alikes: Vec<(Embedding, f32)>,
    finer: BTreeSet<String>,
}

impl Version1 {
    /// How many pairs of samples stand for its weights.
    const PAIRS: usize = 40;
    /// The weights held from a score of 0.4 on. A fit draws its line there if the samples that fit have this score.
    const FITTING_SCORE: f32 = 0.7;

    fn upgraded(self) -> Hints {
        let Self { is_outline, space, text_weights, finer, .. } = self;
        Hints { is_outline, finer, space, words: text_weights.map(Self::samples_for), ..Hints::default() }
    }

    /// Samples from which a regression finds the same weights again: the shipped zones that score highest, each turned
    /// along the weights until it fits, and until it scores 0.
    fn samples_for(mut weights: Vec<f32>) -> Contrast {
        let fitting_cosine = (Self::FITTING_SCORE / dot(&weights, &weights).sqrt()).min(1.0);
        vector::normalise(&mut weights);
        let mut zones: Vec<Vec<f32>> = Zone::shipped().iter().map(|zone| zone.embedding.unit()).collect();
        zones.sort_by(|a, b| dot(b, &weights).total_cmp(&dot(a, &weights)));
        let turned = |zone: &Vec<f32>, cosine: f32| {
            let mut sample = zone.clone();
            vector::add_scaled(&mut sample, -dot(zone, &weights), &weights);
            vector::normalise(&mut sample);
            vector::scale(&mut sample, (1.0 - cosine * cosine).sqrt());
            vector::add_scaled(&mut sample, cosine, &weights);
            Embedding::of(&sample)
        };
        let samples = |cosine| zones.iter().take(Self::PAIRS).map(|zone| turned(zone, cosine)).collect();
        Contrast { positives: samples(fitting_cosine), negatives: samples(0.0) }
    }
}
