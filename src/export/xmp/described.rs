//! The concepts that an export cannot judge of a photo without a description.

use std::collections::BTreeSet;

use horned_owl::visitor::immutable::{Walk, entity::IRIExtract};

use crate::knowledge::{ConceptId, Domain};
use crate::logic::model::*;
use crate::words::NAMESPACE;

/// The concepts that a phrase can make hold, by itself or through other concepts.
pub fn resting_on_words(domain: &Domain) -> Vec<ConceptId> {
    // Each is the IRIs of a premise, and the class that follows from it.
    let mut rules: Vec<(Vec<String>, String)> = Vec::new();
    let mut add = |premise: &Expression, conclusion: &Expression| {
        if let Expression::Class(Class(iri)) = conclusion {
            rules.push((mentions(premise), iri.to_string()));
        }
    };
    for axiom in domain.ontologies().iter().flat_map(|ontology| ontology.axioms()) {
        match &axiom.component {
            Component::SubClassOf(SubClassOf { sub, sup }) => add(sub, sup),
            Component::EquivalentClasses(EquivalentClasses(sides)) => {
                for premise in sides {
                    for conclusion in sides {
                        add(premise, conclusion);
                    }
                }
            }
            _ => {}
        }
    }
    let described = domain.concepts().iter().filter(|concept| !concept.descriptions.is_empty());
    let mut resting: BTreeSet<&String> = described.map(|concept| &concept.iri).collect();
    loop {
        let rests = |iri: &String| iri.starts_with(NAMESPACE) || resting.contains(iri);
        // The vocabulary's classes, such as Region, hold whatever the words say.
        let is_new = |iri: &String| domain.by_iri(iri).is_some() && !resting.contains(iri);
        match rules.iter().find(|(premise, conclusion)| is_new(conclusion) && premise.iter().any(rests)) {
            Some((_, conclusion)) => resting.insert(conclusion),
            None => return resting.into_iter().filter_map(|iri| domain.by_iri(iri)).collect(),
        };
    }
}

fn mentions(expression: &Expression) -> Vec<String> {
    let mut walk = Walk::new(IRIExtract::default());
    walk.class_expression(expression);
    walk.into_visit().into_set().iter().map(Iri::to_string).collect()
}
