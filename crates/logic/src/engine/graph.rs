//! The completion graph and its rules.
//!
//! A node is an individual, or a witness that stands for every instance of a concept. The rules are written with
//! `x : C` for a node's concept and `x -r-> y` for a link. Every node is reached from an individual and so has an
//! instance, which makes it sound to merge nodes that share a nominal. [`Graph::suppose`] is the one exception.

mod equality;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::agenda::{Agenda, Label, Task};
use super::roles::{Chain, Range};
use super::{
    Basis, Claim, Concept, ConceptId, Fact, IdSet, Index, Inference, Link, NOTHING, Node, RoleId, THING, Trace,
};
use crate::Rule;

/// Neighbours, grouped by role.
#[derive(Clone, Default)]
struct Neighbours(Vec<(RoleId, Vec<Node>)>);

impl Neighbours {
    #[inline]
    fn push(&mut self, role: RoleId, node: Node) {
        match self.0.iter_mut().find(|(known, _)| *known == role) {
            Some((_, nodes)) => nodes.push(node),
            None => self.0.push((role, vec![node])),
        }
    }

    fn iter(&self) -> impl Iterator<Item = (RoleId, Node)> {
        self.0.iter().flat_map(|(role, nodes)| nodes.iter().map(|&node| (*role, node)))
    }

    fn below(&self, index: &Index, sup: RoleId) -> impl Iterator<Item = (RoleId, Node)> {
        let groups = self.0.iter().filter(move |(role, _)| index.terms.roles.is_below(*role, sup));
        groups.flat_map(|(role, nodes)| nodes.iter().map(|&node| (*role, node)))
    }
}

#[derive(Clone, Default)]
struct Edges {
    incoming: Neighbours,
    /// Only for roles that can end a chain.
    outgoing: Neighbours,
    /// Nodes that are the same individual.
    twins: Vec<Node>,
}

/// The concept of a witness, and the role that leads to it if that role has ranges.
pub type WitnessKey = (ConceptId, Option<RoleId>);

#[derive(Clone, Default)]
pub struct Graph {
    agenda: Agenda,
    /// Shared between clones until one of them adds a link.
    edges: Vec<Arc<Edges>>,
    witnesses: FxHashMap<WitnessKey, Node>,
    /// Each `owl:topObjectProperty some C` that holds, with `C` and a node that has `C`.
    universal: Vec<(ConceptId, ConceptId, Node)>,
    /// After [`Graph::suppose`], the nodes whose having an instance would change others.
    conditional: Option<Vec<Node>>,
    /// An individual that is in `owl:Nothing`.
    clash: Option<Node>,
}

impl Graph {
    /// The saturated graph of the ontology's own individuals.
    pub fn new(index: &Index, traced: bool) -> Self {
        let mut graph = Self::default();
        graph.agenda.trace = traced.then(Trace::default);
        // One more, because the domain is never empty.
        for _ in 0..=index.terms.individuals.len() {
            graph.individual(index, IdSet::default());
        }
        for (concept, id) in index.terms.concepts.iter().zip(0..) {
            if let &Concept::Nominal(node) = concept {
                graph.agenda.add(index, node, id, || Inference::new(Rule::Start, []));
            }
        }
        let facts = || index.terms.facts.iter().enumerate();
        let stated = |at| move || Inference::new(Rule::Asserted, []).by([Basis::Fact(at)]);
        // Links go first, so that each concept then crosses all the links of a node in one sweep.
        for (at, fact) in facts() {
            if let &Fact::Link(link) = fact {
                graph.assert_link(index, link, stated(at));
            }
        }
        for (at, fact) in facts() {
            if let &Fact::Type(node, concept) = fact {
                graph.assert_type(index, node, concept, stated(at));
                // Facts of one neighbourhood tend to stand together; finish with it while it is in the cache.
                graph.saturate(index);
            }
        }
        graph.saturate(index);
        graph
    }

    #[inline]
    pub fn label(&self, node: Node) -> &Label {
        &self.agenda.labels[node as usize]
    }

    /// Moves a label out of a graph that is done with.
    pub fn take_label(&mut self, node: Node) -> Label {
        std::mem::take(&mut self.agenda.labels[node as usize])
    }

    pub fn clash(&self) -> Option<Node> {
        self.clash
    }

    /// The inferences of a traced graph, and what its witnesses stand for.
    pub fn into_trace(self) -> (Trace, FxHashMap<Node, WitnessKey>) {
        (self.agenda.trace.unwrap_or_default(), self.witnesses.into_iter().map(|(key, node)| (node, key)).collect())
    }

    /// Adds an individual, whose concepts go into the empty set `concepts`.
    pub fn individual(&mut self, index: &Index, concepts: IdSet) -> Node {
        let node = self.node(index, Label { concepts, is_individual: true, ..Label::default() });
        self.agenda.record(Claim::Exists(node), || Inference::new(Rule::Start, []));
        node
    }

    fn node(&mut self, index: &Index, label: Label) -> Node {
        let node = self.edges.len() as Node;
        self.edges.push(Arc::default());
        self.agenda.labels.push(label);
        self.agenda.add(index, node, THING, || Inference::new(Rule::Start, []));
        self.inherit_universal(index, node, 0);
        node
    }

    /// The node for the instances of `concept`, or for those that a `role` link leads to.
    pub fn witness(&mut self, index: &Index, concept: ConceptId, role: Option<RoleId>) -> Node {
        let role = role.filter(|&role| !index.terms.roles[role].ranges.is_empty());
        if let Some(&node) = self.witnesses.get(&(concept, role)) {
            return node;
        }
        let node = self.node(index, Label::default());
        self.witnesses.insert((concept, role), node);
        self.agenda.add(index, node, concept, || Inference::new(Rule::Start, []));
        if let Some(role) = role {
            self.add_ranges(index, node, role, None);
        }
        node
    }

    pub fn assert_type(&mut self, index: &Index, node: Node, concept: ConceptId, why: impl FnOnce() -> Inference) {
        self.agenda.add(index, node, concept, why);
    }

    /// Links two individuals.
    pub fn assert_link(&mut self, index: &Index, link: Link, why: impl FnOnce() -> Inference) {
        self.agenda.record(Claim::Link(link), why);
        self.add_ranges(index, link.to, link.role, Some(Claim::Link(link)));
        self.link(index, link);
    }

    /// `x : r some C  =>  x -r-> witness(C)`
    pub fn assert_some(
        &mut self,
        index: &Index,
        (from, role, filler): (Node, RoleId, ConceptId),
        why: impl FnOnce() -> Inference,
    ) {
        let to = match *index.concept(filler) {
            Concept::Nominal(value) if self.label(value).is_in_range(index, role) => value,
            _ => self.witness(index, filler, Some(role)),
        };
        let link = Link { from, role, to };
        self.agenda.record(Claim::Link(link), why);
        self.agenda
            .record(Claim::Exists(to), || Inference::new(Rule::Successor, [Claim::Exists(from), Claim::Link(link)]));
        self.link(index, link);
    }

    /// Gives `from` all that a `role` link to a node with these final `fillers` would, and adds no node or link.
    pub fn absorb(&mut self, index: &Index, from: Node, role: RoleId, fillers: &[ConceptId]) {
        debug_assert!(self.agenda.trace.is_none(), "a proof needs the link");
        for &filler in fillers {
            propagate(&mut self.agenda, index, &[from], role, from, filler);
        }
    }

    /// `x -r-> y,  r SubPropertyOf s,  s Range C  =>  y : C`
    fn add_ranges(&mut self, index: &Index, node: Node, role: RoleId, premise: Option<Claim>) {
        for &Range { role: sup, concept, axiom } in &index.terms.roles[role].ranges {
            let why = || Inference::new(Rule::Range, premise).by([Basis::Subrole(role, sup), Basis::Axiom(axiom)]);
            self.agenda.add(index, node, concept, why);
        }
    }

    /// Applies the rules until nothing new follows.
    pub fn saturate(&mut self, index: &Index) {
        while let Some(task) = self.agenda.tasks.pop_front() {
            match task {
                Task::Concept { node, concept, composed } => {
                    if !composed {
                        self.decompose(index, node, concept);
                    }
                    self.combine(index, node, concept);
                }
                Task::Link(link) => self.link(index, link),
                Task::Share(node) => self.share(index, node),
            }
        }
    }

    fn decompose(&mut self, index: &Index, node: Node, concept: ConceptId) {
        let premise = Claim::Type(node, concept);
        match *index.concept(concept) {
            Concept::Class(_) | Concept::And(_) => {}
            Concept::Exists(role, filler) => {
                self.assert_some(index, (node, role, filler), || Inference::new(Rule::Witness, [premise]));
            }
            // x : r Self  =>  x -r-> x
            Concept::Loop(role) => {
                let link = Link { from: node, role, to: node };
                self.agenda.record(Claim::Link(link), || Inference::new(Rule::SelfLink, [premise]));
                self.add_ranges(index, node, role, Some(premise));
                self.link(index, link);
                self.add_loops(index, node, role, &[premise]);
            }
            Concept::Nominal(individual) => self.merge(index, node, individual, premise),
        }
    }

    fn combine(&mut self, index: &Index, node: Node, concept: ConceptId) {
        let triggers = index.triggers(concept);
        // x : C,  x : D  =>  x : C and D
        for &conjunction in &triggers.conjunctions {
            if !self.agenda.has(node, conjunction)
                && let Concept::And(operands) = index.concept(conjunction)
                && operands.iter().all(|&operand| self.agenda.has(node, operand))
            {
                let why = || Inference::new(Rule::Conjunction, operands.iter().map(|&one| Claim::Type(node, one)));
                self.agenda.compose(index, node, conjunction, why);
            }
        }
        // x : C,  x : D,  C DisjointWith D  =>  x : Nothing
        for &group in &triggers.disjoint {
            let (members, axiom) = &index.disjoint[group as usize];
            let rival = self.label(node).concepts.intersection(members).find(|&other| other != concept);
            if let Some(rival) = rival {
                let premises = [Claim::Type(node, concept), Claim::Type(node, rival)];
                let why = || Inference::new(Rule::Disjointness, premises).by([Basis::Axiom(*axiom)]);
                self.agenda.add(index, node, NOTHING, why);
            }
        }
        if concept == NOTHING && self.label(node).is_individual {
            self.clash.get_or_insert(node);
        }
        if concept == NOTHING || !triggers.existentials.is_empty() {
            self.agenda.labels[node as usize].fillers.push(concept);
            for (role, sources) in &self.edges[node as usize].incoming.0 {
                propagate(&mut self.agenda, index, sources, *role, node, concept);
            }
        }
        if let Some(existential) = triggers.universal {
            self.add_universal(index, existential, concept, node);
        }
    }

    fn link(&mut self, index: &Index, link: Link) {
        let Link { from, role, to } = link;
        let rules = &index.terms.roles[role];
        Arc::make_mut(&mut self.edges[to as usize]).incoming.push(role, from);
        if !rules.ends.is_empty() {
            Arc::make_mut(&mut self.edges[from as usize]).outgoing.push(role, to);
        }
        for at in 0..self.label(to).fillers.len() {
            let filler = self.label(to).fillers[at];
            propagate(&mut self.agenda, index, &[from], role, to, filler);
        }
        for chain in &rules.begins {
            for (role, end) in self.edges[to as usize].outgoing.below(index, chain.second) {
                join(&mut self.agenda, chain, link, Link { from: to, role, to: end });
            }
        }
        for chain in &rules.ends {
            for (role, start) in self.edges[from as usize].incoming.below(index, chain.first) {
                join(&mut self.agenda, chain, Link { from: start, role, to: from }, link);
            }
        }
        if from == to || self.label(to).is_merged {
            self.link_twins(index, link);
        }
    }
}

impl Label {
    /// Whether the node has every range of `role` already.
    pub fn is_in_range(&self, index: &Index, role: RoleId) -> bool {
        index.terms.roles[role].ranges.iter().all(|range| self.concepts.contains(range.concept))
    }
}

/// `x -r-> y,  y : C,  r SubPropertyOf s  =>  x : s some C`, and `x -r-> y,  y : Nothing  =>  x : Nothing`
#[inline]
fn propagate(agenda: &mut Agenda, index: &Index, sources: &[Node], role: RoleId, to: Node, filler: ConceptId) {
    let premises = |from| [Claim::Link(Link { from, role, to }), Claim::Type(to, filler)];
    if filler == NOTHING {
        for &from in sources {
            agenda.add(index, from, NOTHING, || Inference::new(Rule::EmptySuccessor, premises(from)));
        }
    }
    for &(sup, existential) in &index.triggers(filler).existentials {
        if index.terms.roles.is_below(role, sup) {
            for &from in sources {
                let why = || Inference::new(Rule::Existential, premises(from)).by([Basis::Subrole(role, sup)]);
                agenda.compose(index, from, existential, why);
            }
        }
    }
}

/// `x -r-> y,  y -s-> z,  r o s SubPropertyOf t  =>  x -t-> z`
#[inline]
fn join(agenda: &mut Agenda, chain: &Chain, first: Link, second: Link) {
    agenda.derive(Link { from: first.from, role: chain.result, to: second.to }, || {
        Inference::new(Rule::Chain, [Claim::Link(first), Claim::Link(second)]).by([
            Basis::Subrole(first.role, chain.first),
            Basis::Subrole(second.role, chain.second),
            Basis::Axiom(chain.axiom),
        ])
    });
}
