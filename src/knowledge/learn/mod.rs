//! Training: examples to a [`Layer`], on top of an earlier one.

mod appearance;
mod cluster;
mod detectors;
mod evidence;
mod exemplars;
mod hints;
mod labels;
mod layer;
pub mod naming;
mod optimise;
mod probe;
mod samples;
mod scorer;
mod study;
mod subspace;
mod svm;

use std::collections::BTreeSet;

pub use hints::Hints;
pub use labels::{base_of, definitions, meant_by};
pub use layer::{GRADES, Layer, Token, Weighing, grade_of, grade_weight};
pub use naming::{Surroundings, Zone};
pub use scorer::Effect;
pub use study::{Effort, Studied, Study};

use super::domain::Domain;
use evidence::{Restraint, Table};
use layer::Weight;
use samples::{Sample, Samples, Target};

/// Changes whenever the same examples would give another layer, so that stored layers are made again.
pub const VERSION: u32 = 5;

/// Evidence is weighed against appearance only with this many photos, for that needs photos the probe has not seen.
const STACKING_PHOTOS: usize = 60;
/// A concept takes part in that only with this many, or the folds could not score it fairly.
const FOLDED_PHOTOS: usize = 8;
/// With appearance, little other evidence still tells anything.
const WITH_APPEARANCE: Restraint = Restraint { penalty: 6.0, pieces: 25 };
const CLASSIC: Restraint = Restraint { penalty: 0.25, pieces: 200 };
/// What Unknown starts with, so that it beats a concept whose appearance has no grade at all.
const UNKNOWN_PRIOR: f32 = 0.7;
/// Without appearance, the least that a lesson weighs, as a share of all earlier examples: for a new concept, and for an
/// old one. Beside hundreds of photos, two regions would otherwise never be worth a label.
const LESSON_SHARES: (f32, f32) = (0.02, 0.005);

/// `base` with what the examples add. Equal input gives an equal layer.
pub fn extend(base: &Layer, domain: &Domain, studied: &[Studied], effort: Effort, weighing: Weighing) -> Layer {
    let mut layer = Layer { weighing, ..base.clone() };
    let meanings = labels::enrol(&mut layer, domain, studied);
    let lineages = labels::lineages(&layer, domain);
    let mut samples = Samples::new(studied, &meanings, base, &lineages);
    let shown = samples.shown();
    let is_new = |concept: &usize| base.concepts.get(*concept).is_none_or(|learned| learned.photos == 0);
    let mut new: BTreeSet<usize> = shown.iter().copied().filter(is_new).collect();

    layer.scorer =
        base.scorer.as_ref().map(|scorer| appearance::fit(scorer, &base.exemplars, &samples, &meanings, effort));
    let mut table = Table::of(&layer);
    match (weighing, &layer.scorer) {
        (Weighing::Learned, None) => {
            if effort == Effort::Teach {
                stress_lessons(&mut samples, &shown, &new);
            }
            table = table.fit(&mut with_contrast(samples.clone(), &layer), &[], &shown, CLASSIC);
        }
        (Weighing::Learned, Some(scorer))
            if effort == Effort::Train && base.exemplars.is_empty() && studied.len() >= STACKING_PHOTOS =>
        {
            let probed = scorer.probe.iter().map(|row| row.concept);
            let probed: BTreeSet<usize> =
                probed.filter(|&concept| layer.concepts[concept].photos >= FOLDED_PHOTOS).collect();
            if probed.len() >= 2 {
                table = stack(&table, samples.clone(), &probed, scorer.width);
                new = &new - &probed;
            }
        }
        _ => {}
    }

    // From here on, neighbours have their true concept where the example gives one, and otherwise the likeliest.
    let grades = layer.scorer.as_ref().map(|scorer| appearance::grade(scorer, &samples));
    let can_guess = weighing == Weighing::Learned || grades.is_some();
    let guesses = table.predict(&samples, &grades.unwrap_or_default(), false);
    let concept = |(sample, guess): (&Sample, usize)| sample.concept().unwrap_or(if can_guess { guess } else { 0 });
    let concepts: Vec<usize> = samples.own().iter().zip(guesses).map(concept).collect();
    samples.relate(&concepts);
    layer.exemplars.extend(exemplars::pick(&samples, effort));
    layer.contexts.extend(labels::contexts(&layer, domain, &samples, &concepts));

    (layer.evidence, layer.appearance_weight) = (table.evidence(), table.appearance_weight);
    if weighing == Weighing::Fixed {
        layer.evidence.retain(|_| base.weighing == Weighing::Fixed);
        layer
            .evidence
            .extend(layer.active().flat_map(|concept| evidence::observed(&samples, concept)).collect::<Vec<_>>());
        layer.evidence.sort_by_key(|weight| (weight.concept, weight.token));
        layer.evidence.dedup_by_key(|weight| (weight.concept, weight.token));
    } else if layer.scorer.is_some() {
        layer.evidence.extend(new.iter().flat_map(|&concept| evidence::observed(&samples, concept)));
        layer.evidence.retain(|weight| weight.concept != 0);
        layer.evidence.push(Weight { concept: 0, token: Token::Prior, weight: UNKNOWN_PRIOR });
    }
    layer
}

/// Weighs the other evidence against appearance.
fn stack(table: &Table, mut samples: Samples, probed: &BTreeSet<usize>, width: usize) -> Table {
    let is_probed = |target: &Target| target.concepts.iter().any(|concept| probed.contains(concept));
    for sample in &mut samples.all {
        sample.targets.retain(is_probed);
    }
    let unseen = appearance::cross_validated(&samples, &Vec::from_iter(probed.iter().copied()), width);
    table.fit(&mut samples, &unseen, probed, WITH_APPEARANCE)
}

fn stress_lessons(samples: &mut Samples, shown: &BTreeSet<usize>, new: &BTreeSet<usize>) {
    let own = samples.own().len();
    let earlier: f32 = samples.all[own..].iter().map(Sample::weight).sum();
    for concept in shown {
        let mass: f32 = samples.own().iter().map(|sample| sample.weight_of(*concept)).sum();
        let boost = (earlier * if new.contains(concept) { LESSON_SHARES.0 } else { LESSON_SHARES.1 } / mass).max(1.0);
        let targets = samples.all[..own].iter_mut().flat_map(|sample| &mut sample.targets);
        targets.filter(|target| target.concepts == [*concept]).for_each(|target| target.weight *= boost);
    }
}

/// A lone concept has no other to differ from, so the rest of its photos stands for Unknown.
fn with_contrast<'a>(mut samples: Samples<'a>, layer: &Layer) -> Samples<'a> {
    if layer.active().count() == 2 {
        let weight = samples.own().iter().map(Sample::weight).sum::<f32>() / samples.own().len() as f32;
        let rest = samples.all.iter_mut().filter(|sample| sample.targets.is_empty());
        rest.for_each(|sample| sample.targets.push(Target { concepts: &[0], weight }));
    }
    samples
}
