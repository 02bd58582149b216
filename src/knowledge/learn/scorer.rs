//! Appearance to a share for each concept. This is measurement: it supplies graded facts, and decides nothing.
//!
//! A linear probe divides each segment among the concepts of the datasets, and Unknown takes what is unlike those
//! datasets. Then detectors move shares, round by round, in the segments that they fire on, and in no others.

use nalgebra::{DMatrix, DMatrixView};
use serde::{Deserialize, Serialize};

use super::subspace::Subspace;
use crate::analysis::Embedding;
use crate::analysis::likeness::{averaging, unit_rows};
use crate::vector;
use crate::vit::Space;

/// The lead that makes one detector e times as strong as another.
const TEMPERATURE: f32 = 0.04;
/// A detector that falls short by more than this changes nothing at all.
const REACH: f32 = 0.16;
/// How far doubt about a segment helps a claim.
const DOUBT: f32 = 0.2;
/// A detector judges a segment together with those of its photo that have more than this cosine to it.
const ALIKE: f32 = 0.52;

/// A linear score of a unit vector.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Linear {
    pub weights: Vec<f32>,
    pub bias: f32,
}

/// One concept's part of the probe.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub concept: usize,
    pub score: Linear,
}

/// What the detectors of a round do where they fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effect {
    /// Give Unknown's share to their concepts.
    Recognise,
    /// Give every share to their concepts.
    Claim,
    /// Give their concepts' shares to the others.
    Veto,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Detector {
    /// Several for a superclass, which keep their proportions.
    pub concepts: Vec<usize>,
    /// Its lead is the least of these, and it fires above 0.
    pub bounds: Vec<Linear>,
    /// The subclasses that it gives way to.
    pub below: Vec<usize>,
}

/// Detectors that compete with each other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Round {
    pub effect: Effect,
    pub detectors: Vec<Detector>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scorer {
    /// The name of the space of all its vectors.
    pub space: String,
    pub width: usize,
    /// The regression's weights on the embedding. Those on facts are the layer's evidence.
    pub probe: Vec<Row>,
    /// A regression on the embedding alone. It labels nothing: `evaluate` compares with it.
    pub alone: Vec<Row>,
    pub subspace: Option<Subspace>,
    pub rounds: Vec<Round>,
    /// How many of the rounds came before the user's lessons.
    pub untaught: usize,
}

/// The product of each row with each of some vectors, which stand one after another.
pub fn products(rows: &DMatrix<f32>, vectors: &[f32]) -> DMatrix<f32> {
    rows * DMatrixView::from_slice(vectors, rows.ncols(), vectors.len() / rows.ncols())
}

/// A column for each of the functions, with each row's score.
pub fn scores<'a>(rows: &DMatrix<f32>, functions: impl Iterator<Item = &'a Linear> + Clone) -> DMatrix<f32> {
    let weights: Vec<&[f32]> = functions.clone().map(|function| &function.weights[..]).collect();
    let mut scores = products(rows, &weights.concat());
    for (mut column, function) in scores.column_iter_mut().zip(functions) {
        column.add_scalar_mut(function.bias);
    }
    scores
}

/// For each row, the probe's share for each of `count` concepts. All goes to Unknown if the probe is empty.
fn probe_shares(probe: &[Row], rows: &DMatrix<f32>, count: usize) -> Vec<Vec<f32>> {
    let scores = scores(rows, probe.iter().map(|row| &row.score));
    let shares = |segment: usize| {
        let (mut own, mut shares) = (Vec::from_iter(scores.row(segment).iter().copied()), vec![0.0; count]);
        vector::softmax(&mut own);
        shares[0] = f32::from(probe.is_empty());
        for (row, share) in probe.iter().zip(own) {
            shares[row.concept] = share;
        }
        shares
    };
    (0..rows.nrows()).map(shares).collect()
}

impl Scorer {
    pub fn new(space: Space) -> Self {
        let (probe, alone, subspace, rounds, untaught) = Default::default();
        Self { space: space.to_string(), width: space.width, probe, alone, subspace, rounds, untaught }
    }

    /// Whether it can give a concept any share.
    pub fn knows(&self, concept: usize) -> bool {
        let claims =
            self.rounds.iter().filter(|round| round.effect == Effect::Claim).flat_map(|round| &round.detectors);
        self.probe.iter().any(|row| row.concept == concept)
            || claims.into_iter().any(|claim| claim.concepts == [concept])
    }

    /// For each segment of one photo, a share for each of `count` concepts. They sum to 1 with Unknown's. Lessons do
    /// not have the `silenced` effects on those concepts.
    pub fn shares(
        &self,
        embeddings: &[&Embedding],
        areas: &[u32],
        count: usize,
        silenced: &[(Effect, usize)],
    ) -> Vec<Vec<f32>> {
        if embeddings.is_empty() {
            return Vec::new();
        }
        let rows = unit_rows(embeddings, self.width);
        let probed = probe_shares(&self.probe, &rows, count);
        let mut all = probed.clone();
        if let Some(subspace) = &self.subspace {
            for (shares, unknown) in all.iter_mut().zip(subspace.unknown_shares(&self.probe, &rows, areas)) {
                vector::scale(shares, 1.0 - unknown);
                shares[0] += unknown;
            }
        }
        let bounds = self.rounds.iter().flat_map(|round| &round.detectors).flat_map(|detector| &detector.bounds);
        let leads = scores(&rows, bounds);
        let could_fire = leads.iter().any(|&lead| lead > -REACH - DOUBT);
        let Some(leads) = could_fire.then(|| averaging(&rows, areas, ALIKE) * leads) else {
            return all;
        };
        for (segment, (shares, probed)) in all.iter_mut().zip(&probed).enumerate() {
            let mut bounds = (0..leads.ncols()).map(|bound| leads[(segment, bound)]);
            for (index, round) in self.rounds.iter().enumerate() {
                let lead = |detector: &Detector| {
                    let is_silenced = |&(effect, concept): &(Effect, usize)| {
                        index >= self.untaught && effect == round.effect && detector.concepts.contains(&concept)
                    };
                    let lead = bounds.by_ref().take(detector.bounds.len()).fold(f32::MAX, f32::min);
                    if silenced.iter().any(is_silenced) { -1.0 } else { lead }
                };
                round.apply(round.detectors.iter().map(lead).collect(), shares, probed);
            }
        }
        all
    }

    /// Itself, with the regression on the embedding alone for its probe.
    pub fn without_facts(&self) -> Self {
        Self { probe: self.alone.clone(), ..self.clone() }
    }

    pub fn remove(&mut self, concept: usize) {
        self.probe.retain(|row| row.concept != concept);
        self.alone.retain(|row| row.concept != concept);
        for round in &mut self.rounds {
            round.detectors.retain_mut(|detector| {
                detector.concepts.retain(|&other| other != concept);
                !detector.concepts.is_empty()
            });
        }
    }
}

impl Round {
    /// Moves one segment's shares. `probed` has the probe's own, which tell proportions where `shares` no longer do.
    fn apply(&self, mut leads: Vec<f32>, shares: &mut [f32], probed: &[f32]) {
        if self.effect == Effect::Claim {
            let doubt = DOUBT * (0.9 - shares.iter().copied().fold(0.0, f32::max));
            for lead in &mut leads {
                *lead += doubt;
            }
        }
        let firing: Vec<(&Detector, f32)> =
            self.detectors.iter().zip(leads).filter(|(_, lead)| *lead > -REACH).collect();
        if firing.is_empty() {
            return;
        }
        let outranked = |&(detector, lead): &(&Detector, f32)| {
            let below =
                firing.iter().filter(|(other, _)| other.concepts.iter().all(|own| detector.below.contains(own)));
            below.fold(lead, |lead, (_, other)| lead.min(-other)) / TEMPERATURE
        };
        let mut parts: Vec<f32> = firing.iter().map(outranked).chain([0.0]).collect();
        vector::softmax(&mut parts);
        let before = shares.to_vec();
        for ((detector, _), part) in firing.into_iter().zip(parts) {
            let (mut moved, mut proportions) = (0.0, vec![0.0; shares.len()]);
            for concept in 0..shares.len() {
                let is_own = detector.concepts.contains(&concept);
                let (gives, takes) = match self.effect {
                    Effect::Recognise => (concept == 0, is_own),
                    Effect::Claim => (true, is_own),
                    Effect::Veto => (is_own, !is_own),
                };
                let given = f32::from(gives) * part * before[concept];
                (shares[concept], moved) = (shares[concept] - given, moved + given);
                let least = if concept == 0 { 1e-3 } else { 1e-12 };
                proportions[concept] = f32::from(takes) * (before[concept] + 1e-3 * probed[concept] + least);
            }
            vector::add_scaled(shares, moved / proportions.iter().sum::<f32>(), &proportions);
        }
    }
}
