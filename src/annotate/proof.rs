//! A proof as an ontology that any reasoner can check.

use std::collections::BTreeSet;

use super::Reasoned;
use crate::knowledge::vocabulary::{self, annotation, class, core};
use crate::logic::model::*;
use crate::logic::{Assertion, ClassId, IndividualId, Ontology, Reasoner};

const NAMESPACE: &str = "https://ontopic.example/proof#";

fn ontology<'a>(axioms: impl Iterator<Item = &'a Axiom>) -> Ontology {
    let mut ontology = vocabulary::empty("proof");
    for axiom in axioms {
        ontology.push(axiom.clone());
    }
    ontology
}

impl Reasoned {
    /// The facts and axioms that entail the types of one region, or with `None` those of every region that counts and
    /// the photo's scenes. None of them can be left out. `core:entails` annotations state the conclusions.
    pub fn proof(&self, region: Option<usize>) -> Ontology {
        let knowledge = &*self.segments.knowledge;
        let (abox, photo, parts) = self.region_abox();
        let reasoner = knowledge.reasoner();
        let annotation_of = self.whole();
        let name = |individual: IndividualId| {
            let number = parts.iter().position(|&part| part == individual);
            number.map_or_else(|| format!("{NAMESPACE}photo"), |number| format!("{NAMESPACE}region{number}"))
        };
        let regions = annotation_of
            .regions
            .iter()
            .zip(parts)
            .enumerate()
            .filter(|(index, (merged, _))| region.map_or(merged.counts, |wanted| wanted == *index));
        let of_regions = regions
            .flat_map(|(_, (merged, &individual))| merged.types.iter().map(move |&concept| (individual, concept)));
        let scenes = annotation_of
            .scenes
            .iter()
            .chain(&annotation_of.conditions)
            .filter(|_| region.is_none())
            .map(|&scene| (photo, scene));
        let goals: Vec<(IndividualId, ClassId)> =
            of_regions.chain(scenes).map(|(individual, concept)| (individual, knowledge.class(concept))).collect();

        let individual = |id| Individual::Named(NamedIndividual(iri(&name(id))));
        let property = |role| ObjectPropertyExpression::from(ObjectProperty(iri(reasoner.role_iri(role))));
        let stated = |assertion| -> Axiom {
            match assertion {
                Assertion::Type(id, type_id) => {
                    ClassAssertion { ce: class(reasoner.class_iri(type_id)), i: individual(id) }.into()
                }
                Assertion::Some(id, role, filler) => {
                    let ce = Expression::ObjectSomeValuesFrom {
                        ope: property(role),
                        bce: Box::new(class(reasoner.class_iri(filler))),
                    };
                    ClassAssertion { ce, i: individual(id) }.into()
                }
                Assertion::Link(from, role, to) => {
                    ObjectPropertyAssertion { ope: property(role), from: individual(from), to: individual(to) }.into()
                }
            }
        };
        let mut used = BTreeSet::new();
        for proof in goals.iter().filter_map(|&(individual, goal)| abox.prove(individual, goal)) {
            used.extend(proof.axioms().cloned().chain(proof.assertions().map(stated)));
        }

        let entails_all = |axioms: &BTreeSet<Axiom>, without: &Axiom| {
            let Ok(reduced) = Reasoner::new(&[&ontology(axioms.iter().filter(|axiom| *axiom != without))]) else {
                return false;
            };
            let mut abox = reduced.abox();
            let found: Option<Vec<_>> = goals
                .iter()
                .map(|&(id, goal)| abox.named(&name(id)).zip(reduced.class(reasoner.class_iri(goal))))
                .collect();
            abox.saturate();
            found.is_some_and(|found| found.into_iter().all(|(individual, goal)| abox.has_type(individual, goal)))
        };
        for axiom in used.clone() {
            if entails_all(&used, &axiom) {
                used.remove(&axiom);
            }
        }

        let mut proof = ontology(used.iter());
        proof.add_prefix("proof", NAMESPACE);
        proof
            .prefixes
            .extend(knowledge.domain().ontologies()[1].prefixes.iter().filter(|(name, _)| name.is_empty()).cloned());
        for named in vocabulary::iris(&mut used.iter()) {
            match named {
                _ if named.starts_with(NAMESPACE) => proof.push(DeclareNamedIndividual(NamedIndividual(named))),
                _ if reasoner.role(&named).is_some() => proof.push(DeclareObjectProperty(ObjectProperty(named))),
                _ => proof.declare(&named),
            }
        }
        proof.push(DeclareAnnotationProperty(AnnotationProperty(iri(&core("entails")))));
        for &(individual, goal) in &goals {
            let ann = annotation(&core("entails"), iri(reasoner.class_iri(goal)).into());
            proof.push(AnnotationAssertion { subject: iri(&name(individual)).into(), ann });
        }
        proof
    }
}
