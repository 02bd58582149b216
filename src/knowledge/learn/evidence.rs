//! Finds the evidence for each concept, and its weight.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::layer::{Layer, Token, Weight};
use super::optimise::{Loss, minimise, sum_over};
use super::samples::{Sample, Samples, Target, cross_entropy};
use crate::features::{Evidence, Feature};
use crate::vector;

/// How a fit trades detail for safety and for the size of the TBox.
#[derive(Clone, Copy)]
pub struct Restraint {
    /// The L2 penalty, against samples that weigh about 1 a photo.
    pub penalty: f32,
    /// How many pieces of evidence are kept, on average for a concept.
    pub pieces: usize,
}

/// The part of the weight that goes to segments as they are in the first round, before any neighbour has a label.
const FIRST_ROUND: f32 = 0.35;
const STEPS: usize = 32;

/// Weights as a matrix with a row for each token, and the factor on appearance.
#[derive(Clone)]
pub struct Table {
    concepts: usize,
    weights: Vec<f32>,
    pub appearance_weight: f32,
    /// The concepts that may win.
    active: Vec<bool>,
}

/// A sample as the fit sees it.
struct Case<'a> {
    tokens: Vec<u32>,
    appearance: &'a [f32],
    targets: &'a [Target<'a>],
    share: f32,
}

impl<'a> Case<'a> {
    fn new(sample: &'a Sample, appearance: &'a [f32], with_neighbours: bool, share: f32) -> Self {
        let near = sample.near.iter().copied().filter(|_| with_neighbours);
        let tokens = sample.tokens().chain(near).map(|token| token.index() as u32).collect();
        Self { tokens, appearance, targets: &sample.targets, share }
    }
}

impl Table {
    pub fn of(layer: &Layer) -> Self {
        let concepts = layer.concepts.len();
        let mut weights = vec![0.0; Token::count(concepts) * concepts];
        layer
            .evidence
            .iter()
            .for_each(|weight| weights[weight.token.index() * concepts + weight.concept] = weight.weight);
        let mut active = vec![false; concepts];
        layer.active().for_each(|concept| active[concept] = true);
        Self { concepts, weights, appearance_weight: layer.appearance_weight, active }
    }

    /// The weights that are not zero once rounded, concept by concept.
    pub fn evidence(&self) -> Vec<Weight> {
        let weight = |concept, token: Token| Weight {
            concept,
            token,
            weight: (self.weights[token.index() * self.concepts + concept] * 1e3).round() / 1e3,
        };
        let all =
            (0..self.concepts).flat_map(|concept| Token::all(self.concepts).map(move |token| weight(concept, token)));
        all.filter(|weight| weight.weight != 0.0).collect()
    }

    fn row(&self, token: u32) -> std::ops::Range<usize> {
        token as usize * self.concepts..(token as usize + 1) * self.concepts
    }

    fn score(&self, case: &Case, scores: &mut [f32]) {
        scores.iter_mut().zip(&self.active).for_each(|(score, &active)| *score = if active { 0.0 } else { -1e4 });
        if !case.appearance.is_empty() {
            vector::add_scaled(scores, self.appearance_weight, case.appearance);
        }
        case.tokens.iter().for_each(|&token| vector::add_scaled(scores, 1.0, &self.weights[self.row(token)]));
    }

    /// The best concept for each own sample. `appearances` has its grades' weights, or is empty.
    pub fn predict(&self, samples: &Samples, appearances: &[Vec<f32>], with_neighbours: bool) -> Vec<usize> {
        let best = |(index, sample): (usize, &Sample)| {
            let mut scores = vec![0.0; self.concepts];
            self.score(
                &Case::new(sample, appearances.get(index).map_or(&[], Vec::as_slice), with_neighbours, 1.0),
                &mut scores,
            );
            vector::argmax(scores).unwrap_or(0)
        };
        samples.own().par_iter().enumerate().map(best).collect()
    }

    /// Fits the weights of the `trainable` concepts by logistic regression, drawn back to their present values.
    ///
    /// Relations are learned from the labels that the neighbours would really get, and not from the true ones, which
    /// would be trusted too much.
    pub fn fit(
        &self,
        samples: &mut Samples,
        appearances: &[Vec<f32>],
        trainable: &BTreeSet<usize>,
        restraint: Restraint,
    ) -> Self {
        let free: Vec<bool> = (0..self.weights.len()).map(|at| trainable.contains(&(at % self.concepts))).collect();
        let alone = self.descend(&cases(samples, appearances, &[(false, 1.0)]), &free, restraint.penalty).0;
        samples.relate(&alone.predict(samples, appearances, false));

        let cases = cases(samples, appearances, &[(false, FIRST_ROUND), (true, 1.0 - FIRST_ROUND)]);
        let (_, importances) = self.descend(&cases, &free, restraint.penalty);
        let mut ranked = importances.clone();
        ranked.sort_by(|a, b| b.total_cmp(a));
        let least = ranked.get(restraint.pieces * trainable.len()).copied().unwrap_or(0.0);
        let kept: Vec<bool> =
            (0..free.len()).map(|at| free[at] && (at < self.concepts || importances[at] > least)).collect();
        self.descend(&cases, &kept, restraint.penalty).0
    }

    /// Also returns roughly how much each weight's change lowers the loss.
    fn descend(&self, cases: &[Case], free: &[bool], penalty: f32) -> (Self, Vec<f32>) {
        let size = self.weights.len();
        let (mut token_masses, mut concept_masses) = (vec![0.0; size / self.concepts], vec![0.0; self.concepts]);
        for case in cases {
            for target in case.targets {
                case.tokens.iter().for_each(|&token| token_masses[token as usize] += case.share * target.weight);
                target.concepts.iter().for_each(|&concept| concept_masses[concept] += case.share * target.weight);
            }
        }
        // Each weight is scaled by its expected curvature. The prior is nearly free, for it stands for no single segment.
        let total = token_masses[0].max(1e-6);
        let penalty_at = |at: usize| if at < self.concepts { 0.01 * penalty } else { penalty };
        let curvature =
            |at: usize| token_masses[at / self.concepts] * concept_masses[at % self.concepts] / total + penalty_at(at);
        let mut scales: Vec<f32> =
            (0..size).map(|at| if free[at] { curvature(at).sqrt().recip() } else { 0.0 }).collect();
        scales.push(0.5 / total.sqrt());
        let moved = |point: &[f32]| {
            let mut table = self.clone();
            table
                .weights
                .iter_mut()
                .zip(point.iter().zip(&scales))
                .for_each(|(weight, (x, scale))| *weight += x * scale);
            table.appearance_weight += point[size] * scales[size];
            table
        };
        let best = minimise(size + 1, STEPS, |point| {
            let table = moved(point);
            let mut loss = sum_over(cases, size + 1, |_, cases| table.loss(cases));
            for at in 0..size {
                let change = point[at] * scales[at];
                loss.value += f64::from(0.5 * penalty_at(at) * change * change);
                loss.gradient[at] += penalty_at(at) * change;
            }
            loss.gradient.iter_mut().zip(&scales).for_each(|(gradient, scale)| *gradient *= scale);
            loss
        });
        (moved(&best), best[..size].iter().map(|x| x.abs()).collect())
    }

    fn loss(&self, cases: &[Case]) -> Loss {
        let (mut value, mut gradient, mut scores) = (0.0, vec![0.0; self.weights.len() + 1], vec![0.0; self.concepts]);
        for case in cases {
            self.score(case, &mut scores);
            value += f64::from(case.share * cross_entropy(&mut scores, case.targets));
            case.tokens
                .iter()
                .for_each(|&token| vector::add_scaled(&mut gradient[self.row(token)], case.share, &scores));
            if !case.appearance.is_empty() {
                gradient[self.weights.len()] += case.share * vector::dot(&scores, case.appearance);
            }
        }
        Loss { value, gradient }
    }
}

/// Each labelled sample once for each of `rounds`: whether it knows its neighbours, and its share of the weight.
fn cases<'a>(samples: &'a Samples, appearances: &'a [Vec<f32>], rounds: &[(bool, f32)]) -> Vec<Case<'a>> {
    let labelled = samples.all.iter().enumerate().filter(|(_, sample)| !sample.targets.is_empty());
    let cases = |(index, sample)| {
        let appearance = appearances.get(index).map_or(&[][..], Vec::as_slice);
        rounds.iter().map(move |&(with_neighbours, share)| Case::new(sample, appearance, with_neighbours, share))
    };
    labelled.flat_map(cases).collect()
}

/// The paper's axioms: the colour, texture, background flag and neighbours that each example of a concept shows.
/// An example may span several segments, so a value must cover a quarter of it, or be its commonest.
///
/// The weights are slight, for they only break ties between appearances. With fixed weights they are not used.
pub fn observed(samples: &Samples, concept: usize) -> Vec<Weight> {
    let mut tokens = BTreeSet::new();
    for segments in (0..samples.studied.len()).map(|example| samples.of(example)) {
        let (mut masses, mut total) = (BTreeMap::new(), 0.0);
        for sample in segments.iter().filter(|sample| sample.weight_of(concept) > 0.0) {
            // Squared, a sample's weight is its area again.
            let area = sample.weight_of(concept).powi(2);
            let values = [Feature::Colour, Feature::Texture, Feature::Background]
                .map(|feature| Token::Value(sample.facts.get(feature)));
            let touching =
                sample.near.iter().filter(|token| matches!(token, Token::Near(relation, _) if relation.is_touching()));
            values.into_iter().chain(touching.copied()).for_each(|token| *masses.entry(token).or_insert(0.0) += area);
            total += area;
        }
        let commonest = |kind| {
            masses.iter().filter(|(token, _)| evidence_of(**token) == kind).map(|(_, &mass)| mass).fold(0.0, f32::max)
        };
        tokens.extend(
            masses
                .iter()
                .filter(|&(&token, &mass)| mass >= f32::min(0.25 * total, commonest(evidence_of(token))))
                .map(|(&token, _)| token),
        );
    }
    let weight = |token| match (token, evidence_of(token)) {
        (Token::Near(_, other), _) if other == concept => 0.2,
        (_, Evidence::C) => 0.2,
        (_, Evidence::T) => 0.1,
        (_, Evidence::B) => 0.05,
        _ => 0.02,
    };
    tokens.into_iter().map(|token| Weight { concept, token, weight: weight(token) }).collect()
}

fn evidence_of(token: Token) -> Evidence {
    match token {
        Token::Value(value) => value.feature().evidence(),
        _ => Evidence::S,
    }
}
