//! Prototypes for concepts with few examples, and the means that they compete with.

use std::collections::BTreeMap;

use super::layer::Exemplar;
use super::samples::{Sample, Samples};
use super::scorer::{Prototype, Scorer};
use crate::knowledge::example::Role;
use crate::vector::{self, dot};
use crate::vit::WIDTH;

/// A new concept may be a little less near than an old one's mean: that mean averages away more noise.
const NEW_MARGIN: f32 = -0.02;
/// An example of a concept that the probe knows, or a rejection, moves only what is clearly like it.
const CORRECTION_MARGIN: f32 = 0.18;
/// The margins that a dataset's other labels can raise a prototype's to.
const MARGINS: [f32; 7] = [NEW_MARGIN, 0.04, 0.1, 0.16, 0.22, 0.3, 0.4];
/// How many stored regions draw a new prototype towards what is typical of its kind.
const ATTRACTORS: usize = 20;
/// A prototype keeps this many of its examples apart, the latest ones.
const MOST_SINGLES: usize = 64;

/// The weighted mean of looks; zero if there are none.
fn mean<'a>(samples: impl IntoIterator<Item = (&'a Sample<'a>, f32)>) -> Vec<f32> {
    let (mut sum, mut total) = (vec![0.0; WIDTH], 1e-12);
    for (sample, weight) in samples.into_iter().filter(|(_, weight)| *weight > 0.0) {
        sample.embedding.iter().for_each(|look| vector::add_scaled(&mut sum, weight, &look.unit()));
        total += weight;
    }
    vector::scale(&mut sum, 1.0 / total);
    sum
}

/// The centre of the examples' looks, with each concept counting by the root of its weight. Few photos say little of
/// where the centre is, so it then stays nearer the origin.
pub fn centre(samples: &Samples, concepts: usize) -> Vec<f32> {
    let mut masses = vec![0.0f32; concepts];
    samples.own().iter().for_each(|sample| masses[sample.concept().unwrap_or(0)] += 1.0);
    let mut centre =
        mean(samples.own().iter().map(|sample| (sample, masses[sample.concept().unwrap_or(0)].sqrt().recip())));
    vector::scale(&mut centre, samples.studied.len() as f32 / (samples.studied.len() as f32 + 2.0));
    centre
}

/// The centred mean of each concept of the probe that the examples show.
pub fn means(scorer: &Scorer, samples: &Samples) -> Vec<(usize, Vec<f32>)> {
    let shown = |concept: &usize| samples.own().iter().any(|sample| sample.weight_of(*concept) > 0.0);
    let mean_of = |concept| mean(samples.own().iter().map(|sample| (sample, sample.weight_of(concept))));
    scorer
        .probe
        .iter()
        .map(|row| row.concept)
        .filter(shown)
        .map(|concept| (concept, scorer.centred(mean_of(concept))))
        .collect()
}

/// A prototype for each label of the examples that `wanted` accepts. `meanings` are as for [`Samples::new`].
pub fn fit(
    scorer: &Scorer,
    samples: &Samples,
    meanings: &[Vec<Vec<usize>>],
    pool: &[Exemplar],
    wanted: impl Fn(&[usize]) -> bool,
) -> Vec<Prototype> {
    let mut groups: BTreeMap<(&[usize], bool), Vec<Vec<f32>>> = BTreeMap::new();
    for (index, studied) in samples.studied.iter().enumerate() {
        for (term, concepts) in
            meanings[index].iter().enumerate().filter(|(_, concepts)| !concepts.is_empty() && wanted(concepts))
        {
            // A region counts by the root of its labelled area, and for less the more of it is something else.
            let weight = |(pixels, area): (&BTreeMap<usize, u32>, u32)| {
                pixels.get(&term).map_or(0.0, |&count| (count as f32).sqrt() * (count as f32 / area as f32).powi(2))
            };
            let weights: Vec<f32> = studied.pixels.iter().zip(studied.analysis.map.areas()).map(weight).collect();
            if weights.iter().any(|&weight| weight > 0.0) {
                let group = groups.entry((concepts, studied.example.role == Role::Rejected)).or_default();
                group.push(mean(samples.of(index).iter().zip(weights)));
            }
        }
    }
    let pool: Vec<(Vec<f32>, f32)> = (pool.iter().filter_map(|exemplar| exemplar.embedding.as_ref()))
        .map(|look| scorer.centred(look.unit()))
        .map(|centred| (centred.clone(), scorer.rival(&centred)))
        .collect();
    let prototype = |((concepts, rejected), singles): ((&[usize], bool), Vec<Vec<f32>>)| {
        let mut sum = vec![0.0; WIDTH];
        singles.iter().for_each(|single| vector::add_scaled(&mut sum, 1.0 / singles.len() as f32, single));
        let known = rejected || scorer.probe.iter().any(|row| concepts.contains(&row.concept));
        let mean = if known { scorer.centred(sum) } else { drawn_to_kin(scorer.centred(sum), singles.len(), &pool) };
        let singles = singles.into_iter().rev().take(MOST_SINGLES).map(|single| scorer.centred(single)).collect();
        let margin = if known { CORRECTION_MARGIN } else { NEW_MARGIN };
        Prototype { concepts: concepts.to_vec(), rejected, mean, singles, margin }
    };
    groups.into_iter().map(prototype).collect()
}

/// Two examples have their accidents. The stored regions that they would claim, labelled or not, average those away.
fn drawn_to_kin(mean: Vec<f32>, examples: usize, pool: &[(Vec<f32>, f32)]) -> Vec<f32> {
    let mut drawn = mean.clone();
    for _ in 0..2 {
        let mut near: Vec<_> = pool.iter().map(|(look, rival)| (dot(look, &drawn), look, rival)).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        drawn.clone_from(&mean);
        for (_, look, _) in near.into_iter().take(ATTRACTORS).filter(|&(cosine, _, rival)| cosine > rival - 0.05) {
            vector::add_scaled(&mut drawn, 6.0 / (examples * ATTRACTORS) as f32, look);
        }
        vector::normalise(&mut drawn);
    }
    drawn
}

/// Raises each prototype's margin until it no longer claims much that the dataset labels otherwise.
pub fn restrain(scorer: &Scorer, samples: &Samples, prototypes: &mut [Prototype]) {
    let mut claimed = vec![[(0.0, 0.0); MARGINS.len()]; prototypes.len()];
    for sample in samples.own().iter().filter(|sample| !sample.targets.is_empty() && !prototypes.is_empty()) {
        let Some(centred) = sample.embedding.map(|look| scorer.centred(look.unit())) else { continue };
        let rival = scorer.rival(&centred);
        for (prototype, claimed) in prototypes.iter().zip(&mut claimed) {
            let lead = prototype.similarity(&centred) - rival;
            let right: f32 = prototype.concepts.iter().map(|&concept| sample.weight_of(concept)).sum();
            for (_, (rightly, all)) in MARGINS.iter().zip(claimed).filter(|(margin, _)| lead > **margin) {
                (*rightly, *all) = (*rightly + right, *all + sample.weight());
            }
        }
    }
    for (prototype, claimed) in prototypes.iter_mut().zip(claimed) {
        let precise = claimed.iter().position(|(rightly, all)| *rightly >= 0.75 * all);
        prototype.margin = MARGINS[precise.unwrap_or(MARGINS.len() - 1)];
    }
}
