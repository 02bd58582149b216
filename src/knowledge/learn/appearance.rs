//! Fits the appearance scorer, and grades the samples with it.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::layer::{Exemplar, grade_of, grade_weight};
use super::samples::{Sample, Samples};
use super::scorer::{Likeness, Row, Scorer, probe_shares, unit_rows};
use super::study::{Effort, Studied};
use super::{detectors, probe, subspace};

const FOLDS: usize = 3;
/// Rare concepts settle last. The folds only show how the probe errs, so they can stop sooner.
const STEPS: usize = 70;
const FOLD_STEPS: usize = 24;

/// `earlier` with what the samples add. `meanings` are as for [`Samples::new`].
pub fn fit(
    earlier: &Scorer,
    exemplars: &[Exemplar],
    samples: &Samples,
    meanings: &[Vec<Vec<usize>>],
    effort: Effort,
) -> Scorer {
    let mut scorer = earlier.clone();
    let concepts = Vec::from_iter(
        samples.shown().into_iter().chain(earlier.probe.iter().map(|row| row.concept)).collect::<BTreeSet<_>>(),
    );
    if effort == Effort::Train && concepts.len() >= 2 {
        let count = samples.lineages.len();
        let rehearsal =
            samples.rehearsal(|own| probe_shares(&earlier.probe, &unit_rows(own, earlier.width), None, count));
        scorer.probe = probe::fit(
            samples.own().iter().chain(&rehearsal),
            &concepts,
            &earlier.probe,
            earlier.width,
            STEPS,
            samples.has_twins,
        );
        if earlier.probe.is_empty() {
            scorer.subspace = subspace::fit(samples, earlier.width);
        }
        if let Some(subspace) = &mut scorer.subspace {
            subspace::add_means(subspace, samples);
        }
    }
    // A subspace that was fitted to these photos knows them all.
    if earlier.subspace.is_some() == scorer.subspace.is_some() {
        scorer.rounds.extend(detectors::fit(&scorer, earlier, samples, meanings, exemplars, effort));
    }
    scorer.untaught = if effort == Effort::Teach { earlier.rounds.len() } else { scorer.rounds.len() };
    scorer
}

/// What shares come to once they are graded and weighed.
fn graded(shares: Vec<f32>) -> Vec<f32> {
    shares.into_iter().map(|share| grade_of(share).map_or(0.0, grade_weight)).collect()
}

/// The weight of each concept's grade, for each own sample.
pub fn grade(scorer: &Scorer, samples: &Samples) -> Vec<Vec<f32>> {
    let photo = |studied: &Studied| {
        let (embeddings, areas) = studied.study.embeddings();
        scorer.shares(&embeddings, &areas, samples.lineages.len(), &[]).into_iter().map(graded)
    };
    samples.studied.par_iter().flat_map_iter(photo).collect()
}

/// Like [`grade`], but by probes that have not seen the sample's photo, so that they err as they will on new photos.
pub fn cross_validated(samples: &Samples, concepts: &[usize], width: usize) -> Vec<Vec<f32>> {
    let is_in = |sample: &Sample, fold| sample.example.unwrap_or(0) % FOLDS == fold;
    let probe = |fold| {
        probe::fit(
            samples.own().iter().filter(|sample| !is_in(sample, fold)),
            concepts,
            &[],
            width,
            FOLD_STEPS,
            samples.has_twins,
        )
    };
    let probes: Vec<Vec<Row>> = (0..FOLDS).map(probe).collect();
    let photo = |(example, studied): (usize, &Studied)| {
        let (embeddings, areas) = studied.study.embeddings();
        let rows = unit_rows(&embeddings, width);
        probe_shares(&probes[example % FOLDS], &rows, Some(&Likeness::new(&rows, &areas)), samples.lineages.len())
            .into_iter()
            .map(graded)
    };
    samples.studied.par_iter().enumerate().flat_map_iter(photo).collect()
}
