//! Examples as the segments that training fits to.

use std::collections::BTreeSet;

use super::layer::{Layer, Token};
use super::measurements::{MeasuredExample, Segment};
use crate::analysis::Embedding;
use crate::features::{self, Facts};
use crate::knowledge::storage::example::Role;
use crate::vector;

/// The most that the exemplars of an earlier layer count for, in photos, beside the user's own.
const REPLAY_PHOTOS: f32 = 150.0;
/// Rare concepts count for more, by this power of their rarity. It trades a little pixel accuracy for mean IoU.
const BALANCE: f32 = 0.4;
/// A few photos tell nothing of what is rare. So with appearance, the power is `1 - photos / TELLING_PHOTOS` until it
/// reaches [`BALANCE`].
const TELLING_PHOTOS: f32 = 40.0;
/// A photo whose labels divide a concept counts this many times. Otherwise the many that do not would drown it.
const FINER_WEIGHT: f32 = 4.0;
/// The labels within a segment share its weight by this power of their pixels. People's outlines are rougher than the
/// segments, so a label on a few pixels has mostly spilled over from next door.
const MAJORITY_POWER: i32 = 3;
/// A label with more than this share of a segment's weight is its concept.
const MAIN_SHARE: f32 = 0.7;
/// A sample weighs the square root of its share of the photo, over the square root of this. A photo then weighs about
/// 1.
const USUAL_SEGMENTS: f32 = 75.0;

/// Part of a segment that is one of some concepts. There are several when its label is a superclass.
#[derive(Clone)]
pub struct Target<'a> {
    pub concepts: &'a [usize],
    pub weight: f32,
}

/// A segment to learn from.
#[derive(Clone)]
pub struct Sample<'a> {
    pub facts: Facts,
    pub embedding: Option<&'a Embedding>,
    /// Empty for a segment without a label.
    pub targets: Vec<Target<'a>>,
    /// The relations to its neighbours' concepts.
    pub near: Vec<Token>,
    /// Which example it is from; `None` for an exemplar of the earlier layer.
    pub example: Option<usize>,
}

impl Sample<'_> {
    pub fn weight(&self) -> f32 {
        self.targets.iter().map(|target| target.weight).sum()
    }

    /// The weight of the targets that name this concept and no other.
    pub fn weight_of(&self, concept: usize) -> f32 {
        self.targets.iter().filter(|target| target.concepts == [concept]).map(|target| target.weight).sum()
    }

    /// The concept that most of its labelled pixels have, if that is a single one.
    pub fn concept(&self) -> Option<usize> {
        let main = self.targets.iter().find(|target| target.weight > MAIN_SHARE * self.weight())?;
        (main.concepts.len() == 1).then(|| main.concepts[0])
    }

    /// The tokens of its own facts.
    pub fn tokens(&self) -> impl Iterator<Item = Token> + use<> {
        let values = self.facts.0.into_iter().flat_map(features::Value::with_superclasses);
        [Token::Prior].into_iter().chain(values.map(Token::Value))
    }
}

/// Every segment of the examples, example by example, and then the exemplars of the earlier layer.
#[derive(Clone)]
pub struct Samples<'a> {
    pub all: Vec<Sample<'a>>,
    pub measured: &'a [MeasuredExample<'a>],
    /// Where each example's segments start in `all`, and last where the exemplars do.
    starts: Vec<usize>,
    /// Each concept of the layer, and then its superclasses there.
    pub lineages: &'a [Vec<usize>],
}

impl<'a> Samples<'a> {
    /// `term_concepts[example][term]` are the concepts that a term stands for.
    pub fn new(
        measured: &'a [MeasuredExample],
        term_concepts: &'a [Vec<Vec<usize>>],
        base: &'a Layer,
        lineages: &'a [Vec<usize>],
    ) -> Self {
        let mut all = Vec::new();
        let mut starts = Vec::new();
        let shows_finer =
            |one: &MeasuredExample| one.example.terms.iter().any(|term| one.hints.finer.contains(&term.iri));
        let divides: Vec<bool> = measured.iter().map(shows_finer).collect();
        let is_mixed = divides.contains(&true) && divides.contains(&false);
        for (index, MeasuredExample { example, measurements, .. }) in measured.iter().enumerate() {
            starts.push(all.len());
            let frame = measurements.segments.iter().map(|segment| segment.area).sum::<u32>() as f32;
            for Segment { facts, embedding, pixels, .. } in &measurements.segments {
                // By the root of its area, a fully labelled photo weighs about 1, and small things still count.
                let labelled = pixels.values().sum::<u32>() as f32;
                let stress = if is_mixed && divides[index] { FINER_WEIGHT } else { 1.0 };
                let weight = stress * (labelled / (frame * USUAL_SEGMENTS)).sqrt();
                let say = |count: u32| (count as f32).powi(MAJORITY_POWER);
                let all_say: f32 = pixels.values().map(|&count| say(count)).sum();
                let targets = (pixels.iter().filter(|_| example.role != Role::Rejected))
                    .map(|(&term, &count)| Target {
                        concepts: &term_concepts[index][term],
                        weight: weight * say(count) / all_say,
                    })
                    .filter(|target| !target.concepts.is_empty());
                all.push(Sample {
                    facts: *facts,
                    embedding: embedding.as_ref(),
                    targets: targets.collect(),
                    near: Vec::new(),
                    example: Some(index),
                });
            }
        }
        starts.push(all.len());
        let power =
            if base.scorer.is_some() { BALANCE.max(1.0 - measured.len() as f32 / TELLING_PHOTOS) } else { BALANCE };
        balance(&mut all, lineages.len(), power);
        let shrink = (REPLAY_PHOTOS / base.exemplars.iter().map(|exemplar| exemplar.mass).sum::<f32>()).min(1.0);
        all.extend(base.exemplars.iter().map(|exemplar| Sample {
            facts: exemplar.facts,
            embedding: exemplar.embedding.as_ref(),
            targets: vec![Target { concepts: &lineages[exemplar.concept][..1], weight: exemplar.mass * shrink }],
            near: exemplar.near.clone(),
            example: None,
        }));
        Self { all, measured, starts, lineages }
    }

    /// The concepts that the examples' labels mean.
    pub fn shown(&self) -> BTreeSet<usize> {
        self.of_examples()
            .iter()
            .flat_map(|sample| &sample.targets)
            .flat_map(|target| target.concepts)
            .copied()
            .collect()
    }

    /// The segments of one example.
    pub fn of(&self, example: usize) -> &[Sample<'a>] {
        &self.all[self.starts[example]..self.starts[example + 1]]
    }

    /// The segments of all the examples.
    pub fn of_examples(&self) -> &[Sample<'a>] {
        &self.all[..self.starts[self.measured.len()]]
    }

    /// Labels the earlier layer's exemplars as its `logits` do. A fit to them then keeps what that layer does, except
    /// where new examples say otherwise.
    pub fn rehearse(&mut self, logits: impl Fn(&Sample) -> Vec<f32>) {
        const LEAST_SHARE: f32 = 1e-3;
        let first_exemplar = self.of_examples().len();
        for sample in &mut self.all[first_exemplar..] {
            let weight = sample.weight();
            let mut shares = logits(sample);
            vector::softmax(&mut shares);
            let likely = self.lineages.iter().zip(shares).filter(|(_, share)| *share > LEAST_SHARE);
            sample.targets =
                likely.map(|(lineage, share)| Target { concepts: &lineage[..1], weight: share * weight }).collect();
        }
    }

    /// Sets the relations of the examples' samples, given a concept for each; 0 for none.
    pub fn relate(&mut self, concepts: &[usize]) {
        for (measured, range) in self.measured.iter().zip(self.starts.windows(2)) {
            let samples = &mut self.all[range[0]..range[1]];
            let concepts = &concepts[range[0]..range[1]];
            for sample in &mut *samples {
                sample.near.clear();
            }
            for &(from, relation, to) in measured.measurements.links.iter().filter(|link| concepts[link.2] != 0) {
                let near = &mut samples[from].near;
                // As the reasoner will have it: what lies beside a dune lies beside sand.
                for token in self.lineages[concepts[to]].iter().map(|&other| Token::Near(relation, other)) {
                    if let Err(place) = near.binary_search(&token) {
                        near.insert(place, token);
                    }
                }
            }
        }
    }
}

fn balance(samples: &mut [Sample], concepts: usize, power: f32) {
    let total = |samples: &[Sample]| samples.iter().map(Sample::weight).sum::<f32>();

    let before = total(samples);
    let mut masses = vec![0.0; concepts];
    for target in samples.iter().flat_map(|sample| &sample.targets) {
        for &concept in target.concepts {
            masses[concept] += target.weight / target.concepts.len() as f32;
        }
    }
    for target in samples.iter_mut().flat_map(|sample| &mut sample.targets) {
        target.weight /= target.concepts.iter().map(|&concept| masses[concept]).sum::<f32>().powf(power);
    }
    let factor = before / total(samples);
    for target in samples.iter_mut().flat_map(|sample| &mut sample.targets) {
        target.weight *= factor;
    }
}
