//! Chooses labels, and withdraws them until no non-concept holds.

use super::analysed::Analysed;
use super::constraints::Labelling;
use super::decide::{DecidedBy, Options, decide};
use super::error::Error;
use super::merge::{self, Merged};
use super::plot::Plot;
use super::segments::{Labelled, Segments};
use super::{Annotation, Segment, Withdrawal};
use crate::features::Condition;
use crate::knowledge::{ConceptId, Kind, Knowledge};
use crate::logic::{ABox, ClassId, IndividualId};
use crate::words::PhraseMatch;

/// How often labels are chosen again in the light of the neighbours' labels. Beside appearance, further rounds only let
/// a close call spread, and make cover less steady.
const ROUNDS_WITH_APPEARANCE: usize = 1;
const CLASSIC_ROUNDS: usize = 3;

/// An annotation, with the reasoning that led to it.
pub struct Reasoned {
    /// The result.
    pub annotation: Annotation,
    /// The result with all its labels, if `annotation` has only the user's classes.
    whole: Option<Box<Annotation>>,
    /// The regions of the whole result that a search matched, if this is one of its photos.
    pub(crate) matched: Option<Vec<usize>>,
    /// What the library adds to its keywords, if this is one of a search's photos.
    pub(crate) findings: super::KeywordEvidence,
    /// Whether the photo has a description, without which no phrase can be judged.
    pub(crate) is_described: bool,
    pub(super) decided_by: Vec<DecidedBy>,
    pub(super) segments: Segments,
    pub(super) state: Labelled,
    pub(super) merged: Merged,
}

impl Reasoned {
    /// The result with all its labels, whatever classes were chosen. Explanations and proofs are of its regions.
    pub(crate) fn whole(&self) -> &Annotation {
        self.whole.as_deref().unwrap_or(&self.annotation)
    }

    /// Each segment's best label by the embedding alone; `None` without appearance.
    pub(crate) fn by_appearance_alone(&self) -> Option<Vec<ConceptId>> {
        let knowledge = &self.segments.knowledge;
        let labels = knowledge.by_appearance_alone(&self.segments.analysis)?;
        Some(labels.into_iter().map(|label| knowledge.class_for(label, &[])).collect())
    }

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
            let candidate = &knowledge.candidates[label];
            !candidate.grades.contains(&class) && class != candidate.taught && class != candidate.rejected
        };
        (&self.state.scores[segment], pieces.filter(is_axiom))
    }

    /// A hash of what its regions follow from, corrections aside.
    pub(crate) fn input_hash(&self) -> crate::knowledge::InputHash {
        self.segments.knowledge.input_hash(&self.segments.graded_facts)
    }

    /// The names that the user's corrections keep the photo from resembling.
    pub(crate) fn denied_names(&self) -> &[String] {
        &self.segments.denied_names
    }

    /// How well the photo matches each phrase of the ontology.
    pub(crate) fn phrase_matches(&self) -> &[(ClassId, PhraseMatch)] {
        &self.segments.phrase_matches
    }

    /// A segment's degree for each of [`Knowledge::labels`].
    pub fn degrees(&self, segment: usize) -> Vec<f32> {
        self.segments.degrees(&self.state, segment)
    }
}

pub(super) fn resolve(
    knowledge: &std::sync::Arc<Knowledge>,
    photo: &Analysed,
    plot: Option<&Plot>,
    phrase_matches: Vec<(ClassId, PhraseMatch)>,
) -> Result<Reasoned, Error> {
    let segments = Segments::new(knowledge, photo, plot, phrase_matches)?;
    let options_of = |scores: &[Vec<f32>]| -> Options {
        let of_segment = |scores: &Vec<f32>| {
            let mut degrees = scores.clone();
            knowledge.degrees(&mut degrees);
            degrees.into_iter().map(Some).collect()
        };
        scores.iter().map(of_segment).collect()
    };
    let mut options = options_of(&segments.first_scores);
    let mut decision = decide(&segments, &options);
    let mut state = segments.labelled(decision.labels.clone());
    for _ in 0..if knowledge.is_calibrated() { ROUNDS_WITH_APPEARANCE } else { CLASSIC_ROUNDS } {
        options = options_of(&state.scores);
        decision = decide(&segments, &options);
        if decision.labels == state.labels {
            break;
        }
        state = segments.labelled(decision.labels.clone());
    }

    let mut withdrawals = Vec::new();
    // Each turn bars a label for good, so this ends.
    let merged = loop {
        let next_retraction = |abox, individual_of| {
            Labelling { segments: &segments, labels: &state.labels, options: &options, abox, individual_of }
                .next_retraction()
        };
        let (step, is_of_region) = match next_retraction(&state.abox, &segments.individuals) {
            Some(step) => (step, false),
            // Merging makes new relations and logical concepts, so the constraints are checked on its result too.
            None => {
                let merged = merge::merge(&segments, &state);
                let individual_of: Vec<_> = merged.region_of.iter().map(|&region| merged.individuals[region]).collect();
                let Some(step) = next_retraction(&merged.abox, &individual_of) else { break merged };
                (step, true)
            }
        };
        for &segment in &step.segments {
            let withdrawn = state.labels[segment];
            withdrawals.push(Withdrawal {
                segment,
                concept: segments.concept(withdrawn),
                degree: segments.degree(&state, segment),
                non_concept: step.non_concept,
                subject: step.subject,
                is_of_other: step.is_of_other,
                merged: is_of_region,
                labels: state.labels.clone(),
            });
            for label in (0..knowledge.candidates.len()).filter(|&label| segments.is_lost(label, withdrawn, step.class))
            {
                options[segment][label] = None;
            }
        }
        decision = decide(&segments, &options);
        state = segments.labelled(decision.labels.clone());
    };
    if let Some(proof) = state.abox.prove_inconsistency().or_else(|| merged.abox.prove_inconsistency()) {
        return Err(Error::Inconsistent { photo: photo.path.clone(), causes: proof.citations() });
    }
    let whole = summarise(photo, &segments, &state, &merged, withdrawals);
    let (annotation, whole) = match knowledge.chosen_classes() {
        Some(chosen) => (segments.in_classes(&state, &whole, chosen), Some(Box::new(whole))),
        None => (whole, None),
    };
    Ok(Reasoned {
        annotation,
        whole,
        matched: None,
        findings: Default::default(),
        is_described: photo.description.is_some(),
        decided_by: decision.decided_by,
        segments,
        state,
        merged,
    })
}

fn summarise(
    photo: &Analysed,
    segments: &Segments,
    state: &Labelled,
    merged: &Merged,
    withdrawals: Vec<Withdrawal>,
) -> Annotation {
    let segment = |(segment, &label): (usize, &usize)| Segment {
        concept: segments.concept(label),
        degree: segments.degree(state, segment),
        region: merged.region_of[segment],
        taught: segments.corrected[segment].taught,
    };
    // A non-concept can remain only against the user's word, or where it denies nothing that holds.
    let is_result =
        |concept: &ConceptId| !matches!(segments.knowledge.domain().concept(*concept).kind, Kind::NonConcept(_));
    let mut regions = merged.regions.clone();
    for region in &mut regions {
        region.types.retain(is_result);
    }
    let domain = segments.knowledge.domain();
    let classes = merge::concepts_of(&segments.knowledge, &merged.abox, merged.photo).into_iter();
    let (conditions, scenes) = classes
        .filter(|&id| !domain.concept(id).is_heading())
        // A phrase may hold of the whole photo, which does not make its class of regions a scene.
        .filter(|&id| is_result(&id) && (domain.is_of_photos(id) || !domain.is_described(id)))
        .partition(|&id| domain.concept(id).is_condition);
    let shown: Vec<ConceptId> = merged.region_of.iter().map(|&region| regions[region].concept).collect();
    let (shares, missed) = segments.shares(state, &shown, &|label| label);
    let is_entailed = |condition: Condition| {
        merged.abox.has_type(merged.photo, segments.knowledge.signature.conditions[condition as usize])
    };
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
        trusted: !segments.is_grey
            && !Condition::ALL.into_iter().filter(|condition| condition.spoils()).any(is_entailed),
        plot: None,
        is_pooled: photo.analysis.space.is_some(),
        has_own_classes: false,
        content: photo.content.clone(),
        drawings: segments.drawings.clone(),
        mosaic: None,
        shares,
        missed,
        greenness: segments.greenness(state),
        withdrawals,
    }
}
