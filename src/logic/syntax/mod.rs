//! Reading and writing OWL's syntaxes.

mod functional;
mod render;
mod tokens;
mod writer;

use std::path::Path;
use std::sync::Arc;

pub use render::{local_name, render_axiom, render_expression};
pub use writer::FunctionalWriter;
pub(super) use writer::{full_iri, keyword};

use super::model::Axiom;
use super::{Error, Result};

/// How deep expressions and annotations may nest in an ontology or a query.
pub const NESTING_LIMIT: usize = 100;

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
    pub prefixes: Vec<(String, String)>,
}

/// Takes the axioms of a document as they are read.
pub(super) type Sink<'a> = dyn FnMut(Axiom, &Arc<Source>) -> Result<()> + 'a;

pub(super) fn read_file(path: &Path, sink: &mut Sink) -> Result<Arc<Source>> {
    let file = path.display().to_string();
    let text = std::fs::read_to_string(path).map_err(|source| Error::Read { file: file.clone(), source })?;
    read_text(&text, &file, sink)
}

pub(super) fn read_text(text: &str, name: &str, sink: &mut Sink) -> Result<Arc<Source>> {
    functional::read(text, name, sink)
}
