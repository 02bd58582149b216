//! What is Unknown: a rival of all concepts, whose logit rises as a photo leaves the subspace of the training photos.
//! This is virtual-logit matching (Wang et al., CVPR 2022), with one logit for the whole photo. So a sure zebra on a
//! meadow is an animal, though no zebra was learned, and a bookshelf is Unknown, though it looks most like a building.

use nalgebra::DMatrix;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cluster::thinned;
use super::measurements::MeasuredExample;
use super::regression::principal_axes;
use super::samples::Samples;
use super::scorer::{Appearances, Row, products, scores};
use crate::analysis::Embedding;
use crate::analysis::similarity::unit_rows;
use crate::vector;

/// The subspace has this many dimensions, and is fitted only with so many photos.
const DIMENSIONS: usize = 96;
const LEAST_PHOTOS: usize = 150;
/// Each concept has so many segments in it, or else common ones would fill it, and leave the rare ones unfamiliar.
const SEGMENTS_A_CONCEPT: usize = 400;
/// What a photo's familiarity, from 0 to 1, counts for in logits.
const FAMILIARITY_WEIGHT: f32 = 20.0;
/// The share of the segments of held-out training photos that may come out as unknown.
const FALSE_ALARMS: f32 = 0.0005;
/// The fewer the photos, the less of what is normal they show. The threshold goes down by this over their root.
const CAUTION: f32 = 25.0;
/// The shortfall in logits that makes Unknown e times as likely. It is small, so that Unknown takes no share of the
/// segments that it does not win.
const RAMP: f32 = 0.25;

/// Where the training photos lie.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subspace {
    /// The mean embedding, from which directions are taken.
    centre: Vec<f32>,
    /// The directions in which the photos vary: orthonormal vectors, one after another.
    basis: Vec<f32>,
    /// The support below which a segment is unknown.
    threshold: f32,
}

impl Subspace {
    /// Unknown's share of each segment of one photo, given their unit vectors as `rows`.
    pub fn unknown_shares(&self, probe: &[Row], rows: &DMatrix<f32>, areas: &[u32]) -> Vec<f32> {
        let supports = self.supports(probe, rows, areas).into_iter();
        supports.map(|support| vector::sigmoid((self.threshold - support) / RAMP)).collect()
    }

    /// How much speaks for each segment's being any concept: the probe's logits, and the photo's familiarity.
    fn supports(&self, probe: &[Row], rows: &DMatrix<f32>, areas: &[u32]) -> Vec<f32> {
        let familiarity = FAMILIARITY_WEIGHT * self.familiarity(rows, areas);
        let logits = scores(rows, probe.iter().map(|row| &row.score));
        let support = |segment: usize| {
            let mut logits = Vec::from_iter(logits.row(segment).iter().copied());
            // Adding the same to every logit means nothing.
            let mean = logits.iter().sum::<f32>() / logits.len().max(1) as f32;
            vector::softmax(&mut logits) - mean + familiarity
        };
        (0..rows.nrows()).map(support).collect()
    }

    /// How much of a segment's direction from the centre lies within the subspace, on average over the more familiar
    /// half of the photo. The other half may be its subject.
    fn familiarity(&self, rows: &DMatrix<f32>, areas: &[u32]) -> f32 {
        let mut centred = rows.clone();
        for (mut column, &centre) in centred.column_iter_mut().zip(&self.centre) {
            column.add_scalar_mut(-centre);
        }
        let squared_lengths = |rows: &DMatrix<f32>| rows.component_mul(rows).column_sum();
        let inside = squared_lengths(&products(&centred, &self.basis));
        let shares = inside.zip_map(&squared_lengths(&centred), |inside, whole| (inside / whole.max(1e-6)).sqrt());
        let mut ranked: Vec<(f32, u32)> = shares.iter().copied().zip(areas.iter().copied()).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let half = areas.iter().sum::<u32>() as f32 / 2.0;
        let mut left = half;
        let mut sum = 0.0;
        for (share, area) in ranked {
            let counted = left.min(area as f32);
            sum += share * counted;
            left -= counted;
        }
        sum / half
    }
}

/// Finds the subspace in two thirds of the photos, and the threshold in the others.
pub fn fit(samples: &Samples, probe: &[Row], width: usize) -> Option<Subspace> {
    let photos = samples.measured.len();
    if photos < LEAST_PHOTOS {
        return None;
    }
    let mut by_concept = vec![Vec::new(); samples.lineages.len()];
    for sample in (0..photos).filter(|photo| photo % 3 != 0).flat_map(|photo| samples.of(photo)) {
        by_concept[sample.concept().unwrap_or(0)].extend(sample.embedding);
    }
    let embeddings = by_concept.into_iter().flat_map(|all| thinned(all, SEGMENTS_A_CONCEPT));
    let units: Vec<f32> = embeddings.flat_map(Embedding::unit).collect();
    let mut directions = DMatrix::from_vec(width, units.len() / width, units);
    let centre = directions.column_mean();
    for mut direction in directions.column_iter_mut() {
        direction -= &centre;
    }
    let (axes, _) = principal_axes(&directions);
    let basis = axes.as_slice()[..DIMENSIONS * width].to_vec();
    let subspace = Subspace { centre: centre.as_slice().to_vec(), basis, threshold: 0.0 };

    let supports = |measured: &MeasuredExample| {
        let Appearances { embeddings, areas, .. } = measured.measurements.appearances();
        subspace.supports(probe, &unit_rows(&embeddings, width), &areas)
    };
    let mut held_out: Vec<f32> = samples.measured.par_iter().step_by(3).flat_map_iter(supports).collect();
    held_out.sort_by(f32::total_cmp);
    let threshold = held_out[(FALSE_ALARMS * held_out.len() as f32) as usize] - CAUTION / (photos as f32).sqrt();
    Some(Subspace { threshold, ..subspace })
}
