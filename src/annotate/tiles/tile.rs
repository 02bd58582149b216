//! Where the tiles of a large picture lie, and what each gives.

use std::ops::Range;

use crate::annotate::Annotation;
use crate::annotate::cover::ColourSums;
use crate::dataset::Runs;

/// The network needs a few patches along a tile.
pub(crate) const LEAST_TILE_SIDE: u32 = 64;

/// Neighbours share at least one part in so many of a side.
pub(super) const OVERLAP_PARTS: u32 = 8;

/// Where a tile lies along one axis.
#[derive(Debug, PartialEq)]
pub(super) struct Span {
    pub(super) seen: Range<u32>,
    /// The part that it decides.
    pub(super) owned: Range<u32>,
}

impl Span {
    /// Spread evenly over a length.
    pub(super) fn all(length: u32, side: u32) -> Vec<Self> {
        let side = side.min(length);
        let steps = (length - side).div_ceil(side - side / OVERLAP_PARTS);
        let start = |step: u32| (u64::from(step) * u64::from(length - side) / u64::from(steps.max(1))) as u32;
        let border = |step: u32| match step {
            0 => 0,
            _ if step > steps => length,
            _ => (start(step - 1) + side).midpoint(start(step)),
        };
        (0..=steps)
            .map(|step| Self { seen: start(step)..start(step) + side, owned: border(step)..border(step + 1) })
            .collect()
    }

    /// The part that it decides, counted from its own start.
    pub(super) fn owned_within(&self) -> Range<u32> {
        self.owned.start - self.seen.start..self.owned.end - self.seen.start
    }
}

/// A labelled tile.
pub(super) struct Tile {
    pub(super) annotation: Annotation,
    /// The regions of the part that it decides.
    pub(super) regions: Runs,
    /// The colours of that part, and of its vegetation.
    pub(super) colours: ColourSums,
    pub(super) vegetation_colours: ColourSums,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_overlap_and_each_pixel_is_decided_by_one_that_sees_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let length = random.u32(1..3000);
            let side = random.u32(LEAST_TILE_SIDE..700);
            let spans = Span::all(length, side);
            assert!(spans.iter().flat_map(|span| span.owned.clone()).eq(0..length));
            for span in &spans {
                assert!(
                    span.seen.start <= span.owned.start && span.owned.end <= span.seen.end && !span.owned.is_empty()
                );
                assert!(span.seen.end <= length && span.seen.len() as u32 == side.min(length));
            }
            assert!(spans.windows(2).all(|pair| pair[0].seen.end - pair[1].seen.start >= side / OVERLAP_PARTS));
        }
    }
}
