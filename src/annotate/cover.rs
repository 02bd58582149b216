//! Cover and greenness: what a scientist takes from a photo.
//!
//! A label's cover is the share of the pixels that have it, so it agrees with the regions and the masks. All doubt
//! about those labels goes into its interval.

use std::collections::{BTreeMap, BTreeSet};

use super::Annotation;
use super::annotation::{Greenness, Share};
use super::segments::{Labelled, Segments};
use crate::knowledge::{ConceptId, Domain};
use crate::rounding::rounded;
use crate::vector;

/// A margin has three parts: the share that the degrees doubt, the root of `share * (1 - share)` for stray borders,
/// and a floor. Their factors were fitted to held-out training photos, aiming at nine in ten where
/// near twins are many.
const DOUBT_FACTOR: f32 = 2.8;
const BORDER_FACTOR: f32 = 0.08;
const LEAST_MARGIN: f32 = 0.004;
/// The degrees of a label with fewer examples than this are too sure, so its margin has a fourth part.
const FEW_EXAMPLES: usize = 20;
/// With one example, that is this part of its share, and more the less the photo looks like the example.
const FEW_EXAMPLES_FACTOR: f32 = 0.1;
const UNLIKENESS_FACTOR: f32 = 0.5;

impl Share {
    /// Its 90 % interval.
    pub fn interval(&self) -> [f32; 2] {
        [(self.share - self.margin).max(0.0), (self.share + self.margin).min(1.0)]
    }
}

/// Sums of red, green and blue over some pixels.
#[derive(Clone, Copy, Default)]
pub(super) struct ColourSums([u64; 3]);

impl ColourSums {
    pub fn add(&mut self, colour: [u8; 3], pixels: u32) {
        for (sum, channel) in self.0.iter_mut().zip(colour) {
            *sum += u64::from(channel) * u64::from(pixels);
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.0 = std::array::from_fn(|channel| self.0[channel] + other.0[channel]);
    }

    /// To four decimals.
    pub fn gcc(self) -> Option<f32> {
        let all: u64 = self.0.iter().sum();
        (all > 0).then(|| rounded(self.0[1] as f32 / all as f32, 4))
    }
}

impl Segments {
    /// The share of each concept that the segments are `shown` as, and then those of the concepts that lost
    /// everywhere. `class_of` tells what a label that lost would have been shown as.
    pub(super) fn shares(
        &self,
        state: &Labelled,
        shown: &[ConceptId],
        class_of: &dyn Fn(ConceptId) -> ConceptId,
    ) -> (Vec<Share>, Vec<Share>) {
        let domain = self.knowledge.domain();
        let rivals: Vec<ConceptId> = self.knowledge.labels().map(class_of).collect();
        let mut areas = BTreeMap::from([(ConceptId::UNKNOWN, 0)]);
        let mut doubts = vec![0.0; domain.concepts().len()];
        for segment in (0..self.areas.len()).filter(|&segment| self.in_plot[segment]) {
            let shown_class = shown[segment];
            let area = self.areas[segment];
            *areas.entry(shown_class).or_insert(0) += area;
            let degrees = self.degrees(state, segment);
            let total = degrees.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            // The factor was fitted to trained labels. For a taught one, the fourth part of the margin stands in.
            let is_taught = self.knowledge.candidates[state.labels[segment]].needs_grade;
            let total = if is_taught { DOUBT_FACTOR * total } else { total };
            // The degree of another concept is area that this one may lose, and that one may gain.
            for (label, (&rival, degree)) in rivals.iter().zip(degrees).enumerate() {
                // A logical class, such as Beach, is shown for its label and is not in doubt by that.
                let is_shown_for_it = label == state.labels[segment] && !domain.is_a(self.concept(label), shown_class);
                if rival != shown_class && !is_shown_for_it {
                    doubts[shown_class.index()] += area as f32 * degree / total;
                    doubts[rival.index()] += area as f32 * degree / total;
                }
            }
        }
        let whole = areas.values().sum::<u32>() as f32;
        let inexperience = self.inexperience(state, shown);
        let share = |(concept, area): (ConceptId, u32)| {
            let share = area as f32 / whole;
            let doubt = doubts[concept.index()] / whole;
            let borders = BORDER_FACTOR * (share * (1.0 - share)).sqrt();
            let margin = DOUBT_FACTOR * doubt + borders + LEAST_MARGIN + inexperience[concept.index()] / whole;
            Share { concept, share, margin: margin.min(1.0) }
        };
        let missed: BTreeSet<ConceptId> = rivals.into_iter().filter(|rival| !areas.contains_key(rival)).collect();
        let mut shares: Vec<Share> = areas.into_iter().map(share).collect();
        shares.sort_by(|a, b| b.share.total_cmp(&a.share));
        (shares, missed.into_iter().map(|concept| share((concept, 0))).collect())
    }

    /// For each concept that is `shown`, the area that is in doubt because its labels have few examples.
    fn inexperience(&self, state: &Labelled, shown: &[ConceptId]) -> Vec<f32> {
        let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (segment, &label) in state.labels.iter().enumerate() {
            let is_few = (1..FEW_EXAMPLES).contains(&self.knowledge.example_count(label));
            if is_few && self.in_plot[segment] && !self.corrected[segment].is_marked {
                members.entry(label).or_default().push(segment);
            }
        }
        let mut areas = vec![0.0; self.knowledge.domain().concepts().len()];
        for (label, members) in members {
            let mut mean = vec![0.0; self.analysis.space.map_or(0, |space| space.width)];
            for &member in &members {
                if let Some(embedding) = &self.analysis.segments[member].embedding {
                    vector::add_scaled(&mut mean, self.areas[member] as f32, &embedding.unit());
                }
            }
            vector::normalise(&mut mean);
            let unlikeness = self.knowledge.nearest_exemplar(label, &mean).map_or(0.0, |cosine| 1.0 - cosine);
            let examples = self.knowledge.example_count(label) as f32;
            let doubt = (FEW_EXAMPLES_FACTOR + UNLIKENESS_FACTOR * unlikeness) / examples.sqrt();
            for member in members {
                areas[shown[member].index()] += doubt * self.areas[member] as f32;
            }
        }
        areas
    }

    pub(super) fn greenness(&self, state: &Labelled) -> Greenness {
        let mut all = ColourSums::default();
        let mut vegetation = ColourSums::default();
        for (index, segment) in self.analysis.segments.iter().enumerate() {
            if self.in_plot[index] && !segment.transparent && !self.is_grey {
                all.add(segment.colour, self.areas[index]);
                if self.knowledge.domain().is_vegetation(self.concept(state.labels[index])) {
                    vegetation.add(segment.colour, self.areas[index]);
                }
            }
        }
        Greenness { gcc: all.gcc(), vegetation_gcc: vegetation.gcc() }
    }
}

impl Annotation {
    /// Each class's share: that of the regions which are in it.
    pub fn totals(&self, domain: &Domain) -> BTreeMap<ConceptId, f32> {
        let mut totals = BTreeMap::new();
        for region in self.regions.iter().filter(|region| region.cover > 0.0) {
            for &class in region.types.iter().filter(|&&class| !domain.concept(class).is_evidence) {
                let total = totals.entry(class).or_insert(0.0);
                *total = f32::min(*total + region.cover, 1.0);
            }
        }
        totals
    }
}
