//! Manchester syntax: whole documents by way of horned-owl, and single class expressions.

mod expression;
mod tokens;

use horned_owl::io::{ParserConfiguration, omn};
use horned_owl::visitor::immutable::{Visit, Walk};
use rustc_hash::FxHashSet;

pub use expression::{ExpressionError, NameKind, Problem, parse_expression};
use tokens::{Kind, tokens};

use super::{Document, horned, local_name};
use crate::Result;
use crate::error::NESTING_LIMIT;
use crate::model::*;

/// How deep horned-owl may have to recurse. The exact limit is applied later, to what it has read.
const RECURSION_LIMIT: usize = 10 * NESTING_LIMIT;

/// Manchester syntax in functional syntax.
///
/// The syntax has no end mark, so a cut shows only by a last line left open, or by names whose frames are gone.
pub fn translate(document: Document) -> Result<String> {
    if !document.text.ends_with(['\n', '\r']) {
        return Err(document.truncated("its last line has no line break"));
    }
    // horned-owl trims the text; an empty comment in front keeps its offsets true, and adds no line.
    let text = format!("#\r{}", screen(document)?);
    let read = || omn::reader::read(text.as_bytes(), ParserConfiguration::new(Builder::new()));
    let (axioms, source) = horned::read(Document { text: &text, ..document }, read)?;

    let mut declared = Walk::new(Names::default());
    let mut used = Walk::new(Names::default());
    for axiom in &axioms {
        use Component::{DeclareClass, DeclareDataProperty, DeclareDatatype, DeclareObjectProperty};
        match axiom.component {
            // An import may have the frames.
            Component::Import(_) => return Ok(horned::to_functional(&axioms, &source)),
            DeclareClass(_) | DeclareObjectProperty(_) | DeclareDataProperty(_) | DeclareDatatype(_) => &mut declared,
            Component::DeclareNamedIndividual(_) => &mut declared,
            _ => &mut used,
        }
        .component(&axiom.component);
    }
    let declared: FxHashSet<Iri> = declared.into_visit().0.into_iter().collect();
    let is_known = |name: &&Iri| declared.contains(*name) || name.starts_with("http://www.w3.org/");
    match used.into_visit().0.iter().find(|name| !is_known(name)) {
        Some(name) => Err(document.truncated(format!("it uses {}, but has no frame for it", local_name(name)))),
        None if declared.is_empty() => Err(document.truncated("it has no frames")),
        None => Ok(horned::to_functional(&axioms, &source)),
    }
}

/// Bounds the nesting, and blanks the comments: horned-owl skips all that follows one particular comment.
fn screen(document: Document) -> Result<String> {
    let mut text = document.text.to_owned();
    // The depth just inside each open bracket, to which `and`, `or` and a comma return.
    let mut brackets = Vec::new();
    let mut depth = 0;
    let mut annotations = 0;
    for token in tokens(document.text) {
        let is_any = |keywords: &[&str]| keywords.iter().any(|keyword| token.is(keyword));
        match token.kind {
            Kind::Comment => text.replace_range(token.span(), &" ".repeat(token.text.len())),
            Kind::Symbol('(') => {
                depth += 1;
                brackets.push(depth);
            }
            Kind::Symbol(')') => depth = brackets.pop().map_or(0, |inside| inside - 1),
            _ if is_any(&["some", "only", "min", "max", "exactly"]) => depth += 1,
            _ if token.kind == Kind::Symbol(',') || is_any(&["and", "or"]) => {
                depth = brackets.last().copied().unwrap_or(0);
            }
            _ if token.is("Annotations:") => annotations += 1,
            Kind::Word if token.text.ends_with(':') => (depth, annotations) = (0, 0),
            _ => {}
        }
        if depth + annotations > RECURSION_LIMIT {
            return Err(document.too_deep());
        }
    }
    Ok(text)
}

/// Collects classes, properties and individuals.
#[derive(Default)]
struct Names(Vec<Iri>);

impl Visit<ArcStr> for Names {
    fn visit_class(&mut self, class: &Class<ArcStr>) {
        self.0.push(class.0.clone());
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<ArcStr>) {
        self.0.push(property.0.clone());
    }

    fn visit_data_property(&mut self, property: &DataProperty<ArcStr>) {
        self.0.push(property.0.clone());
    }

    fn visit_named_individual(&mut self, individual: &NamedIndividual<ArcStr>) {
        self.0.push(individual.0.clone());
    }
}
