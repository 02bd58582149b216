//! Training: examples to a [`Layer`], on top of an earlier one.

mod evidence;
mod labels;
mod layer;
mod optimise;
mod probe;
mod prototypes;
mod samples;
mod scorer;

use std::collections::BTreeSet;

use rayon::prelude::*;

pub use labels::meant_by;
pub use layer::{GRADES, Layer, Token, Weighing, grade_of, grade_weight};
pub use samples::Studied;

use super::tbox::Domain;
use evidence::{Restraint, Table};
use layer::{Exemplar, Weight};
use samples::{Sample, Samples, Target};
use scorer::{Scorer, probe_shares};

/// Changes whenever the same examples would give another layer, so that stored layers are made again.
pub const VERSION: u32 = 1;

/// A concept joins the probe once it has examples in this many photos.
const MANY_PHOTOS: usize = 8;
/// Evidence is weighed against appearance only with this many photos, for that needs photos the probe has not seen.
const STACKING_PHOTOS: usize = 60;
const FOLDS: usize = 3;
/// With appearance, little other evidence still tells anything.
const WITH_APPEARANCE: Restraint = Restraint { penalty: 4.0, pieces: 30 };
const CLASSIC: Restraint = Restraint { penalty: 0.25, pieces: 200 };
/// What Unknown starts with, so that it beats a concept whose appearance has no grade at all.
const UNKNOWN_PRIOR: f32 = 0.7;
/// The most exemplars of one concept, and of regions without a label, that one round of training keeps.
const EXEMPLARS: usize = 120;
const UNLABELLED_EXEMPLARS: usize = 700;

/// How much of the earlier layer may change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Datasets: everything is fitted again.
    Train,
    /// A few regions: they get prototypes, and the rest stays as it is.
    Teach,
}

/// `base` with what the examples add. Equal input gives an equal layer.
pub fn extend(base: &Layer, domain: &Domain, studied: &[Studied], effort: Effort, weighing: Weighing) -> Layer {
    let mut layer = Layer { weighing, ..base.clone() };
    let meanings = labels::enrol(&mut layer, domain, studied);
    let singles: Vec<usize> = (0..layer.concepts.len()).collect();
    let mut samples = Samples::new(studied, &meanings, base, &singles);
    let shown: BTreeSet<usize> =
        samples.own().iter().flat_map(|sample| &sample.targets).flat_map(|target| target.concepts).copied().collect();
    let is_new = |concept: &usize| base.concepts.get(*concept).is_none_or(|learned| learned.photos == 0);

    let mut appearances = Vec::new();
    if let Some(scorer) = layer.scorer.take() {
        let scorer = fit_scorer(scorer, &layer, &samples, &meanings, effort);
        appearances = grade(&scorer, &samples, layer.concepts.len());
        layer.scorer = Some(scorer);
    }
    let probed: BTreeSet<usize> = layer.scorer.iter().flat_map(|scorer| &scorer.probe).map(|row| row.concept).collect();
    let stacking = base.exemplars.is_empty() && studied.len() >= STACKING_PHOTOS && !probed.is_empty();
    let mut table = Table::of(&layer);
    if weighing == Weighing::Learned && layer.scorer.is_none() {
        let trainable = prepare_classic(&mut samples, &layer, &shown, effort, is_new, &singles);
        table = table.fit(&mut samples, &[], &trainable, CLASSIC);
    } else if weighing == Weighing::Learned && stacking {
        // Without the concepts that have prototypes: no fold could score them fairly.
        let kept: Vec<_> = samples.all.iter().map(|sample| sample.targets.clone()).collect();
        samples.all.iter_mut().for_each(|sample| {
            sample.targets.retain(|target| target.concepts.iter().any(|concept| probed.contains(concept)))
        });
        let unseen = cross_validated(&samples, &probed, layer.concepts.len());
        table = table.fit(&mut samples, &unseen, &probed, WITH_APPEARANCE);
        samples.all.iter_mut().zip(kept).for_each(|(sample, targets)| sample.targets = targets);
    }

    // From here on, neighbours have their true concept where the example gives one.
    let guessed = table.predict(&samples, &appearances, false);
    let guess = |concept: usize| if weighing == Weighing::Fixed && layer.scorer.is_none() { 0 } else { concept };
    let concepts: Vec<usize> =
        samples.own().iter().zip(guessed).map(|(sample, best)| sample.concept().unwrap_or(guess(best))).collect();
    let exemplars = pick_exemplars(&mut samples, &concepts, effort);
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
        let unweighed = shown.iter().filter(|concept| is_new(concept) && !(stacking && probed.contains(concept)));
        layer.evidence.extend(unweighed.flat_map(|&concept| evidence::observed(&samples, concept)));
        layer.evidence.retain(|weight| weight.concept != 0);
        layer.evidence.push(Weight { concept: 0, token: Token::Prior, weight: UNKNOWN_PRIOR });
    }
    layer.exemplars.extend(exemplars);
    layer
}

fn fit_scorer(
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
        scorer.probe = probe::fit(samples.all.iter(), &many, &scorer.probe);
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
fn grade(scorer: &Scorer, samples: &Samples, concepts: usize) -> Vec<Vec<f32>> {
    let photo = |example: usize| {
        let looks: Vec<_> = samples.of(example).iter().filter_map(|sample| sample.look).collect();
        scorer.shares(&looks, &samples.studied[example].analysis.map.areas(), concepts).into_iter().map(graded)
    };
    (0..samples.studied.len()).into_par_iter().flat_map_iter(photo).collect()
}

/// Like [`grade`], but by probes that have not seen the sample's photo, so that they err as they will on new photos.
fn cross_validated(samples: &Samples, probed: &BTreeSet<usize>, concepts: usize) -> Vec<Vec<f32>> {
    let fold = |sample: &Sample| sample.example.unwrap_or(0) % FOLDS;
    let probed: Vec<usize> = probed.iter().copied().collect();
    let probe = |held_out| probe::fit(samples.own().iter().filter(|sample| fold(sample) != held_out), &probed, &[]);
    let probes: Vec<_> = (0..FOLDS).map(probe).collect();
    let unit = |sample: &Sample| sample.look.map(|look| look.unit()).unwrap_or_default();
    samples
        .own()
        .par_iter()
        .map(|sample| graded(probe_shares(&probes[fold(sample)], &unit(sample), concepts)))
        .collect()
}

/// Without appearance, weights alone must learn from a few regions. Returns the concepts whose weights may change.
fn prepare_classic<'a>(
    samples: &mut Samples<'a>,
    layer: &Layer,
    shown: &BTreeSet<usize>,
    effort: Effort,
    is_new: impl Fn(&usize) -> bool,
    singles: &'a [usize],
) -> BTreeSet<usize> {
    let own = samples.own().len();
    let earlier: f32 = samples.all[own..].iter().map(Sample::weight).sum();
    // Beside hundreds of photos' exemplars, two regions would never be worth a label.
    for concept in shown.iter().filter(|_| effort == Effort::Teach) {
        let mass: f32 = samples.own().iter().map(|sample| sample.weight_of(*concept)).sum();
        let boost = (earlier * if is_new(concept) { 0.02 } else { 0.005 } / mass).max(1.0);
        let targets = samples.all[..own].iter_mut().flat_map(|sample| &mut sample.targets);
        targets.filter(|target| target.concepts == [*concept]).for_each(|target| target.weight *= boost);
    }
    // A lone concept has no other to differ from, so the rest of its photos stands for Unknown.
    if layer.active().count() == 2 {
        let weight = samples.own().iter().map(Sample::weight).sum::<f32>() / own as f32;
        let rest = samples.all[..own].iter_mut().filter(|sample| sample.targets.is_empty());
        rest.for_each(|sample| sample.targets.push(Target { concepts: &singles[..1], weight }));
    }
    shown.clone()
}

/// A bounded, evenly spread choice of the examples' regions. `concepts` has a concept for each own sample.
fn pick_exemplars(samples: &mut Samples, concepts: &[usize], effort: Effort) -> Vec<Exemplar> {
    samples.relate(concepts);
    let mut groups: std::collections::BTreeMap<(usize, Option<usize>), Vec<&Sample>> = Default::default();
    for sample in samples.own() {
        let unlabelled = sample.targets.is_empty() && effort == Effort::Train && sample.look.is_some();
        if let Some(concept) = sample.concept().or(unlabelled.then_some(0)) {
            // Each taught example keeps regions of its own, so that an explanation can name it.
            groups.entry((concept, sample.example.filter(|_| effort == Effort::Teach))).or_default().push(sample);
        }
    }
    let mut exemplars = Vec::new();
    for ((concept, _), group) in groups {
        let most = match concept {
            0 => UNLABELLED_EXEMPLARS,
            _ => ((3.0 * (group.len() as f32).sqrt()) as usize).min(EXEMPLARS),
        };
        let count = most.min(group.len());
        let mass = group.iter().map(|sample| sample.weight()).sum::<f32>() / count as f32;
        exemplars.extend((0..count).map(|pick| group[pick * group.len() / count]).filter_map(|sample| {
            let example = samples.studied[sample.example?].example;
            Some(Exemplar {
                concept,
                mass: if concept == 0 { 0.0 } else { mass },
                facts: sample.facts,
                near: sample.near.clone(),
                look: sample.look.cloned(),
                photo: example.name.clone(),
                example: Some(example.id),
            })
        }));
    }
    exemplars
}
