//! Cover and greenness: what a scientist takes from a photo.
//!
//! To decide each segment first would turn the slightest change into a jump. So where degrees are likelihoods, a
//! label's cover is the share that is expected under them.

use std::collections::BTreeMap;

use super::Annotation;
use super::segments::{Labelled, Segments};
use crate::knowledge::{ConceptId, Domain, Kind};

/// A concept that labels no segment, and is expected on less than this, is left out.
const LEAST_EXPECTED: f32 = 0.01;
/// A margin is the first times the share that is in doubt, the second times the root of `share * (1 - share)`, and
/// the third. They were fitted to held-out training photos, aiming at nine in ten. `docs/figures.md` has how often they hold.
const MARGIN: (f32, f32, f32) = (2.6, 0.06, 0.004);
/// Training lifts rare concepts, whose degrees so overstate their share. Raised to this power, degrees gave the cover of
/// held-out training photos as truly as masks do. A lower one is steadier, and less true.
const SHARPNESS: f32 = 1.5;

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
    /// `barred` has the labels that constraints took from each segment.
    pub(super) fn shares(&self, state: &Labelled, barred: &[Vec<bool>]) -> Vec<Share> {
        let inside = || (0..self.areas.len()).filter(|&segment| self.in_plot[segment]);
        let mut sums = vec![(0.0, 0.0, false); self.knowledge.candidates.len()];
        for segment in inside() {
            let (mut degrees, label, area) =
                (self.degrees(state, segment), state.labels[segment], self.areas[segment] as f32);
            degrees
                .iter_mut()
                .zip(&barred[segment])
                .filter(|(_, barred)| **barred)
                .for_each(|(degree, _)| *degree = 0.0);
            degrees.iter_mut().for_each(|degree| *degree = degree.powf(SHARPNESS));
            let total = degrees.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            for (other, (sum, degree)) in sums.iter_mut().zip(degrees).enumerate() {
                let (likelihood, is_label) = (degree / total, other == label);
                let part = if self.knowledge.is_calibrated() { likelihood } else { is_label.into() };
                *sum = (sum.0 + area * part, sum.1 + area * likelihood * (1.0 - likelihood), sum.2 || is_label);
            }
        }
        let whole = inside().map(|segment| self.areas[segment]).sum::<u32>() as f32;
        sums.iter_mut().filter(|sum| !sum.2 && sum.0 < LEAST_EXPECTED * whole).for_each(|sum| sum.0 = 0.0);
        let kept: f32 = sums.iter().map(|sum| sum.0).sum();
        let share = |(label, &(area, doubt, _)): (usize, &(f32, f32, bool))| {
            let share = area / kept;
            let margin = MARGIN.0 * doubt / whole + MARGIN.1 * (share * (1.0 - share)).max(0.0).sqrt() + MARGIN.2;
            (label == 0 || area > 0.0).then(|| Share { concept: self.concept(label), share, margin })
        };
        let mut shares: Vec<Share> = sums.iter().enumerate().filter_map(share).collect();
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
    /// Each class's share with those of its subclasses. A logical concept has that of the regions that are in it.
    pub fn totals(&self, domain: &Domain) -> BTreeMap<ConceptId, f32> {
        let (mut totals, cover, areas) = (BTreeMap::new(), self.cover(), self.areas());
        for own in self.shares.iter().filter(|own| own.share > 0.0) {
            for class in domain.ids().filter(|&class| domain.is_a(own.concept, class)) {
                *totals.entry(class).or_insert(0.0) += own.share;
            }
        }
        let of = |list: &[(ConceptId, f32)], concept| list.iter().find(|own| own.0 == concept).map(|own| own.1);
        for region in self.regions.iter().filter(|region| region.cover > 0.0) {
            // In proportion, so that a beach is never more than its sand.
            let factor =
                of(&cover, region.concept).zip(of(&areas, region.concept)).map_or(1.0, |(share, area)| share / area);
            let is_derived = |&&class: &&ConceptId| {
                !domain.is_a(region.leaf, class)
                    && !domain.concept(class).is_evidence
                    && !matches!(domain.concept(class).kind, Kind::NonConcept(_))
            };
            for &class in region.types.iter().filter(is_derived) {
                *totals.entry(class).or_insert(0.0) += factor * region.cover;
            }
        }
        totals.into_iter().map(|(class, total): (_, f32)| (class, total.min(1.0))).collect()
    }
}
