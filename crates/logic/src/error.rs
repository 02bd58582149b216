//! What can go wrong in reading an ontology or reasoning with it.

use std::io;

/// How deep expressions, annotations and imports may nest in an ontology or a query.
pub const NESTING_LIMIT: usize = 100;

/// The result of reading or checking an ontology.
pub type Result<T> = std::result::Result<T, Error>;

/// Why an ontology cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("cannot read {file}: {source}")]
    Read { file: String, source: io::Error },
    #[error("{file} is not UTF-8 text. Save it as UTF-8")]
    Encoding { file: String },
    #[error("{file} is not valid {syntax}: {problem}")]
    Syntax { file: String, syntax: &'static str, problem: String },
    #[error("{file} is not an ontology in functional syntax, OWL/XML, RDF/XML, Turtle or Manchester syntax")]
    UnknownSyntax { file: String },
    #[error("{file} seems cut short: {evidence}. Complete it, or restore it from a copy")]
    Truncated { file: String, evidence: String },
    #[error("{file} nests more than {NESTING_LIMIT} levels deep. Give the inner expressions names of their own")]
    TooDeep { file: String },
    #[error(
        "{file} imports <{import}>, which no local file holds, and nothing is downloaded. \
         Save it in the same folder under the last part of that IRI, or list it in catalog-v001.xml there"
    )]
    Import { file: String, import: String },
    #[error("{file}: {construct} is outside the supported part of OWL 2 EL. Remove or rewrite this axiom:\n  {axiom}")]
    Unsupported { file: String, construct: String, axiom: String },
    #[error("the ontology is inconsistent. Remove or change one of these axioms:\n  {}", causes.join("\n  "))]
    Inconsistent { causes: Vec<String> },
    #[error(
        "the class {class} is unsatisfiable: nothing can belong to it. Remove or change one of these axioms:\n  {}",
        causes.join("\n  ")
    )]
    Unsatisfiable { class: String, causes: Vec<String> },
}
