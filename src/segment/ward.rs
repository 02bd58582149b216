//! Joins regions whose vectors are alike.
//!
//! Sizes count by their root. That keeps small, distinct things (a boat, a person) from being absorbed before large,
//! bland areas join.

use super::{Neighbours, Partition};
use crate::vit::ward;

/// Joins touching regions until `count` are left, and returns keys for [`Partition::joined`].
/// `vectors` holds one vector a region, one after another.
pub fn by_likeness(map: &Partition, graph: &Neighbours, vectors: &[f32], count: usize) -> Vec<usize> {
    let pairs = graph.raw_edges().iter().map(|edge| (edge.source().index(), edge.target().index()));
    ward::join(vectors, &map.areas(), pairs, count, f32::sqrt)
}

/// Like [`by_likeness`], but regions need not touch.
pub fn by_likeness_anywhere(map: &Partition, vectors: &[f32], count: usize) -> Vec<usize> {
    let pairs = (0..map.count()).flat_map(|a| (0..a).map(move |b| (a, b)));
    ward::join(vectors, &map.areas(), pairs, count, f32::sqrt)
}
