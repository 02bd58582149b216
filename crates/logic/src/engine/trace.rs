//! The record of inferences from which proofs are built.

use rustc_hash::FxHashMap;

use super::{AxiomId, ConceptId, Link, Node, RoleId};
use crate::{Assertion, Rule};

/// Something that saturation concludes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    Type(Node, ConceptId),
    Link(Link),
    Same(Node, Node),
    Exists(Node),
}

impl Claim {
    pub fn same(one: Node, other: Node) -> Self {
        Self::Same(one.min(other), one.max(other))
    }
}

/// What an inference takes from the input.
#[derive(Clone, Copy)]
pub enum Basis {
    Axiom(AxiomId),
    /// The axioms that put the first role below the second.
    Subrole(RoleId, RoleId),
    /// An index into the ontology's facts.
    Fact(usize),
    Assertion(Assertion),
}

#[derive(Clone)]
pub struct Inference {
    pub rule: Rule,
    pub premises: Vec<Claim>,
    pub bases: Vec<Basis>,
}

impl Inference {
    pub fn new(rule: Rule, premises: impl IntoIterator<Item = Claim>) -> Self {
        Self { rule, premises: premises.into_iter().collect(), bases: Vec::new() }
    }

    pub fn by(mut self, bases: impl IntoIterator<Item = Basis>) -> Self {
        self.bases.extend(bases);
        self
    }
}

/// The first inference of each claim. Its premises came earlier, so there are no cycles.
pub type Trace = FxHashMap<Claim, Inference>;
