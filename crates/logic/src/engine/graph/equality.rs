//! The rules that depend on which nodes have instances, or are one and the same: nominals, `Self` and the universal role.

use std::sync::Arc;

use super::Graph;
use crate::Rule;
use crate::engine::{Basis, Claim, ConceptId, IdSet, Index, Inference, Link, Node, RoleId};

impl Graph {
    /// From here on new witnesses may be empty, so nothing flows from them into the nodes that are there.
    /// Where something would, the witness is noted as conditional.
    pub fn suppose(&mut self) {
        self.conditional = Some(Vec::new());
    }

    /// The nodes that lead to a conditional one, and so may lack concepts.
    pub fn incomplete(&self) -> IdSet {
        self.ancestors(self.conditional.iter().flatten().copied())
    }

    /// The nodes that lead to an individual, and so may gain concepts from later assertions.
    pub fn dependent(&self) -> IdSet {
        let labels = self.agenda.labels.iter().zip(0..);
        self.ancestors(labels.filter(|(label, _)| label.is_individual || label.is_merged).map(|(_, node)| node))
    }

    fn ancestors(&self, nodes: impl Iterator<Item = Node>) -> IdSet {
        let mut reached = IdSet::dense(self.edges.len());
        let mut open: Vec<Node> = nodes.filter(|&node| reached.insert(node)).collect();
        while let Some(node) = open.pop() {
            let sources = self.edges[node as usize].incoming.iter().map(|(_, source)| source);
            open.extend(sources.filter(|&source| reached.insert(source)));
        }
        reached
    }

    /// `x : {a},  x has an instance  =>  x = a`
    pub(super) fn merge(&mut self, index: &Index, node: Node, individual: Node, premise: Claim) {
        if node == individual || self.edges[node as usize].twins.contains(&individual) {
            return;
        }
        if let Some(conditional) = &mut self.conditional {
            return conditional.push(node);
        }
        let why = || Inference::new(Rule::Nominal, [premise, Claim::Exists(node)]);
        self.agenda.record(Claim::same(node, individual), why);
        for (to, twin) in [(node, individual), (individual, node)] {
            Arc::make_mut(&mut self.edges[to as usize]).twins.push(twin);
            self.agenda.labels[to as usize].is_merged = true;
            self.agenda.share_later(to);
            for (role, from) in self.edges[to as usize].clone().incoming.iter() {
                self.redirect(Link { from, role, to }, twin);
                self.close_loop(index, Link { from, role, to });
            }
        }
    }

    /// `x = y,  x : C  =>  y : C`
    pub(super) fn share(&mut self, index: &Index, node: Node) {
        self.agenda.labels[node as usize].is_unshared = false;
        for &twin in &self.edges[node as usize].twins {
            let missing: Vec<_> = self.label(node).concepts.difference(&self.label(twin).concepts).collect();
            for concept in missing {
                let why = || Inference::new(Rule::Equality, [Claim::same(node, twin), Claim::Type(node, concept)]);
                self.agenda.add(index, twin, concept, why);
            }
        }
    }

    pub(super) fn link_twins(&mut self, index: &Index, link: Link) {
        for &twin in &self.edges[link.to as usize].clone().twins {
            self.redirect(link, twin);
        }
        self.close_loop(index, link);
    }

    /// `y = z,  x -r-> y  =>  x -r-> z`
    fn redirect(&mut self, link: Link, twin: Node) {
        let why = || Inference::new(Rule::Equality, [Claim::same(link.to, twin), Claim::Link(link)]);
        self.agenda.derive(Link { to: twin, ..link }, why);
    }

    /// `x -r-> x,  x is one individual  =>  x : r Self`. The loop of a witness may join different instances.
    fn close_loop(&mut self, index: &Index, link: Link) {
        let node = link.to;
        if link.from != node {
            return;
        }
        if self.label(node).is_individual {
            self.add_loops(index, node, link.role, &[Claim::Link(link)]);
        } else if let Some(&twin) = self.edges[node as usize].twins.first() {
            self.add_loops(index, node, link.role, &[Claim::Link(link), Claim::same(node, twin)]);
        }
    }

    /// `x : r Self,  r SubPropertyOf s  =>  x : s Self`
    pub(super) fn add_loops(&mut self, index: &Index, node: Node, role: RoleId, premises: &[Claim]) {
        for &(sup, concept, _) in &index.terms.wanted_loops {
            if index.terms.roles.is_below(role, sup) {
                let why = || Inference::new(Rule::HasSelf, premises.iter().copied()).by([Basis::Subrole(role, sup)]);
                self.agenda.compose(index, node, concept, why);
            }
        }
    }

    /// `y : C,  y has an instance  =>  x : owl:topObjectProperty some C`, for every `x`
    pub(super) fn add_universal(&mut self, index: &Index, existential: ConceptId, filler: ConceptId, instance: Node) {
        if self.universal.iter().any(|&(known, ..)| known == existential) {
            return;
        }
        if let Some(conditional) = &mut self.conditional {
            return conditional.push(instance);
        }
        self.universal.push((existential, filler, instance));
        for node in 0..self.edges.len() as Node {
            self.inherit_universal(index, node, self.universal.len() - 1);
        }
    }

    pub(super) fn inherit_universal(&mut self, index: &Index, node: Node, first: usize) {
        for &(existential, filler, instance) in &self.universal[first..] {
            let why = || Inference::new(Rule::Universal, [Claim::Type(instance, filler), Claim::Exists(instance)]);
            self.agenda.compose(index, node, existential, why);
        }
    }
}
