//! Linear functions of embeddings, and their values for many segments at once.

use nalgebra::{DMatrix, DMatrixView};
use serde::{Deserialize, Serialize};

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
