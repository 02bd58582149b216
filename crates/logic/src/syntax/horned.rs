//! Runs horned-owl's readers, and writes what they read in functional syntax.

use horned_owl::curie::PrefixMapping;
use horned_owl::error::{HornedError, Location};
use horned_owl::io::ofn::writer::AsFunctional;
use horned_owl::ontology::set::SetOntology;

use super::abbreviation::{header, mapping};
use super::{Document, Source};
use crate::Result;
use crate::model::{ArcStr, Axiom, Component};

/// The readers recurse with large frames. This is ample for the depth that callers let through.
const STACK_BYTES: usize = 128 << 20;

type Read = std::result::Result<(SetOntology<ArcStr>, PrefixMapping), HornedError>;

/// The axioms that `read` gives, in a fixed order, and the document's header.
pub fn read(document: Document, read: impl FnOnce() -> Read + Send) -> Result<(Vec<Axiom>, Source)> {
    let run = || {
        let (ontology, prefixes) = read().map_err(|error| describe(document, error))?;
        let prefixes = prefixes.mappings().map(|(name, iri)| (name.clone(), iri.clone())).collect();
        let mut source = Source { prefixes, ..Source::default() };
        let mut axioms: Vec<Axiom> = ontology.into_iter().collect();
        axioms.sort_unstable();
        axioms.retain(|axiom| match &axiom.component {
            Component::OntologyID(id) => {
                source.iri = id.iri.as_ref().map(Into::into);
                source.version = id.viri.as_ref().map(Into::into);
                false
            }
            _ => true,
        });
        Ok((axioms, source))
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run);
        let thread = thread.map_err(|source| crate::Error::Read { file: document.name.into(), source })?;
        thread.join().unwrap_or_else(|_| Err(document.invalid("it has a construct that cannot be read")))
    })
}

pub fn to_functional(axioms: &[Axiom], source: &Source) -> String {
    let prefixes = mapping(&source.prefixes);
    let lines = axioms.iter().map(|axiom| format!("{}\n", axiom.as_functional_with_prefixes(&prefixes)));
    header(source) + &lines.collect::<String>() + ")"
}

fn describe(document: Document, error: HornedError) -> crate::Error {
    let (problem, location) = match error {
        // A grammar's list of expected rules means nothing to a reader; the line does.
        HornedError::ParserError(_, location @ (Location::BytePosition(_) | Location::ByteSpan(_))) => {
            ("something is missing or out of place".into(), location)
        }
        HornedError::ParserError(error, location) => (error.to_string(), location),
        HornedError::ValidityError(problem, location) => (problem, location),
        other => (other.to_string(), Location::Unknown),
    };
    match location {
        Location::BytePosition(start) | Location::ByteSpan(std::ops::Range { start, .. }) => {
            document.invalid(format!("line {}: {problem}", document.line(start as usize)))
        }
        Location::Unknown => document.invalid(problem),
    }
}
