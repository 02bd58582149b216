//! Joins linked vectors that are alike, cheapest first, by Ward's criterion.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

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

/// Joins until `count` clusters are left, and returns each vector's, numbered in the order of their first vectors.
///
/// `vectors` stand one after another, and each has an area. `pairs` may join. `weigh` gives what their squared distance
/// counts for, from their size. Ward's own criterion takes that as it is.
pub fn join(
    vectors: &[f32],
    areas: &[u32],
    pairs: impl Iterator<Item = (usize, usize)>,
    count: usize,
    weigh: fn(f32) -> f32,
) -> Vec<usize> {
    let candidate = |clusters: &[Cluster], a: usize, b: usize| -> Candidate {
        let (first, second) = (&clusters[a], &clusters[b]);
        let size = first.area * second.area / (first.area + second.area);
        let cost = weigh(size) * vector::squared_distance(&first.mean, &second.mean);
        Reverse((cost.to_bits(), a.min(b), a.max(b), first.version + second.version))
    };
    let mut clusters: Vec<Cluster> = (vectors.chunks_exact(vectors.len() / areas.len()).zip(areas))
        .map(|(mean, &area)| Cluster { area: area as f32, mean: mean.to_vec(), neighbours: Vec::new(), version: 0 })
        .collect();
    let mut queue = BinaryHeap::new();
    for (a, b) in pairs {
        if a != b && !clusters[a].neighbours.contains(&b) {
            clusters[a].neighbours.push(b);
            clusters[b].neighbours.push(a);
            queue.push(candidate(&clusters, a, b));
        }
    }
    let (mut keys, mut left) = (Vec::from_iter(0..areas.len()), areas.len());
    while left > count
        && let Some(Reverse((_, kept, gone, version))) = queue.pop()
    {
        if version != clusters[kept].version + clusters[gone].version {
            continue;
        }
        absorb(&mut clusters, kept, gone);
        keys[gone] = kept;
        left -= 1;
        queue.extend(clusters[kept].neighbours.iter().map(|&other| candidate(&clusters, kept, other)));
    }
    // A vector always joins an earlier one, which has its number by then.
    let mut numbers = 0..;
    for index in 0..keys.len() {
        keys[index] = if keys[index] == index { numbers.next().unwrap_or_default() } else { keys[keys[index]] };
    }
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
