//! Appearance to a share for each concept. This is measurement: it supplies graded facts, and decides nothing.
//!
//! A linear probe divides each segment among the concepts of the datasets, and Unknown takes what is unlike those
//! datasets. Then the transfers that lessons taught move shares, in the segments that look like their examples.

use std::collections::BTreeMap;

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::appearances::Appearances;
use super::linear::{Linear, Row, scores};
use super::subspace::Subspace;
use super::twins::Twin;
use crate::analysis::similarity::{averaging, unit_rows};
use crate::vector;
use crate::vit::Space;

/// A transfer that is less likely than this moves nothing at all. So a lesson leaves most photos exactly as they were.
const LEAST_LIKELIHOOD: f32 = 0.1;
/// A transfer judges a segment together with those of its photo that have more than this cosine to it.
const ALIKE_COSINE: f32 = 0.35;

/// What examples say of the segments that look like them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Claim {
    /// They are one of these concepts. There are several for a superclass, which keep their proportions.
    Is(Vec<usize>),
    /// They are none of these.
    IsNot(Vec<usize>),
    /// They are what the probe says, and not Unknown.
    IsFamiliar,
}

/// Moves shares from some concepts to those that a claim allows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Transfer {
    pub claim: Claim,
    pub from: Vec<usize>,
    /// The claim's logit. It competes with the others of its stage, and with "none of these", whose logit is 0.
    pub score: Linear,
    pub twin: Option<Twin>,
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
    /// The transfers of each layer that has any, the earliest first.
    pub stages: Vec<Vec<Transfer>>,
    /// How many of the stages came before the user's lessons.
    pub untaught: usize,
}

/// For each row, the probe's share for each of `count` concepts. All goes to Unknown if the probe is empty.
fn probe_shares(probe: &[Row], rows: &DMatrix<f32>, count: usize) -> Vec<Vec<f32>> {
    let scores = scores(rows, probe.iter().map(|row| &row.score));
    let shares = |segment: usize| {
        let mut probabilities = Vec::from_iter(scores.row(segment).iter().copied());
        let mut shares = vec![0.0; count];
        vector::softmax(&mut probabilities);
        shares[0] = f32::from(probe.is_empty());
        for (row, share) in probe.iter().zip(probabilities) {
            shares[row.concept] = share;
        }
        shares
    };
    (0..rows.nrows()).map(shares).collect()
}

/// Twins keep the sum of their `parts` of a segment, and divide it by the segment's own logits and its colour.
fn divide_among_twins(parts: &mut [f32], transfers: &[&Transfer], logit: impl Fn(usize) -> f32, colour: [u8; 3]) {
    let mut groups: BTreeMap<usize, (Vec<usize>, Vec<f32>)> = BTreeMap::new();
    for (claim, transfer) in transfers.iter().enumerate() {
        if let Some(twin) = &transfer.twin {
            let (claims, scores) = groups.entry(twin.group).or_default();
            claims.push(claim);
            scores.push(logit(claim) + twin.log_likelihood(colour));
        }
    }
    for (claims, mut scores) in groups.into_values() {
        let total: f32 = claims.iter().map(|&claim| parts[claim]).sum();
        vector::softmax(&mut scores);
        for (claim, share) in claims.into_iter().zip(scores) {
            parts[claim] = total * share;
        }
    }
}

impl Scorer {
    pub fn new(space: Space) -> Self {
        Self {
            space: space.to_string(),
            width: space.width,
            probe: Vec::new(),
            alone: Vec::new(),
            subspace: None,
            stages: Vec::new(),
            untaught: 0,
        }
    }

    /// Whether it can give a concept any share.
    pub fn knows(&self, concept: usize) -> bool {
        let is_claimed = |transfer: &Transfer| matches!(&transfer.claim, Claim::Is(concepts) if *concepts == [concept]);
        self.probe.iter().any(|row| row.concept == concept) || self.stages.iter().flatten().any(is_claimed)
    }

    /// For each segment of one photo, a share for each of `count` concepts. They sum to 1 with Unknown's. A lesson's
    /// claim is left out if it `is_silenced`.
    pub fn shares(
        &self,
        appearances: &Appearances,
        count: usize,
        is_silenced: &dyn Fn(&Claim) -> bool,
    ) -> Vec<Vec<f32>> {
        let Appearances { embeddings, areas, colours } = appearances;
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
        for (stage, transfers) in self.stages.iter().enumerate() {
            let is_heard = |transfer: &&Transfer| stage < self.untaught || !is_silenced(&transfer.claim);
            let transfers: Vec<&Transfer> = transfers.iter().filter(is_heard).collect();
            let logits = scores(&rows, transfers.iter().map(|transfer| &transfer.score));
            // Most photos are far from every lesson, and a mean is no nearer than the nearest of its parts.
            if logits.iter().all(|&logit| vector::sigmoid(logit) < LEAST_LIKELIHOOD) {
                continue;
            }
            let mean_logits = averaging(&rows, areas, ALIKE_COSINE) * &logits;
            for (segment, (shares, probed)) in all.iter_mut().zip(&probed).enumerate() {
                let mut parts: Vec<f32> = mean_logits.row(segment).iter().copied().chain([0.0]).collect();
                vector::softmax(&mut parts);
                divide_among_twins(&mut parts, &transfers, |claim| logits[(segment, claim)], colours[segment]);
                let earlier = shares.clone();
                for (transfer, part) in transfers.iter().zip(parts).filter(|&(_, part)| part >= LEAST_LIKELIHOOD) {
                    transfer.apply(part, &earlier, probed, shares);
                }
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
        for transfers in &mut self.stages {
            transfers.retain_mut(|transfer| {
                let (Claim::Is(concepts) | Claim::IsNot(concepts)) = &mut transfer.claim else { return true };
                concepts.retain(|&other| other != concept);
                !concepts.is_empty()
            });
        }
    }
}

impl Claim {
    fn allows(&self, concept: usize) -> bool {
        match self {
            Self::Is(concepts) => concepts.contains(&concept),
            Self::IsNot(concepts) => !concepts.contains(&concept),
            Self::IsFamiliar => concept != 0,
        }
    }
}

impl Transfer {
    /// Moves this `part` of a segment's `earlier` shares within `shares`. `probed` has the probe's own, which tell the
    /// proportions where Unknown has taken all.
    fn apply(&self, part: f32, earlier: &[f32], probed: &[f32], shares: &mut [f32]) {
        let mut moved = 0.0;
        for &concept in &self.from {
            shares[concept] -= part * earlier[concept];
            moved += part * earlier[concept];
        }
        let proportion = |concept: usize| {
            // What nothing else can take is Unknown.
            let least = if concept == 0 { 1e-3 } else { 1e-12 };
            if self.claim.allows(concept) { earlier[concept] + 1e-3 * probed[concept] + least } else { 0.0 }
        };
        let proportions: Vec<f32> = (0..shares.len()).map(proportion).collect();
        vector::add_scaled(shares, moved / proportions.iter().sum::<f32>(), &proportions);
    }
}
