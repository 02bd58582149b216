//! Reads a query by recursive descent.
//!
//! ```text
//! query     = terms { "or" terms }
//! terms     = term { ["and"] term }
//! term      = "not" term | date | phrase [comparison number "%"]
//! phrase    = described [["not"] relation phrase]
//! described = { value } (name | "(" query ")" | restriction) | value { value }
//! ```

use std::ops::Range;

use super::clause::{Clause, Filter, joined};
use super::measures::{self, COMPARISONS, DATE_WORDS};
use super::tokens::{Kind, Token, tokens};
use super::{LENGTH_LIMIT, QueryError};
use crate::knowledge::vocabulary::{class, core, some};
use crate::library::Edition;
use crate::library::plan::{Planner, property};
use crate::logic::model::*;
use crate::logic::{self, NESTING_LIMIT, NameKind, Problem};

const AND: [&str; 5] = ["and", "that", "with", "but", ","];
const NOT: [&str; 5] = ["not", "no", "without", "-", "!"];
const ARTICLES: [&str; 3] = ["a", "an", "the"];
const COUNTS: [&str; 3] = ["min", "max", "exactly"];
const QUANTIFIERS: [&str; 7] = ["some", "only", "value", "self", "min", "max", "exactly"];
/// The most words that a name has without quotes.
const NAME_WORDS: usize = 6;

type Parsed<T> = Result<T, QueryError>;

/// Whether a word by itself is never taken for a name.
pub fn is_keyword(word: &str) -> bool {
    [&AND[..], &NOT, &QUANTIFIERS, &["or", "inverse"]].concat().iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}

pub fn parse(text: &str, edition: &Edition) -> Parsed<Filter> {
    if text.len() > LENGTH_LIMIT {
        let message = format!("the query is over the limit of {LENGTH_LIMIT} bytes");
        return Err(QueryError { message, query: text.chars().take(60).collect(), span: 0..0, suggestion: None });
    }
    let mut parser = Parser { text, tokens: tokens(text), at: 0, edition };
    let clause = parser.query(0)?;
    match parser.peek(0).kind {
        Kind::End => Ok(clause.of_photo()),
        _ => Err(parser.fail("this bracket was never opened")),
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    at: usize,
    edition: &'a Edition,
}

impl<'a> Parser<'a> {
    fn query(&mut self, depth: usize) -> Parsed<Clause> {
        let mut alternatives = vec![self.terms(depth)?];
        while self.accept(&["or"]) {
            alternatives.push(self.terms(depth)?);
        }
        Ok(joined(alternatives, Clause::Or))
    }

    fn terms(&mut self, depth: usize) -> Parsed<Clause> {
        let mut terms = Vec::new();
        loop {
            terms.push(self.term(depth)?);
            if self.peek(0).is_any(&[","]) && self.peek(1).is_any(&["and", "or", "but"]) {
                self.at += 1;
            }
            if self.peek(0).is_any(&["or", ")", ""]) {
                return Ok(joined(terms, Clause::And));
            }
            self.accept(&AND);
        }
    }

    fn term(&mut self, depth: usize) -> Parsed<Clause> {
        let (first, second) = (self.peek(0), self.peek(1));
        let is_name = self.longest(|name| self.edition.noun(name)).is_some();
        if depth > NESTING_LIMIT {
            return Err(self.fail(Problem::TooDeep));
        } else if !is_name && self.accept(&NOT) {
            return Ok(Clause::Not(Box::new(self.term(depth + 1)?)));
        } else if !is_name && self.accept(&DATE_WORDS) {
            let days = measures::days(first.text, second.text);
            let days = days.ok_or_else(|| self.fail("expected a date such as 2024, 2024-06 or 2024-06-30"))?;
            self.at += 1;
            let written = format!("{} {}", first.text.to_ascii_lowercase(), second.text);
            return Ok(Clause::Photo(Filter::Taken(days, written), first.start..second.end));
        }
        let phrase = self.phrase(depth)?;
        let (sign, number, end) = (self.peek(0), self.peek(1), self.peek(2).end);
        if sign.is_any(&["="]) {
            return Err(self.fail("a cover is hardly ever exact; use >, >=, < or <="));
        } else if !self.accept(&COMPARISONS) {
            return Ok(phrase);
        }
        let regions = self.of_region(&phrase)?;
        let shares = measures::shares(sign.text, number.text).filter(|_| self.peek(1).is_any(&["%"]));
        let shares = shares.ok_or_else(|| self.fail("expected a percentage from 0% to 100%, such as 40%"))?;
        self.at += 2;
        Ok(Clause::Photo(Filter::Cover(regions, shares, format!("{} {}%", sign.text, number.text)), first.start..end))
    }

    fn phrase(&mut self, depth: usize) -> Parsed<Clause> {
        let subject = self.described(depth)?;
        let start = self.at;
        let is_denied = self.accept(&["not"]);
        let is_date =
            self.peek(0).is_any(&DATE_WORDS) && self.peek(1).text.starts_with(|next: char| next.is_ascii_digit());
        let relation = self.longest(|name| self.edition.relation(name)).filter(|_| !is_date && !self.is_restriction());
        let Some((relation, length)) = relation else {
            self.at = start;
            return Ok(subject);
        };
        self.at += length;
        let subject = self.of_region(&subject)?;
        let object = self.phrase(depth + 1)?;
        let link = Expression::ObjectSomeValuesFrom { ope: relation.into(), bce: Box::new(self.of_region(&object)?) };
        let link = if is_denied { Expression::ObjectComplementOf(Box::new(link)) } else { link };
        Ok(Clause::Region(Expression::ObjectIntersectionOf(vec![subject, link])))
    }

    fn described(&mut self, depth: usize) -> Parsed<Clause> {
        if depth > NESTING_LIMIT {
            return Err(self.fail(Problem::TooDeep));
        } else if self.is_restriction() {
            return self.restriction();
        } else if self.longest(|name| self.edition.noun(name)).is_none() {
            self.accept(&ARTICLES);
        }
        let mut features = Vec::new();
        let head = loop {
            let (start, noun) = (self.at, self.longest(|name| self.edition.noun(name)));
            if let Some((value, length)) = self.longest(|name| self.edition.adjective(name)) {
                self.at += length;
                // A word that is both, like "orange", is a noun unless another follows.
                let is_followed = self.longest(|name| self.edition.noun(name)).is_some();
                if noun.as_ref().is_none_or(|noun| noun.1 < length || noun.1 == length && is_followed) {
                    features.push(some(value.feature().property(), class(&core(value.name()))));
                    continue;
                }
                self.at = start;
            }
            if let Some((class, length)) = noun {
                self.at += length;
                break Some(Clause::class(class, self.span_from(start), self.edition.domain()));
            } else if self.accept(&["("]) {
                let inner = self.query(depth + 1)?;
                if !self.accept(&[")"]) {
                    return Err(self.fail("expected `)`"));
                }
                break Some(inner);
            } else if features.is_empty() {
                return Err(self.unknown());
            }
            break None;
        };
        match head {
            Some(head) if features.is_empty() => Ok(head),
            _ => {
                let head = head.map(|head| self.of_region(&head)).transpose()?;
                Ok(Clause::Region(joined(head.into_iter().chain(features).collect(), Expression::ObjectIntersectionOf)))
            }
        }
    }

    fn is_restriction(&self) -> bool {
        self.peek(0).is_any(&["inverse"])
            || self.peek(1).is_any(&QUANTIFIERS) && self.peek(0).kind != Kind::Symbol && !is_keyword(self.peek(0).text)
    }

    /// Finds where a restriction ends, and leaves it to the reader of Manchester syntax.
    fn restriction(&mut self) -> Parsed<Clause> {
        let (start, mut open) = (self.at, 0usize);
        while self.peek(0).kind != Kind::End {
            let (token, next) = (self.peek(0), self.peek(1));
            let is_count = self.at > start && self.tokens[self.at - 1].is_any(&COUNTS);
            open = (open + usize::from(token.is_any(&["(", "{"]))).saturating_sub(token.is_any(&[")", "}"]).into());
            self.at += 1;
            let wants_more = token.is_any(&["some", "only", "value", "not", "inverse"])
                || token.is_any(&COUNTS)
                || next.is_any(&QUANTIFIERS)
                || is_count && !next.is_any(&["and", "that", "or", ")", ","]);
            if open == 0 && !wants_more {
                break;
            }
        }
        let span = self.span_from(start);
        let (planner, after_feature) = (Planner::new(self.edition.domain()), std::cell::Cell::new(false));
        let resolve = |kind, name: &str| {
            let found = self.edition.resolve(kind, name, after_feature.get())?;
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

    /// What the longest run of words from here means, and their number.
    fn longest<T>(&self, find: impl Fn(&str) -> Option<T>) -> Option<(T, usize)> {
        if self.peek(0).kind == Kind::Quoted {
            return find(self.peek(0).text).map(|found| (found, 1));
        }
        let words = (0..NAME_WORDS).take_while(|&ahead| self.peek(ahead).kind == Kind::Word).count();
        (1..=words).rev().find_map(|length| {
            let name = &self.text[self.peek(0).start..self.peek(length - 1).end];
            find(name).filter(|_| !is_keyword(name)).map(|found| (found, length))
        })
    }

    fn of_region(&self, clause: &Clause) -> Parsed<Expression> {
        clause.of_region().map_err(|span| {
            self.fail_at(span, "this describes a whole photo, but a feature, a relation or a cover needs a region. Join them with `and`")
        })
    }

    /// The error where a concept should stand.
    fn unknown(&self) -> QueryError {
        let token = self.peek(0);
        let is_misplaced =
            is_keyword(token.text) || self.edition.resolve(NameKind::Property, token.text, false).is_some();
        if matches!(token.kind, Kind::Symbol | Kind::End) || token.kind == Kind::Word && is_misplaced {
            return self.fail("expected a concept or a scene");
        }
        // It may be one half of a name: "beach scen", "beech scene".
        let before = self.at.checked_sub(1).map(|before| self.tokens[before]);
        let pairs = [before.map(|before| [before, token]), Some([token, self.peek(1)])].into_iter().flatten();
        let pairs = pairs.filter(|pair| pair.iter().all(|half| half.kind == Kind::Word && !is_keyword(half.text)));
        let spans = pairs.map(|[first, last]| first.start..last.end).map(|span| (&self.text[span.clone()], span));
        let readings: Vec<_> = [(token.text, token.span())].into_iter().chain(spans).collect();
        self.suggest(format_args!("`{}` is not a known word", token.text), &readings, NameKind::Class)
    }

    fn suggest(
        &self,
        problem: impl std::fmt::Display,
        readings: &[(&str, Range<usize>)],
        kind: NameKind,
    ) -> QueryError {
        match self.edition.nearest(&readings.iter().map(|reading| reading.0).collect::<Vec<_>>(), kind) {
            Some((reading, name)) => {
                let error =
                    self.fail_at(readings[reading].1.clone(), format_args!("{problem}; did you mean `{name}`?"));
                QueryError { suggestion: Some(name), ..error }
            }
            None => self.fail_at(
                readings[0].1.clone(),
                format_args!("{problem}; `ontopic concepts` lists the concepts and scenes"),
            ),
        }
    }

    fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    fn accept(&mut self, keywords: &[&str]) -> bool {
        let found = self.peek(0).is_any(keywords);
        self.at += usize::from(found);
        found
    }

    fn span_from(&self, start: usize) -> Range<usize> {
        self.tokens[start].start..self.tokens[self.at - 1].end
    }

    fn fail(&self, message: impl ToString) -> QueryError {
        self.fail_at(self.peek(0).span(), message)
    }

    fn fail_at(&self, span: Range<usize>, message: impl ToString) -> QueryError {
        QueryError { message: message.to_string(), query: self.text.to_owned(), span, suggestion: None }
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
