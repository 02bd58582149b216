//! Fits the linear probe.
//!
//! Transposes are copies here: nalgebra 0.35 reads out of bounds when a small product has a view with a row stride.

use nalgebra::{DMatrix, DMatrixView, DVector};
use rustc_hash::FxHashMap;

use super::cluster::thinned;
use super::optimise::{Loss, minimise, sum_over};
use super::samples::{Sample, Target, cross_entropy};
use super::scorer::{Linear, Row};
use crate::vector;

/// The L2 penalty, against samples that weigh about 1 a photo. Chosen on held-out training photos.
const PENALTY: f32 = 0.009;
/// That where concepts are divided into near twins, which few examples fit too easily.
const TWINS_PENALTY: f32 = 0.08;
/// More samples than this add time and memory, and no accuracy.
const MOST_SAMPLES: usize = 120_000;
/// A concept with fewer samples than this needs every one.
const RARE_SAMPLES: usize = 5000;

/// Each embedding as a column.
fn columns(samples: &[&Sample], width: usize) -> DMatrix<f32> {
    let values = samples.iter().filter_map(|sample| sample.embedding).flat_map(|embedding| embedding.unit());
    DMatrix::from_iterator(width, samples.len(), values)
}

/// The principal axes of columns around the origin, as columns with their variances, the greatest first.
pub fn principal_axes(units: &DMatrix<f32>) -> (DMatrix<f32>, Vec<f32>) {
    let eigen = ((units * units.transpose()) / units.ncols().max(1) as f32).symmetric_eigen();
    let mut order: Vec<usize> = (0..units.nrows()).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    (eigen.eigenvectors.select_columns(&order), order.iter().map(|&axis| eigen.eigenvalues[axis].max(0.0)).collect())
}

/// The samples, with those of common concepts thinned out if there are too many, and the factor that makes up for it.
fn affordable<'s, 'a>(samples: &'s [&'a Sample<'a>]) -> impl Iterator<Item = (&'a Sample<'a>, f32)> + 's {
    let mut counts: FxHashMap<&[usize], usize> = FxHashMap::default();
    for target in samples.iter().flat_map(|sample| &sample.targets) {
        *counts.entry(target.concepts).or_default() += 1;
    }
    let step = samples.len().div_ceil(MOST_SAMPLES);
    samples.iter().enumerate().filter_map(move |(index, &sample)| {
        let is_rare = sample.targets.iter().any(|target| counts[target.concepts] < RARE_SAMPLES);
        if is_rare { Some((sample, 1.0)) } else { (index % step == 0).then_some((sample, step as f32)) }
    })
}

/// Multinomial logistic regression over `concepts`. It starts from the rows of `earlier`, and is drawn back to them.
pub fn fit<'a>(
    samples: impl Iterator<Item = &'a Sample<'a>>,
    concepts: &[usize],
    earlier: &[Row],
    width: usize,
    most_steps: usize,
    has_twins: bool,
) -> Vec<Row> {
    let covered = |target: &&Target| target.concepts.iter().any(|concept| concepts.contains(concept));
    let samples: Vec<&Sample> = samples.filter(|sample| sample.targets.iter().any(|target| covered(&target))).collect();
    let total: f32 = samples.iter().map(|sample| sample.weight()).sum();
    let (samples, factors): (Vec<&Sample>, Vec<f32>) = affordable(&samples).unzip();
    let rows_of =
        |target: &Target| (0..concepts.len()).filter(|&row| target.concepts.contains(&concepts[row])).collect();
    let rows: Vec<Vec<(Vec<usize>, f32)>> = samples
        .iter()
        .zip(factors)
        .map(|(sample, factor)| {
            sample
                .targets
                .iter()
                .filter(covered)
                .map(|target| (rows_of(target), target.weight * factor / total))
                .collect()
        })
        .collect();
    let targets: Vec<Vec<Target>> = rows
        .iter()
        .map(|rows| rows.iter().map(|(concepts, weight)| Target { concepts, weight: *weight }).collect())
        .collect();

    let mut units = columns(&samples, width);
    let mean = units.column_mean();
    for mut unit in units.column_iter_mut() {
        unit -= &mean;
    }
    let start = |concept| earlier.iter().find(|row| row.concept == concept).map(|row| &row.score);
    let first_weights =
        DMatrix::from_fn(concepts.len(), width, |row, at| start(concepts[row]).map_or(0.0, |row| row.weights[at]));
    let first_biases = DVector::from_fn(concepts.len(), |row, _| start(concepts[row]).map_or(0.0, |row| row.bias))
        + &first_weights * &mean;

    // The search runs along the principal axes, each scaled by its expected curvature: that takes a tenth of the steps.
    let penalty = if has_twins { TWINS_PENALTY } else { PENALTY } / total.max(1e-3);
    let mut masses = vec![1e-4; concepts.len()];
    for target in targets.iter().flatten() {
        target.concepts.iter().for_each(|&row| masses[row] += 0.3 * target.weight / target.concepts.len() as f32);
    }
    let some: Vec<usize> = thinned((0..samples.len()).collect(), 8000).collect();
    let (axes, variances) = principal_axes(&units.select_columns(&some));
    let steps =
        DMatrix::from_fn(concepts.len(), width, |row, axis| (masses[row] * variances[axis] + penalty).sqrt().recip());
    let bias_steps = DVector::from_fn(concepts.len(), |row, _| masses[row].sqrt().recip());
    let (size, back) = (steps.len(), axes.transpose());
    let unpack = |point: &[f32]| {
        let change = DMatrixView::from_slice(&point[..size], concepts.len(), width).component_mul(&steps) * &back;
        (change, &first_biases + DVector::from_column_slice(&point[size..]).component_mul(&bias_steps))
    };
    let best = minimise(size + concepts.len(), most_steps, |point| {
        let (change, biases) = unpack(point);
        let weights = &first_weights + &change;
        let Loss { value, gradient } = sum_over(&targets, point.len(), |first, targets| {
            let mut scores = &weights * units.columns(first, targets.len());
            let mut value = 0.0;
            for (scores, targets) in scores.as_mut_slice().chunks_exact_mut(concepts.len()).zip(targets) {
                vector::add_scaled(scores, 1.0, biases.as_slice());
                value += f64::from(cross_entropy(scores, targets));
            }
            let gradient = (units.columns(first, targets.len()) * scores.transpose()).transpose();
            Loss { value, gradient: [gradient.as_slice(), scores.column_sum().as_slice()].concat() }
        });
        let by_weight = ((DMatrixView::from_slice(&gradient[..size], concepts.len(), width) + &change * penalty)
            * &axes)
            .component_mul(&steps);
        let by_bias = DVector::from_column_slice(&gradient[size..]).component_mul(&bias_steps);
        Loss {
            value: value + f64::from(0.5 * penalty * change.norm_squared()),
            gradient: [by_weight.as_slice(), by_bias.as_slice()].concat(),
        }
    });
    let (change, biases) = unpack(&best);
    let weights = first_weights + change;
    let biases = biases - &weights * mean;
    let row = |(row, &concept): (usize, &usize)| Row {
        concept,
        score: Linear { weights: weights.row(row).iter().copied().collect(), bias: biases[row] },
    };
    concepts.iter().enumerate().map(row).collect()
}
