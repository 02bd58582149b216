//! Cover and greenness: what a scientist takes from a photo.
//!
//! A label's cover is the share of the pixels that have it, so it agrees with the regions and the masks. All doubt
//! about those labels goes into its interval.

use std::collections::BTreeMap;

use super::Annotation;
use super::segments::{Labelled, Segments};
use crate::knowledge::{ConceptId, Domain};

/// A margin has three parts: the share that the degrees doubt, the root of `share * (1 - share)` for stray borders,
/// and a floor. Their factors were fitted to held-out training photos, aiming at nine in ten where
/// near twins are many.
const DOUBT_FACTOR: f32 = 2.8;
const BORDER_FACTOR: f32 = 0.08;
const LEAST_MARGIN: f32 = 0.004;

/// How much of a photo or plot has a label.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    /// The label.
    pub concept: ConceptId,
    /// From 0 to 1.
    pub share: f32,
    /// Half the width of its 90 % interval.
    pub margin: f32,
}

impl Share {
    /// Its 90 % interval.
    pub fn interval(&self) -> [f32; 2] {
        [(self.share - self.margin).max(0.0), (self.share + self.margin).min(1.0)]
    }
}

/// The green chromatic coordinate, G / (R + G + B), of the mean sRGB values.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Greenness {
    /// Of the photo or plot; `None` if it is black.
    pub gcc: Option<f32>,
    /// Of its vegetation, if it has any.
    pub vegetation_gcc: Option<f32>,
}

impl Segments {
    /// The share of each concept that the segments are `shown` as. `class_of` tells what a label that lost would have been
    /// shown as.
    pub(super) fn shares(
        &self,
        state: &Labelled,
        shown: &[ConceptId],
        class_of: &dyn Fn(ConceptId) -> ConceptId,
    ) -> Vec<Share> {
        let domain = self.knowledge.domain();
        let rivals: Vec<ConceptId> = self.knowledge.labels().map(class_of).collect();
        let mut areas = BTreeMap::from([(ConceptId::UNKNOWN, 0)]);
        let mut doubts = vec![0.0; domain.concepts().len()];
        for segment in (0..self.areas.len()).filter(|&segment| self.in_plot[segment]) {
            let (own, area) = (shown[segment], self.areas[segment]);
            *areas.entry(own).or_insert(0) += area;
            let degrees = self.degrees(state, segment);
            let total = degrees.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            // The degree of another concept is area that this one may lose, and that one may gain.
            for (label, (&rival, degree)) in rivals.iter().zip(degrees).enumerate() {
                // A logical class, such as Beach, is shown for its label and is not in doubt by that.
                let is_shown_for_it = label == state.labels[segment] && !domain.is_a(self.concept(label), own);
                if rival != own && !is_shown_for_it {
                    doubts[own.index()] += area as f32 * degree / total;
                    doubts[rival.index()] += area as f32 * degree / total;
                }
            }
        }
        let whole = areas.values().sum::<u32>() as f32;
        let share = |(concept, area): (ConceptId, u32)| {
            let share = area as f32 / whole;
            let doubt = doubts[concept.index()] / whole;
            let margin = DOUBT_FACTOR * doubt + BORDER_FACTOR * (share * (1.0 - share)).sqrt() + LEAST_MARGIN;
            Share { concept, share, margin: margin.min(1.0) }
        };
        let mut shares: Vec<Share> = areas.into_iter().map(share).collect();
        shares.sort_by(|a, b| b.share.total_cmp(&a.share));
        shares
    }

    pub(super) fn greenness(&self, state: &Labelled) -> Greenness {
        let domain = self.knowledge.domain();
        let plants: Vec<ConceptId> = domain.ids().filter(|&id| domain.concept(id).is_vegetation).collect();
        let gcc = |counts: &dyn Fn(usize) -> bool| {
            let (mut green, mut all) = (0, 0);
            for segment in (0..self.areas.len()).filter(|&segment| self.in_plot[segment] && counts(segment)) {
                let sums = self.analysis.segments[segment]
                    .colour
                    .map(|channel| u64::from(channel) * u64::from(self.areas[segment]));
                (green, all) = (green + sums[1], all + sums.iter().sum::<u64>());
            }
            (all > 0).then(|| (1e4 * green as f32 / all as f32).round() / 1e4)
        };
        let is_plant =
            |segment: usize| plants.iter().any(|&plant| domain.is_a(self.concept(state.labels[segment]), plant));
        Greenness { gcc: gcc(&|segment| !self.analysis.segments[segment].transparent), vegetation_gcc: gcc(&is_plant) }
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
