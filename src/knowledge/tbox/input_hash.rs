//! A hash of all that one photo's regions follow from. A lesson changes that of the few photos that it reaches, and the
//! others need no reasoning.

use super::{GradedFacts, Knowledge, Parts};
use crate::knowledge::learn::Token;
use crate::knowledge::{ConceptId, Kind};

/// Equal hashes give equal regions.
pub type InputHash = [u8; 16];

impl Knowledge {
    fn parts(&self) -> Parts {
        let domain = &self.domain;
        let layer = &self.layer;
        let concepts = self.layer.resolve(&self.domain);
        let iri = |learned: usize| &domain.concept(concepts[learned]).iri;
        let mut common = String::new();
        let mut of_candidate = vec![String::new(); self.candidates.len()];
        let mut note = |concept: ConceptId, line: String| {
            let newcomer =
                self.candidates.iter().position(|candidate| candidate.concept == concept && candidate.needs_grade);
            newcomer.map_or(&mut common, |candidate| &mut of_candidate[candidate]).push_str(&line);
        };
        for id in domain.ids().filter(|&id| domain.concept(id).kind != Kind::Scene) {
            let above: Vec<_> =
                domain.ids().filter(|&other| domain.is_a(id, other)).map(|id| &domain.concept(id).iri).collect();
            let concept = domain.concept(id);
            let is_label = self.labels().any(|label| label == id);
            note(
                id,
                format!(
                    "{:?}",
                    (
                        &concept.iri,
                        &concept.name,
                        &concept.synonyms,
                        is_label,
                        above,
                        domain.families(id).into_iter().map(|id| &domain.concept(id).iri).collect::<Vec<_>>()
                    )
                ),
            );
        }
        for weight in &layer.evidence {
            let token = match weight.token {
                Token::Near(relation, other) => format!("{relation:?} {}", iri(other)),
                token => format!("{token:?}"),
            };
            note(concepts[weight.concept], format!("{:?}", (iri(weight.concept), token, weight.weight)));
        }
        let contexts: Vec<_> = (layer.contexts.iter())
            .map(|context| {
                (&context.logical, &context.base, Vec::from_iter(context.neighbours.iter().map(|&other| iri(other))))
            })
            .collect();
        let rest = (env!("CARGO_PKG_VERSION"), &self.stamps.written, layer.weighing, contexts);
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{common}{rest:?}{}", self.is_calibrated()).as_bytes());
        Parts { common: hasher, of_candidate: of_candidate.iter().map(|text| blake3::hash(text.as_bytes())).collect() }
    }

    /// The hash for a photo without corrections, whose segments have these graded facts.
    pub(crate) fn input_hash(&self, graded_facts: &[GradedFacts]) -> InputHash {
        let Parts { common, of_candidate } = self.parts.get_or_init(|| self.parts());
        let mut bytes = Vec::new();
        for of_segment in graded_facts {
            for &fact in &of_segment.facts {
                bytes.extend(self.reasoner.class_iri(fact).as_bytes());
                bytes.extend(self.weight(fact).iter().flat_map(|&(candidate, _)| of_candidate[candidate].as_bytes()));
            }
            bytes.push(0);
        }
        let hash = common.clone().update(&bytes).finalize();
        std::array::from_fn(|at| hash.as_bytes()[at])
    }
}
