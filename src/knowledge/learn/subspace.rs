//! Fits the subspace of familiar embeddings, which decides what is Unknown.

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::cluster::thinned;
use super::probe::principal_axes;
use super::samples::{Sample, Samples};
use super::scorer::{Subspace, unit_rows};
use super::study::Studied;
use crate::vector;

/// The subspace has this many dimensions, and is fitted only with so many photos.
const DIMENSIONS: usize = 96;
const LEAST_PHOTOS: usize = 150;
/// The share of the segments of held-out training photos that may come out as unknown.
const FALSE_ALARMS: f32 = 0.001;
/// The fewer the photos, the less of what is normal they show. The threshold goes down by this over their number.
const CAUTION: f32 = 12.0;
/// Users' photos vary more than any dataset's, so the threshold is at most this part of the median.
const LENIENCE: f32 = 0.775;

/// The weighted mean of the own samples' embeddings.
fn mean(samples: &Samples, width: usize, weight: impl Fn(&Sample) -> f32) -> Vec<f32> {
    let (mut sum, mut total) = (vec![0.0; width], 1e-12);
    for (sample, weight) in samples.own().iter().map(|sample| (sample, weight(sample))) {
        if let Some(embedding) = sample.embedding.filter(|_| weight > 0.0) {
            vector::add_scaled(&mut sum, weight, &embedding.unit());
            total += weight;
        }
    }
    vector::scale(&mut sum, 1.0 / total);
    sum
}

/// Finds the subspace in two thirds of the photos, and the threshold in the others.
pub fn fit(samples: &Samples, width: usize) -> Option<Subspace> {
    let photos = samples.studied.len();
    if photos < LEAST_PHOTOS {
        return None;
    }
    // Each concept counts towards the centre by the root of its number of segments.
    let mut counts = vec![0.0f32; samples.lineages.len()];
    for sample in samples.own() {
        counts[sample.concept().unwrap_or(0)] += 1.0;
    }
    let centre = mean(samples, width, |sample| counts[sample.concept().unwrap_or(0)].sqrt().recip());
    let mut subspace = Subspace { centre, basis: Vec::new(), threshold: 0.0, means: Vec::new() };

    let fitted: Vec<&Sample> = (0..photos).filter(|photo| photo % 3 != 0).flat_map(|photo| samples.of(photo)).collect();
    let embeddings = thinned(fitted, 30_000).filter_map(|sample| sample.embedding);
    let directions: Vec<f32> = embeddings.flat_map(|embedding| subspace.centred(embedding.unit())).collect();
    let (axes, _) = principal_axes(&DMatrix::from_vec(width, directions.len() / width, directions));
    subspace.basis = axes.as_slice()[..DIMENSIONS * width].to_vec();

    let familiarities = |studied: &Studied| {
        let (embeddings, areas) = studied.study.embeddings();
        subspace.familiarities(&unit_rows(&embeddings, width), &areas)
    };
    let mut held_out: Vec<f32> = samples.studied.par_iter().step_by(3).flat_map_iter(familiarities).collect();
    held_out.sort_by(f32::total_cmp);
    subspace.threshold = held_out[(FALSE_ALARMS * held_out.len() as f32) as usize] - CAUTION / photos as f32;
    subspace.threshold = subspace.threshold.min(LENIENCE * held_out[held_out.len() / 2]);
    Some(subspace)
}

/// Adds the mean of each concept that the examples show.
pub fn add_means(subspace: &mut Subspace, samples: &Samples) {
    for concept in samples.shown() {
        if samples.own().iter().any(|sample| sample.weight_of(concept) > 0.0) {
            let mean = mean(samples, subspace.centre.len(), |sample| sample.weight_of(concept));
            subspace.means.push((concept, subspace.centred(mean)));
        }
    }
}
