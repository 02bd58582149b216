//! Why a query cannot be read.

use std::fmt;
use std::ops::Range;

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

impl QueryError {
    /// The query with the suggestion in its place.
    pub(super) fn respelt(&self) -> Option<String> {
        Some([&self.query[..self.span.start], self.suggestion.as_ref()?, &self.query[self.span.end..]].concat())
    }
}
