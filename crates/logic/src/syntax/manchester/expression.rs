//! Class expressions as people type them: names are checked, errors have a place, and nesting is bounded.
//! horned-owl's parser does none of the three.

use std::fmt;
use std::ops::Range;

use super::tokens::{Kind, Token, tokens};
use crate::NESTING_LIMIT;
use crate::model::*;

const QUANTIFIERS: [&str; 7] = ["some", "only", "value", "Self", "min", "max", "exactly"];
const CONNECTIVES: [&str; 5] = ["and", "that", "or", "not", "inverse"];

/// What a name must stand for, by its place in the expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    /// A class.
    Class,
    /// An object property.
    Property,
    /// A named individual.
    Individual,
}

impl fmt::Display for NameKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Class => "class",
            Self::Property => "property",
            Self::Individual => "individual",
        })
    }
}

/// What is wrong with a class expression.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    /// The resolver does not know this name as this kind.
    #[error("`{1}` is not a known {0}")]
    UnknownName(NameKind, String),
    /// Something else should stand here.
    #[error("expected {0}")]
    Expected(&'static str),
    /// The expression nests beyond [`NESTING_LIMIT`].
    #[error("the expression nests more than {NESTING_LIMIT} levels deep")]
    TooDeep,
}

/// Why a class expression cannot be read, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem}")]
pub struct ExpressionError {
    /// The bytes of the offending token. It is empty at the end of the text.
    pub span: Range<usize>,
    /// What is wrong there.
    pub problem: Problem,
}

type Parsed<T> = Result<T, ExpressionError>;

/// Reads a class expression over object properties, `or`, `not`, `only` and cardinalities included.
///
/// `resolve` gives the IRI for a name, which it gets without its quotes or angle brackets.
pub fn parse_expression(text: &str, resolve: &impl Fn(NameKind, &str) -> Option<Iri>) -> Parsed<Expression> {
    let end = Token { kind: Kind::End, text: "", offset: text.len() };
    let tokens: Vec<_> = tokens(text).collect();
    let mut parser = Parser { rest: &tokens, end, resolve };
    let expression = parser.union(0)?;
    if parser.rest.is_empty() { Ok(expression) } else { Err(parser.fail(Problem::Expected("`and`, `or` or the end"))) }
}

struct Parser<'a> {
    rest: &'a [Token<'a>],
    end: Token<'a>,
    resolve: &'a dyn Fn(NameKind, &str) -> Option<Iri>,
}

impl<'a> Parser<'a> {
    fn union(&mut self, depth: usize) -> Parsed<Expression> {
        let operands = self.separated(&["or"], |parser| parser.intersection(depth))?;
        Ok(single_or(operands, Expression::ObjectUnionOf))
    }

    fn intersection(&mut self, depth: usize) -> Parsed<Expression> {
        let operands = self.separated(&["and", "that"], |parser| parser.primary(depth))?;
        Ok(single_or(operands, Expression::ObjectIntersectionOf))
    }

    fn primary(&mut self, depth: usize) -> Parsed<Expression> {
        if depth > NESTING_LIMIT {
            Err(self.fail(Problem::TooDeep))
        } else if self.accept("not") {
            Ok(Expression::ObjectComplementOf(Box::new(self.primary(depth + 1)?)))
        } else if self.accept("(") {
            let inner = self.union(depth + 1)?;
            self.expect(")", "`and`, `or` or `)`").map(|()| inner)
        } else if self.accept("{") {
            let members = self.separated(&[","], |parser| Ok(parser.name(NameKind::Individual)?.into()))?;
            self.expect("}", "`,` or `}`").map(|()| Expression::ObjectOneOf(members))
        } else if self.peek(0).is("inverse") || QUANTIFIERS.iter().any(|keyword| self.peek(1).is(keyword)) {
            self.restriction(depth + 1)
        } else {
            Ok(self.name(NameKind::Class)?.into())
        }
    }

    fn restriction(&mut self, depth: usize) -> Parsed<Expression> {
        let ope = self.property()?;
        if self.accept("some") {
            Ok(Expression::ObjectSomeValuesFrom { ope, bce: Box::new(self.primary(depth)?) })
        } else if self.accept("only") {
            Ok(Expression::ObjectAllValuesFrom { ope, bce: Box::new(self.primary(depth)?) })
        } else if self.accept("value") {
            Ok(Expression::ObjectHasValue { ope, i: self.name(NameKind::Individual)?.into() })
        } else if self.accept("Self") {
            Ok(Expression::ObjectHasSelf(ope))
        } else if self.accept("min") {
            self.counted(depth).map(|(n, bce)| Expression::ObjectMinCardinality { n, ope, bce })
        } else if self.accept("max") {
            self.counted(depth).map(|(n, bce)| Expression::ObjectMaxCardinality { n, ope, bce })
        } else {
            self.expect("exactly", "`some`, `only`, `value`, `Self`, `min`, `max` or `exactly`")?;
            self.counted(depth).map(|(n, bce)| Expression::ObjectExactCardinality { n, ope, bce })
        }
    }

    /// A number, and the class that is counted: `owl:Thing` if none follows.
    fn counted(&mut self, depth: usize) -> Parsed<(u32, Box<Expression>)> {
        let count = self.peek(0).text.parse().map_err(|_| self.fail(Problem::Expected("a whole number")))?;
        self.rest = &self.rest[1..];
        let is_last = ["", ")", "and", "that", "or"].iter().any(|text| self.peek(0).text.eq_ignore_ascii_case(text));
        Ok((count, Box::new(if is_last { iri(THING).into() } else { self.primary(depth)? })))
    }

    fn property(&mut self) -> Parsed<ObjectPropertyExpression<ArcStr>> {
        if !self.accept("inverse") {
            return Ok(self.name(NameKind::Property)?.into());
        }
        let is_bracketed = self.accept("(");
        let property = self.name(NameKind::Property)?;
        if is_bracketed {
            self.expect(")", "`)`")?;
        }
        Ok(ObjectPropertyExpression::InverseObjectProperty(property.into()))
    }

    fn name(&mut self, kind: NameKind) -> Parsed<Iri> {
        let token = self.peek(0);
        let name = match token.kind {
            Kind::Enclosed => &token.text[1..token.text.len() - 1],
            Kind::Word if !QUANTIFIERS.iter().chain(&CONNECTIVES).any(|keyword| token.is(keyword)) => token.text,
            _ => {
                return Err(self.fail(Problem::Expected(match kind {
                    NameKind::Class => "a class or a restriction",
                    NameKind::Property => "a property",
                    NameKind::Individual => "an individual",
                })));
            }
        };
        let Some(iri) = (self.resolve)(kind, name) else {
            if kind == NameKind::Class && (self.resolve)(NameKind::Property, name).is_some() {
                self.rest = &self.rest[1..];
                return Err(self.fail(Problem::Expected("`some` or another quantifier after a property")));
            }
            return Err(self.fail(Problem::UnknownName(kind, name.into())));
        };
        self.rest = &self.rest[1..];
        Ok(iri)
    }

    fn separated<T>(&mut self, separators: &[&str], item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while separators.iter().any(|separator| self.accept(separator)) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn peek(&self, ahead: usize) -> Token<'a> {
        self.rest.get(ahead).copied().unwrap_or(self.end)
    }

    fn accept(&mut self, text: &str) -> bool {
        let found = self.peek(0).text.eq_ignore_ascii_case(text);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn expect(&mut self, text: &str, what: &'static str) -> Parsed<()> {
        if self.accept(text) { Ok(()) } else { Err(self.fail(Problem::Expected(what))) }
    }

    fn fail(&self, problem: Problem) -> ExpressionError {
        ExpressionError { span: self.peek(0).span(), problem }
    }
}

fn single_or(operands: Vec<Expression>, combine: fn(Vec<Expression>) -> Expression) -> Expression {
    <[Expression; 1]>::try_from(operands).map_or_else(combine, |[only]| only)
}
