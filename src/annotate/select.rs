//! What a click or a box selects of a labelled photo.

use super::Reasoned;
use crate::knowledge::selection::{connected, in_box, is_alike};
use crate::vector;

/// A click takes the connected segments down to this cosine, for the parts of one thing look different. Their labels do
/// not count: a thing that is worth teaching has none yet, or several.
const SAME_THING_COSINE: f32 = 0.4;

/// A pixel of the upright, full-size photo.
type Pixel = (u32, u32);

impl Reasoned {
    /// For each pixel of the map, whether it is part of the thing at a pixel of the photo. `None` outside the photo.
    pub(crate) fn thing_at(&self, pixel: Pixel) -> Option<Vec<bool>> {
        let seed = self.segment_at(pixel)?;
        let analysis = &self.segments.analysis;
        let is_part = |segment: usize| match analysis.space {
            Some(_) => self.likeness(seed, segment) >= SAME_THING_COSINE,
            None => is_alike(&analysis.segments[seed], &analysis.segments[segment]),
        };
        Some(connected(analysis, seed, is_part))
    }

    /// The same, but only as far as it is more like that pixel than like any of those that the user has `kept`.
    pub(crate) fn part_to_remove(&self, pixel: Pixel, kept: &[Pixel]) -> Option<Vec<bool>> {
        let seed = self.segment_at(pixel)?;
        let kept: Vec<usize> = kept.iter().filter_map(|&pixel| self.segment_at(pixel)).collect();
        if kept.is_empty() || kept.contains(&seed) {
            return self.thing_at(pixel);
        }
        let is_nearer =
            |segment: usize| kept.iter().all(|&other| self.likeness(seed, segment) > self.likeness(other, segment));
        Some(connected(&self.segments.analysis, seed, is_nearer))
    }

    /// For each pixel of the map, whether it is part of the thing between a left, a top, a right and a bottom.
    pub(crate) fn thing_in(&self, [left, top, right, bottom]: [u32; 4]) -> Option<Vec<bool>> {
        let analysis = &self.segments.analysis;
        let right = right.min(analysis.width);
        let bottom = bottom.min(analysis.height);
        (left < right && top < bottom).then(|| in_box(analysis, [left, top, right, bottom]))
    }

    fn segment_at(&self, (x, y): Pixel) -> Option<usize> {
        self.annotation.segment_at(x, y)
    }

    /// The cosine of two segments' embeddings. Without those, it is 1 for equal colours, and 0 for black and white.
    fn likeness(&self, one: usize, other: usize) -> f32 {
        let [one, other] = [one, other].map(|segment| &self.segments.analysis.segments[segment]);
        match one.embedding.as_ref().zip(other.embedding.as_ref()) {
            Some((one, other)) => vector::dot(&one.unit(), &other.unit()),
            None => {
                let [one, other] = [one, other].map(|segment| segment.colour.map(|channel| f32::from(channel) / 255.0));
                1.0 - (vector::squared_distance(&one, &other) / 3.0).sqrt()
            }
        }
    }
}
