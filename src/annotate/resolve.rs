//! Chooses labels, and withdraws them until no non-concept holds.

use super::merge::{self, Merged};
use super::segments::{Labelled, Segments};
use super::{Analysed, Annotation, Error, Segment, Withdrawal};
use crate::dataset::LabelMask;
use crate::knowledge::{ConceptId, Kind, Knowledge};
use crate::logic::{ABox, ClassId, IndividualId};
use crate::vector;
use crate::words::Verdict;

/// How often labels are chosen again in the light of the neighbours' labels.
const ROUNDS: usize = 3;

/// An annotation, with the reasoning that led to it.
pub struct Reasoned {
    /// The result.
    pub annotation: Annotation,
    pub(super) segments: Segments,
    pub(super) state: Labelled,
    pub(super) merged: Merged,
}

impl Reasoned {
    /// The segments' facts, relations and labels, saturated. Also each segment's individual.
    pub fn segment_abox(&self) -> (&ABox, &[IndividualId]) {
        (&self.state.abox, &self.segments.individuals)
    }

    /// The photo and its merged regions, saturated. Also the photo's individual, and each region's.
    pub fn region_abox(&self) -> (&ABox, IndividualId, &[IndividualId]) {
        (&self.merged.abox, self.merged.photo, &self.merged.individuals)
    }

    /// A segment's score for each label, and its evidence other than appearance: the class, its label and its weight.
    pub(crate) fn evidence(&self, segment: usize) -> (&[f32], impl Iterator<Item = (ClassId, usize, f32)>) {
        let knowledge = &self.segments.knowledge;
        let weighed = |class| knowledge.weight(class).map(|(label, weight)| (class, label, weight));
        let pieces = self.state.abox.types(self.segments.individuals[segment]).filter_map(weighed);
        let is_axiom = |&(class, label, _): &(ClassId, usize, f32)| {
            let own = &knowledge.candidates[label];
            !own.grades.contains(&class) && class != own.taught && class != own.rejected
        };
        (&self.state.scores[segment], pieces.filter(is_axiom))
    }

    /// What its regions follow from, corrections aside.
    pub(crate) fn basis(&self) -> crate::knowledge::Basis {
        self.segments.knowledge.basis(&self.segments.looks)
    }

    /// How the photo stands to each phrase of the ontology.
    pub(crate) fn verdicts(&self) -> &[(ClassId, Verdict)] {
        &self.segments.verdicts
    }

    /// A segment's degree for each of [`Knowledge::labels`].
    pub fn degrees(&self, segment: usize) -> Vec<f32> {
        self.segments.degrees(&self.state, segment)
    }
}

/// A non-concept that holds of a label.
struct Violation {
    segments: Vec<usize>,
    degree: f32,
    non_concept: ConceptId,
    denied: ConceptId,
    merged: bool,
}

/// The constraints of one knowledge base, applied to one photo.
struct Constraints<'a> {
    segments: &'a Segments,
    /// Each non-concept, and what it denies.
    denials: Vec<(ConceptId, ConceptId)>,
}

impl Constraints<'_> {
    /// The violation of an individual, if it has one. What the user taught, and Unknown, cannot be withdrawn.
    fn violated(
        &self,
        abox: &ABox,
        individual: IndividualId,
        state: &Labelled,
        members: impl Iterator<Item = usize>,
    ) -> Option<Violation> {
        let has = |concept| abox.has_type(individual, self.segments.knowledge.class(concept));
        let &(non_concept, denied) =
            self.denials.iter().find(|&&(non_concept, denied)| has(non_concept) && has(denied))?;
        // No label can be withdrawn for what a region is by its description alone.
        let domain = self.segments.knowledge.domain();
        let is_described =
            domain.ids().any(|id| !domain.concept(id).descriptions.is_empty() && has(id) && domain.is_a(id, denied));
        let can_yield = |&member: &usize| {
            let label = state.labels[member];
            self.segments.taught[member].is_none()
                && label != 0
                && (!is_described || domain.is_a(self.segments.concept(label), denied))
        };
        let segments: Vec<usize> = members.filter(can_yield).collect();
        let degree = self.segments.degree(state, *segments.first()?);
        Some(Violation { segments, degree, non_concept, denied, merged: false })
    }

    fn weakest_segment(&self, state: &Labelled) -> Option<Violation> {
        let individuals = self.segments.individuals.iter().enumerate();
        self.weakest(
            individuals.filter_map(|(segment, &individual)| {
                self.violated(&state.abox, individual, state, [segment].into_iter())
            }),
        )
    }

    /// Merging makes new relations and logical concepts, so the constraints are checked on its result too.
    fn weakest_region(&self, state: &Labelled, merged: &Merged) -> Option<Violation> {
        self.weakest(merged.individuals.iter().enumerate().filter_map(|(region, &individual)| {
            let members = (0..state.labels.len()).filter(|&segment| merged.region_of[segment] == region);
            let violation = self.violated(&merged.abox, individual, state, members)?;
            Some(Violation { degree: merged.regions[region].degree, merged: true, ..violation })
        }))
    }

    /// The lowest degree; among equals, the smallest area.
    fn weakest(&self, violations: impl Iterator<Item = Violation>) -> Option<Violation> {
        let area =
            |violation: &Violation| violation.segments.iter().map(|&segment| self.segments.areas[segment]).sum::<u32>();
        violations.min_by(|a, b| a.degree.total_cmp(&b.degree).then_with(|| area(a).cmp(&area(b))))
    }
}

/// The label with the highest score that is not barred. Unknown wins a tie, and is never barred.
fn winner(scores: &[f32], barred: impl Fn(usize) -> bool) -> usize {
    let open =
        scores.iter().enumerate().map(|(label, &score)| if label > 0 && barred(label) { f32::MIN } else { score });
    vector::argmax(open).unwrap_or(0)
}

pub(super) fn resolve(
    knowledge: &std::sync::Arc<Knowledge>,
    photo: &Analysed,
    plot: Option<&LabelMask>,
    verdicts: Vec<(ClassId, Verdict)>,
) -> Result<Reasoned, Error> {
    let (segments, domain) = (Segments::new(knowledge, photo, plot, verdicts)?, knowledge.domain());
    let winners = |scores: &[Vec<f32>]| scores.iter().map(|scores| winner(scores, |_| false)).collect::<Vec<_>>();
    let mut state = segments.labelled(winners(&segments.first_scores));
    for _ in 0..ROUNDS {
        match winners(&state.scores) {
            labels if labels == state.labels => break,
            labels => state = segments.labelled(labels),
        }
    }

    let denial = |concept| {
        if let Kind::NonConcept(denied) = domain.concept(concept).kind { Some((concept, denied)) } else { None }
    };
    let constraints = Constraints { segments: &segments, denials: domain.ids().filter_map(denial).collect() };
    let mut barred = vec![vec![false; knowledge.candidates.len()]; state.labels.len()];
    let mut withdrawals = Vec::new();
    // Each turn bars a label for good, so this ends.
    let merged = loop {
        let violation = match constraints.weakest_segment(&state) {
            Some(violation) => violation,
            None => {
                let merged = merge::merge(&segments, &state);
                let Some(violation) = constraints.weakest_region(&state, &merged) else { break merged };
                violation
            }
        };
        let mut labels = state.labels.clone();
        for segment in violation.segments {
            let (concept, degree) = (segments.concept(labels[segment]), segments.degree(&state, segment));
            let Violation { non_concept, denied, merged, .. } = violation;
            withdrawals.push(Withdrawal {
                segment,
                concept,
                degree,
                non_concept,
                merged,
                labels: state.labels.clone(),
            });
            for (label, other) in knowledge.labels().enumerate() {
                barred[segment][label] |= other == concept || domain.is_a(other, denied);
            }
            labels[segment] = winner(&state.scores[segment], |label| barred[segment][label]);
        }
        state = segments.labelled(labels);
    };
    if let Some(proof) = state.abox.prove_inconsistency().or_else(|| merged.abox.prove_inconsistency()) {
        return Err(Error::Inconsistent { photo: photo.path.clone(), causes: proof.citations() });
    }
    let annotation = summarise(photo, &segments, &state, &merged, withdrawals, &barred);
    Ok(Reasoned { annotation, segments, state, merged })
}

fn summarise(
    photo: &Analysed,
    segments: &Segments,
    state: &Labelled,
    merged: &Merged,
    withdrawals: Vec<Withdrawal>,
    barred: &[Vec<bool>],
) -> Annotation {
    let segment = |(segment, &label): (usize, &usize)| Segment {
        concept: segments.concept(label),
        degree: segments.degree(state, segment),
        looks_like: segments.looks.get(segment).map(|look| look.best),
        region: merged.region_of[segment],
        taught: segments.taught[segment],
    };
    // A non-concept can remain only against the user's word, or where it denies nothing that holds.
    let is_result =
        |concept: &ConceptId| !matches!(segments.knowledge.domain().concept(*concept).kind, Kind::NonConcept(_));
    let mut regions = merged.regions.clone();
    regions.iter_mut().for_each(|region| region.types.retain(is_result));
    let domain = segments.knowledge.domain();
    let classes = merge::concepts_of(&segments.knowledge, &merged.abox, merged.photo).into_iter();
    let (conditions, scenes) = classes
        // A phrase may hold of the whole photo, which does not make its class of regions a scene.
        .filter(|&id| is_result(&id) && (domain.is_of_photos(id) || !domain.is_described(id)))
        .partition(|&id| domain.concept(id).is_condition);
    Annotation {
        path: photo.path.clone(),
        id: photo.id,
        taken: photo.taken.clone(),
        width: photo.analysis.width,
        height: photo.analysis.height,
        segment_map: segments.analysis.map.clone(),
        segments: state.labels.iter().enumerate().map(segment).collect(),
        map: merged.map.clone(),
        regions,
        links: merged.links.clone(),
        scenes,
        conditions,
        trusted: !segments.conditions.iter().any(|condition| condition.spoils()),
        plot: None,
        guide_side: super::guide_side(photo.analysis.width, photo.analysis.height),
        content: photo.content.clone(),
        shares: segments.shares(state, barred),
        greenness: segments.greenness(state),
        withdrawals,
    }
}
