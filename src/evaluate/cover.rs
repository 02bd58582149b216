//! Cover against the truth, photo by photo.

use std::collections::BTreeMap;

use serde::Serialize;

use super::labels::{Labels, Pixels};
use crate::annotate::Annotation;
use crate::rounding::rounded;

/// An interval is judged where the true or the given share is at least this. The others are too easy.
const JUDGED: f64 = 0.01;

/// How near cover is to the truth, within the labelled pixels.
#[derive(Clone, Debug, Default, Serialize)]
pub struct CoverError {
    /// The mean absolute error of a label's share, in points.
    pub error: f64,
    /// The same for the share of the pixels that were given the label.
    pub error_of_masks: f64,
    /// How many of the 90 % intervals hold the truth, in percent.
    pub within_interval: f64,
}

/// The sums of the two errors, the intervals that hold, and those judged.
pub type Sums = [f64; 4];

/// `pixels` compares a photo's mask, and `within` is its annotation within the labelled pixels.
pub fn compare(labels: &Labels, pixels: &Pixels, within: &Annotation) -> Sums {
    let all = pixels.values().sum::<u64>() as f64;
    let mut shares = BTreeMap::<usize, [f64; 4]>::new();
    for (&(truth, given), &count) in pixels {
        shares.entry(truth).or_default()[0] += count as f64 / all;
        shares.entry(given).or_default()[1] += count as f64 / all;
    }
    for estimate in &within.shares {
        let [_, _, share, margin] = shares.entry(labels.of(estimate.concept, &[])).or_default();
        *share += f64::from(estimate.share);
        *margin = margin.hypot(estimate.margin.into());
    }
    let add = |[error, of_masks, held, judged]: Sums, [truth, masked, share, margin]: [f64; 4]| {
        let off = (share - truth).abs();
        let counts = truth.max(share) >= JUDGED;
        [
            error + off,
            of_masks + (masked - truth).abs(),
            held + f64::from(counts && off <= margin),
            judged + f64::from(counts),
        ]
    };
    shares.into_values().fold([0.0; 4], add)
}

impl CoverError {
    /// `shares` is the number of photos times that of labels.
    pub(super) fn new([error, of_masks, held, judged]: Sums, shares: usize) -> Self {
        let percent = |part: f64, whole: f64| rounded(100.0 * part / whole.max(1.0), 3);
        Self {
            error: percent(error, shares as f64),
            error_of_masks: percent(of_masks, shares as f64),
            within_interval: percent(held, judged),
        }
    }
}
