//! Fits the linear probe, and the subspace of familiar looks.
//!
//! Transposes are copies here: nalgebra 0.35 reads out of bounds when a small product has a view with a row stride.

use nalgebra::{DMatrix, DMatrixView, DVector};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::optimise::{Slope, minimise, sum_over};
use super::samples::{Sample, Samples, Target, cross_entropy};
use super::scorer::{Row, Scorer, Subspace};
use crate::vector;
use crate::vit::WIDTH;

/// The L2 penalty, against samples that weigh about 1 a photo. Chosen on held-out training photos.
const PENALTY: f32 = 0.009;
/// More samples than this add time and memory, and no accuracy.
const MOST_SAMPLES: usize = 120_000;
/// A concept with fewer samples than this needs every one.
const RARE_SAMPLES: usize = 5000;
/// The subspace has this many dimensions, and is fitted only with so many photos.
const DIMENSIONS: usize = 96;
const LEAST_PHOTOS: usize = 150;
/// The share of the regions of held-out training photos that may come out as unknown.
const FALSE_ALARMS: f32 = 0.001;
/// The fewer the photos, the less of what is normal they show. The threshold goes down by this over their number.
const CAUTION: f32 = 12.0;
/// Users' photos vary more than any dataset's, so the threshold is at most this part of the median.
const LENIENCE: f32 = 0.775;

/// Each look as a column.
fn columns(samples: &[&Sample]) -> DMatrix<f32> {
    let values = samples.iter().filter_map(|sample| sample.embedding).flat_map(|look| look.unit());
    DMatrix::from_iterator(WIDTH, samples.len(), values)
}

/// The principal axes of columns around the origin, as columns with their variances, the greatest first.
fn principal_axes(looks: &DMatrix<f32>) -> (DMatrix<f32>, Vec<f32>) {
    let eigen = ((looks * looks.transpose()) / looks.ncols().max(1) as f32).symmetric_eigen();
    let mut order: Vec<usize> = (0..WIDTH).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    (eigen.eigenvectors.select_columns(&order), order.iter().map(|&axis| eigen.eigenvalues[axis].max(0.0)).collect())
}

/// At most `most` of the items, evenly spaced.
fn thinned<T>(items: Vec<T>, most: usize) -> impl Iterator<Item = T> {
    let step = items.len().div_ceil(most).max(1);
    items.into_iter().step_by(step)
}

/// The samples, with those of common concepts thinned out if there are too many, and the factor that makes up for it.
fn affordable<'s, 'a>(samples: &'s [&'a Sample<'a>]) -> impl Iterator<Item = (&'a Sample<'a>, f32)> + 's {
    let mut counts: FxHashMap<&[usize], usize> = FxHashMap::default();
    samples
        .iter()
        .flat_map(|sample| &sample.targets)
        .for_each(|target| *counts.entry(target.concepts).or_default() += 1);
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
    most_steps: usize,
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

    let mut looks = columns(&samples);
    let mean = looks.column_mean();
    looks.column_iter_mut().for_each(|mut look| look -= &mean);
    let start = |concept| earlier.iter().find(|row| row.concept == concept);
    let first_weights =
        DMatrix::from_fn(concepts.len(), WIDTH, |row, at| start(concepts[row]).map_or(0.0, |row| row.weights[at]));
    let first_biases = DVector::from_fn(concepts.len(), |row, _| start(concepts[row]).map_or(0.0, |row| row.bias))
        + &first_weights * &mean;

    // The search runs along the principal axes, each scaled by its expected curvature: that takes a tenth of the steps.
    let penalty = PENALTY / total.max(1e-3);
    let mut masses = vec![1e-4; concepts.len()];
    for target in targets.iter().flatten() {
        target.concepts.iter().for_each(|&row| masses[row] += 0.3 * target.weight / target.concepts.len() as f32);
    }
    let some: Vec<usize> = thinned((0..samples.len()).collect(), 8000).collect();
    let (axes, variances) = principal_axes(&looks.select_columns(&some));
    let steps =
        DMatrix::from_fn(concepts.len(), WIDTH, |row, axis| (masses[row] * variances[axis] + penalty).sqrt().recip());
    let bias_steps = DVector::from_fn(concepts.len(), |row, _| masses[row].sqrt().recip());
    let (size, back) = (steps.len(), axes.transpose());
    let unpack = |point: &[f32]| {
        let change = DMatrixView::from_slice(&point[..size], concepts.len(), WIDTH).component_mul(&steps) * &back;
        (change, &first_biases + DVector::from_column_slice(&point[size..]).component_mul(&bias_steps))
    };
    let best = minimise(size + concepts.len(), most_steps, |point| {
        let (change, biases) = unpack(point);
        let weights = &first_weights + &change;
        let Slope { value, gradient } = sum_over(&targets, point.len(), |first, targets| {
            let mut scores = &weights * looks.columns(first, targets.len());
            let mut value = 0.0;
            for (scores, targets) in scores.as_mut_slice().chunks_exact_mut(concepts.len()).zip(targets) {
                vector::add_scaled(scores, 1.0, biases.as_slice());
                value += f64::from(cross_entropy(scores, targets));
            }
            let gradient = (looks.columns(first, targets.len()) * scores.transpose()).transpose();
            Slope { value, gradient: [gradient.as_slice(), scores.column_sum().as_slice()].concat() }
        });
        let by_weight = ((DMatrixView::from_slice(&gradient[..size], concepts.len(), WIDTH) + &change * penalty)
            * &axes)
            .component_mul(&steps);
        let by_bias = DVector::from_column_slice(&gradient[size..]).component_mul(&bias_steps);
        Slope {
            value: value + f64::from(0.5 * penalty * change.norm_squared()),
            gradient: [by_weight.as_slice(), by_bias.as_slice()].concat(),
        }
    });
    let (change, biases) = unpack(&best);
    let weights = first_weights + change;
    let biases = biases - &weights * mean;
    let row = |(row, &concept): (usize, &usize)| Row {
        concept,
        weights: weights.row(row).iter().copied().collect(),
        bias: biases[row],
    };
    concepts.iter().enumerate().map(row).collect()
}

/// Finds the subspace in two thirds of the photos, and the threshold in the others.
pub fn subspace(scorer: &Scorer, samples: &Samples) -> Option<Subspace> {
    let photos = samples.studied.len();
    if photos < LEAST_PHOTOS {
        return None;
    }
    let centred = |sample: &Sample| sample.embedding.map(|look| scorer.centred(look.unit()));
    let fitted: Vec<&Sample> = (0..photos).filter(|photo| photo % 3 != 0).flat_map(|photo| samples.of(photo)).collect();
    let looks: Vec<f32> = thinned(fitted, 30_000).filter_map(centred).flatten().collect();
    let (axes, _) = principal_axes(&DMatrix::from_vec(WIDTH, looks.len() / WIDTH, looks));
    let mut subspace = Subspace { basis: axes.as_slice()[..DIMENSIONS * WIDTH].to_vec(), threshold: 0.0 };
    let familiarities = |photo: usize| {
        let looks: Vec<Vec<f32>> = samples.of(photo).iter().filter_map(centred).collect();
        subspace.familiarities(&looks, &samples.studied[photo].analysis.map.areas())
    };
    let mut held_out: Vec<f32> = (0..photos).into_par_iter().step_by(3).flat_map_iter(familiarities).collect();
    held_out.sort_by(f32::total_cmp);
    subspace.threshold = held_out[(FALSE_ALARMS * held_out.len() as f32) as usize] - CAUTION / photos as f32;
    subspace.threshold = subspace.threshold.min(LENIENCE * held_out[held_out.len() / 2]);
    Some(subspace)
}
