//! Chooses the segments that stand in for the examples in later training and in explanations.

use std::collections::BTreeMap;

use super::layer::Exemplar;
use super::measurements::TrainingMode;
use super::samples::{Sample, Samples};

/// The most exemplars of one concept that one round of training keeps.
const EXEMPLARS: usize = 120;
/// Below that, it keeps this many times the square root of the concept's segments.
const EXEMPLARS_PER_ROOT: f32 = 3.0;
/// The most that one lesson keeps.
const LESSON_EXEMPLARS: usize = 3;

/// A bounded, evenly spread choice of the examples' segments.
pub fn pick(samples: &Samples, mode: TrainingMode) -> Vec<Exemplar> {
    let mut groups: BTreeMap<(usize, Option<usize>), Vec<&Sample>> = Default::default();
    for sample in samples.of_examples() {
        if let Some(concept) = sample.concept() {
            // Each taught example keeps segments of its own, so that an explanation can name it.
            groups.entry((concept, sample.example.filter(|_| mode == TrainingMode::Teach))).or_default().push(sample);
        }
    }
    let mut exemplars = Vec::new();
    for ((concept, _), group) in groups {
        let most = match mode {
            TrainingMode::Teach => LESSON_EXEMPLARS,
            TrainingMode::Train => ((EXEMPLARS_PER_ROOT * (group.len() as f32).sqrt()) as usize).min(EXEMPLARS),
        };
        let count = most.min(group.len());
        let mass = group.iter().map(|sample| sample.weight()).sum::<f32>() / count as f32;
        exemplars.extend((0..count).map(|pick| group[pick * group.len() / count]).filter_map(|sample| {
            let example = samples.measured[sample.example?].example;
            Some(Exemplar {
                concept,
                mass,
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
