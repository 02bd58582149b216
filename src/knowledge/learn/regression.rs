//! The one regression: multinomial and logistic, over a segment's embedding and its facts together.
//!
//! Transposes are copies here: nalgebra 0.35 reads out of bounds when a small product has a view with a row stride.

use nalgebra::{DMatrix, DMatrixView, DVector};

use super::cluster::thinned;
use super::linear::Linear;
use super::optimise::{Loss, minimise, sum_over};
use super::samples::Target;
use crate::analysis::Embedding;
use crate::vector;

/// The curvature of the loss along the embedding, as a share of a concept's weight. It only speeds up the search.
const CURVATURE: f32 = 0.3;
/// The principal axes are estimated from at most this many embeddings.
const AXIS_SAMPLES: usize = 8000;
/// The logit of a concept that cannot win.
const NEVER: f32 = -1e4;

/// A segment as the regression sees it.
pub struct Case<'a> {
    /// The numbers of its facts. The first is 0, which every case has, and whose weights are the biases.
    pub tokens: Vec<u32>,
    pub targets: Vec<Target<'a>>,
}

/// A logit for each concept: its weights times the embedding, plus the weights of the facts.
#[derive(Clone)]
pub struct Model {
    /// A row for each concept. Without appearance it has no columns.
    pub embedding: DMatrix<f32>,
    /// A row for each concept, and a column for each token.
    pub facts: DMatrix<f32>,
    /// Whether each concept competes.
    pub competes: Vec<bool>,
}

/// The cases' embeddings, centred and turned onto their principal axes. Each axis can then be scaled by its own
/// curvature, and the search takes a tenth of the steps.
pub struct Design {
    /// A column for each case.
    turned: DMatrix<f32>,
    mean: DVector<f32>,
    axes: DMatrix<f32>,
    variances: Vec<f32>,
}

/// Which weights a fit may change, and how freely.
pub struct FitOptions<'a> {
    /// For each weight of [`Model::facts`], in its order. The embedding's weights of a concept are free with its bias.
    pub is_free: &'a [bool],
    /// The L2 penalty on the weights of the embedding.
    pub embedding_penalty: f32,
    /// For each token, the L2 penalty on its weights.
    pub penalties: &'a [f32],
    pub steps: usize,
}

/// The principal axes of columns around the origin, as columns with their variances, the greatest first.
pub fn principal_axes(units: &DMatrix<f32>) -> (DMatrix<f32>, Vec<f32>) {
    if units.nrows() == 0 {
        return (DMatrix::zeros(0, 0), Vec::new());
    }
    let eigen = ((units * units.transpose()) / units.ncols().max(1) as f32).symmetric_eigen();
    let mut order: Vec<usize> = (0..units.nrows()).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    (eigen.eigenvectors.select_columns(&order), order.iter().map(|&axis| eigen.eigenvalues[axis].max(0.0)).collect())
}

impl Design {
    /// One embedding for each case, which has none without appearance.
    pub fn new(embeddings: &[Option<&Embedding>], width: usize) -> Self {
        let values = embeddings.iter().flatten().flat_map(|embedding| embedding.unit());
        let mut units = DMatrix::from_iterator(width, embeddings.len(), values);
        let mean = units.column_sum() / embeddings.len().max(1) as f32;
        for mut unit in units.column_iter_mut() {
            unit -= &mean;
        }
        let some: Vec<usize> = thinned((0..embeddings.len()).collect(), AXIS_SAMPLES).collect();
        let (axes, variances) = principal_axes(&units.select_columns(&some));
        // In parts, so that the embeddings are never held twice.
        let back = axes.transpose();
        for first in (0..units.ncols()).step_by(AXIS_SAMPLES) {
            let mut part = units.columns_mut(first, AXIS_SAMPLES.min(embeddings.len() - first));
            let turned = &back * &part;
            part.copy_from(&turned);
        }
        Self { turned: units, mean, axes, variances }
    }
}

impl Model {
    /// Adds the weights of some tokens to the logits, and rules out the concepts that do not compete.
    fn add_facts(&self, tokens: &[u32], logits: &mut [f32]) {
        let concepts = self.competes.len();
        for &token in tokens {
            vector::add_scaled(logits, 1.0, &self.facts.as_slice()[token as usize * concepts..][..concepts]);
        }
        for (logit, _) in logits.iter_mut().zip(&self.competes).filter(|(_, competes)| !**competes) {
            *logit = NEVER;
        }
    }

    /// A segment's logit for each concept.
    pub fn logits(&self, embedding: Option<&Embedding>, tokens: &[u32]) -> Vec<f32> {
        let mut logits = vec![0.0; self.competes.len()];
        let columns = self.embedding.as_slice().chunks_exact(logits.len());
        for (weights, value) in columns.zip(embedding.map(Embedding::unit).unwrap_or_default()) {
            vector::add_scaled(&mut logits, value, weights);
        }
        self.add_facts(tokens, &mut logits);
        logits
    }

    /// A concept's weights on the embedding, with its bias.
    pub fn row(&self, concept: usize) -> Linear {
        Linear { weights: self.embedding.row(concept).iter().copied().collect(), bias: self.facts[(concept, 0)] }
    }

    /// The same model for a design's turned embeddings.
    fn turned(&self, design: &Design) -> Self {
        let mut turned = Self { embedding: &self.embedding * &design.axes, ..self.clone() };
        turned.facts.column_mut(0).axpy(1.0, &(&self.embedding * &design.mean), 1.0);
        turned
    }

    fn turned_back(mut self, design: &Design) -> Self {
        self.embedding *= design.axes.transpose();
        self.facts.column_mut(0).axpy(-1.0, &(&self.embedding * &design.mean), 1.0);
        self
    }

    /// All weights in one row: those of the embedding, and then those of the facts.
    fn flat(&self) -> Vec<f32> {
        [self.embedding.as_slice(), self.facts.as_slice()].concat()
    }

    fn with_flat(&self, weights: &[f32]) -> Self {
        let (embedding, facts) = weights.split_at(self.embedding.len());
        let shaped = |like: &DMatrix<f32>, values| DMatrixView::from_slice(values, like.nrows(), like.ncols()).into();
        Self {
            embedding: shaped(&self.embedding, embedding),
            facts: shaped(&self.facts, facts),
            competes: self.competes.clone(),
        }
    }

    /// Fits the free weights to the cases. The search starts from this model, and the penalty draws it back to
    /// `anchor`. Also tells roughly how much each fact's weight lowers the loss.
    pub fn fit(&self, anchor: &Self, design: &Design, cases: &[Case], options: &FitOptions) -> (Self, Vec<f32>) {
        let start = self.turned(design);
        let first = start.flat();
        let anchor = anchor.turned(design).flat();
        let (penalties, steps) = self.penalties_and_steps(design, cases, options);
        let moved =
            |point: &[f32]| -> Vec<f32> { (0..first.len()).map(|at| first[at] + point[at] * steps[at]).collect() };
        let best = minimise(first.len(), options.steps, |point| {
            let weights = moved(point);
            let model = start.with_flat(&weights);
            let mut loss = sum_over(cases, first.len(), |first_case, cases| model.loss(design, first_case, cases));
            for at in 0..first.len() {
                let change = weights[at] - anchor[at];
                loss.value += f64::from(0.5 * penalties[at] * change * change);
                loss.gradient[at] = (loss.gradient[at] + penalties[at] * change) * steps[at];
            }
            loss
        });
        let weights = moved(&best);
        let importance = |at: usize| if steps[at] > 0.0 { (weights[at] - anchor[at]).abs() / steps[at] } else { 0.0 };
        let importances = (self.embedding.len()..first.len()).map(importance).collect();
        (start.with_flat(&weights).turned_back(design), importances)
    }

    /// For each weight, its penalty and the size of a step: the root of its expected curvature's reciprocal, or 0.
    fn penalties_and_steps(&self, design: &Design, cases: &[Case], options: &FitOptions) -> (Vec<f32>, Vec<f32>) {
        let concepts = self.competes.len();
        let mut token_masses = vec![0.0; self.facts.ncols()];
        let mut concept_masses = vec![0.0; concepts];
        for case in cases {
            for Target { concepts, weight } in &case.targets {
                for &token in &case.tokens {
                    token_masses[token as usize] += weight;
                }
                for &concept in *concepts {
                    concept_masses[concept] += weight / concepts.len() as f32;
                }
            }
        }
        let mut penalties = Vec::new();
        let mut steps = Vec::new();
        let mut add = |penalty: f32, curvature: f32, is_free: bool| {
            penalties.push(penalty);
            steps.push(if is_free { (curvature + penalty).sqrt().recip() } else { 0.0 });
        };
        for variance in &design.variances {
            for (mass, &is_free) in concept_masses.iter().zip(options.is_free) {
                add(options.embedding_penalty, CURVATURE * mass * variance, is_free);
            }
        }
        for (token, (is_free, &penalty)) in options.is_free.chunks_exact(concepts).zip(options.penalties).enumerate() {
            for (mass, &is_free) in concept_masses.iter().zip(is_free) {
                add(penalty, mass * token_masses[token] / token_masses[0].max(1e-6), is_free);
            }
        }
        (penalties, steps)
    }

    /// The cross-entropy of some cases, which start at a column of the design.
    fn loss(&self, design: &Design, first_case: usize, cases: &[Case]) -> Loss {
        let concepts = self.competes.len();
        let embeddings = design.turned.columns(first_case, cases.len());
        let mut logits = &self.embedding * embeddings;
        let mut by_fact = vec![0.0; self.facts.len()];
        let mut value = 0.0;
        for (logits, case) in logits.as_mut_slice().chunks_exact_mut(concepts).zip(cases) {
            self.add_facts(&case.tokens, logits);
            value += f64::from(cross_entropy(logits, &case.targets));
            for &token in &case.tokens {
                vector::add_scaled(&mut by_fact[token as usize * concepts..][..concepts], 1.0, logits);
            }
        }
        let by_embedding = (embeddings * logits.transpose()).transpose();
        Loss { value, gradient: [by_embedding.as_slice(), &by_fact].concat() }
    }
}

/// Replaces `logits` by the gradient of the targets' cross-entropy, and returns that.
fn cross_entropy(logits: &mut [f32], targets: &[Target]) -> f32 {
    vector::softmax(logits);
    let mut loss = 0.0;
    let mut pulls = Vec::with_capacity(targets.len());
    for target in targets {
        let likelihood: f32 = target.concepts.iter().map(|&concept| logits[concept]).sum();
        loss -= target.weight * likelihood.ln();
        pulls.extend(target.concepts.iter().map(|&concept| (concept, target.weight * logits[concept] / likelihood)));
    }
    vector::scale(logits, targets.iter().map(|target| target.weight).sum());
    for (concept, pull) in pulls {
        logits[concept] -= pull;
    }
    loss
}
