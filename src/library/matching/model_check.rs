//! Checks whether a photo's stored graph satisfies every axiom. If so, it is the least model, and an EL expression
//! holds in it exactly where it is entailed. An existential on the right or a property chain can call for more than is
//! stored. Such a photo is *open*, and queries ask the reasoner about it.

use rustc_hash::FxHashSet;

use super::plan::{self, Plan, Planner, is_named, property};
use crate::features::Value;
use crate::knowledge::Domain;
use crate::library::storage::block::{Block, Key};
use crate::library::storage::summary::Summary;
use crate::logic::model::*;

/// The axioms that a stored graph may fail to satisfy.
#[derive(Default)]
pub struct ModelCheck {
    /// Whether one is beyond checking, so that every photo is open.
    unchecked: bool,
    /// Each gives the nodes that break an inclusion.
    breaches: Vec<Plan>,
    /// The links of each step of a chain, and those that it implies.
    chains: Vec<(Vec<Vec<Key>>, Vec<Key>)>,
}

impl ModelCheck {
    pub fn new(domain: &Domain) -> Self {
        let mut all = Self::default();
        let planner = &mut Planner::new(domain);
        let some = |ope| Expression::ObjectSomeValuesFrom { ope, bce: Box::new(iri(THING).into()) };
        for axiom in domain.ontologies().iter().flat_map(|ontology| ontology.axioms()) {
            match &axiom.component {
                Component::SubClassOf(SubClassOf { sub, sup }) => all.include(planner, sub, sup),
                Component::EquivalentClasses(EquivalentClasses(members)) => {
                    for (a, b) in members.iter().zip(members.iter().cycle().skip(1)) {
                        all.include(planner, a, b);
                    }
                }
                Component::ObjectPropertyDomain(ObjectPropertyDomain { ope, ce }) => {
                    all.include(planner, &some(ope.clone()), ce);
                }
                Component::ObjectPropertyRange(ObjectPropertyRange { ope, ce }) => {
                    let inverse = ObjectPropertyExpression::InverseObjectProperty(iri(property(ope).0).into());
                    all.unchecked |= !planner.features(property(ope).0).is_empty();
                    all.include(planner, &some(inverse), ce);
                }
                Component::SubObjectPropertyOf(SubObjectPropertyOf {
                    sub: SubObjectPropertyExpression::ObjectPropertyChain(chain),
                    sup,
                }) => all.chain(planner, chain, sup),
                Component::TransitiveObjectProperty(TransitiveObjectProperty(ope)) => {
                    all.chain(planner, &[ope.clone(), ope.clone()], ope);
                }
                Component::ReflexiveObjectProperty(_) => all.unchecked = true,
                _ => {}
            }
        }
        all
    }

    fn include(&mut self, planner: &mut Planner, sub: &Expression, sup: &Expression) {
        // The reasoner has added the named classes already.
        if !is_named(sup) {
            self.unchecked |= Value::all().any(|value| planner.holds_of(value, sub));
            let unmet = Plan::Not(Box::new(planner.plan(sup, true)));
            self.breaches.push(Plan::And(vec![planner.plan(sub, true), unmet]));
        }
    }

    fn chain(
        &mut self,
        planner: &Planner,
        steps: &[ObjectPropertyExpression<ArcStr>],
        sup: &ObjectPropertyExpression<ArcStr>,
    ) {
        self.unchecked |= steps.iter().any(|step| !planner.features(property(step).0).is_empty());
        self.chains
            .push((steps.iter().map(|step| planner.links(property(step).0)).collect(), planner.links(property(sup).0)));
    }

    /// Whether a photo's stored graph satisfies them all.
    pub fn are_met_by(&self, summary: &Summary) -> bool {
        let block = Block::single(summary);
        let links = |keys: &[Key]| -> FxHashSet<(usize, usize)> {
            plan::pairs(&block, keys, false).map(|(from, to, _)| (from, to)).collect()
        };
        let follow = |paths: FxHashSet<(usize, usize)>, next: FxHashSet<(usize, usize)>| {
            let onward = |&(start, end): &(usize, usize)| {
                next.iter().filter(move |link| link.0 == end).map(move |link| (start, link.1))
            };
            paths.iter().flat_map(onward).collect()
        };
        let is_closed = |(steps, implied): &(Vec<Vec<Key>>, Vec<Key>)| {
            steps.iter().map(|step| links(step)).reduce(follow).unwrap_or_default().is_subset(&links(implied))
        };
        let is_breached = |breach: &Plan| breach.scores(&block, block.size()).iter().any(|&score| score > 0.0);
        !self.unchecked && self.chains.iter().all(is_closed) && !self.breaches.iter().any(is_breached)
    }
}
