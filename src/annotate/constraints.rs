//! Finds the label that yields while a non-concept holds.
//!
//! A non-concept's proof names the regions that clash: water, say, and the sky that it lies above. Either may give up
//! its label, and the one whose loss is least does.

use super::decide::Options;
use super::segments::Segments;
use crate::knowledge::{ConceptId, Kind, vocabulary};
use crate::logic::{ABox, Assertion, IndividualId, Proof};

/// Keeps a cost finite where no other label has any degree.
const LEAST_DEGREE: f32 = 1e-6;

/// Some segments give up a class.
pub(super) struct Retraction {
    pub segments: Vec<usize>,
    pub class: ConceptId,
    /// The non-concept, and a segment of the individual of which it holds.
    pub non_concept: ConceptId,
    pub subject: usize,
    /// Whether the segments that yield are others than that individual's.
    pub is_of_other: bool,
    cost: f32,
}

/// One choice of labels, in the ABox of the segments or in that of the merged regions.
pub(super) struct Labelling<'a> {
    pub segments: &'a Segments,
    pub labels: &'a [usize],
    pub options: &'a Options,
    pub abox: &'a ABox,
    /// Each segment's individual, which the segments of one region share.
    pub individual_of: &'a [IndividualId],
}

impl Labelling<'_> {
    /// The cheapest way out of the weakest violation, if there is one that any label can yield to.
    pub fn next_retraction(&self) -> Option<Retraction> {
        let domain = self.segments.knowledge.domain();
        let mut individuals = self.individual_of.to_vec();
        individuals.sort_by_key(|individual| individual.index());
        individuals.dedup();
        let mut violations = Vec::new();
        for non_concept in domain.ids() {
            let Kind::NonConcept(denied) = domain.concept(non_concept).kind else { continue };
            for &subject in individuals
                .iter()
                .filter(|&&individual| self.is_in(individual, non_concept) && self.is_in(individual, denied))
            {
                violations.push((subject, self.giving_up(&[subject], denied, non_concept, subject)));
            }
        }
        violations.sort_by(|a, b| a.1.cost.total_cmp(&b.1.cost));
        violations.into_iter().find_map(|(subject, by_subject)| {
            let rivals = self.rivals(subject, by_subject.non_concept);
            let ways = [by_subject].into_iter().chain(rivals).filter(|way| !way.segments.is_empty());
            ways.min_by(|a, b| a.cost.total_cmp(&b.cost))
        })
    }

    fn is_in(&self, individual: IndividualId, class: ConceptId) -> bool {
        self.abox.has_type(individual, self.segments.knowledge.class(class))
    }

    /// The ways in which the other individuals of a violation's proof can end it.
    fn rivals(&self, subject: IndividualId, non_concept: ConceptId) -> Vec<Retraction> {
        let knowledge = &self.segments.knowledge;
        let proof = self.abox.prove(subject, knowledge.class(non_concept)).unwrap_or_default();
        let mut rivals = Vec::new();
        for assertion in proof.assertions() {
            let Assertion::Link(from, role, to) = assertion else { continue };
            let Some(class) = self.class_in_proof(&proof, to).filter(|_| to != subject) else { continue };
            // Every other one that lies the same way would prove it again.
            let alike = self.abox.assertions().iter().filter_map(|assertion| match *assertion {
                Assertion::Link(start, other_role, end)
                    if (start, other_role) == (from, role) && self.is_in(end, class) =>
                {
                    Some(end)
                }
                _ => None,
            });
            let alike: Vec<IndividualId> = alike.collect();
            if alike.iter().all(|&one| !self.giving_up(&[one], class, non_concept, subject).segments.is_empty()) {
                rivals.push(self.giving_up(&alike, class, non_concept, subject));
            }
        }
        rivals
    }

    /// The most general class that a proof needs an individual's label to be in: Sky, where the label is Mist.
    fn class_in_proof(&self, proof: &Proof, individual: IndividualId) -> Option<ConceptId> {
        let knowledge = &self.segments.knowledge;
        let domain = knowledge.domain();
        let label = proof.assertions().find_map(|assertion| match assertion {
            Assertion::Type(member, class) if member == individual => knowledge.concept_of(class),
            _ => None,
        })?;
        let named = vocabulary::iris(&mut proof.axioms());
        let above = named.iter().filter_map(|iri| domain.by_iri(iri)).filter(|&class| domain.is_a(label, class));
        Some(above.fold(label, |best, class| if domain.is_a(best, class) { class } else { best }))
    }

    /// What it takes for some individuals to leave a class. What the user taught, and Unknown, cannot be withdrawn.
    fn giving_up(
        &self,
        individuals: &[IndividualId],
        class: ConceptId,
        non_concept: ConceptId,
        subject: IndividualId,
    ) -> Retraction {
        let domain = self.segments.knowledge.domain();
        let described: Vec<ConceptId> =
            domain.ids().filter(|&id| !domain.concept(id).descriptions.is_empty() && domain.is_a(id, class)).collect();
        let can_yield = |&segment: &usize| {
            let label = self.labels[segment];
            let individual = self.individual_of[segment];
            // No label can be withdrawn for what a region is by its description alone.
            let is_by_label = || {
                domain.is_a(self.segments.concept(label), class)
                    || !described.iter().any(|&id| self.is_in(individual, id))
            };
            individuals.contains(&individual)
                && self.segments.corrected[segment].taught.is_none()
                && label != 0
                && is_by_label()
        };
        let segments: Vec<usize> = (0..self.labels.len()).filter(can_yield).collect();
        let cost = match &segments[..] {
            [] => f32::MAX,
            all => all.iter().map(|&segment| self.cost(segment, class)).sum(),
        };
        let is_of_other = !individuals.contains(&subject);
        let subject = self.individual_of.iter().position(|&individual| individual == subject).unwrap_or(0);
        Retraction { segments, class, non_concept, subject, is_of_other, cost }
    }

    /// A segment's area, times the logarithm of how much likelier it is within a class than outside it.
    fn cost(&self, segment: usize, class: ConceptId) -> f32 {
        let mut best = [LEAST_DEGREE; 2];
        for (label, degree) in self.options[segment].iter().enumerate() {
            let side = &mut best[usize::from(self.segments.is_lost(label, self.labels[segment], class))];
            *side = side.max(degree.unwrap_or(0.0));
        }
        let [outside, within] = best;
        self.segments.areas[segment] as f32 * (within / outside).ln()
    }
}
