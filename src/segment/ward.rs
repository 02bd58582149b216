//! Joins touching regions whose vectors are alike, cheapest first, by Ward's criterion.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Partition;
use crate::vector;

struct Cluster {
    area: f32,
    mean: Vec<f32>,
    neighbours: Vec<usize>,
    /// Counts changes, so that a queued pair can tell that it is out of date.
    version: u32,
}

/// The cost's bits (which order as it does, for it is not negative), the pair, and the sum of their versions.
type Candidate = Reverse<(u32, usize, usize, u32)>;

fn candidate(clusters: &[Cluster], a: usize, b: usize) -> Candidate {
    let (first, second) = (&clusters[a], &clusters[b]);
    let size = first.area * second.area / (first.area + second.area);
    // The root keeps small, distinct things (a boat, a person) from being absorbed before large, bland areas join.
    let cost = size.sqrt() * vector::squared_distance(&first.mean, &second.mean);
    Reverse((cost.to_bits(), a, b, first.version + second.version))
}

/// Joins regions until `count` are left, and returns keys for [`Partition::joined`].
/// `vectors` holds one vector a region, one after another.
pub fn by_likeness(map: &Partition, vectors: &[f32], count: usize) -> Vec<usize> {
    join(map, vectors, count, |link| map.for_each_border(|a, b, _| link(a, b)))
}

/// Like [`by_likeness`], but regions need not touch.
pub fn by_likeness_anywhere(map: &Partition, vectors: &[f32], count: usize) -> Vec<usize> {
    join(map, vectors, count, |link| (0..map.count()).for_each(|a| (0..a).for_each(|b| link(a, b))))
}

fn join(map: &Partition, vectors: &[f32], count: usize, pairs: impl Fn(&mut dyn FnMut(usize, usize))) -> Vec<usize> {
    let mut clusters: Vec<Cluster> = (vectors.chunks_exact(vectors.len() / map.count()).zip(map.areas()))
        .map(|(mean, area)| Cluster { area: area as f32, mean: mean.to_vec(), neighbours: Vec::new(), version: 0 })
        .collect();
    let mut queue = BinaryHeap::new();
    pairs(&mut |a, b| {
        if !clusters[a].neighbours.contains(&b) {
            clusters[a].neighbours.push(b);
            clusters[b].neighbours.push(a);
            queue.push(candidate(&clusters, a.min(b), a.max(b)));
        }
    });
    let mut keys: Vec<usize> = (0..map.count()).collect();
    let mut left = map.count();
    while left > count
        && let Some(Reverse((_, kept, gone, version))) = queue.pop()
    {
        if version != clusters[kept].version + clusters[gone].version {
            continue;
        }
        absorb(&mut clusters, kept, gone);
        keys[gone] = kept;
        left -= 1;
        queue.extend(clusters[kept].neighbours.iter().map(|&n| candidate(&clusters, kept.min(n), kept.max(n))));
    }
    // A region always joins an earlier one, so one pass reaches every root.
    (0..keys.len()).for_each(|region| keys[region] = keys[keys[region]]);
    keys
}

fn absorb(clusters: &mut [Cluster], kept: usize, gone: usize) {
    let (area, mean) = (clusters[gone].area, std::mem::take(&mut clusters[gone].mean));
    clusters[gone].version += 1;
    for neighbour in std::mem::take(&mut clusters[gone].neighbours) {
        clusters[neighbour].neighbours.retain(|&other| other != gone);
        if neighbour != kept && !clusters[kept].neighbours.contains(&neighbour) {
            clusters[kept].neighbours.push(neighbour);
            clusters[neighbour].neighbours.push(kept);
        }
    }
    let cluster = &mut clusters[kept];
    cluster.area += area;
    cluster.version += 1;
    vector::scale(&mut cluster.mean, 1.0 - area / cluster.area);
    vector::add_scaled(&mut cluster.mean, area / cluster.area, &mean);
}
