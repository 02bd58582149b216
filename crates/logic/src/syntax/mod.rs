//! Reading and writing OWL's syntaxes.
//!
//! The other four syntaxes are turned into functional syntax first, so that one reader applies the limits and refuses
//! what is outside the profile.

mod abbreviation;
mod functional;
mod horned;
mod load;
mod manchester;
mod rdf;
mod render;
mod tokens;
mod writer;
mod xml;

use std::sync::Arc;

pub(super) use abbreviation::{full_iri, keyword};
pub(super) use load::{imported_files, read_file, read_text};
pub use manchester::{ExpressionError, NameKind, Problem, parse_expression};
pub use render::{local_name, render_axiom, render_expression};
pub use writer::FunctionalWriter;

use super::model::Axiom;
use super::{Error, Result};

/// The prefixes that every document may use without declaring them.
const STANDARD_PREFIXES: [(&str, &str); 4] = [
    ("owl", "http://www.w3.org/2002/07/owl#"),
    ("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"),
    ("rdfs", "http://www.w3.org/2000/01/rdf-schema#"),
    ("xsd", "http://www.w3.org/2001/XMLSchema#"),
];

/// A document that axioms come from.
#[derive(Debug, Default)]
pub(super) struct Source {
    /// What messages call it.
    pub name: String,
    pub iri: Option<String>,
    pub version: Option<String>,
    pub prefixes: Vec<(String, String)>,
}

/// Takes the axioms of a document as they are read.
pub(super) type Sink<'a> = dyn FnMut(Axiom, &Arc<Source>) -> Result<()> + 'a;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
    Functional,
    OwlXml,
    RdfXml,
    Turtle,
    Manchester,
}

/// A text that is being read.
#[derive(Clone, Copy)]
struct Document<'t> {
    text: &'t str,
    name: &'t str,
    /// The syntax of the user's file, which `text` may have been translated from.
    syntax: Syntax,
}

impl Document<'_> {
    fn invalid(&self, problem: impl ToString) -> Error {
        let syntax = match self.syntax {
            Syntax::Functional => "functional syntax",
            Syntax::OwlXml => "OWL/XML",
            Syntax::RdfXml => "RDF/XML",
            Syntax::Turtle => "Turtle",
            Syntax::Manchester => "Manchester syntax",
        };
        // The problem may quote the file, and the message should stay one plain line.
        let problem = problem.to_string().replace(char::is_control, " ");
        Error::Syntax { file: self.name.into(), syntax, problem }
    }

    fn truncated(&self, evidence: impl Into<String>) -> Error {
        Error::Truncated { file: self.name.into(), evidence: evidence.into() }
    }

    fn too_deep(&self) -> Error {
        Error::TooDeep { file: self.name.into() }
    }

    /// The line that has the byte at `offset`, counted from 1.
    fn line(&self, offset: usize) -> usize {
        self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
    }
}
