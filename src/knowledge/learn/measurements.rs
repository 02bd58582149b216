//! What the learner needs of one example: its photo's segments, their labels, and how they lie.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::visit::EdgeRef;
use serde::{Deserialize, Serialize};

use super::appearances::Appearances;
use super::cluster::{Point, clusters};
use super::hints::Hints;
use crate::analysis::{Analysis, Embedding};
use crate::dataset::LabelMask;
use crate::features::{self, Facts, Relation};
use crate::knowledge::storage::example::{self, Example};
use crate::{segment, vector};

/// A lesson is condensed to this many points for what it marks, and as many for the rest of its photo. More add no
/// accuracy.
const POINTS: usize = 16;

/// How much of the earlier layer some examples may change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TrainingMode {
    /// Datasets: the probe is fitted again.
    Train,
    /// Lessons: they get transfers, and the rest stays as it is.
    Teach,
}

#[derive(Serialize, Deserialize)]
pub struct Segment {
    pub facts: Facts,
    pub colour: [u8; 3],
    pub embedding: Option<Embedding>,
    pub area: u32,
    /// How many of its pixels have each of the example's terms.
    pub pixels: BTreeMap<usize, u32>,
}

/// The segments of one example's photo. A description has none.
#[derive(Default, Serialize, Deserialize)]
pub struct Measurements {
    pub segments: Vec<Segment>,
    pub links: Vec<(usize, Relation, usize)>,
    /// Two segments that touch, and the length of their border.
    pub borders: Vec<(usize, usize, u32)>,
}

/// An example with its measurements.
pub struct MeasuredExample<'a> {
    pub example: &'a Example,
    pub hints: Hints,
    pub measurements: Measurements,
}

impl Measurements {
    pub fn new(analysis: Analysis, mask: &LabelMask) -> Self {
        let map = &analysis.map;
        let graph = segment::neighbours(&analysis.map);
        let measured = analysis.segments.into_iter().zip(map.areas()).zip(example::tally(mask, map));
        Self {
            segments: measured
                .map(|((measures, area), pixels)| Segment {
                    facts: measures.facts,
                    colour: measures.colour,
                    embedding: measures.embedding,
                    area,
                    pixels,
                })
                .collect(),
            links: features::links(map, &graph).into_iter().map(|link| (link.from, link.relation, link.to)).collect(),
            borders: (graph.edge_references())
                .map(|edge| (edge.source().index(), edge.target().index(), edge.weight().length()))
                .collect(),
        }
    }

    /// A lesson's measurements with similar segments joined, so that hundreds of lessons are learned again in a moment.
    pub fn condensed(&self) -> Self {
        let mut group_of = vec![0; self.segments.len()];
        let mut segments = Vec::new();
        for is_marked in [true, false] {
            let side = |&index: &usize| self.segments[index].pixels.is_empty() != is_marked;
            let members: Vec<usize> = (0..self.segments.len()).filter(side).collect();
            let points: Vec<Point> = members.iter().map(|&member| self.segments[member].point()).collect();
            for cluster in clusters(&points, POINTS) {
                let parts: Vec<&Segment> = cluster.iter().map(|&at| &self.segments[members[at]]).collect();
                for at in cluster {
                    group_of[members[at]] = segments.len();
                }
                segments.extend(Segment::joined(&parts));
            }
        }
        let touching = self.links.iter().filter(|link| link.1.is_touching());
        let links: BTreeSet<_> =
            touching.map(|&(from, relation, to)| (group_of[from], relation, group_of[to])).collect();
        Self { segments, links: links.into_iter().collect(), borders: Vec::new() }
    }

    pub fn appearances(&self) -> Appearances<'_> {
        Appearances {
            embeddings: self.segments.iter().filter_map(|segment| segment.embedding.as_ref()).collect(),
            areas: self.segments.iter().map(|segment| segment.area).collect(),
            colours: self.segments.iter().map(|segment| segment.colour).collect(),
        }
    }
}

impl Segment {
    /// By the root of its area, small parts still count.
    pub fn point(&self) -> Point {
        Point {
            unit: self.embedding.as_ref().map(Embedding::unit).unwrap_or_default(),
            weight: (self.area as f32).sqrt(),
        }
    }

    fn joined(parts: &[&Self]) -> Option<Self> {
        let largest = parts.iter().max_by_key(|part| part.area)?;
        let mut sum = vec![0.0; largest.point().unit.len()];
        let mut pixels = BTreeMap::new();
        for part in parts {
            let Point { unit, weight } = part.point();
            vector::add_scaled(&mut sum, weight, &unit);
            for (&term, &count) in &part.pixels {
                *pixels.entry(term).or_insert(0) += count;
            }
        }
        let area = parts.iter().map(|part| part.area).sum();
        // A mean would hide how much the colours vary.
        Some(Self { facts: largest.facts, colour: largest.colour, embedding: Some(Embedding::of(&sum)), area, pixels })
    }
}
