//! MPEG-7 Edge Histogram: the shares of five kinds of edge in each of 4 x 4 parts.

use super::blocks::{Cells, edge_strengths, nearest_level};
use crate::Subject;

const BLOCKS: usize = 1100;
const LEAST_STRENGTH: f32 = 11.0;

/// The shares that each kind's three-bit codes stand for, from ISO/IEC 15938-3.
const LEVELS: [[f32; 8]; 5] = [
    [0.010867, 0.057915, 0.099526, 0.144849, 0.195573, 0.260504, 0.358031, 0.530128],
    [0.012266, 0.069934, 0.125879, 0.182307, 0.243396, 0.314563, 0.411728, 0.564319],
    [0.004193, 0.025852, 0.046860, 0.068519, 0.093286, 0.123490, 0.161505, 0.228960],
    [0.004174, 0.025924, 0.046232, 0.067163, 0.089655, 0.115391, 0.151904, 0.217745],
    [0.006778, 0.051667, 0.108650, 0.166257, 0.224226, 0.285691, 0.356375, 0.450972],
];

pub fn describe(subject: &Subject) -> Vec<f32> {
    let [width, height] = subject.size();
    let side = ((width * height / BLOCKS).isqrt() / 2 * 2).max(2);
    let blocks = [width / side, height / side];
    let grey = |color: [u8; 3]| [f32::from(color.map(u16::from).iter().sum::<u16>() / 3); 3];
    let cells = Cells::new(subject, blocks.map(|count| count * side), blocks.map(|count| count * 2), grey);

    let mut edges = [0.0_f32; 80];
    let mut totals = [0.0_f32; 16];
    for ([column, row], quarters) in cells.blocks::<4>() {
        let part = row * side * 4 / height * 4 + column * side * 4 / width;
        totals[part] += 1.0;
        let strengths = edge_strengths(quarters.map(|quarter| quarter[0]));
        let kind = (1..5).fold(0, |best, kind| if strengths[kind] > strengths[best] { kind } else { best });
        if strengths[kind] >= LEAST_STRENGTH {
            edges[part * 5 + kind] += 1.0;
        }
    }
    (0..80).map(|bin| nearest_level(edges[bin] / totals[bin / 5].max(1.0), &LEVELS[bin % 5])).collect()
}
