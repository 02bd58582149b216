//! Named rules. Protégé drops an axiom with a complex left side when it saves in Manchester syntax, but keeps
//! `R EquivalentTo condition` and `R SubClassOf X`. For an `R` below `core:Rule`, those mean `condition SubClassOf X`.

use std::collections::BTreeMap;

use super::vocabulary::{class, core, iris};
use crate::logic::Ontology;
use crate::logic::model::*;

/// The ontology with each rule as the axioms that it stands for, and without its name.
pub fn unfolded(mut ontology: Ontology) -> Ontology {
    let marker = class(&core("Rule"));
    let mut rules = BTreeMap::<Iri, (Vec<Expression>, Vec<Expression>)>::new();
    for axiom in ontology.axioms() {
        if let Component::SubClassOf(SubClassOf { sub: Expression::Class(Class(rule)), sup }) = &axiom.component
            && *sup == marker
        {
            rules.entry(rule.clone()).or_default();
        }
    }
    if rules.is_empty() {
        return ontology;
    }
    ontology.retain(|axiom| {
        let named = |expression: &Expression| {
            if let Expression::Class(Class(iri)) = expression { Some(iri.clone()) } else { None }
        };
        match &axiom.component {
            Component::SubClassOf(SubClassOf { sub, sup })
                if let Some(rule) = named(sub).and_then(|iri| rules.get_mut(&iri)) =>
            {
                rule.1.extend((*sup != marker).then(|| sup.clone()));
                false
            }
            Component::EquivalentClasses(EquivalentClasses(sides))
                if let Some(iri) = sides.iter().filter_map(named).find(|iri| rules.contains_key(iri)) =>
            {
                rules.entry(iri).or_default().0.extend(sides.iter().filter(|side| named(side).is_none()).cloned());
                false
            }
            Component::DeclareClass(_) | Component::AnnotationAssertion(_) => {
                !iris(&mut [axiom].into_iter()).iter().any(|iri| rules.contains_key(iri))
            }
            _ => true,
        }
    });
    for (conditions, results) in rules.into_values() {
        for (sub, sup) in conditions.iter().flat_map(|sub| results.iter().map(move |sup| (sub.clone(), sup.clone()))) {
            ontology.push(SubClassOf { sub, sup });
        }
    }
    ontology
}
