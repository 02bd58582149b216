//! How alike the segments of one photo look.

use nalgebra::DMatrix;

use super::Embedding;

/// Unit vectors as the rows of a matrix.
pub fn unit_rows(embeddings: &[&Embedding], width: usize) -> DMatrix<f32> {
    let units: Vec<Vec<f32>> = embeddings.iter().map(|embedding| embedding.unit()).collect();
    assert!(units.iter().all(|unit| unit.len() == width), "the embeddings are from another space");
    DMatrix::from_row_slice(units.len(), width, &units.concat())
}

/// The matrix that gives each segment the mean over those that look like it. Each counts by its area, and by how far
/// its cosine exceeds `least_cosine`. `rows` are the segments' unit vectors.
pub fn averaging(rows: &DMatrix<f32>, areas: &[u32], least_cosine: f32) -> DMatrix<f32> {
    let mut weights = rows * rows.transpose();
    for mut column in weights.column_iter_mut() {
        for (weight, &area) in column.iter_mut().zip(areas) {
            *weight = (*weight - least_cosine).max(0.0) * area as f32;
        }
        column /= column.sum().max(1e-9);
    }
    weights.transpose()
}
