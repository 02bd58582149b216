//! Keeps the columns' answers equal to the reasoner's.
//!
//! If a photo's stored graph, with its entailed types, satisfies every axiom, then it is the least model, and an EL
//! expression holds in it exactly where it is entailed. An existential on the right or a property chain can call for
//! more than is stored. Such a photo is *open*: that is found when it is labelled, and queries then ask the reasoner.

use rustc_hash::FxHashSet;

use super::plan::{self, Plan, Planner, is_named, property};
use crate::features::Value;
use crate::knowledge::{Domain, RegionABox, Signature, vocabulary};
use crate::library::storage::block::{Block, Key};
use crate::library::storage::summary::Summary;
use crate::library::{Edition, Result};
use crate::logic::model::*;
use crate::logic::{ClassId, Reasoner};
use crate::words::Phrase;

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
        let (mut all, planner) = (Self::default(), &mut Planner::new(domain));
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

/// The whole TBox, with a class for each of a query's EL expressions.
#[derive(Clone)]
pub struct QueryReasoner {
    edition: Edition,
    reasoner: Reasoner,
    signature: Signature,
    classes: Vec<ClassId>,
    /// The phrases of its expressions, by IRI.
    phrases: Vec<(String, ClassId)>,
}

impl QueryReasoner {
    pub fn new(edition: &Edition, expressions: &[Expression]) -> Result<Self> {
        let mut names = vocabulary::empty("query");
        let name = |index: usize| format!("urn:ontopic:query:{index}");
        expressions.iter().enumerate().for_each(|(index, expression)| names.subsume(expression.clone(), &name(index)));
        let ontologies: Vec<_> = edition.annotator()?.knowledge().ontologies().chain([&names]).collect();
        let reasoner = Reasoner::new(&ontologies)?;
        let classes = (0..expressions.len()).filter_map(|index| reasoner.class(&name(index))).collect();
        let phrases = expressions.iter().flat_map(Phrase::all_in).map(|phrase| phrase.iri());
        let phrases = phrases.filter_map(|iri| reasoner.class(&iri).map(|class| (iri, class))).collect();
        Ok(Self { edition: edition.clone(), signature: Signature::new(&reasoner), reasoner, classes, phrases })
    }

    /// Adds to a block what is entailed of one photo, given its node and that of its first region.
    pub fn entail(&self, block: &mut Block, summary: &Summary, [photo_node, first]: [u32; 2]) {
        let RegionABox { mut abox, photo, regions } =
            summary.abox(&self.reasoner, &self.signature, self.edition.domain());
        for class in summary.photo_types.keys().filter_map(|class| self.reasoner.class(class)) {
            abox.assert_type(photo, class);
        }
        // The query's phrases are facts like any other, so chains and existentials reach them.
        for (iri, class) in &self.phrases {
            let own = first..first + regions.len() as u32;
            for &[node] in block.rows(&Key::Regions(iri.clone())).iter().filter(|[node]| own.contains(node)) {
                abox.assert_type(regions[(node - first) as usize], *class);
            }
            if block.rows::<2>(&Key::Photos(iri.clone())).iter().any(|row| row[0] == photo_node) {
                abox.assert_type(photo, *class);
            }
        }
        abox.saturate();
        for (index, &class) in self.classes.iter().enumerate() {
            let nodes = [(photo_node, photo)].into_iter().chain((first..).zip(regions.iter().copied()));
            block.push(Key::Entailed(index), nodes.filter(|node| abox.has_type(node.1, class)).map(|node| node.0));
        }
    }
}
