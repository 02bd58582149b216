//! The user's corrections of one photo, laid over its segments.

use std::sync::Arc;

use super::drawing::Drawing;
use crate::analysis::Analysis;
use crate::knowledge::{ConceptId, Correction, Knowledge, ResolvedLabel, Role};
use crate::logic::ClassId;
use crate::segment::Partition;
use crate::words;

/// What the user said of one segment.
#[derive(Clone, Default)]
pub(super) struct Corrected {
    /// What they taught that it is.
    pub taught: Option<ConceptId>,
    /// Whether that comes from a dataset's mask, and so is its label even if a subclass fits.
    pub is_exact: bool,
    /// Whether they taught or rejected anything there.
    pub is_marked: bool,
    /// The facts that tell the reasoner.
    pub facts: Vec<ClassId>,
}

/// The corrections of one photo, oldest first, each with its mask.
pub(super) struct Corrections<'k> {
    knowledge: &'k Knowledge,
    pub all: Vec<&'k Correction>,
    pub drawings: Vec<Arc<Drawing>>,
}

impl<'k> Corrections<'k> {
    /// Their masks are reduced to the size of `map`.
    pub fn of(photo: &super::Analysed, map: &Partition, knowledge: &'k Knowledge) -> Self {
        let with_drawing =
            |correction: &'k Correction| Some((correction, Arc::new(Drawing::new(correction.example.drawn()?, map))));
        let (all, drawings) =
            knowledge.corrections(photo.id, &photo.aliases).into_iter().filter_map(with_drawing).unzip();
        Self { knowledge, all, drawings }
    }

    /// What they say of each segment of a map that is cut along their masks.
    pub fn over(&self, map: &Partition) -> Vec<Corrected> {
        let values: Vec<Vec<u16>> = self.drawings.iter().map(|drawing| map.sample(&drawing.reduced.values)).collect();
        let of_segment = |segment: usize| {
            let said = self.all.iter().zip(&values).filter_map(|(correction, values)| {
                let label = usize::from(values[segment]).checked_sub(1)?;
                Some((correction.example.role, correction.labels[label].as_ref()?))
            });
            self.conclude(&Vec::from_iter(said))
        };
        (0..map.count()).map(of_segment).collect()
    }

    /// What follows from all that was said of a segment.
    fn conclude(&self, said: &[(Role, &ResolvedLabel)]) -> Corrected {
        let candidates = &self.knowledge.candidates;
        let mut corrected = Corrected { is_marked: !said.is_empty(), ..Corrected::default() };
        for (index, &(role, resolved)) in said.iter().enumerate() {
            if said[index + 1..].iter().any(|(later, other)| later.overrules(role, other.concept == resolved.concept)) {
                continue;
            }
            if role == Role::Rejected {
                corrected.facts.extend(resolved.candidates.iter().map(|&candidate| candidates[candidate].rejected));
            } else {
                corrected.taught = Some(resolved.concept);
                corrected.is_exact = role == Role::Trained;
                corrected.facts.extend(resolved.candidates.iter().map(|&candidate| candidates[candidate].taught));
            }
        }
        // Without appearance a lesson changes weights, which cannot be set aside for one photo. So what lies outside
        // its outline is rejected.
        if self.knowledge.space().is_none() {
            let outlines =
                self.all.iter().filter(|correction| correction.is_outline && correction.example.role == Role::Taught);
            for resolved in outlines
                .flat_map(|correction| correction.labels.iter().flatten())
                .filter(|resolved| resolved.is_only_taught)
            {
                if said.iter().all(|(_, other)| other.candidates != resolved.candidates) {
                    corrected.facts.extend(resolved.candidates.iter().map(|&candidate| candidates[candidate].rejected));
                }
            }
        }
        corrected
    }

    /// The names that the photo no longer counts as resembling: those of the concepts that the user has rejected on it,
    /// or of which they have called the greater part something else.
    pub fn denied_names(&self, analysis: &Analysis, corrected: &[Corrected]) -> Vec<String> {
        if self.all.is_empty() {
            return Vec::new();
        }
        let domain = self.knowledge.domain();
        let rejections = self.all.iter().filter(|correction| correction.example.role == Role::Rejected);
        let rejected: Vec<&ResolvedLabel> =
            rejections.flat_map(|correction| correction.labels.iter().flatten()).collect();
        let untaught = self.knowledge.without_lessons(analysis);
        let areas = analysis.map.areas();
        let is_denied = |concept: ConceptId| {
            let is_taught_otherwise = |segment: &usize| {
                corrected[*segment]
                    .taught
                    .is_some_and(|taught| !domain.is_a(taught, concept) && !domain.is_a(concept, taught))
            };
            let seemed = (0..untaught.len()).filter(|&segment| domain.is_a(untaught[segment], concept));
            let (replaced, kept): (Vec<usize>, Vec<usize>) = seemed.partition(is_taught_otherwise);
            let area = |segments: Vec<usize>| segments.into_iter().map(|segment| areas[segment]).sum::<u32>();
            area(replaced) > area(kept) || rejected.iter().any(|resolved| domain.is_a(concept, resolved.concept))
        };
        let names = words::vocabulary().map(|(name, _)| name);
        names.filter(|name| domain.find_any_form(name).is_some_and(is_denied)).map(String::from).collect()
    }
}
