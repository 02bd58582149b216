//! What a photo shows surely enough to be written into someone's catalogue.

use std::collections::{BTreeMap, BTreeSet};

use super::Reasoned;
use crate::knowledge::ConceptId;
use crate::logic::Assertion;

/// A keyword takes this many times a concept's least cover.
const KEYWORD_COVER: f32 = 4.0;

impl Reasoned {
    /// Whether a search for a concept would find it in the photo's labels, however unsure.
    pub(crate) fn shows(&self, concept: ConceptId) -> bool {
        let whole = self.whole();
        whole.scenes.iter().chain(&whole.conditions).any(|&scene| scene == concept)
            || whole.regions.iter().any(|region| region.counts && region.types.contains(&concept))
    }

    /// Whether a concept may be in results. The user's classes leave out the other kinds of region, and no scene.
    pub(crate) fn is_chosen(&self, concept: ConceptId) -> bool {
        let knowledge = &self.segments.knowledge;
        knowledge.chosen_classes().is_none_or(|chosen| chosen.contains(&concept))
            || knowledge.domain().is_of_photos(concept)
    }

    /// The photo's scenes and its regions' types, as far as they rest on regions of at least some degree that are no
    /// specks. What the user taught always does.
    pub fn sure_concepts(&self, least: f32) -> BTreeSet<ConceptId> {
        let knowledge = &self.segments.knowledge;
        let annotation = self.whole();
        let (abox, photo, parts) = self.region_abox();
        let domain = knowledge.domain();
        let mut covers = BTreeMap::new();
        // A forest may be sure though it is a close call between two kinds of tree.
        let degrees: Vec<Vec<f32>> = (0..annotation.segments.len()).map(|segment| self.degrees(segment)).collect();
        let degree_as = |region: usize, class: ConceptId| {
            let class = if domain.is_a(annotation.regions[region].concept, class) {
                class
            } else {
                annotation.regions[region].concept
            };
            let mut sum = 0.0;
            let mut area = 0.0;
            for (segment, degrees) in
                degrees.iter().enumerate().filter(|(segment, _)| annotation.segments[*segment].region == region)
            {
                let segment_area = self.segments.areas[segment] as f32;
                sum += segment_area * self.segments.degree_within(degrees, class);
                area += segment_area;
            }
            if knowledge.is_calibrated() || knowledge.space().is_none() { sum / area } else { 1.0 }
        };
        for (index, region) in annotation.regions.iter().enumerate().filter(|(_, region)| region.counts) {
            for &class in region.types.iter().filter(|&&class| degree_as(index, class) >= least) {
                *covers.entry(class).or_insert(0.0) += if region.taught.is_some() { 1.0 } else { region.cover };
            }
        }
        let is_large = |&(class, cover): &(ConceptId, f32)| {
            least == 0.0 || cover >= KEYWORD_COVER * domain.concept(class).least_cover
        };
        let is_sure = |&scene: &ConceptId| {
            let proof = abox.prove(photo, knowledge.class(scene)).unwrap_or_default();
            proof.assertions().all(|assertion| match assertion {
                Assertion::Type(individual, _)
                    if let Some(region) = parts.iter().position(|&part| part == individual) =>
                {
                    degree_as(region, annotation.regions[region].concept) >= least
                }
                _ => true,
            })
        };
        let scenes = annotation.scenes.iter().chain(&annotation.conditions).copied().filter(is_sure);
        covers
            .into_iter()
            .filter(is_large)
            .map(|entry| entry.0)
            .filter(|&class| self.is_chosen(class))
            .chain(scenes)
            .collect()
    }
}
