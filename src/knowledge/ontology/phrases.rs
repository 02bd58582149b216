//! Phrases in the ontology. The reasoner is told who looks like a phrase, and these axioms take it from there.

use super::vocabulary::{class, core, some};
use crate::knowledge::{Domain, Kind};
use crate::logic::model::Expression;
use crate::logic::{ClassId, Ontology, Reasoner};
use crate::words::{Phrase, spoken};

/// The phrases that a reasoner knows, with their classes.
pub fn all(reasoner: &Reasoner) -> Vec<(Phrase, ClassId)> {
    reasoner.classes().filter_map(|class| Some((Phrase::of_iri(reasoner.class_iri(class))?, class))).collect()
}

/// Adds the axioms that `core:describedAs` stands for, and those by which a name holds of what shows its concept.
pub fn connect(domain: &Domain, axioms: &mut Ontology) {
    for concept in domain.concepts() {
        let whose = match concept.kind {
            Kind::Scene => Some("Photo"),
            Kind::General if concept.parents.is_empty() => None,
            _ => Some("Region"),
        };
        for phrase in &concept.descriptions {
            axioms.declare(&phrase.iri());
            let resembling = class(&phrase.iri());
            let both = |whose| Expression::ObjectIntersectionOf(vec![class(&core(whose)), resembling.clone()]);
            axioms.subsume(whose.map_or_else(|| resembling.clone(), both), &concept.iri);
        }
    }
    for (phrase, _) in all(domain.reasoner()).iter().filter(|(phrase, _)| phrase.is_name) {
        let Some(concept) = domain.find_any_form(&phrase.text) else { continue };
        let named = class(&domain.concept(concept).iri);
        axioms.subsume(if domain.is_of_photos(concept) { named } else { some("hasRegion", named) }, &phrase.iri());
    }
}

/// The names and synonyms that say what a photo looks like. "Way" and "beach scene" do not.
pub fn vocabulary(domain: &Domain) -> Vec<String> {
    let concepts = domain.concepts()[1..]
        .iter()
        .filter(|concept| !matches!(concept.kind, Kind::NonConcept(_) | Kind::General) && !concept.is_evidence);
    let names = concepts.flat_map(|concept| [&concept.name].into_iter().chain(&concept.synonyms));
    names.map(|name| spoken(name)).filter(|name| domain.without_ending(name) == name).collect()
}
