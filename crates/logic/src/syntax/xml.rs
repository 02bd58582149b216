//! OWL/XML, and the checks that it shares with RDF/XML.

use std::borrow::Cow;
use std::ops::Range;

use horned_owl::io::{ParserConfiguration, owx};
use quick_xml::Reader;
use quick_xml::errors::SyntaxError;
use quick_xml::events::{BytesStart, Event};

use super::{Document, horned};
use crate::Result;
use crate::error::NESTING_LIMIT;
use crate::model::Builder;

/// The elements around the deepest expression: the ontology, an axiom, and a name inside.
const ELEMENT_LIMIT: usize = NESTING_LIMIT + 3;

/// Fails unless every element is closed, and gives the greatest depth.
pub fn check(document: Document) -> Result<usize> {
    let mut reader = Reader::from_str(document.text);
    let mut depth = 0;
    let mut deepest = 0;
    loop {
        match reader.read_event() {
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth -= 1,
            Ok(Event::Eof) if depth == 0 => return Ok(deepest),
            Err(quick_xml::Error::Syntax(error @ SyntaxError::InvalidBangMarkup)) => {
                return Err(document.invalid(error));
            }
            Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)) => {
                return Err(document.truncated("it ends with an XML element still open"));
            }
            Err(error) => {
                let line = document.line(reader.error_position() as usize);
                return Err(document.invalid(format!("line {line}: {error}")));
            }
            Ok(_) => {}
        }
        deepest = deepest.max(depth);
    }
}

/// OWL/XML in functional syntax.
pub fn translate(document: Document) -> Result<String> {
    if check(document)? > ELEMENT_LIMIT {
        return Err(document.too_deep());
    }
    let document = Document { text: &with_absolute_iris(document.text), ..document };
    let read = || owx::reader::read(&mut document.text.as_bytes(), ParserConfiguration::new(Builder::new()));
    let (axioms, source) = horned::read(document, read)?;
    Ok(horned::to_functional(&axioms, &source))
}

/// Protégé shortens an IRI by cutting `xml:base` off its front. horned-owl would put another prefix back.
fn with_absolute_iris(text: &str) -> String {
    let span = |part: &[u8]| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        start..start + part.len()
    };
    let attribute = |element: &BytesStart, name: &str| match element.try_get_attribute(name) {
        Ok(Some(attribute)) if matches!(attribute.value, Cow::Borrowed(_)) => Some(span(&attribute.value)),
        _ => None,
    };
    let mut reader = Reader::from_str(text);
    reader.config_mut().trim_text(true);
    let mut base = None;
    let mut in_iri = false;
    let mut iris: Vec<Range<usize>> = Vec::new();
    while let Ok(event) = reader.read_event() {
        match &event {
            Event::Start(element) | Event::Empty(element) => {
                base = base.or_else(|| attribute(element, "xml:base").or_else(|| attribute(element, "ontologyIRI")));
                iris.extend(attribute(element, "IRI"));
            }
            Event::Text(content) if in_iri => iris.push(span(content)),
            Event::Eof => break,
            _ => {}
        }
        in_iri = matches!(&event, Event::Start(element) if element.local_name().as_ref() == b"IRI");
    }
    let has_scheme = |iri: &str| iri.find([':', '/', '#']).is_some_and(|at| iri[at..].starts_with(':'));
    let mut absolute = String::new();
    let mut done = 0;
    for iri in iris.into_iter().filter(|iri| !has_scheme(&text[iri.clone()])) {
        let base = base.clone().map_or("", |base| &text[base]);
        absolute.push_str(&text[done..iri.start]);
        absolute.push_str(if text[iri.clone()].starts_with('#') { base.trim_end_matches('#') } else { base });
        done = iri.start;
    }
    absolute + &text[done..]
}
