//! Weighted points on the unit sphere, and a few that stand for many.

use crate::vector::{self, dot};

/// The rounds of k-means.
const ITERATIONS: usize = 3;

#[derive(Clone)]
pub struct Point {
    pub unit: Vec<f32>,
    pub weight: f32,
}

/// The direction of some points' weighted sum, with their total weight.
pub fn mean<'a>(points: impl IntoIterator<Item = &'a Point>) -> Point {
    let mut mean = Point { unit: Vec::new(), weight: 0.0 };
    for point in points {
        mean.unit.resize(point.unit.len(), 0.0);
        vector::add_scaled(&mut mean.unit, point.weight, &point.unit);
        mean.weight += point.weight;
    }
    vector::normalise(&mut mean.unit);
    mean
}

/// Divides points into at most `most` clusters, as their positions: spherical k-means from far-flung seeds.
pub fn clusters(points: &[Point], most: usize) -> Vec<Vec<usize>> {
    if points.len() <= most {
        return (0..points.len()).map(|point| vec![point]).collect();
    }
    let mut centres = Vec::new();
    let mut distances = vec![2.0f32; points.len()];
    for _ in 0..most {
        let claims = points.iter().zip(&distances).map(|(point, distance)| point.weight * distance * distance);
        let seed = &points[vector::argmax(claims).unwrap_or(0)].unit;
        for (point, distance) in points.iter().zip(&mut distances) {
            *distance = distance.min(1.0 - dot(&point.unit, seed));
        }
        centres.push(seed.clone());
    }
    let mut clusters: Vec<Vec<usize>> = Vec::new();
    for _ in 0..ITERATIONS {
        clusters = vec![Vec::new(); centres.len()];
        for (index, point) in points.iter().enumerate() {
            clusters[vector::argmax(centres.iter().map(|centre| dot(centre, &point.unit))).unwrap_or(0)].push(index);
        }
        clusters.retain(|members| !members.is_empty());
        centres = clusters.iter().map(|members| mean(members.iter().map(|&member| &points[member])).unit).collect();
    }
    clusters
}

/// At most `most` of the items, evenly spaced.
pub fn thinned<T>(items: Vec<T>, most: usize) -> impl Iterator<Item = T> {
    let step = items.len().div_ceil(most).max(1);
    items.into_iter().step_by(step)
}
