//! What is known of each node, and the work that new knowledge leaves to do.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::set::Block;
use super::{Basis, Claim, ConceptId, IdSet, Index, Inference, Link, Node, Trace};

/// The concepts of a node.
#[derive(Clone, Default)]
pub struct Label {
    pub concepts: IdSet,
    /// Those that matter to predecessors, once their rules have been applied.
    pub fillers: Vec<ConceptId>,
    /// The node is one individual, and not any instance of a concept.
    pub is_individual: bool,
    /// The node is the same as some other, with which it shares its concepts.
    pub is_merged: bool,
    /// A [`Task::Share`] is waiting.
    pub is_unshared: bool,
}

#[derive(Clone, Copy)]
pub enum Task {
    /// Apply the rules of a concept. One that was `composed` from its parts need not be taken apart again.
    Concept {
        node: Node,
        concept: ConceptId,
        composed: bool,
    },
    Link(Link),
    Share(Node),
}

/// Takes conclusions. Each comes with a closure for its inference, which runs only while tracing.
#[derive(Clone, Default)]
pub struct Agenda {
    pub labels: Vec<Label>,
    pub tasks: VecDeque<Task>,
    /// Only derived links can recur without end, so asserted ones are spared the lookup.
    derived_links: Arc<FxHashSet<Link>>,
    pub trace: Option<Trace>,
}

impl Agenda {
    #[inline]
    pub fn has(&self, node: Node, concept: ConceptId) -> bool {
        self.labels[node as usize].concepts.contains(concept)
    }

    #[inline]
    pub fn record(&mut self, claim: Claim, why: impl FnOnce() -> Inference) {
        if let Some(trace) = &mut self.trace {
            trace.entry(claim).or_insert_with(why);
        }
    }

    /// Concludes that `node` has `concept`.
    #[inline]
    pub fn add(&mut self, index: &Index, node: Node, concept: ConceptId, why: impl FnOnce() -> Inference) {
        if !self.has(node, concept) {
            self.record(Claim::Type(node, concept), why);
            self.insert(index, node, concept, None);
        }
    }

    /// Like [`add`](Self::add), for a concept whose parts are in the graph already.
    #[inline]
    pub fn compose(&mut self, index: &Index, node: Node, concept: ConceptId, why: impl FnOnce() -> Inference) {
        if !self.has(node, concept) {
            self.record(Claim::Type(node, concept), why);
            self.insert(index, node, concept, Some(concept));
        }
    }

    fn insert(&mut self, index: &Index, node: Node, concept: ConceptId, composed: Option<ConceptId>) {
        if self.trace.is_some() {
            self.record_closure(index, node, concept);
        }
        let label = &mut self.labels[node as usize];
        for &block in index.closure(concept) {
            let bits = label.concepts.merge(block) & index.active.word(block.word);
            for concept in (Block { bits, ..block }).ids() {
                self.tasks.push_back(Task::Concept { node, concept, composed: composed == Some(concept) });
            }
        }
        if label.is_merged {
            self.share_later(node);
        }
    }

    /// Spells out the steps that a precomputed closure takes at once.
    #[cold]
    fn record_closure(&mut self, index: &Index, node: Node, concept: ConceptId) {
        let Some(trace) = &mut self.trace else { return };
        let mut open = VecDeque::from([concept]);
        while let Some(premise) = open.pop_front() {
            for told in &index.triggers(premise).told {
                trace.entry(Claim::Type(node, told.concept)).or_insert_with(|| {
                    open.push_back(told.concept);
                    Inference::new(told.rule, [Claim::Type(node, premise)]).by(told.axiom.map(Basis::Axiom))
                });
            }
        }
    }

    pub fn share_later(&mut self, node: Node) {
        if !std::mem::replace(&mut self.labels[node as usize].is_unshared, true) {
            self.tasks.push_back(Task::Share(node));
        }
    }

    /// Concludes a link from other links.
    #[inline]
    pub fn derive(&mut self, link: Link, why: impl FnOnce() -> Inference) {
        if !self.derived_links.contains(&link) {
            Arc::make_mut(&mut self.derived_links).insert(link);
            self.record(Claim::Link(link), why);
            self.tasks.push_back(Task::Link(link));
        }
    }
}
