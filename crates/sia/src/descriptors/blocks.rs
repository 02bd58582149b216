//! Mean colours over a grid, and the edge filters and quantiser that read them.

use std::array::from_fn;
use std::f32::consts::SQRT_2;
use std::ops::Range;

use crate::Subject;

/// The mean of the subject's pixels in each cell of a grid; `None` where a cell holds none.
pub struct Cells {
    columns: usize,
    pub means: Vec<Option<[f32; 3]>>,
}

impl Cells {
    /// Spreads `grid` (columns, rows) over the top left `extent` (width, height), and averages `value` in each cell.
    pub fn new(subject: &Subject, extent: [usize; 2], grid: [usize; 2], value: impl Fn([u8; 3]) -> [f32; 3]) -> Self {
        let [across, down] = [0, 1].map(|axis| spans(extent[axis], grid[axis]));
        let mean = |columns: &Range<usize>, rows: &Range<usize>| {
            let mut sum = [0.0; 3];
            let mut count = 0.0;
            for y in rows.clone() {
                for value in columns.clone().filter_map(|x| subject.color(x, y)).map(&value) {
                    sum = from_fn(|channel| sum[channel] + value[channel]);
                    count += 1.0;
                }
            }
            (count > 0.0).then(|| sum.map(|sum| sum / count))
        };
        let means = down.iter().flat_map(|rows| across.iter().map(|columns| mean(columns, rows))).collect();
        Self { columns: grid[0], means }
    }

    /// Each square of `N` cells that lies wholly on the subject, with its column and row. Cells are in reading order.
    pub fn blocks<const N: usize>(&self) -> impl Iterator<Item = ([usize; 2], [[f32; 3]; N])> {
        let side = N.isqrt();
        let across = self.columns / side;
        (0..self.means.len() / N).filter_map(move |block| {
            let (column, row) = (block % across, block / across);
            let mut cells = [[0.0; 3]; N];
            for (at, cell) in cells.iter_mut().enumerate() {
                *cell = self.means[(row * side + at / side) * self.columns + column * side + at % side]?;
            }
            Some(([column, row], cells))
        })
    }
}

/// `count` runs of pixels that cover `length`. They share pixels only if there are too few to go round.
fn spans(length: usize, count: usize) -> Vec<Range<usize>> {
    let border = |index: usize| (index * length).div_ceil(count);
    (0..count).map(|index| border(index).min(border(index + 1) - 1)..border(index + 1)).collect()
}

/// The mean of some cells' colours.
pub fn mean_color(cells: &[[f32; 3]]) -> [f32; 3] {
    from_fn(|channel| cells.iter().map(|cell| cell[channel]).sum::<f32>() / cells.len() as f32)
}

/// MPEG-7's five edge filters on a block's quarters: vertical, horizontal, 45°, 135° and non-directional.
pub fn edge_strengths([a, b, c, d]: [f32; 4]) -> [f32; 5] {
    [a - b + c - d, a + b - c - d, SQRT_2 * (a - d), SQRT_2 * (b - c), 2.0 * (a - b - c + d)].map(f32::abs)
}

/// The three-bit code of the level nearest to `share`.
pub fn nearest_level(share: f32, levels: &[f32; 8]) -> f32 {
    levels.windows(2).filter(|pair| share > pair[0].midpoint(pair[1])).count() as f32
}
