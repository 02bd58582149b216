//! Proofs: named inference steps, from asserted facts and axioms to a conclusion.

use rustc_hash::{FxHashMap, FxHashSet};

use super::engine::{Basis, Cited, Claim, Concept, ConceptId, Fact, Index, Link, Node, Trace, WitnessKey};
use super::model::*;
use super::{Assertion, IndividualId, RoleId};
use crate::rule::Rule;

/// What a conclusion is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// An individual that the ABox made.
    Individual(IndividualId),
    /// An individual that the ontology names.
    Named(Iri),
    /// An arbitrary individual: the domain is never empty.
    Anything,
    /// Every instance of a class expression that a role, if one is given, leads to.
    Witness(Expression, Option<RoleId>),
}

/// What a step concludes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Conclusion {
    /// The subject is in the class expression. `r value a` is given as `r some {a}`.
    Type(Subject, Expression),
    /// The roles, one after the other, lead from the first subject to the second.
    Link(Subject, Vec<RoleId>, Subject),
    /// The two are one individual.
    Same(Subject, Subject),
    /// The subject has an instance.
    Exists(Subject),
}

/// One inference.
#[derive(Clone, Debug)]
pub struct Step {
    /// The rule applied.
    pub rule: Rule,
    /// What it gives.
    pub conclusion: Conclusion,
    /// The earlier steps that it uses, as indices into [`Proof::steps`].
    pub premises: Vec<usize>,
    /// The axioms that it uses.
    pub axioms: Vec<Axiom>,
    /// The fact of the ABox that it states.
    pub assertion: Option<Assertion>,
}

/// A derivation of one conclusion.
#[derive(Clone, Debug, Default)]
pub struct Proof {
    steps: Vec<Step>,
    cited: Vec<Cited>,
}

impl Proof {
    /// The steps, each after its premises. The last one concludes what was asked.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The axioms used, each once, in the order of use.
    pub fn axioms(&self) -> impl Iterator<Item = &Axiom> {
        self.cited.iter().map(|cited| &cited.axiom)
    }

    /// The facts of the ABox that are used, in the order of use.
    pub fn assertions(&self) -> impl Iterator<Item = Assertion> {
        self.steps.iter().filter_map(|step| step.assertion)
    }

    /// The axioms used, each in functional syntax and with the name of its file.
    pub fn citations(&self) -> Vec<String> {
        self.cited
            .iter()
            .map(|Cited { axiom, source }| format!("{}  in {}", source.quote(axiom), source.name))
            .collect()
    }
}

/// A saturation with its inferences kept.
pub(super) struct Replay {
    pub trace: Trace,
    pub witnesses: FxHashMap<Node, WitnessKey>,
    pub nodes: Vec<(IndividualId, Node)>,
    pub clash: Option<Node>,
}

impl Replay {
    pub fn prove(&self, index: &Index, goal: Claim) -> Option<Proof> {
        let mut proof = Proof::default();
        let mut positions = FxHashMap::default();
        let mut seen = FxHashSet::default();
        // A stack of our own, since a proof is as deep as the longest path in the ontology.
        let mut open = vec![goal];
        while let Some(&claim) = open.last() {
            let inference = self.trace.get(&claim)?;
            if let Some(&premise) = inference.premises.iter().find(|premise| !positions.contains_key(*premise)) {
                open.push(premise);
                continue;
            }
            open.pop();
            positions.insert(claim, proof.steps.len());
            let cited: Vec<Cited> = inference.bases.iter().flat_map(|&basis| cite(index, basis)).collect();
            proof.steps.push(Step {
                rule: inference.rule,
                conclusion: self.conclusion(index, claim),
                premises: inference.premises.iter().map(|premise| positions[premise]).collect(),
                axioms: cited.iter().map(|cited| cited.axiom.clone()).collect(),
                assertion: inference.bases.iter().find_map(|basis| match basis {
                    Basis::Assertion(assertion) => Some(*assertion),
                    _ => None,
                }),
            });
            proof.cited.extend(cited.into_iter().filter(|cited| seen.insert(cited.axiom.clone())));
        }
        Some(proof)
    }

    fn conclusion(&self, index: &Index, claim: Claim) -> Conclusion {
        let subject = |node| self.subject(index, node);
        match claim {
            Claim::Type(node, concept) => Conclusion::Type(subject(node), expression(index, concept)),
            Claim::Link(Link { from, role, to }) => {
                Conclusion::Link(subject(from), index.terms.roles.path(role), subject(to))
            }
            Claim::Same(one, other) => Conclusion::Same(subject(one), subject(other)),
            Claim::Exists(node) => Conclusion::Exists(subject(node)),
        }
    }

    fn subject(&self, index: &Index, node: Node) -> Subject {
        if let Some(iri) = index.terms.individuals.get(node as usize) {
            Subject::Named(iri.clone())
        } else if let Some(&(filler, role)) = self.witnesses.get(&node) {
            Subject::Witness(expression(index, filler), role)
        } else {
            let asserted = self.nodes.iter().find(|(_, known)| *known == node);
            asserted.map_or(Subject::Anything, |&(individual, _)| Subject::Individual(individual))
        }
    }
}

fn cite(index: &Index, basis: Basis) -> Vec<Cited> {
    let terms = &index.terms;
    let kept = |axiom| terms.axioms[axiom as usize].clone();
    match basis {
        Basis::Axiom(axiom) => vec![kept(axiom)],
        Basis::Subrole(sub, sup) => terms.roles.why_below(sub, sup).into_iter().rev().map(kept).collect(),
        Basis::Assertion(_) => Vec::new(),
        Basis::Fact(at) => {
            let axiom = match terms.facts[at] {
                Fact::Type(node, concept) => {
                    ClassAssertion { ce: expression(index, concept), i: individual(index, node) }.into()
                }
                Fact::Link(Link { from, role, to }) => {
                    let (from, to) = (individual(index, from), individual(index, to));
                    ObjectPropertyAssertion { ope: terms.roles.iri(role).into(), from, to }.into()
                }
            };
            vec![Cited { axiom, source: terms.fact_source(at).clone() }]
        }
    }
}

fn individual(index: &Index, node: Node) -> Individual<ArcStr> {
    (&index.terms.individuals[node as usize]).into()
}

fn expression(index: &Index, concept: ConceptId) -> Expression {
    let property = |role| index.terms.roles.iri(role).into();
    match *index.concept(concept) {
        Concept::Class(ref iri) => iri.clone().into(),
        Concept::Nominal(node) => Expression::ObjectOneOf(vec![individual(index, node)]),
        Concept::And(ref operands) => {
            Expression::ObjectIntersectionOf(operands.iter().map(|&operand| expression(index, operand)).collect())
        }
        Concept::Exists(role, filler) => {
            Expression::ObjectSomeValuesFrom { ope: property(role), bce: Box::new(expression(index, filler)) }
        }
        Concept::Loop(role) => Expression::ObjectHasSelf(property(role)),
    }
}
