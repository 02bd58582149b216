//! Writes functional syntax, axiom by axiom.

use std::io::{self, Write};

use horned_owl::curie::PrefixMapping;
use horned_owl::io::ofn::writer::AsFunctional;

use super::{STANDARD_PREFIXES, Source};
use crate::logic::Ontology;
use crate::logic::model::{Axiom, Component, iri};

/// An ontology document that is being written. [`Ontology::writer`] begins one.
#[must_use = "the document is cut short until `finish`"]
pub struct FunctionalWriter<W> {
    out: W,
    prefixes: PrefixMapping,
}

impl<W: Write> FunctionalWriter<W> {
    pub(in crate::logic) fn begin(mut out: W, ontology: &Ontology) -> io::Result<Self> {
        let prefixes = mapping(&ontology.prefixes);
        for (name, namespace) in prefixes.mappings() {
            writeln!(out, "Prefix({name}:={})", full_iri(namespace))?;
        }
        writeln!(out, "Ontology({}", ontology.iri.as_deref().map(full_iri).unwrap_or_default())?;
        let mut writer = Self { out, prefixes };
        // The grammar wants the ontology's own annotations before any axiom.
        let is_header = |axiom: &&Axiom| matches!(axiom.component, Component::OntologyAnnotation(_));
        let axioms = || ontology.axioms().iter();
        for axiom in axioms().filter(is_header).chain(axioms().filter(|axiom| !is_header(axiom))) {
            writer.write(axiom)?;
        }
        Ok(writer)
    }

    /// Writes one axiom on a line of its own.
    pub fn write(&mut self, axiom: &Axiom) -> io::Result<()> {
        writeln!(self.out, "{}", axiom.as_functional_with_prefixes(&self.prefixes))
    }

    /// Closes the document and flushes it.
    pub fn finish(mut self) -> io::Result<W> {
        writeln!(self.out, ")")?;
        self.out.flush()?;
        Ok(self.out)
    }
}

impl Source {
    /// An axiom as a message shows it: abbreviated, and without its annotations.
    pub fn quote(&self, axiom: &Axiom) -> String {
        axiom.component.as_functional_with_prefixes(&mapping(&self.prefixes)).to_string()
    }
}

fn mapping(prefixes: &[(String, String)]) -> PrefixMapping {
    let mut mapping = PrefixMapping::default();
    for (name, namespace) in prefixes.iter().map(|(name, iri)| (name.as_str(), iri.as_str())).chain(STANDARD_PREFIXES) {
        // Only `_` is refused, which is no prefix.
        _ = mapping.add_prefix(name, namespace);
    }
    mapping
}

/// An IRI in angle brackets.
pub fn full_iri(text: &str) -> String {
    iri(text).as_functional().to_string()
}

/// The keyword with which an axiom or an expression in functional syntax begins.
pub fn keyword(construct: impl ToString) -> String {
    construct.to_string().chars().take_while(char::is_ascii_alphabetic).collect()
}
