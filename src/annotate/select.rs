//! What a click or a box selects of a labelled photo.

use std::collections::BTreeSet;

use petgraph::visit::EdgeRef;

use super::Reasoned;
use crate::knowledge::selection::{connected, in_box, is_alike};
use crate::vector;

/// A click takes the connected segments down to this cosine, for the parts of one thing look different. Their labels do
/// not count: a thing that is worth teaching has none yet, or several.
const SAME_THING_COSINE: f32 = 0.4;
/// In a box, a segment is background if it has this cosine with one around the box.
const BACKGROUND_COSINE: f32 = 0.7;
/// If less than this share of a box is left, the box lies within one region, and all of it is meant.
const LEAST_THING_SHARE: f32 = 0.2;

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
        let area = [left, top, right, bottom];
        (left < right && top < bottom).then(|| self.without_background(in_box(analysis, area)))
    }

    /// Takes out of a selection the segments that look like one just outside it, unless little else is there.
    fn without_background(&self, selected: Vec<bool>) -> Vec<bool> {
        let map = &self.segments.analysis.map;
        let segment_of = |pixel: usize| usize::from(map.ids()[pixel]);
        let mut within = vec![0; map.count()];
        for pixel in (0..selected.len()).filter(|&pixel| selected[pixel]) {
            within[segment_of(pixel)] += 1;
        }
        let areas = map.areas();
        let mut around = BTreeSet::new();
        for edge in self.segments.neighbours.edge_references() {
            let pair = [edge.source().index(), edge.target().index()];
            if pair.iter().any(|&segment| within[segment] > 0) {
                around.extend(pair.into_iter().filter(|&segment| 2 * within[segment] < areas[segment]));
            }
        }
        let stands_out = |segment| around.iter().all(|&other| self.likeness(segment, other) < BACKGROUND_COSINE);
        let is_thing: Vec<bool> = (0..map.count()).map(stands_out).collect();
        let thing: Vec<bool> =
            (0..selected.len()).map(|pixel| selected[pixel] && is_thing[segment_of(pixel)]).collect();
        let area = |mask: &[bool]| mask.iter().filter(|&&is_set| is_set).count() as f32;
        if area(&thing) >= LEAST_THING_SHARE * area(&selected) { thing } else { selected }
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
