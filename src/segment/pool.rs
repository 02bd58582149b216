//! The mean over each region of a coarse grid of vectors, such as a network's patch features.

use std::ops::Range;

use petgraph::visit::EdgeRef;

use super::{Neighbours, Partition};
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
/// `affinity` tells how much a region trusts a cell.
pub fn pool(map: &Partition, grid: &Grid, affinity: impl Fn(usize, usize) -> f32) -> Vec<f32> {
    let length = grid.values.len() / (grid.rows * grid.columns);
    let mut totals = vec![0.0; map.count()];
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
                    let weight = weight * affinity(region, cell);
                    totals[region] += weight;
                    vector::add_scaled(mean, weight, &grid.values[cell * length..][..length]);
                }
            }
        }
    }
    means.chunks_exact_mut(length).zip(totals).for_each(|(mean, total)| vector::scale(mean, total.recip()));
    means
}

/// Draws each region's vector towards its neighbours', by the length of their border over its area, and by
/// `conductance`, which also gets the border's contrast. So a thin region follows, and a large one stays as it is.
pub fn diffuse(
    map: &Partition,
    graph: &Neighbours,
    vectors: &[f32],
    conductance: impl Fn(usize, usize, f32) -> f32,
) -> Vec<f32> {
    const SWEEPS: usize = 2;
    let (length, areas, mut drawn) = (vectors.len() / map.count(), map.areas(), vectors.to_vec());
    for node in (0..SWEEPS).flat_map(|_| graph.node_indices()) {
        let own = node.index();
        let (mut sum, mut total) = (vectors[own * length..][..length].to_vec(), 1.0);
        for edge in graph.edges(node) {
            let other = edge.target().index();
            let weight =
                conductance(own, other, edge.weight().contrast()) * edge.weight().length() as f32 / areas[own] as f32;
            vector::add_scaled(&mut sum, weight, &drawn[other * length..][..length]);
            total += weight;
        }
        vector::scale(&mut sum, total.recip());
        drawn[own * length..][..length].copy_from_slice(&sum);
    }
    drawn
}
