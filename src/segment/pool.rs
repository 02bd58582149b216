//! The mean over each region of a coarse grid of vectors, such as a network's patch features.

use std::ops::Range;

use super::Partition;
use crate::vector;

/// Vectors on a grid that covers the whole picture.
pub struct Grid<'a> {
    /// Cells down.
    pub rows: usize,
    /// Cells across.
    pub columns: usize,
    /// The cells' vectors, row by row.
    pub values: &'a [f32],
}

/// The pixels between the centres of two cells, and how far towards the second each one lies.
struct Span {
    cells: [usize; 2],
    pixels: Range<usize>,
    shares: Vec<f32>,
}

fn spans(pixels: usize, cells: usize) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for pixel in 0..pixels {
        let place = (pixel as f32 + 0.5) * cells as f32 / pixels as f32 + 0.5;
        let between = [(place as usize).saturating_sub(1), (place as usize).min(cells - 1)];
        match spans.last_mut().filter(|span| span.cells == between) {
            Some(span) => {
                span.pixels.end += 1;
                span.shares.push(place.fract());
            }
            None => spans.push(Span { cells: between, pixels: pixel..pixel + 1, shares: vec![place.fract()] }),
        }
    }
    spans
}

/// Each region's mean of the bilinearly enlarged grid, one vector after another. The enlargement is never built:
/// a region's pixels between four cell centres only add up four weights.
pub fn pool(map: &Partition, grid: &Grid) -> Vec<f32> {
    let length = grid.values.len() / (grid.rows * grid.columns);
    let mut means = vec![0.0; map.count() * length];
    let mut weights = vec![[0.0f32; 4]; map.count()];
    let mut present = Vec::new();
    let across = spans(map.width(), grid.columns);
    for down in spans(map.height(), grid.rows) {
        for across in &across {
            for (y, &v) in down.pixels.clone().zip(&down.shares) {
                let mut start = 0;
                for run in map.ids()[y * map.width()..][across.pixels.clone()].chunk_by(|a, b| a == b) {
                    // Shares rise evenly, so a run's sum follows from its ends.
                    let right = run.len() as f32 * across.shares[start].midpoint(across.shares[start + run.len() - 1]);
                    let (left, sums) = (run.len() as f32 - right, &mut weights[usize::from(run[0])]);
                    if sums[0] == 0.0 {
                        present.push(usize::from(run[0]));
                    }
                    vector::add_scaled(sums, 1.0, &[(1.0 - v) * left, (1.0 - v) * right, v * left, v * right]);
                    start += run.len();
                }
            }
            for region in present.drain(..) {
                for (corner, weight) in std::mem::take(&mut weights[region]).into_iter().enumerate() {
                    let cell = down.cells[corner / 2] * grid.columns + across.cells[corner % 2];
                    let mean = &mut means[region * length..][..length];
                    vector::add_scaled(mean, weight, &grid.values[cell * length..][..length]);
                }
            }
        }
    }
    for (mean, area) in means.chunks_exact_mut(length).zip(map.areas()) {
        vector::scale(mean, (area as f32).recip());
    }
    means
}
