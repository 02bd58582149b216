//! An annotation in the user's own classes. The labels are decided as ever, and each region takes its nearest class.

use petgraph::unionfind::UnionFind;
use petgraph::visit::EdgeRef;

use super::segments::{Labelled, Segments};
use super::{Annotation, Region, Segment};
use crate::features::Link;
use crate::knowledge::ConceptId;
use crate::segment;

impl Segments {
    /// `whole` in the chosen classes, with the touching regions of one class merged.
    pub(super) fn in_classes(&self, state: &Labelled, whole: &Annotation, chosen: &[ConceptId]) -> Annotation {
        let domain = self.knowledge.domain();
        // Where a superclass stood in for near twins, the user's classes may ask for the likelier twin after all.
        let classes: Vec<ConceptId> =
            whole.regions.iter().map(|region| self.knowledge.class_for(region.leaf, &region.types)).collect();
        // What the user drew stays apart, for its border is not snapped.
        let key = |region: usize| (classes[region], whole.regions[region].cover > 0.0, whole.regions[region].taught);
        let mut sets = UnionFind::new(classes.len());
        for edge in segment::neighbours(&whole.map).edge_references() {
            let (one, other) = (edge.source().index(), edge.target().index());
            if key(one) == key(other) {
                sets.union(one, other);
            }
        }
        let (map, merged_into) = whole.map.joined(&sets.into_labeling());

        let in_class = |(index, segment): (usize, &Segment)| {
            let concept = classes[segment.region];
            let degree = self.degree_within(&self.degrees(state, index), concept).clamp(segment.degree.min(1.0), 1.0);
            Segment { concept, degree, region: merged_into[segment.region], taught: segment.taught }
        };
        let segments: Vec<Segment> = whole.segments.iter().enumerate().map(in_class).collect();
        let mut regions: Vec<Region> = Vec::new();
        // Regions are numbered in reading order, so each merged one is first met in its turn.
        for ((part, &class), &into) in whole.regions.iter().zip(&classes).zip(&merged_into) {
            match regions.get_mut(into) {
                Some(region) => {
                    region.cover += part.cover;
                    region.counts |= part.counts;
                    region.bbox = around(region.bbox, part.bbox);
                }
                None => {
                    let above = chosen.iter().copied().filter(|&other| other != class && domain.is_a(class, other));
                    let types = [class].into_iter().chain(above).collect();
                    regions.push(Region { concept: class, leaf: class, types, degree: 0.0, ..part.clone() });
                }
            }
        }
        let areas = map.areas();
        for (segment, &area) in segments.iter().zip(&self.areas) {
            regions[segment.region].degree += segment.degree * area as f32 / areas[segment.region] as f32;
        }
        let mut links = Vec::new();
        for link in &whole.links {
            let link = Link { from: merged_into[link.from], relation: link.relation, to: merged_into[link.to] };
            if link.from != link.to && !links.contains(&link) {
                links.push(link);
            }
        }
        let shown: Vec<ConceptId> = segments.iter().map(|segment| segment.concept).collect();
        let (shares, missed) = self.shares(state, &shown, &|label| self.knowledge.class_for(label, &[]));
        Annotation { has_own_classes: true, shares, missed, segments, map, regions, links, ..whole.clone() }
    }
}

/// The box around two, each given as left, top, width and height.
fn around(one: [u32; 4], other: [u32; 4]) -> [u32; 4] {
    let [left, top] = [0, 1].map(|axis| one[axis].min(other[axis]));
    let [right, bottom] = [0, 1].map(|axis| (one[axis] + one[axis + 2]).max(other[axis] + other[axis + 2]));
    [left, top, right - left, bottom - top]
}
