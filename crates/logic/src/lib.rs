//! OWL in and out, and OWL 2 EL reasoning with proofs. Knows no pixels.
//!
//! An [`Ontology`] is a list of axioms. A [`Reasoner`] classifies ontologies once, and is then shared by threads.
//! Each [`ABox`] adds individuals to it, and can give a [`Proof`] of every type that it derives.

mod abox;
mod assertion;
mod engine;
mod error;
mod inferred;
pub mod model;
mod ontology;
mod proof;
mod reasoner;
mod rule;
pub mod shorthand;
mod syntax;

pub use abox::ABox;
pub use assertion::{Assertion, IndividualId};
pub use engine::{ClassId, RoleId};
pub use error::{Error, NESTING_LIMIT, Result};
pub use ontology::Ontology;
pub use proof::{Conclusion, Proof, Step, Subject};
pub use reasoner::Reasoner;
pub use rule::Rule;
pub use syntax::{
    ExpressionError, FunctionalWriter, NameKind, Problem, local_name, parse_expression, render_axiom, render_expression,
};
