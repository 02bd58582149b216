//! Training: examples to a [`Layer`], on top of an earlier one.

mod appearances;
pub mod borrow;
mod cluster;
mod evidence;
mod exemplars;
mod fit;
mod fit_subspace;
mod hints;
mod labels;
mod layer;
mod lessons;
mod linear;
mod measurements;
mod optimise;
mod regression;
mod samples;
mod scorer;
mod subspace;
mod twins;

use std::collections::BTreeSet;

use rayon::prelude::*;

pub use appearances::Appearances;
pub use borrow::{LibraryPhoto, LibrarySampler};
pub use hints::{Contrast, Hints};
pub use labels::{base_of, concepts_for_label, definitions};
pub use layer::{GRADES, Layer, Learned, Token, Weighing, grade_of, grade_weight};
pub use measurements::{MeasuredExample, Measurements, TrainingMode};
pub use scorer::{Claim, Scorer};

use super::ontology::domain::Domain;
use crate::vector;
use layer::Weight;
use samples::{Sample, Samples, Target};

/// Changes whenever the same examples would give another layer, so that stored layers are made again.
pub const VERSION: u32 = 9;

/// What Unknown starts with, so that it beats a whole family of concepts whose appearance has no grade at all.
pub const UNKNOWN_PRIOR: f32 = 3.5;
/// Without appearance, the least that the lessons of a new concept weigh, as a share of all earlier examples. Beside
/// hundreds of photos, two regions would otherwise never be worth a label.
const NEW_CONCEPT_SHARE: f32 = 0.02;
/// The same for a concept that has been learned before.
const KNOWN_CONCEPT_SHARE: f32 = 0.005;

/// `base` with what the examples add. Equal input gives an equal layer.
pub fn extend(
    base: &Layer,
    domain: &Domain,
    measured: &[MeasuredExample],
    mode: TrainingMode,
    weighing: Weighing,
) -> Layer {
    let mut layer = Layer { weighing, ..base.clone() };
    let term_concepts = labels::enrol(&mut layer, domain, measured);
    let lineages = labels::lineages(&layer, domain);
    let mut samples = Samples::new(measured, &term_concepts, base, &lineages);
    let shown = samples.shown();
    let is_new = |concept: &usize| base.concepts.get(*concept).is_none_or(|learned| learned.photos == 0);
    let mut unfitted: BTreeSet<usize> = shown.iter().copied().filter(is_new).collect();

    match &base.scorer {
        Some(earlier) if mode == TrainingMode::Train => {
            let probed = earlier.probe.iter().map(|row| row.concept);
            let trainable: BTreeSet<usize> = shown.iter().copied().chain(probed).collect();
            if trainable.len() >= 2 {
                fit::fit(&mut layer, &mut samples, &trainable);
                unfitted.clear();
            }
        }
        None if weighing == Weighing::Learned => {
            if mode == TrainingMode::Teach {
                stress_lessons(&mut samples, &shown, &unfitted);
            }
            let mut contrasted = with_contrast(samples.clone(), &layer);
            fit::fit(&mut layer, &mut contrasted, &shown);
        }
        _ => {}
    }
    let resolved = layer.resolve(domain);
    if let Some((scorer, earlier)) = layer.scorer.as_mut().zip(base.scorer.as_ref()) {
        if earlier.probe.is_empty() && !scorer.probe.is_empty() {
            scorer.subspace = fit_subspace::fit(&samples, &scorer.probe, scorer.width);
        }
        // A subspace that was fitted to these photos knows them all.
        if earlier.subspace.is_some() == scorer.subspace.is_some() {
            let known = lessons::Earlier { scorer, exemplars: &base.exemplars, domain, concepts: &resolved };
            let transfers = known.learn(measured, &term_concepts, mode);
            scorer.stages.extend(Some(transfers).filter(|transfers| !transfers.is_empty()));
        }
        scorer.untaught = if mode == TrainingMode::Teach { earlier.stages.len() } else { scorer.stages.len() };
    }

    // From here on, neighbours have their true concept where the example gives one, and otherwise the likeliest.
    let concept = |(sample, guess): (&Sample, usize)| sample.concept().unwrap_or(guess);
    let concepts: Vec<usize> = samples.of_examples().iter().zip(guesses(&layer, &samples)).map(concept).collect();
    samples.relate(&concepts);
    layer.exemplars.extend(exemplars::pick(&samples, mode));
    layer.contexts.extend(labels::contexts(&layer, domain, &samples, &concepts));

    if weighing == Weighing::Fixed {
        layer.evidence = if base.weighing == Weighing::Fixed { base.evidence.clone() } else { Vec::new() };
        let observed: Vec<Weight> = layer.active().flat_map(|concept| evidence::observed(&samples, concept)).collect();
        layer.evidence.extend(observed);
        layer.evidence.sort_by_key(|weight| (weight.concept, weight.token));
        layer.evidence.dedup_by_key(|weight| (weight.concept, weight.token));
    } else if layer.scorer.is_some() {
        layer.evidence.extend(unfitted.iter().flat_map(|&concept| evidence::observed(&samples, concept)));
        layer.evidence.retain(|weight| weight.concept != 0);
        layer.evidence.push(Weight { concept: 0, token: Token::Prior, weight: UNKNOWN_PRIOR });
    }
    layer
}

/// The likeliest concept of each of the examples' samples, or 0 if nothing tells.
fn guesses(layer: &Layer, samples: &Samples) -> Vec<usize> {
    match &layer.scorer {
        Some(scorer) => {
            let of_photo = |measured: &MeasuredExample| {
                let shares = scorer.shares(&measured.measurements.appearances(), layer.concepts.len(), &|_| false);
                shares.into_iter().map(|shares| vector::argmax(shares).unwrap_or(0))
            };
            samples.measured.par_iter().flat_map_iter(of_photo).collect()
        }
        None if layer.weighing == Weighing::Learned => fit::guesses(layer, samples),
        None => vec![0; samples.of_examples().len()],
    }
}

fn stress_lessons(samples: &mut Samples, shown: &BTreeSet<usize>, new: &BTreeSet<usize>) {
    let example_samples = samples.of_examples().len();
    let earlier: f32 = samples.all[example_samples..].iter().map(Sample::weight).sum();
    for concept in shown {
        let mass: f32 = samples.of_examples().iter().map(|sample| sample.weight_of(*concept)).sum();
        let boost =
            (earlier * if new.contains(concept) { NEW_CONCEPT_SHARE } else { KNOWN_CONCEPT_SHARE } / mass).max(1.0);
        let targets = samples.all[..example_samples].iter_mut().flat_map(|sample| &mut sample.targets);
        for target in targets.filter(|target| target.concepts == [*concept]) {
            target.weight *= boost;
        }
    }
}

/// A lone concept has no other to differ from, so the rest of its photos stands for Unknown.
fn with_contrast<'a>(mut samples: Samples<'a>, layer: &Layer) -> Samples<'a> {
    if layer.active().count() == 2 {
        let weight = samples.of_examples().iter().map(Sample::weight).sum::<f32>() / samples.of_examples().len() as f32;
        let rest = samples.all.iter_mut().filter(|sample| sample.targets.is_empty());
        for sample in rest {
            sample.targets.push(Target { concepts: &[0], weight });
        }
    }
    samples
}
