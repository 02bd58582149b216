//! Fits the appearance scorer, and grades the samples with it.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::layer::{Layer, grade_of, grade_weight};
use super::samples::{Sample, Samples};
use super::scorer::{Scorer, probe_shares};
use super::{Effort, probe, prototypes};

/// A concept joins the probe once it has examples in this many photos.
const MANY_PHOTOS: usize = 8;
const FOLDS: usize = 3;
/// Rare concepts settle last. The folds only show how the probe errs, so they can stop sooner.
const STEPS: usize = 70;
const FOLD_STEPS: usize = 24;

/// `scorer` with what the samples add. `meanings` are as for [`Samples::new`].
pub fn fit(
    mut scorer: Scorer,
    layer: &Layer,
    samples: &Samples,
    meanings: &[Vec<Vec<usize>>],
    effort: Effort,
) -> Scorer {
    if scorer.centre.is_empty() {
        scorer.centre = prototypes::centre(samples, layer.concepts.len());
    }
    if effort == Effort::Teach {
        let taught = prototypes::fit(&scorer, samples, meanings, &layer.exemplars, |_| true);
        scorer.prototypes.extend(taught);
        return scorer;
    }
    let has_prototype = |concept: &usize| scorer.prototypes.iter().any(|prototype| prototype.concepts == [*concept]);
    let many: Vec<usize> = layer
        .active()
        .filter(|concept| layer.concepts[*concept].photos >= MANY_PHOTOS && !has_prototype(concept))
        .collect();
    if many.len() >= 2 {
        let first = scorer.probe.is_empty();
        let rehearsal = samples.rehearsal(|look| probe_shares(&scorer.probe, &look.unit(), layer.concepts.len()));
        scorer.probe = probe::fit(samples.own().iter().chain(&rehearsal), &many, &scorer.probe, STEPS);
        scorer.means.extend(prototypes::means(&scorer, samples));
        if first {
            scorer.subspace = probe::subspace(&scorer, samples);
        }
    }
    let unprobed = |concepts: &[usize]| !scorer.probe.iter().any(|row| concepts.contains(&row.concept));
    let mut few = prototypes::fit(&scorer, samples, meanings, &layer.exemplars, unprobed);
    if !scorer.probe.is_empty() {
        prototypes::restrain(&scorer, samples, &mut few);
    }
    scorer.prototypes.extend(few);
    scorer
}

/// What shares come to once they are graded and weighed.
fn graded(shares: Vec<f32>) -> Vec<f32> {
    shares.into_iter().map(|share| grade_of(share).map_or(0.0, grade_weight)).collect()
}

/// The weight of each concept's grade, for each own sample.
pub fn grade(scorer: &Scorer, samples: &Samples, concepts: usize) -> Vec<Vec<f32>> {
    let photo = |example: usize| {
        let looks: Vec<_> = samples.of(example).iter().filter_map(|sample| sample.embedding).collect();
        scorer.shares(&looks, &samples.studied[example].analysis.map.areas(), concepts).into_iter().map(graded)
    };
    (0..samples.studied.len()).into_par_iter().flat_map_iter(photo).collect()
}

/// Like [`grade`], but by probes that have not seen the sample's photo, so that they err as they will on new photos.
pub fn cross_validated(samples: &Samples, probed: &BTreeSet<usize>, concepts: usize) -> Vec<Vec<f32>> {
    let fold = |sample: &Sample| sample.example.unwrap_or(0) % FOLDS;
    let probed: Vec<usize> = probed.iter().copied().collect();
    let probe =
        |held_out| probe::fit(samples.own().iter().filter(|sample| fold(sample) != held_out), &probed, &[], FOLD_STEPS);
    let probes: Vec<_> = (0..FOLDS).map(probe).collect();
    let unit = |sample: &Sample| sample.embedding.map(|look| look.unit()).unwrap_or_default();
    samples
        .own()
        .par_iter()
        .map(|sample| graded(probe_shares(&probes[fold(sample)], &unit(sample), concepts)))
        .collect()
}
