//! What is Unknown: a rival of all concepts, whose logit rises as a photo leaves the subspace of the training photos.
//! This is virtual-logit matching (Wang et al., CVPR 2022), with one logit for the whole photo. So a sure zebra on a
//! meadow is an animal, though no zebra was learned, and a bookshelf is Unknown, though it looks most like a building.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::linear::{Row, products, scores};
use crate::vector;

/// What a photo's familiarity, from 0 to 1, counts for in logits.
const FAMILIARITY_WEIGHT: f32 = 20.0;
/// The shortfall in logits that makes Unknown e times as likely. It is small, so that Unknown takes no share of the
/// segments that it does not win.
const RAMP: f32 = 0.25;

/// Where the training photos lie.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subspace {
    /// The mean embedding, from which directions are taken.
    pub(super) centre: Vec<f32>,
    /// The directions in which the photos vary: orthonormal vectors, one after another.
    pub(super) basis: Vec<f32>,
    /// The support below which a segment is unknown.
    pub(super) threshold: f32,
}

impl Subspace {
    /// Unknown's share of each segment of one photo, given their unit vectors as `rows`.
    pub fn unknown_shares(&self, probe: &[Row], rows: &DMatrix<f32>, areas: &[u32]) -> Vec<f32> {
        let supports = self.supports(probe, rows, areas).into_iter();
        supports.map(|support| vector::sigmoid((self.threshold - support) / RAMP)).collect()
    }

    /// How much speaks for each segment's being any concept: the probe's logits, and the photo's familiarity.
    pub(super) fn supports(&self, probe: &[Row], rows: &DMatrix<f32>, areas: &[u32]) -> Vec<f32> {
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
