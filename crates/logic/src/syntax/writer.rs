//! Writes functional syntax, axiom by axiom.

use std::fmt::Write as _;
use std::io::{self, Write};

use horned_owl::curie::PrefixMapping;
use horned_owl::io::ofn::writer::AsFunctional;

use super::Source;
use super::abbreviation::{header, mapping};
use super::tokens::{Token, Tokens};
use crate::Ontology;
use crate::model::{Axiom, Component};

/// An ontology document that is being written. [`Ontology::writer`] begins one.
#[must_use = "the document is cut short until `finish`"]
pub struct FunctionalWriter<W> {
    out: W,
    prefixes: PrefixMapping,
    line: String,
}

impl<W: Write> FunctionalWriter<W> {
    pub(crate) fn begin(mut out: W, ontology: &Ontology) -> io::Result<Self> {
        let source = Source { iri: ontology.iri.clone(), prefixes: ontology.prefixes.clone(), ..Source::default() };
        out.write_all(header(&source).as_bytes())?;
        let mut writer = Self { out, prefixes: mapping(&source.prefixes), line: String::new() };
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
        self.line.clear();
        writeln!(self.line, "{}", axiom.as_functional_with_prefixes(&self.prefixes)).map_err(io::Error::other)?;
        if has_illegal_abbreviation(&self.line) {
            return writeln!(self.out, "{}", axiom.as_functional());
        }
        self.out.write_all(self.line.as_bytes())
    }

    /// Closes the document and flushes it.
    pub fn finish(mut self) -> io::Result<W> {
        writeln!(self.out, ")")?;
        self.out.flush()?;
        Ok(self.out)
    }
}

/// horned-owl abbreviates some names that the grammar does not allow to be, such as `St.` and `m²`.
fn has_illegal_abbreviation(line: &str) -> bool {
    if line.is_ascii() && !line.contains(". ") && !line.contains(".)") {
        return false;
    }
    let is_name_character = |character: char| matches!(character, '\0'..='\x7f' | '\u{c0}'..='\u{1fff}' | '\u{3001}'..);
    let mut tokens = Tokens::new(line, 0);
    while tokens.current != Token::End {
        if let Token::Word(word) = tokens.current
            && !word.starts_with('<')
            && (word.ends_with('.') || !word.chars().all(is_name_character))
        {
            return true;
        }
        tokens.advance();
    }
    false
}

impl Ontology {
    /// Writes this ontology in functional syntax and leaves it open, so that more axioms can be streamed after it.
    pub fn writer<W: Write>(&self, out: W) -> io::Result<FunctionalWriter<W>> {
        FunctionalWriter::begin(out, self)
    }

    /// The ontology in functional syntax, one axiom a line.
    pub fn to_functional(&self) -> String {
        let bytes = self.writer(Vec::new()).and_then(FunctionalWriter::finish).expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("only text was written")
    }
}
