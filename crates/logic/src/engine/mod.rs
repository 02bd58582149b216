//! The saturation engine.
//!
//! [`Terms`] turns axioms into numbered concepts and roles, [`Index`] arranges them by the premise that triggers
//! each rule, and [`Graph`] applies the rules until nothing new follows.

mod agenda;
mod graph;
mod index;
mod roles;
mod set;
mod taxonomy;
mod terms;
mod trace;

pub(super) use graph::{Graph, WitnessKey};
pub(super) use index::Index;
pub(super) use set::IdSet;
pub(super) use taxonomy::Taxonomy;
pub(super) use terms::{Cited, Terms};
pub(super) use trace::{Basis, Claim, Inference, Trace};

use super::model::Iri;

/// A named class of one [`Reasoner`](super::Reasoner).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassId(pub(super) ConceptId);

impl ClassId {
    /// `owl:Thing`.
    pub const THING: Self = Self(THING);
    /// `owl:Nothing`.
    pub const NOTHING: Self = Self(NOTHING);

    /// A number below [`Reasoner::class_count`](super::Reasoner::class_count).
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An object property of one [`Reasoner`](super::Reasoner).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoleId(u32);

impl RoleId {
    const TOP: Self = Self(0);
    const BOTTOM: Self = Self(1);

    /// A small number, different for each property.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Numbers a [`Concept`]. Named classes come first.
pub(super) type ConceptId = u32;
/// Numbers a node of a [`Graph`]. The ontology's individuals come first.
pub(super) type Node = u32;
/// Numbers an axiom in [`Terms::axioms`].
pub(super) type AxiomId = u32;

pub(super) const THING: ConceptId = 0;
pub(super) const NOTHING: ConceptId = 1;

/// A class expression whose parts are numbered.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Concept {
    Class(Iri),
    /// `{a}`
    Nominal(Node),
    And(Box<[ConceptId]>),
    /// `r some C`
    Exists(RoleId, ConceptId),
    /// `r Self`
    Loop(RoleId),
}

/// Every instance of `from` has a `role` successor in `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Link {
    pub from: Node,
    pub role: RoleId,
    pub to: Node,
}

/// An assertion about individuals, in the few bytes that let millions fit.
#[derive(Clone, Copy)]
pub(super) enum Fact {
    Type(Node, ConceptId),
    Link(Link),
}
