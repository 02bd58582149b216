//! Fits the regression to a layer's examples, and writes its weights into the layer.
//!
//! Relations need the neighbours' labels. They are learned from those that the neighbours would really get, and not
//! from the true ones, which would be trusted too much. So a first fit goes without them.

use std::collections::BTreeSet;

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::layer::{Layer, Token, Weight};
use super::linear::Row;
use super::regression::{Case, Design, FitOptions, Model};
use super::samples::{Sample, Samples, Target};
use crate::rounding::rounded;
use crate::vector;

/// More cases than this add time and memory, and no accuracy.
const MOST_CASES: usize = 100_000;
/// Rare concepts settle last in the first fit. The later ones start from its result.
const FIRST_STEPS: usize = 60;
const LATER_STEPS: usize = 20;
/// The L2 penalty on the weights of the embedding, against cases that weigh about 1 a photo. Chosen on held-out
/// training photos.
const EMBEDDING_PENALTY: f32 = 0.02;
/// The bias is nearly free, for it stands for no single segment.
const BIAS_PENALTY: f32 = 0.0025;

/// How a fit trades the facts' detail for safety, and for the size of the TBox.
struct Regularisation {
    /// The L2 penalty on a segment's own facts, against samples that weigh about 1 a photo.
    value_penalty: f32,
    /// The same on its relations.
    relation_penalty: f32,
    /// How many pieces of evidence are kept, on average for a concept.
    pieces: usize,
    /// The share of the cases that do not know their neighbours, as in the first round of labelling.
    first_round: f32,
}

/// The embedding already holds most of what a segment's own facts tell. Chosen on held-out training photos.
const WITH_APPEARANCE: Regularisation =
    Regularisation { value_penalty: 200.0, relation_penalty: 20.0, pieces: 25, first_round: 0.0 };
const CLASSIC: Regularisation =
    Regularisation { value_penalty: 0.25, relation_penalty: 0.25, pieces: 200, first_round: 0.35 };

/// Which of a sample's facts a case has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum GivenFacts {
    Nothing,
    Own,
    Neighbours,
}

fn tokens(sample: &Sample, given: GivenFacts) -> Vec<u32> {
    let measured = sample.tokens().filter(|&token| token == Token::Prior || given >= GivenFacts::Own);
    let near = sample.near.iter().copied().filter(|_| given == GivenFacts::Neighbours);
    measured.chain(near).map(|token| token.index() as u32).collect()
}

/// Fits the weights of the `trainable` concepts, drawn back to those that the layer has.
pub fn fit(layer: &mut Layer, samples: &mut Samples, trainable: &BTreeSet<usize>) {
    let earlier = model_of(layer, trainable);
    let regularisation = if layer.scorer.is_some() { WITH_APPEARANCE } else { CLASSIC };
    if layer.scorer.is_some() {
        samples.rehearse(|sample| earlier.logits(sample.embedding, &tokens(sample, GivenFacts::Neighbours)));
    }
    let drawn = draw(samples, MOST_CASES);
    let embeddings: Vec<_> = drawn.iter().map(|&(index, _)| samples.all[index].embedding).collect();
    let design = Design::new(&embeddings, earlier.embedding.ncols());
    let concepts = layer.concepts.len();
    let is_trainable: Vec<bool> = (0..earlier.facts.len()).map(|at| trainable.contains(&(at % concepts))).collect();
    let penalty = |token| match token {
        Token::Prior => BIAS_PENALTY,
        Token::Value(_) => regularisation.value_penalty,
        Token::Near(..) => regularisation.relation_penalty,
    };
    let penalties: Vec<f32> = Token::all(concepts).map(penalty).collect();
    let options =
        |is_free, steps| FitOptions { is_free, embedding_penalty: EMBEDDING_PENALTY, penalties: &penalties, steps };

    // With appearance, the first fit is also the measure of what the embedding can do alone.
    let given = if layer.scorer.is_some() { GivenFacts::Nothing } else { GivenFacts::Own };
    let start = layer.scorer.as_ref().map_or_else(|| earlier.clone(), |scorer| with_rows(&earlier, &scorer.alone));
    let first_cases = cases(samples, &drawn, |_| given);
    let (first, _) = start.fit(&start, &design, &first_cases, &options(&is_trainable, FIRST_STEPS));
    let guess = |sample: &Sample| vector::argmax(first.logits(sample.embedding, &tokens(sample, given))).unwrap_or(0);
    let guesses: Vec<usize> = samples.of_examples().par_iter().map(guess).collect();
    samples.relate(&guesses);

    // True for that share of the cases, evenly spread.
    let is_first_round = |case: usize| (case as f32 * regularisation.first_round).fract() < regularisation.first_round;
    let cases =
        cases(samples, &drawn, |case| if is_first_round(case) { GivenFacts::Own } else { GivenFacts::Neighbours });
    let (mut model, importances) = first.fit(&earlier, &design, &cases, &options(&is_trainable, LATER_STEPS));

    // Only the weightiest evidence becomes axioms. The rest goes back to what it was, and the fit makes up for it.
    let mut ranked = importances[concepts..].to_vec();
    ranked.sort_by(|a, b| b.total_cmp(a));
    let least = ranked.get(regularisation.pieces * trainable.len()).copied().unwrap_or(0.0);
    let is_kept = |at: usize| is_trainable[at] && (at < concepts || importances[at] > least);
    let is_kept: Vec<bool> = (0..importances.len()).map(is_kept).collect();
    for at in (0..is_kept.len()).filter(|&at| !is_kept[at]) {
        model.facts[at] = earlier.facts[at];
    }
    let (model, _) = model.fit(&earlier, &design, &cases, &options(&is_kept, LATER_STEPS));

    layer.evidence = evidence(&model);
    if let Some(scorer) = &mut layer.scorer {
        // The biases are part of the graded facts.
        layer.evidence.retain(|weight| weight.token != Token::Prior);
        scorer.probe = rows(&model);
        scorer.alone = rows(&first);
    }
}

/// The likeliest concept of each of the examples' samples, by its own facts and without appearance.
pub fn guesses(layer: &Layer, samples: &Samples) -> Vec<usize> {
    let model = model_of(layer, &BTreeSet::new());
    let guess = |sample: &Sample| vector::argmax(model.logits(None, &tokens(sample, GivenFacts::Own))).unwrap_or(0);
    samples.of_examples().par_iter().map(guess).collect()
}

/// The labelled samples, each with a factor on its weight. If there are more than `most`, the light ones are drawn by
/// their weight, so that a rare concept, whose samples weigh most, keeps all of them.
fn draw(samples: &Samples, most: usize) -> Vec<(usize, f32)> {
    let weights = samples.all.iter().map(Sample::weight).enumerate().filter(|&(_, weight)| weight > 0.0);
    let total: f32 = weights.clone().map(|(_, weight)| weight).sum();
    let step = if weights.clone().count() > most { total / most as f32 } else { 0.0 };
    let mut drawn = Vec::new();
    let mut owed = 0.0;
    for (index, weight) in weights {
        owed += weight.min(step);
        if owed >= step {
            owed -= step;
            drawn.push((index, (step / weight).max(1.0)));
        }
    }
    drawn
}

/// The drawn samples as cases. `given` tells what the case at a position knows.
fn cases<'a>(samples: &Samples<'a>, drawn: &[(usize, f32)], given: impl Fn(usize) -> GivenFacts) -> Vec<Case<'a>> {
    let case = |(position, &(index, factor)): (usize, &(usize, f32))| {
        let sample = &samples.all[index];
        let scaled = |target: &Target<'a>| Target { concepts: target.concepts, weight: factor * target.weight };
        Case { tokens: tokens(sample, given(position)), targets: sample.targets.iter().map(scaled).collect() }
    };
    drawn.iter().enumerate().map(case).collect()
}

/// The weights that a layer has. With appearance, the concepts of its probe compete, and those that are to be `added`.
fn model_of(layer: &Layer, added: &BTreeSet<usize>) -> Model {
    let concepts = layer.concepts.len();
    let mut model = Model {
        embedding: DMatrix::zeros(concepts, layer.scorer.as_ref().map_or(0, |scorer| scorer.width)),
        facts: DMatrix::zeros(concepts, Token::count(concepts)),
        competes: vec![false; concepts],
    };
    let competing: Vec<usize> = match &layer.scorer {
        Some(scorer) => scorer.probe.iter().map(|row| row.concept).chain(added.iter().copied()).collect(),
        None => layer.active().collect(),
    };
    for concept in competing {
        model.competes[concept] = true;
    }
    for weight in layer.evidence.iter().filter(|weight| model.competes[weight.concept]) {
        model.facts[(weight.concept, weight.token.index())] = weight.weight;
    }
    match &layer.scorer {
        Some(scorer) => {
            let mut probed = with_rows(&model, &scorer.probe);
            probed.facts += model.facts;
            probed
        }
        None => model,
    }
}

/// A model of the same shape, with a probe's weights and no others.
fn with_rows(like: &Model, rows: &[Row]) -> Model {
    let mut model = like.clone();
    model.embedding.fill(0.0);
    model.facts.fill(0.0);
    for Row { concept, score } in rows {
        model.embedding.row_mut(*concept).copy_from_slice(&score.weights);
        model.facts[(*concept, Token::Prior.index())] = score.bias;
    }
    model
}

/// The weights on the embedding, with the biases.
fn rows(model: &Model) -> Vec<Row> {
    let row = |concept| Row { concept, score: model.row(concept) };
    (0..model.competes.len()).filter(|&concept| model.competes[concept]).map(row).collect()
}

/// The weights of facts that are not zero once rounded, concept by concept.
fn evidence(model: &Model) -> Vec<Weight> {
    let concepts = model.competes.len();
    let mut evidence = Vec::new();
    for concept in 0..concepts {
        for token in Token::all(concepts) {
            let weight = rounded(model.facts[(concept, token.index())], 3);
            if weight != 0.0 {
                evidence.push(Weight { concept, token, weight });
            }
        }
    }
    evidence
}
