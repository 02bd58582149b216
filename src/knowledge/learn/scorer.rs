//! Appearance to a share for each concept. This is measurement: it supplies graded facts, and decides nothing.
//!
//! A linear probe divides each segment among the concepts of the datasets, and Unknown takes what is unlike those
//! datasets. Then detectors move shares, round by round, in the segments that they fire on, and in no others.

use nalgebra::{DMatrix, DMatrixView};
use serde::{Deserialize, Serialize};

use crate::analysis::Embedding;
use crate::vector::{self, dot, sigmoid};
use crate::vit::Space;

/// The lead that makes one detector e times as strong as another.
const TEMPERATURE: f32 = 0.04;
/// A detector that falls short by more than this changes nothing at all.
const REACH: f32 = 0.16;
/// How far doubt about a segment helps a claim.
const DOUBT: f32 = 0.2;
/// A detector judges a segment together with those of its photo that have more than this cosine to it.
const ALIKE: f32 = 0.52;
/// The probe does so from this cosine on, and for this part of its score. That steadies near twins.
const TWINS: (f32, f32) = (0.8, 0.6);
/// A segment this near to a concept's mean is familiar, whatever the rest of its photo is.
const NEAR_MEAN: f32 = 0.6;
/// Unknown gains over this range, so that in a barely familiar photo it beats the doubtful labels and not the sure ones.
const FAMILIARITY_RAMP: f32 = 0.02;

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

/// Where the training photos lie. A segment that lies mostly elsewhere is unlike anything taught.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subspace {
    /// The mean embedding, from which directions are taken.
    pub centre: Vec<f32>,
    /// The directions in which the photos vary: orthonormal vectors, one after another.
    pub basis: Vec<f32>,
    /// The familiarity below which a segment is unknown.
    pub threshold: f32,
    /// The direction of each concept's mean.
    pub means: Vec<(usize, Vec<f32>)>,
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
    pub probe: Vec<Row>,
    pub subspace: Option<Subspace>,
    pub rounds: Vec<Round>,
    /// How many of the rounds came before the user's lessons.
    pub untaught: usize,
}

/// Unit vectors as the rows of a matrix.
pub fn unit_rows(embeddings: &[&Embedding], width: usize) -> DMatrix<f32> {
    let units: Vec<Vec<f32>> = embeddings.iter().map(|embedding| embedding.unit()).collect();
    assert!(units.iter().all(|unit| unit.len() == width), "the embeddings are from another space");
    DMatrix::from_row_slice(units.len(), width, &units.concat())
}

/// The product of each row with each of some vectors, which stand one after another.
fn products(rows: &DMatrix<f32>, vectors: &[f32]) -> DMatrix<f32> {
    rows * DMatrixView::from_slice(vectors, rows.ncols(), vectors.len() / rows.ncols())
}

/// A column for each of the functions, with each row's score.
fn scores<'a>(rows: &DMatrix<f32>, functions: impl Iterator<Item = &'a Linear> + Clone) -> DMatrix<f32> {
    let weights: Vec<&[f32]> = functions.clone().map(|function| &function.weights[..]).collect();
    let mut scores = products(rows, &weights.concat());
    for (mut column, function) in scores.column_iter_mut().zip(functions) {
        column.add_scalar_mut(function.bias);
    }
    scores
}

/// For each row, the probe's share for each of `count` concepts. All goes to Unknown if the probe is empty.
/// The rows have a `likeness` if they are one photo's segments.
pub fn probe_shares(probe: &[Row], rows: &DMatrix<f32>, likeness: Option<&Likeness>, count: usize) -> Vec<Vec<f32>> {
    let mut scores = scores(rows, probe.iter().map(|row| &row.score));
    if let Some(likeness) = likeness.filter(|_| !probe.is_empty()) {
        let part = TWINS.1;
        scores = likeness.averaging(TWINS.0) * &scores * part + scores * (1.0 - part);
    }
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

impl Subspace {
    /// A unit vector's direction from the centre.
    pub fn centred(&self, mut unit: Vec<f32>) -> Vec<f32> {
        vector::add_scaled(&mut unit, -1.0, &self.centre);
        vector::normalise(&mut unit);
        unit
    }

    /// How much of each segment's direction lies within the subspace, averaged with the same for its whole photo.
    pub fn familiarities(&self, rows: &DMatrix<f32>, areas: &[u32]) -> Vec<f32> {
        let (inside, towards) = (products(rows, &self.basis), products(rows, &self.centre));
        let mut own = vec![0.0; rows.nrows()];
        for (column, axis) in inside.as_slice().chunks(rows.nrows()).zip(self.basis.chunks(rows.ncols())) {
            let centre = dot(axis, &self.centre);
            for (own, along) in own.iter_mut().zip(column) {
                *own += (along - centre).powi(2);
            }
        }
        let squares = 1.0 + dot(&self.centre, &self.centre);
        for (own, towards) in own.iter_mut().zip(towards.iter()) {
            *own = (*own / (squares - 2.0 * towards).max(1e-6)).sqrt();
        }
        let areas: Vec<f32> = areas.iter().map(|&area| area as f32).collect();
        let photo = dot(&own, &areas) / areas.iter().sum::<f32>();
        own.into_iter().map(|own| own.midpoint(photo)).collect()
    }

    /// Unknown's share of a segment.
    fn strangeness(&self, embedding: &Embedding, familiarity: f32) -> f32 {
        let strange = sigmoid((self.threshold - familiarity) / FAMILIARITY_RAMP);
        if strange < 1e-3 {
            return 0.0;
        }
        let centred = self.centred(embedding.unit());
        let nearest = self.means.iter().map(|(_, mean)| dot(mean, &centred)).fold(0.0, f32::max);
        strange * sigmoid((NEAR_MEAN - nearest) / 0.01)
    }
}

/// How alike the segments of one photo are.
pub struct Likeness<'a> {
    cosines: DMatrix<f32>,
    areas: &'a [u32],
}

impl<'a> Likeness<'a> {
    pub fn new(rows: &DMatrix<f32>, areas: &'a [u32]) -> Self {
        Self { cosines: rows * rows.transpose(), areas }
    }

    /// The matrix that averages scores over the segments with more than the `least` cosine, by that and by area.
    fn averaging(&self, least: f32) -> DMatrix<f32> {
        let mut weights = self.cosines.clone();
        for mut column in weights.column_iter_mut() {
            column.iter_mut().zip(self.areas).for_each(|(own, &area)| *own = (*own - least).max(0.0) * area as f32);
            column /= column.sum().max(1e-9);
        }
        weights.transpose()
    }
}

impl Scorer {
    pub fn new(space: Space) -> Self {
        let (probe, subspace, rounds, untaught) = Default::default();
        Self { space: space.to_string(), width: space.width, probe, subspace, rounds, untaught }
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
        let likeness = Likeness::new(&rows, areas);
        let probed = probe_shares(&self.probe, &rows, Some(&likeness), count);
        let mut all = probed.clone();
        if let Some(subspace) = &self.subspace {
            for ((shares, embedding), familiarity) in
                all.iter_mut().zip(embeddings).zip(subspace.familiarities(&rows, areas))
            {
                let unknown = subspace.strangeness(embedding, familiarity);
                vector::scale(shares, 1.0 - unknown);
                shares[0] += unknown;
            }
        }
        let bounds = self.rounds.iter().flat_map(|round| &round.detectors).flat_map(|detector| &detector.bounds);
        let leads = scores(&rows, bounds);
        let could_fire = leads.iter().any(|&lead| lead > -REACH - DOUBT);
        let Some(leads) = could_fire.then(|| likeness.averaging(ALIKE) * leads) else {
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

    pub fn hide(&mut self, concept: usize) {
        self.probe.retain(|row| row.concept != concept);
        if let Some(subspace) = &mut self.subspace {
            subspace.means.retain(|mean| mean.0 != concept);
        }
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
