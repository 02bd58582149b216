//! Manchester syntax within a query.

use super::clause::Clause;
use super::cursor::{Parsed, Parser};
use super::english::{COUNTS, LOOSE, QUANTIFIERS, is_keyword};
use super::tokens::Kind;
use crate::library::matching::plan::{Planner, property};
use crate::logic::model::*;
use crate::logic::{self, NameKind, Problem};
use crate::words::Phrase;

impl Parser<'_> {
    /// "Boats in some harbour" and "mountains only" are English.
    pub fn is_restriction(&self) -> bool {
        let first = self.peek(0);
        let third = self.peek(2);
        let is_declared = || self.edition.resolve(NameKind::Property, first.text, false).is_some();
        let is_english = || first.is_any(LOOSE) || self.sees_filler().is_some() || third.is_any(&["", ")", ","]);
        first.is_any(&["inverse"])
            || self.peek(1).is_any(QUANTIFIERS)
                && first.kind != Kind::Symbol
                && !is_keyword(first.text)
                && (is_declared() || !is_english())
    }

    /// Finds where a restriction ends, and leaves it to the reader of Manchester syntax.
    pub fn restriction(&mut self) -> Parsed<Clause> {
        let start = self.at;
        let mut open = 0usize;
        while self.peek(0).kind != Kind::End {
            let token = self.peek(0);
            let next = self.peek(1);
            let is_count = self.at > start && self.tokens[self.at - 1].is_any(COUNTS);
            open = (open + usize::from(token.is_any(&["(", "{"]))).saturating_sub(token.is_any(&[")", "}"]).into());
            self.at += 1;
            let wants_more = token.is_any(&["some", "only", "value", "not", "inverse"])
                || token.is_any(COUNTS)
                || next.is_any(QUANTIFIERS)
                || is_count && !next.is_any(&["and", "that", "or", ")", ","]);
            if open == 0 && !wants_more {
                break;
            }
        }
        let span = self.span_from(start);
        let planner = Planner::new(self.edition.domain());
        let after_feature = std::cell::Cell::new(false);
        let resolve = |kind, name: &str| {
            // In quotes it is meant, and otherwise it may be a slip.
            let is_quoted = |token: &super::tokens::Token| token.kind == Kind::Quoted && token.text == name;
            let is_meant = || self.tokens.iter().any(is_quoted) || self.edition.nearest(&[name], kind).is_none();
            let is_phrase =
                || kind == NameKind::Class && !after_feature.get() && self.edition.has_words() && is_meant();
            let phrase = || is_phrase().then(|| iri(&Phrase::new(name).iri()));
            let found = self.edition.resolve(kind, name, after_feature.get()).or_else(phrase)?;
            if kind == NameKind::Property {
                after_feature.set(!planner.features(&found).is_empty());
            }
            Some(found)
        };
        let expression = logic::parse_expression(&self.text[span.clone()], &resolve).map_err(|error| {
            let place = span.start + error.span.start..span.start + error.span.end;
            match &error.problem {
                Problem::UnknownName(kind, name) => self.suggest(&error.problem, &[(name, place)], *kind),
                problem => self.fail_at(place, problem),
            }
        })?;
        match restricted(&expression) {
            Some((ope, _)) if asks_features_plainly(&expression, &planner, false) => {
                Ok(Clause::restriction(expression.clone(), ope, span, self.edition.domain()))
            }
            Some(_) => {
                Err(self
                    .fail_at(span, "a feature takes `some` and its values, as in `not hasColor some (Red or Blue)`"))
            }
            None => Err(self.fail_at(span, "expected a restriction, such as `isAbove some Sea`")),
        }
    }
}

/// The property of a restriction, and its filler if that is a class.
fn restricted(expression: &Expression) -> Option<(&ObjectPropertyExpression<ArcStr>, Option<&Expression>)> {
    match expression {
        Expression::ObjectSomeValuesFrom { ope, bce }
        | Expression::ObjectAllValuesFrom { ope, bce }
        | Expression::ObjectMinCardinality { ope, bce, .. }
        | Expression::ObjectMaxCardinality { ope, bce, .. }
        | Expression::ObjectExactCardinality { ope, bce, .. } => Some((ope, Some(bce))),
        Expression::ObjectHasValue { ope, .. } | Expression::ObjectHasSelf(ope) => Some((ope, None)),
        _ => None,
    }
}

/// A merged region has several colours with their superclasses, so to count them or to ask for all would mislead.
fn asks_features_plainly(expression: &Expression, planner: &Planner, of_value: bool) -> bool {
    match (expression, restricted(expression)) {
        (Expression::ObjectIntersectionOf(parts) | Expression::ObjectUnionOf(parts), _) => {
            parts.iter().all(|part| asks_features_plainly(part, planner, of_value))
        }
        (Expression::ObjectComplementOf(part), _) => !of_value && asks_features_plainly(part, planner, false),
        (_, Some((ope, filler))) => {
            let is_feature = !planner.features(property(ope).0).is_empty();
            let is_some = matches!(expression, Expression::ObjectSomeValuesFrom { .. }) && !property(ope).1;
            (is_some || !is_feature && !of_value)
                && filler.is_none_or(|filler| asks_features_plainly(filler, planner, is_feature))
        }
        _ => true,
    }
}
