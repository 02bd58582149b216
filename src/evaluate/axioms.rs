//! What each axiom does for accuracy, segment by segment.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::annotate::Reasoned;
use crate::knowledge::{ConceptId, Knowledge};
use crate::logic::local_name;
use crate::rounding::rounded;
use crate::vector;

/// How a constraint or a class of evidence fared, in segments.
#[derive(Clone, Debug, Default, Serialize)]
pub struct AxiomUse {
    /// The non-concept, or the class that has the weight.
    pub name: String,
    /// Whether training wrote it.
    pub learned: bool,
    /// How often it held.
    pub fired: usize,
    /// How often the label is right, and would be wrong without it.
    pub fixed: usize,
    /// How often the label is wrong, and would be right without it.
    pub broke: usize,
    /// For evidence of the domain ontology, the weight that fits these photos best.
    pub fitted_weight: Option<f32>,
    /// The log odds of its label without it, and whether that is right.
    #[serde(skip)]
    cases: Vec<(f32, bool)>,
}

#[derive(Default)]
pub struct Uses(BTreeMap<String, AxiomUse>);

impl Uses {
    fn count(&mut self, name: &str, is_right: bool, would_be_right: bool) -> &mut AxiomUse {
        let usage = self.0.entry(name.to_owned()).or_default();
        usage.fired += 1;
        usage.fixed += usize::from(is_right && !would_be_right);
        usage.broke += usize::from(!is_right && would_be_right);
        usage
    }

    /// Adds a segment, given what tells whether a concept is right for it.
    pub fn add(
        &mut self,
        knowledge: &Knowledge,
        reasoned: &Reasoned,
        segment: usize,
        is_right: impl Fn(ConceptId) -> bool,
    ) {
        let labels: Vec<ConceptId> = knowledge.labels().collect();
        for withdrawal in reasoned.whole().withdrawals.iter().filter(|withdrawal| withdrawal.segment == segment) {
            let now = reasoned.whole().segments[segment].concept;
            self.count(knowledge.domain().name(withdrawal.non_concept), is_right(now), is_right(withdrawal.concept));
        }
        let (scores, pieces) = reasoned.evidence(segment);
        let winner = |scores: &[f32]| labels[vector::argmax(scores.iter().copied()).unwrap_or(0)];
        for (class, label, weight) in pieces {
            let mut without = scores.to_vec();
            without[label] -= weight;
            let with = winner(scores);
            let other = winner(&without);
            let usage = self.count(
                local_name(knowledge.reasoner().class_iri(class)),
                with != other && is_right(with),
                with != other && is_right(other),
            );
            usage.learned = knowledge.concept_of(class).is_none();
            if !usage.learned {
                let score = without.swap_remove(label);
                usage.cases.push((score - vector::softmax(&mut without), is_right(labels[label])));
            }
        }
    }

    pub fn absorb(&mut self, other: Self) {
        for (name, AxiomUse { learned, fired, fixed, broke, cases, .. }) in other.0 {
            let usage = self.0.entry(name).or_default();
            usage.learned = learned;
            usage.fired += fired;
            usage.fixed += fixed;
            usage.broke += broke;
            usage.cases.extend(cases);
        }
    }

    /// The domain ontology's first, and then those that changed most.
    pub fn finish(self) -> Vec<AxiomUse> {
        let mut all: Vec<AxiomUse> = self
            .0
            .into_iter()
            .map(|(name, usage)| AxiomUse { name, fitted_weight: fit(&usage.cases), ..usage })
            .collect();
        all.sort_by_key(|usage| (usage.learned, std::cmp::Reverse(usage.fixed + usage.broke)));
        all
    }
}

/// Logistic regression of one weight, drawn a little towards 0. The slope of its loss rises, so bisection finds it.
fn fit(cases: &[(f32, bool)]) -> Option<f32> {
    let slope = |weight: f32| {
        weight + cases.iter().map(|&(odds, is_right)| vector::sigmoid(odds + weight) - f32::from(is_right)).sum::<f32>()
    };
    let halve = |(low, high): (f32, f32), _| {
        if slope(low.midpoint(high)) > 0.0 { (low, low.midpoint(high)) } else { (low.midpoint(high), high) }
    };
    (!cases.is_empty()).then(|| rounded((0..20).fold((-20.0, 20.0), halve).0, 2))
}
