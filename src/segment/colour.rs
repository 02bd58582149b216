//! Colour segmentation after Felzenszwalb and Huttenlocher (IJCV 2004).

use super::Partition;

/// How eagerly pixels join.
#[derive(Clone, Copy, Debug)]
pub struct Granularity {
    /// The paper's `k`, in 8-bit colour steps: larger gives larger regions.
    pub scale: f32,
    /// Smaller regions join the neighbour that is nearest in colour.
    pub least_area: u32,
    /// Regions stop growing here, so that a soft edge cannot drain one subject into another.
    pub greatest_area: u32,
}

/// Edge weights are whole multiples of 1/STEPS of a colour step, so that they sort by counting.
const STEPS: f32 = 4.0;
const WEIGHTS: usize = 2048;

/// Segments interleaved RGB pixels into connected regions of similar colour.
pub fn by_colour(rgb: &[u8], width: usize, height: usize, granularity: Granularity) -> Partition {
    let weights = edge_weights(rgb, width, height);
    let ends = |edge: u32| (edge >> 1, (edge >> 1) + if edge & 1 == 0 { 1 } else { width as u32 });
    let scale = granularity.scale * STEPS;
    let mut forest = Forest::new(width * height, scale);
    let mut borders = Vec::new();
    for edge in lightest_first(&weights) {
        let (a, b) = ends(edge);
        let (a, b) = (forest.root(a), forest.root(b));
        if a != b {
            let (first, second) = (forest.trees[a as usize], forest.trees[b as usize]);
            let (weight, area) = (f32::from(weights[edge as usize]), first.area + second.area);
            if weight <= first.tolerance.min(second.tolerance) && area <= granularity.greatest_area {
                forest.join(a, b, weight + scale / area as f32);
            } else if first.area.min(second.area) < granularity.least_area {
                borders.push((a, b));
            }
        }
    }
    for (a, b) in borders {
        let (a, b) = (forest.root(a), forest.root(b));
        if a != b && forest.trees[a as usize].area.min(forest.trees[b as usize].area) < granularity.least_area {
            forest.join(a, b, 0.0);
        }
    }
    Partition::from_keys(width, height, (0..(width * height) as u32).map(|pixel| forest.root(pixel) as usize))
}

/// For pixel `p`, the weight of the edge to its right at `2p` and of the one below at `2p + 1`; `WEIGHTS` if none.
fn edge_weights(rgb: &[u8], width: usize, height: usize) -> Vec<u16> {
    let planes = [0, 1, 2].map(|channel| smoothed(rgb.iter().skip(channel).step_by(3), width));
    let distances = |offset: usize| -> Vec<u16> {
        let [red, green, blue] =
            [0, 1, 2].map(|c| planes[c].iter().zip(&planes[c][offset..]).map(|(a, b)| (a - b) * (a - b)));
        red.zip(green).zip(blue).map(|((r, g), b)| ((r + g + b).sqrt() * STEPS) as u16).collect()
    };
    let mut weights = vec![WEIGHTS as u16; 2 * width * height];
    for (direction, offset) in [1, width].into_iter().enumerate() {
        weights.chunks_exact_mut(2).zip(distances(offset)).for_each(|(pair, weight)| pair[direction] = weight);
    }
    weights.chunks_exact_mut(2 * width).for_each(|row| row[2 * width - 2] = WEIGHTS as u16);
    weights
}

/// A 3 x 3 Gaussian with sigma 0.55, which keeps JPEG noise from splitting regions.
fn smoothed<'a>(values: impl Iterator<Item = &'a u8>, width: usize) -> Vec<f32> {
    let blend = |before: f32, centre: f32, after: f32| 0.72 * centre + 0.14 * (before + after);
    let plane: Vec<f32> = values.map(|&value| f32::from(value)).collect();
    let mut across = plane.clone();
    for (row, source) in across.chunks_exact_mut(width).zip(plane.chunks_exact(width)) {
        row[1..].iter_mut().zip(source.windows(3)).for_each(|(out, near)| *out = blend(near[0], near[1], near[2]));
    }
    let mut down = across.clone();
    let neighbours = across.iter().zip(across.get(2 * width..).unwrap_or_default());
    down[width..].iter_mut().zip(neighbours).for_each(|(out, (&above, &below))| *out = blend(above, *out, below));
    down
}

fn lightest_first(weights: &[u16]) -> Vec<u32> {
    let mut starts = vec![0; WEIGHTS + 2];
    weights.iter().for_each(|&weight| starts[usize::from(weight) + 1] += 1);
    (0..=WEIGHTS).for_each(|weight| starts[weight + 1] += starts[weight]);
    let real_edges = starts[WEIGHTS];
    let mut order = vec![0; weights.len()];
    for (edge, &weight) in weights.iter().enumerate() {
        order[starts[usize::from(weight)]] = edge as u32;
        starts[usize::from(weight)] += 1;
    }
    order.truncate(real_edges);
    order
}

#[derive(Clone, Copy)]
struct Tree {
    area: u32,
    /// The heaviest edge that the region still accepts.
    tolerance: f32,
}

/// Union-find that joins by area, which the merge test needs anyway.
struct Forest {
    parents: Vec<u32>,
    trees: Vec<Tree>,
}

impl Forest {
    fn new(pixels: usize, tolerance: f32) -> Self {
        Self { parents: (0..pixels as u32).collect(), trees: vec![Tree { area: 1, tolerance }; pixels] }
    }

    fn root(&mut self, pixel: u32) -> u32 {
        // Two steps without a branch reach nearly every root.
        let mut root = self.parents[self.parents[pixel as usize] as usize];
        while self.parents[root as usize] != root {
            root = self.parents[root as usize];
        }
        self.parents[pixel as usize] = root;
        root
    }

    fn join(&mut self, a: u32, b: u32, tolerance: f32) {
        let (first, second) = (self.trees[a as usize].area, self.trees[b as usize].area);
        let (large, small) = if first >= second { (a, b) } else { (b, a) };
        self.parents[small as usize] = large;
        self.trees[large as usize] = Tree { area: first + second, tolerance };
    }
}
