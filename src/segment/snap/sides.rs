//! The labels on each side of a border: where they are likely, and which colours they have there.

use std::cell::OnceCell;

use image::RgbImage;

use super::plane::{BAND, BLOCK, Plane};
use crate::vector;

/// A block with one more pixel on each side, between which its fine pixels are interpolated.
pub const FRAMED: usize = BLOCK + 2;
/// The pixels around a block that bear on it, and the side of both together.
const MARGIN: usize = BAND + 1;
const WINDOW: usize = BLOCK + 2 * MARGIN;

/// A bell that is [`BAND`] pixels wide on each side. It spreads a label over the pixels that it may claim.
const BELL: [f32; 2 * BAND + 1] = [0.054, 0.088, 0.125, 0.152, 0.162, 0.152, 0.125, 0.088, 0.054];
/// What a pixel's own label counts for in its prior, beside those around it. It keeps a thin thing of faint colour.
const OWN_SHARE: f32 = 0.1;
/// A pixel tells of its label's colour by this power of the label's share around it, so nearly only if it is an inner
/// one. A thin thing has none, and is told by its own.
const INNER_POWER: i32 = 8;
/// How many blocks to each side tell a label's colour.
const COLOUR_REACH: usize = 3;
/// The squared distance in blocks at which one tells a quarter as much.
const COLOUR_FALLOFF: f32 = 3.0;
/// A side's variance is widened by noise, by this share of its rivals' variance, and by this share of its squared
/// contrast to them. The pixels of an edge are of neither side's colour, and a plain side would get none of them.
const NOISE: f32 = 150.0;
const RIVAL_SHARE: f32 = 0.1;
const CONTRAST_SHARE: f32 = 0.045;

/// Light, roughly: a pixel that an edge halves then lies half way between the two sides.
#[inline]
pub fn linear(level: u8) -> f32 {
    f32::from(level) * f32::from(level) / 255.0
}

/// Weighted sums over pixels: of 1, of red, green and blue, and of their squares.
type Moments = [f32; 5];

/// A label in or near a block.
pub struct Side {
    pub label: u16,
    /// How likely it is by place alone, in the block and its frame.
    pub prior: [[f32; FRAMED]; FRAMED],
    /// Of its pixels in the block.
    moments: Moments,
}

impl Side {
    /// How much of the block's middle it may claim. It is never 0, so that a lone rival counts however far it is.
    fn presence(&self) -> f32 {
        const MIDDLE: usize = FRAMED / 2;
        self.prior[MIDDLE - 1][MIDDLE - 1] + self.prior[MIDDLE][MIDDLE] + 0.01
    }
}

/// The colours of a side, as a bell with heavy tails, so that a colour which fits no side decides little.
#[derive(Clone, Copy)]
pub struct Colours {
    mean: [f32; 3],
    /// The reciprocal of the variance.
    precision: f32,
    /// The likelihood of the mean, which is higher for a plainer side.
    peak: f32,
}

impl Colours {
    /// All colours are equally likely.
    const ANY: Self = Self { mean: [0.0; 3], precision: 0.0, peak: 1.0 };

    #[inline]
    pub fn likelihood(&self, colour: [f32; 3]) -> f32 {
        // The power -1.5, which square roots give quickly.
        let distance = 1.0 + self.precision * squared_distance(colour, self.mean);
        self.peak / (distance * distance.sqrt())
    }
}

/// The sides of each block of a plane, measured when first needed.
pub struct Sides<'a> {
    plane: &'a Plane,
    /// The photo at the plane's size.
    picture: Option<&'a RgbImage>,
    is_drawn: &'a dyn Fn(usize) -> bool,
    columns: usize,
    rows: usize,
    blocks: Vec<OnceCell<Box<[Side]>>>,
}

impl<'a> Sides<'a> {
    pub fn new(plane: &'a Plane, picture: Option<&'a RgbImage>, is_drawn: &'a dyn Fn(usize) -> bool) -> Self {
        let columns = plane.width.div_ceil(BLOCK);
        let rows = plane.height.div_ceil(BLOCK);
        Self { plane, picture, is_drawn, columns, rows, blocks: (0..columns * rows).map(|_| OnceCell::new()).collect() }
    }

    pub fn of(&self, column: usize, row: usize) -> &[Side] {
        self.blocks[row * self.columns + column].get_or_init(|| self.measure(column * BLOCK, row * BLOCK))
    }

    /// The sides of the block that starts at a pixel.
    fn measure(&self, left: usize, top: usize) -> Box<[Side]> {
        let columns: [usize; WINDOW] =
            std::array::from_fn(|x| (left + x).saturating_sub(MARGIN).min(self.plane.width - 1));
        let window: [[u16; WINDOW]; WINDOW] = std::array::from_fn(|y| {
            let row = self.plane.row((top + y) as isize - MARGIN as isize);
            columns.map(|x| row[x])
        });
        let first = window[0][0];
        if window == [[first; WINDOW]; WINDOW] {
            let everywhere = [[1.0; FRAMED]; FRAMED];
            let moments = self.moments(left, top, first, &everywhere);
            return [Side { label: first, prior: everywhere, moments }].into();
        }
        let mut labels = Vec::new();
        for run in window.as_flattened().chunk_by(|a, b| a == b) {
            if !labels.contains(&run[0]) {
                labels.push(run[0]);
            }
        }
        let own_share = if labels.iter().any(|&label| (self.is_drawn)(label.into())) { 1.0 } else { OWN_SHARE };
        let side = |&label: &u16| {
            let inside = window.map(|row| row.map(|other| f32::from(other == label)));
            let around = blurred(&inside);
            let prior = std::array::from_fn(|y| {
                std::array::from_fn(|x| own_share * inside[y + BAND][x + BAND] + (1.0 - own_share) * around[y][x])
            });
            Side { label, prior, moments: self.moments(left, top, label, &around) }
        };
        labels.iter().map(side).collect()
    }

    /// Those of a label's pixels in a block. `around` has the label's share around each pixel of the framed block.
    fn moments(&self, left: usize, top: usize, label: u16, around: &[[f32; FRAMED]; FRAMED]) -> Moments {
        let mut moments = Moments::default();
        let Some(picture) = self.picture else { return moments };
        for y in 0..BLOCK.min(self.plane.height - top) {
            for x in 0..BLOCK.min(self.plane.width - left) {
                let pixel = (top + y) * self.plane.width + left + x;
                if self.plane.labels[pixel] == label {
                    let [red, green, blue] = picture.as_chunks().0[pixel].map(linear);
                    let terms = [1.0, red, green, blue, red * red + green * green + blue * blue];
                    vector::add_scaled(&mut moments, around[y + 1][x + 1].powi(INNER_POWER), &terms);
                }
            }
        }
        moments
    }

    /// The colours of each side of a block, from the blocks around it.
    pub fn colours(&self, column: usize, row: usize) -> Vec<Colours> {
        let sides = self.of(column, row);
        if self.picture.is_none() {
            return vec![Colours::ANY; sides.len()];
        }
        let around = |at: usize, end: usize| at.saturating_sub(COLOUR_REACH)..end.min(at + COLOUR_REACH + 1);
        let mut sums = vec![Moments::default(); sides.len()];
        for y in around(row, self.rows) {
            for x in around(column, self.columns) {
                let distance = (x.abs_diff(column).pow(2) + y.abs_diff(row).pow(2)) as f32;
                let weight = (1.0 + distance / COLOUR_FALLOFF).powi(-2);
                for other in self.of(x, y) {
                    if let Some(side) = sides.iter().position(|side| side.label == other.label) {
                        vector::add_scaled(&mut sums[side], weight, &other.moments);
                    }
                }
            }
        }
        let mean_and_variance = |&[weight, red, green, blue, squares]: &Moments| {
            let mean = [red, green, blue].map(|sum| sum / weight);
            (mean, (squares / weight - squared_distance(mean, [0.0; 3])).max(0.0))
        };
        let statistics: Vec<([f32; 3], f32)> = sums.iter().map(mean_and_variance).collect();
        let colours = |(side, &(mean, variance)): (usize, &([f32; 3], f32))| {
            let mut widening = 0.0;
            let mut total = f32::MIN_POSITIVE;
            for (rival, &(rival_mean, rival_variance)) in
                statistics.iter().enumerate().filter(|&(rival, _)| rival != side)
            {
                let presence = sides[rival].presence();
                widening +=
                    presence * (RIVAL_SHARE * rival_variance + CONTRAST_SHARE * squared_distance(mean, rival_mean));
                total += presence;
            }
            let precision = (variance + NOISE + widening / total).recip();
            Colours { mean, precision, peak: precision.sqrt() }
        };
        statistics.iter().enumerate().map(colours).collect()
    }
}

/// The share of a window's ones around each pixel of the framed block in its middle.
fn blurred(window: &[[f32; WINDOW]; WINDOW]) -> [[f32; FRAMED]; FRAMED] {
    std::array::from_fn(|y| {
        let mut columns = [0.0; WINDOW];
        for (row, weight) in window[y..].iter().zip(BELL) {
            vector::add_scaled(&mut columns, weight, row);
        }
        let mut shares = [0.0; FRAMED];
        for (x, weight) in BELL.into_iter().enumerate() {
            vector::add_scaled(&mut shares, weight, &columns[x..][..FRAMED]);
        }
        shares
    })
}

#[inline]
fn squared_distance(one: [f32; 3], other: [f32; 3]) -> f32 {
    (one[0] - other[0]).powi(2) + (one[1] - other[1]).powi(2) + (one[2] - other[2]).powi(2)
}
