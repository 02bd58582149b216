//! CEDD and FCTH (Chatzichristofis and Boutalis, 2008): the fuzzy palette, counted apart for each kind of texture.

use std::array::from_fn;

use super::blocks::{Cells, edge_strengths, mean_color, nearest_level};
use super::color::{PALETTE, fuzzy_palette, low_and_high, luma};
use crate::Subject;

/// Blocks along each side. They are stretched to cover the whole subject, whatever its size.
const BLOCKS: usize = 40;

/// The shares that CEDD's three-bit codes stand for: no edge, non-directional, horizontal or vertical, diagonal.
const CEDD_LEVELS: [[f32; 8]; 4] = [
    [0.00018, 0.0237, 0.0615, 0.1139, 0.1791, 0.2610, 0.3418, 0.5547],
    [0.00021, 0.0225, 0.0603, 0.1207, 0.1811, 0.2341, 0.3257, 0.5207],
    [0.00041, 0.0049, 0.0109, 0.0182, 0.0270, 0.0381, 0.0527, 0.0796],
    [0.00097, 0.0107, 0.0242, 0.0416, 0.0629, 0.0931, 0.1370, 0.2629],
];

/// The same for FCTH's first two textures, its next four, and its last two.
const FCTH_LEVELS: [[f32; 8]; 3] = [
    [0.00013, 0.0093, 0.0224, 0.0431, 0.0832, 0.1014, 0.1748, 0.2245],
    [0.00024, 0.0173, 0.0391, 0.0693, 0.0791, 0.0910, 0.1618, 0.1847],
    [0.00018, 0.0237, 0.0415, 0.0539, 0.0691, 0.0820, 0.0918, 0.1247],
];

/// Color and Edge Directivity Descriptor. A block may hold several kinds of edge.
pub fn cedd(subject: &Subject) -> Vec<f32> {
    let textures = |quarters: [f32; 4]| {
        let strengths = edge_strengths(quarters.map(f32::floor));
        let strongest = strengths.into_iter().fold(0.0, f32::max);
        let [vertical, horizontal, rising, falling, undirected] = strengths.map(|strength| strength / strongest);
        let kinds = match strongest < 14.0 {
            true => [true, false, false, false, false, false],
            false => [false, undirected > 0.68, horizontal > 0.98, vertical > 0.98, rising > 0.98, falling > 0.98],
        };
        kinds.map(f32::from)
    };
    histogram(subject, textures, [0, 1, 2, 2, 3, 3].map(|kind| &CEDD_LEVELS[kind]))
}

/// Fuzzy Color and Texture Histogram. Its textures are low or high energy in the three detail bands of a Haar transform.
pub fn fcth(subject: &Subject) -> Vec<f32> {
    let textures = |cells: [f32; 16]| {
        let mut squares = [0.0; 3];
        for corner in [0, 2, 8, 10] {
            let [a, b, c, d] = [0, 1, 4, 5].map(|offset| cells[corner + offset]);
            let details = [a + b - c - d, a - b + c - d, a - b - c + d];
            squares = from_fn(|band| squares[band] + details[band] * details[band]);
        }
        let [horizontal, vertical, diagonal] = squares.map(|sum: f32| (sum / 4.0).sqrt());
        let bands = [
            low_and_high(horizontal, 20.0, 90.0),
            low_and_high(vertical, 20.0, 90.0),
            low_and_high(diagonal, 20.0, 80.0),
        ];
        from_fn(|texture| (0..3).map(|band| bands[band][texture >> band & 1]).fold(1.0, f32::min))
    };
    histogram(subject, textures, [0, 0, 1, 1, 1, 1, 2, 2].map(|kind| &FCTH_LEVELS[kind]))
}

/// Adds each block's palette to the textures that its cells' brightness shows, and quantises the shares.
fn histogram<const CELLS: usize, const TEXTURES: usize>(
    subject: &Subject,
    textures: impl Fn([f32; CELLS]) -> [f32; TEXTURES],
    levels: [&[f32; 8]; TEXTURES],
) -> Vec<f32> {
    let side = CELLS.isqrt();
    let grid = subject.size().map(|length| (length / side).clamp(1, BLOCKS) * side);
    let mut bins = [[0.0; PALETTE]; TEXTURES];
    for (_, cells) in Cells::new(subject, subject.size(), grid, |color| color.map(f32::from)).blocks::<CELLS>() {
        let palette = fuzzy_palette(mean_color(&cells));
        for (bins, texture) in bins.iter_mut().zip(textures(cells.map(luma))) {
            *bins = from_fn(|color| bins[color] + texture * palette[color]);
        }
    }
    let total = bins.iter().flatten().sum::<f32>().max(f32::MIN_POSITIVE);
    bins.iter().zip(levels).flat_map(|(bins, levels)| bins.map(|bin| nearest_level(bin / total, levels))).collect()
}

/// One minus the Tanimoto coefficient of two histograms, each scaled to sum 1.
pub fn distance(a: &[f32], b: &[f32]) -> f32 {
    let [sum_a, sum_b] = [a, b].map(|histogram| histogram.iter().sum::<f32>().max(f32::MIN_POSITIVE));
    let mut shared = 0.0;
    let mut squares = 0.0;
    for (a, b) in a.iter().zip(b).map(|(a, b)| (a / sum_a, b / sum_b)) {
        shared += a * b;
        squares += a * a + b * b;
    }
    if squares > 0.0 { 1.0 - shared / (squares - shared) } else { 0.0 }
}
