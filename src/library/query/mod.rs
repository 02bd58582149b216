//! The query language: everyday words, with Manchester syntax for the rest. `docs/searching.md` describes it.

mod clause;
mod lexicon;
mod measures;
mod parse;
mod tokens;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub(super) use lexicon::Lexicon;
pub use lexicon::{Word, WordKind};

use super::like::Likeness;
use super::openness::Oracle;
use super::plan::{Plan, Planner, is_el};
use super::{Edition, Result};
use crate::knowledge::vocabulary::{class, core};
use crate::logic::model::Expression;
use clause::Filter;

/// The most bytes that a query may have.
pub const LENGTH_LIMIT: usize = 4096;

/// Why a query cannot be read, and where. It displays with a line that points at the place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueryError {
    /// What is wrong, and what to do.
    pub message: String,
    /// The query.
    pub query: String,
    /// The bytes of the query that are wrong. It is empty where something is missing.
    pub span: Range<usize>,
    /// For an unknown word, the nearest known one.
    pub suggestion: Option<String>,
}

impl fmt::Display for QueryError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let line = self.query.replace(char::is_control, " ");
        let [before, within] = [0..self.span.start, self.span.clone()].map(|bytes| self.query[bytes].chars().count());
        write!(out, "{}\n  {line}\n  {}{}", self.message, " ".repeat(before), "^".repeat(within.max(1)))
    }
}

impl std::error::Error for QueryError {}

/// A query, read with the words of one edition of the knowledge base.
#[derive(Clone)]
pub struct Query {
    pub(super) edition: Edition,
    /// The photo by whose likeness matches are ranked.
    pub(super) like: Option<Arc<Likeness>>,
    pub(super) plan: Plan,
    filter: Filter,
    entailed: Vec<Expression>,
    oracle: OnceLock<Oracle>,
}

impl Query {
    /// Reads a query.
    pub fn parse(text: &str, edition: &Edition) -> std::result::Result<Self, QueryError> {
        Ok(Self::new(parse::parse(text, edition)?, edition))
    }

    /// The query that every photo matches.
    pub fn everything(edition: &Edition) -> Self {
        Self::new(Filter::And(Vec::new()), edition)
    }

    fn new(filter: Filter, edition: &Edition) -> Self {
        let mut planner = Planner::new(edition.domain());
        let plan = filter.plan(&mut planner, edition.domain());
        Self { edition: edition.clone(), like: None, plan, filter, entailed: planner.entailed, oracle: OnceLock::new() }
    }

    /// The class of the photos that match, if OWL 2 EL can express it: with no `or`, `not`, count, cover or date.
    pub fn class_expression(&self) -> Option<Expression> {
        let mut parts = vec![class(&core("Photo"))];
        self.filter.conjuncts(&mut parts)?;
        Some(Expression::ObjectIntersectionOf(parts)).filter(is_el)
    }

    /// Whether it has a part on which the reasoner may know more than the columns.
    pub(super) fn needs_links(&self) -> bool {
        !self.entailed.is_empty()
    }

    pub(super) fn oracle(&self) -> Result<&Oracle> {
        if let Some(oracle) = self.oracle.get() {
            return Ok(oracle);
        }
        let oracle = Oracle::new(&self.edition, &self.entailed)?;
        Ok(self.oracle.get_or_init(|| oracle))
    }
}

/// How the query was understood, with class expressions in Manchester syntax.
impl fmt::Display for Query {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.filter.render(self.edition.domain()))
    }
}
