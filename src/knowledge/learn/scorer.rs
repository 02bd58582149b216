//! Appearance to a share for each concept. This is measurement: it supplies graded facts, and decides nothing.
//!
//! Many examples and few need different scorers. A linear probe tells apart the concepts that have many. A concept
//! with few has a prototype, and claims the regions that are nearer to it than to any other concept's mean.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::analysis::Embedding;
use crate::vector::{self, dot};
use crate::vit::WIDTH;

/// The difference in cosine that makes one claim e times as strong as another.
const TEMPERATURE: f32 = 0.03;
/// A single example counts for this much less than the mean of all.
const SINGLE_HANDICAP: f32 = 0.1;
/// How far the probe's doubt helps a claim.
const DOUBT: f32 = 0.1;
/// No claim holds at a lower cosine. With no probe, it is divided among the prototypes, which then check each other.
const LEAST_CLAIM: f32 = 0.3;
/// A region this near to a concept's mean is familiar, whatever the rest of its photo is.
const NEAR_MEAN: f32 = 0.6;
/// Unknown gains over this range, so that in a barely familiar photo it beats the doubtful labels and not the sure ones.
const FAMILIARITY_RAMP: f32 = 0.02;

/// One concept's linear score.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub concept: usize,
    pub weights: Vec<f32>,
    pub bias: f32,
}

/// Where a few examples lie, as centred unit vectors.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Prototype {
    /// Several for a superclass, which keep their proportions.
    pub concepts: Vec<usize>,
    /// Whether the examples show what the concepts are not.
    pub rejected: bool,
    pub mean: Vec<f32>,
    pub singles: Vec<Vec<f32>>,
    /// By how much it must beat the nearest other mean.
    pub margin: f32,
}

impl Prototype {
    pub fn similarity(&self, centred: &[f32]) -> f32 {
        self.singles
            .iter()
            .map(|single| dot(single, centred) - SINGLE_HANDICAP)
            .fold(dot(&self.mean, centred), f32::max)
    }
}

/// The directions in which the training photos vary. A region that lies mostly outside them is unlike anything taught.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subspace {
    /// Orthonormal vectors, one after another.
    pub basis: Vec<f32>,
    /// The familiarity below which a region is unknown.
    pub threshold: f32,
}

impl Subspace {
    /// How much of each region lies within the subspace, averaged with the same for its whole photo.
    pub fn familiarities(&self, centred: &[Vec<f32>], areas: &[u32]) -> Vec<f32> {
        let basis = DMatrix::from_row_slice(self.basis.len() / WIDTH, WIDTH, &self.basis);
        let inside = basis * DMatrix::from_vec(WIDTH, centred.len(), centred.concat());
        let own: Vec<f32> = inside.column_iter().map(|column| column.norm()).collect();
        let areas: Vec<f32> = areas.iter().map(|&area| area as f32).collect();
        let photo = dot(&own, &areas) / areas.iter().sum::<f32>();
        own.into_iter().map(|own| own.midpoint(photo)).collect()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scorer {
    pub probe: Vec<Row>,
    /// The mean look, from which directions are taken. Empty until there are examples.
    pub centre: Vec<f32>,
    /// The centred mean of each concept of the probe: what a prototype has to beat.
    pub means: Vec<(usize, Vec<f32>)>,
    pub prototypes: Vec<Prototype>,
    pub subspace: Option<Subspace>,
}

fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

/// The probe's share for each of `count` concepts; all goes to Unknown if it is empty.
pub fn probe_shares(probe: &[Row], unit: &[f32], count: usize) -> Vec<f32> {
    let mut scores: Vec<f32> = probe.iter().map(|row| dot(&row.weights, unit) + row.bias).collect();
    vector::softmax(&mut scores);
    let mut shares = vec![0.0; count];
    shares[0] = f32::from(probe.is_empty());
    probe.iter().zip(scores).for_each(|(row, share)| shares[row.concept] = share);
    shares
}

impl Scorer {
    /// A unit vector's direction from the centre.
    pub fn centred(&self, mut unit: Vec<f32>) -> Vec<f32> {
        if !self.centre.is_empty() {
            vector::add_scaled(&mut unit, -1.0, &self.centre);
        }
        vector::normalise(&mut unit);
        unit
    }

    /// The greatest cosine to a mean of the probe's concepts.
    pub fn rival(&self, centred: &[f32]) -> f32 {
        let least = if self.probe.is_empty() { LEAST_CLAIM / self.prototypes.len().max(1) as f32 } else { LEAST_CLAIM };
        self.means.iter().map(|(_, mean)| dot(mean, centred)).fold(least, f32::max)
    }

    /// For each region of one photo, a share for each of `count` concepts. They sum to 1 with Unknown's.
    pub fn shares(&self, looks: &[&Embedding], areas: &[u32], count: usize) -> Vec<Vec<f32>> {
        let units: Vec<Vec<f32>> = looks.iter().map(|look| look.unit()).collect();
        let mut all: Vec<Vec<f32>> = units.iter().map(|unit| probe_shares(&self.probe, unit, count)).collect();
        let centred: Vec<Vec<f32>> = units.into_iter().map(|unit| self.centred(unit)).collect();
        let rivals: Vec<f32> = centred.iter().map(|centred| self.rival(centred)).collect();
        if let Some(subspace) = &self.subspace {
            for ((shares, familiarity), rival) in
                all.iter_mut().zip(subspace.familiarities(&centred, areas)).zip(&rivals)
            {
                let unknown = sigmoid((subspace.threshold - familiarity) / FAMILIARITY_RAMP)
                    * sigmoid((NEAR_MEAN - rival) / 0.01);
                vector::scale(shares, 1.0 - unknown);
                shares[0] += unknown;
            }
        }
        if !self.prototypes.is_empty() {
            all.iter_mut()
                .zip(&centred)
                .zip(rivals)
                .for_each(|((shares, centred), rival)| self.claim(shares, centred, rival));
        }
        all
    }

    /// Lets the prototypes take their part of a region's shares.
    fn claim(&self, shares: &mut [f32], centred: &[f32], rival: f32) {
        let sureness = shares.iter().copied().fold(0.0, f32::max);
        let lead =
            |prototype: &Prototype| prototype.similarity(centred) - prototype.margin - rival + DOUBT * (0.9 - sureness);
        let mut claims: Vec<f32> =
            self.prototypes.iter().map(|prototype| lead(prototype) / TEMPERATURE).chain([0.0]).collect();
        vector::softmax(&mut claims);
        let before = shares.to_vec();
        vector::scale(shares, claims[self.prototypes.len()]);
        for (prototype, claim) in self.prototypes.iter().zip(claims) {
            // A rejection's part goes to all the other concepts. In both cases they keep their proportions.
            let taken = |concept: &usize| prototype.concepts.contains(concept) != prototype.rejected;
            let proportion =
                |concept: usize| before[concept] + if prototype.rejected && concept == 0 { 1e-3 } else { 1e-12 };
            let total: f32 = (0..shares.len()).filter(taken).map(proportion).sum();
            (0..shares.len()).filter(taken).for_each(|concept| shares[concept] += claim * proportion(concept) / total);
        }
    }

    pub fn hide(&mut self, concept: usize) {
        self.probe.retain(|row| row.concept != concept);
        self.means.retain(|mean| mean.0 != concept);
        self.prototypes.iter_mut().for_each(|prototype| prototype.concepts.retain(|&other| other != concept));
        self.prototypes.retain(|prototype| !prototype.concepts.is_empty());
    }
}
