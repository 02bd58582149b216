//! OWL in and out, and OWL 2 EL reasoning with proofs. Knows no pixels.
//!
//! An [`Ontology`] is a list of axioms. A [`Reasoner`] classifies ontologies once, and is then shared by threads.
//! Each [`ABox`] adds individuals to it, and can give a [`Proof`] of every type that it derives.

mod abox;
mod engine;
mod error;
mod inferred;
pub mod model;
mod ontology;
mod proof;
mod reasoner;
pub mod shorthand;
mod syntax;

pub use abox::{ABox, Assertion, IndividualId};
pub use engine::{ClassId, RoleId};
pub use error::{Error, Result};
pub use ontology::Ontology;
pub use proof::{Conclusion, Proof, Rule, Step, Subject};
pub use reasoner::Reasoner;
pub use syntax::{
    ExpressionError, FunctionalWriter, NESTING_LIMIT, NameKind, Problem, local_name, parse_expression, render_axiom,
    render_expression,
};
