//! A mask in run lengths, whose size depends on its outlines and not on its pixels.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::LabelMask;

/// A label for each pixel, row by row, as pairs of label and length.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Runs {
    /// Pixels in a row.
    pub width: u32,
    /// Number of rows.
    pub height: u32,
    /// A run may go on in the next row.
    pub runs: Vec<(u16, u32)>,
}

/// The part of a run that lies in one row.
#[derive(Clone, Debug)]
pub struct Stretch {
    /// The label.
    pub label: u16,
    /// The row.
    pub y: u32,
    /// The columns.
    pub columns: Range<u32>,
}

impl From<&LabelMask> for Runs {
    fn from(mask: &LabelMask) -> Self {
        Self::new(mask.width, mask.height, &mask.values)
    }
}

impl Runs {
    /// From a label for each pixel.
    pub fn new(width: u32, height: u32, labels: &[u16]) -> Self {
        Self { width, height, runs: labels.chunk_by(u16::eq).map(|run| (run[0], run.len() as u32)).collect() }
    }

    /// Whether it has any pixel, and its runs cover its size exactly.
    pub fn is_whole(&self) -> bool {
        let length: u64 = self.runs.iter().map(|&(_, length)| u64::from(length)).sum();
        length > 0 && length == u64::from(self.width) * u64::from(self.height)
    }

    /// How many pixels have a label other than 0.
    pub fn labelled(&self) -> u64 {
        self.runs.iter().filter(|&&(label, _)| label != 0).map(|&(_, length)| u64::from(length)).sum()
    }

    /// Gives each label another.
    pub fn relabel(&mut self, new_label: impl Fn(u16) -> u16) {
        for (label, _) in &mut self.runs {
            *label = new_label(*label);
        }
        self.runs.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            earlier.1 += if is_same { later.1 } else { 0 };
            is_same
        });
    }

    /// Its runs, cut at the ends of rows.
    pub fn stretches(&self) -> impl Iterator<Item = Stretch> {
        let mut runs = self.runs.iter().copied();
        let (mut x, mut y) = (0, 0);
        let mut label = 0;
        let mut left = 0;
        std::iter::from_fn(move || {
            while left == 0 {
                (label, left) = runs.next()?;
            }
            let length = left.min(self.width - x);
            let stretch = Stretch { label, y, columns: x..x + length };
            left -= length;
            x += length;
            if x == self.width {
                (x, y) = (0, y + 1);
            }
            Some(stretch)
        })
    }

    /// A label for each pixel.
    pub fn to_mask(&self) -> LabelMask {
        self.resized(self.width, self.height)
    }

    /// The mask at any size, as [`LabelMask::resized`] gives it.
    pub fn resized(&self, width: u32, height: u32) -> LabelMask {
        // The first new pixel whose centre lies at or after the start of an old one.
        let first = |old: u32, from: u32, to: u32| {
            (2 * u64::from(old) * u64::from(to)).saturating_sub(from.into()).div_ceil(2 * u64::from(from)) as usize
        };
        let mut mask = LabelMask::new(width, height);
        for Stretch { label, y, columns } in self.stretches().filter(|stretch| stretch.label != 0) {
            for row in first(y, self.height, height)..first(y + 1, self.height, height) {
                let columns = first(columns.start, self.width, width)..first(columns.end, self.width, width);
                mask.values[row * width as usize..][columns].fill(label);
            }
        }
        mask
    }

    /// Like [`Runs::resized`], but what is thinner than a new pixel is kept: where nothing else is labelled, and
    /// wherever its label would vanish altogether.
    pub fn reduced(&self, width: u32, height: u32) -> LabelMask {
        let sampled = self.resized(width, height);
        let mut is_present = vec![false; usize::from(self.runs.iter().map(|run| run.0).max().unwrap_or(0)) + 1];
        for &label in &sampled.values {
            is_present[usize::from(label)] = true;
        }
        let scaled = |at: u32, from: u32, to: u32| (u64::from(at) * u64::from(to) / u64::from(from)) as u32;
        let at = |x: u32, y: u32| y as usize * width as usize + x as usize;
        let around = |at: u32, length: u32| at.saturating_sub(1)..(at + 2).min(length);
        let mut mask = sampled.clone();
        for Stretch { label, y, columns } in self.stretches().filter(|stretch| stretch.label != 0) {
            let y = scaled(y, self.height, height);
            for x in scaled(columns.start, self.width, width)..=scaled(columns.end - 1, self.width, width) {
                let is_free = mask.values[at(x, y)] == 0 || !is_present[usize::from(label)];
                let has_it = |y| around(x, width).any(|x| sampled.values[at(x, y)] == label);
                if is_free && !around(y, height).any(has_it) {
                    mask.values[at(x, y)] = label;
                }
            }
        }
        mask
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_resize_as_pixels_do() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let [width, height, new_width, new_height] = [(); 4].map(|()| random.u32(1..14));
            let values = (0..width * height).map(|_| random.u16(0..4) / 2 * random.u16(1..3)).collect();
            let mask = LabelMask { width, height, values };
            assert_eq!(Runs::from(&mask).resized(new_width, new_height), mask.resized(new_width, new_height));
            assert_eq!(Runs::from(&mask).reduced(width, height), mask);
        }
    }

    #[test]
    fn a_line_that_is_thinner_than_a_pixel_stays_a_line() {
        let line = Runs { width: 40, height: 40, runs: vec![(0, 11 * 40), (1, 40), (0, 28 * 40)] };
        assert_eq!(line.resized(4, 4).values, [0; 16]);
        assert_eq!(line.reduced(4, 4).values, [[0; 4], [1; 4], [0; 4], [0; 4]].concat());
    }
}
