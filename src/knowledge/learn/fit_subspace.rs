//! Fits the subspace of the training photos, and the threshold below which a segment is Unknown.

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::appearances::Appearances;
use super::cluster::thinned;
use super::linear::Row;
use super::measurements::MeasuredExample;
use super::regression::principal_axes;
use super::samples::Samples;
use super::subspace::Subspace;
use crate::analysis::Embedding;
use crate::analysis::similarity::unit_rows;

/// The subspace has this many dimensions, and is fitted only with so many photos.
const DIMENSIONS: usize = 96;
const LEAST_PHOTOS: usize = 150;
/// Each concept gives at most this many segments, or else common ones would fill it, and leave the rare ones
/// unfamiliar.
const SEGMENTS_A_CONCEPT: usize = 400;
/// The share of the segments of held-out training photos that may come out as unknown.
const FALSE_ALARMS: f32 = 0.0005;
/// The fewer the photos, the less of what is normal they show. The threshold goes down by this, divided by the square
/// root of their number.
const CAUTION: f32 = 25.0;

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
