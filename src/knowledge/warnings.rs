//! What in a domain ontology is valid, and surely not meant.

use super::learn::{base_of, definitions};
use super::vocabulary::annotations;
use super::{ConceptId, Inventory, Kind};
use crate::logic::Ontology;
use crate::logic::model::{Class, Component, DeclareClass};
use crate::spelling;

impl Inventory {
    /// Each as a sentence, with its remedy.
    pub fn warnings(&self) -> Vec<String> {
        let (domain, mut warnings) = (&self.domain, Vec::new());
        for name in domain.orphans().map(|id| domain.name(id)) {
            warnings.push(format!(
                "{name} was learned, but the domain ontology no longer has it. Give its class the synonym \"{name}\" \
                 (skos:altLabel), or run `ontopic forget`"
            ));
        }
        let is_learned = |id: ConceptId| self.shipped[id.index()] > 0 || self.examples_of(id).next().is_some();
        let is_given =
            |id| is_learned(id) || !domain.concept(id).descriptions.is_empty() || !domain.concept(id).unless.is_empty();
        let can_hold = |id| {
            domain
                .ids()
                .any(|below| domain.is_a(below, id) && (is_given(below) || !definitions(domain, below).is_empty()))
        };
        let is_introduced = |iri: &str| {
            let mut axioms = domain.ontologies().iter().flat_map(Ontology::axioms);
            axioms.any(
                |axiom| matches!(&axiom.component, Component::DeclareClass(DeclareClass(Class(own))) if **own == *iri),
            ) || domain.ontologies().iter().flat_map(annotations).any(|note| note.0 == iri)
        };
        for id in domain.ids().skip(1) {
            let concept = domain.concept(id);
            let others =
                domain.ids().filter(|&other| other != id && !domain.is_a(other, id)).map(|other| domain.name(other));
            let near =
                || spelling::nearest(&concept.name.to_lowercase(), others.map(|name| (name.to_lowercase(), name)));
            match concept.kind {
                // The shipped ones are right, though a classic layer or the user's own may lack their concept.
                Kind::NonConcept(_) if super::shipped::DOMAIN.contains(&format!("(Class(:{}))", concept.name)) => {}
                Kind::NonConcept(denied) => {
                    let is_derived =
                        |other| domain.is_a(other, id) && (is_given(other) || !definitions(domain, other).is_empty());
                    let is_label = |other| {
                        is_learned(other) && (domain.is_a(other, denied) || domain.is_a(other, base_of(domain, denied)))
                    };
                    let why = if !domain.ids().any(is_derived) {
                        "no axiom leads to it. Write the condition as its subclass".to_owned()
                    } else if !domain.ids().any(is_label) {
                        format!("no region is labelled {}. Teach that, or deny another class", domain.name(denied))
                    } else {
                        continue;
                    };
                    warnings.push(format!("the constraint {} can never act, for {why}", concept.name));
                }
                _ if !can_hold(id)
                    && (concept.kind == Kind::General || !is_introduced(&concept.iri))
                    && let Some((name, _)) = near() =>
                {
                    warnings.push(format!("nothing is ever a {}. Did you mean {name}?", concept.name));
                }
                _ => {}
            }
        }
        warnings
    }
}
