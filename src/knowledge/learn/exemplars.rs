//! Chooses the regions that stand in for the examples in later training and in explanations.

use std::collections::BTreeMap;

use super::Effort;
use super::layer::Exemplar;
use super::samples::{Sample, Samples};

/// The most exemplars of one concept, and of regions without a label, that one round of training keeps.
const EXEMPLARS: usize = 120;
const UNLABELLED_EXEMPLARS: usize = 700;

/// A bounded, evenly spread choice of the examples' regions.
pub fn pick(samples: &Samples, effort: Effort) -> Vec<Exemplar> {
    let mut groups: BTreeMap<(usize, Option<usize>), Vec<&Sample>> = Default::default();
    for sample in samples.own() {
        let unlabelled = sample.targets.is_empty() && effort == Effort::Train && sample.embedding.is_some();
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
                embedding: sample.embedding.cloned(),
                photo: example.name.clone(),
                example: Some(example.id),
            })
        }));
    }
    exemplars
}
