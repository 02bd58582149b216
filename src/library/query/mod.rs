//! The query language: everyday words, with Manchester syntax for the rest. `docs/searching.md` describes it.

mod clause;
mod context;
mod cursor;
mod dates;
mod dictionary;
mod english;
mod error;
mod fields;
mod filter;
mod languages;
mod lexicon;
mod lists;
mod measures;
mod names;
mod parse;
mod proper_names;
mod reading;
mod restriction;
mod tokens;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub(super) use context::Context;
pub use context::SavedSearch;
pub use error::{LENGTH_LIMIT, QueryError};
pub(super) use lexicon::as_typed;
pub use lexicon::{Word, WordKind};
pub(super) use names::Lexicon;
pub(super) use parse::inlined;

use super::matching::entailment::QueryReasoner;
use super::matching::like::Similarity;
use super::matching::plan::{Plan, Planner, QueryPhrase, is_el};
use super::{Edition, Result};
use crate::annotate::Analysed;
use crate::knowledge::vocabulary::{class, core};
use crate::logic::model::Expression;
use crate::spelling;
use clause::Filter;
use filter::Plans;

/// So many of its phrases are checked for a misspelt name.
const REMEDIES: usize = 8;

/// A query, read with the words of one edition of the knowledge base.
#[derive(Clone)]
pub struct Query {
    pub(super) edition: Edition,
    /// The photo by whose likeness matches are ranked.
    pub(super) like: Option<Arc<Similarity>>,
    pub(super) plan: Plan,
    pub(super) phrases: Vec<QueryPhrase>,
    /// Its words that are no names, each with the error that it is where there are no phrases.
    pub(super) unknown: Vec<(String, QueryError)>,
    pub(super) is_stacked: bool,
    filter: Filter,
    entailed: Vec<Expression>,
    reasoner: OnceLock<QueryReasoner>,
}

impl std::fmt::Debug for Query {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Query").finish_non_exhaustive()
    }
}

impl Query {
    /// Reads a query. [`Library::query`](super::Library::query) also knows a library's saved searches and places.
    pub fn parse(text: &str, edition: &Edition) -> std::result::Result<Self, QueryError> {
        Self::read(text, edition, Context::NONE)
    }

    pub(super) fn read(text: &str, edition: &Edition, context: Context) -> std::result::Result<Self, QueryError> {
        let (filter, unknown) =
            parse::parse(text, edition, context).map_err(|error| parse::with_remedy(error, usize::MAX, edition))?;
        let count = unknown.len();
        // Each remedy costs reading the query again.
        let unknown =
            unknown.into_iter().take(REMEDIES).map(|(words, error)| (words, parse::with_remedy(error, count, edition)));
        Ok(Self { unknown: unknown.collect(), ..Self::new(filter, edition) })
    }

    /// The query that every photo matches.
    pub fn everything(edition: &Edition) -> Self {
        Self::new(Filter::And(Vec::new()), edition)
    }

    /// The same with no cut-off: all that passes its negations, measures and filters, the nearest first.
    pub fn nearest(self) -> Self {
        let nearest = Self::planned(self.filter.clone(), &self.edition, |plans, filter| {
            Plan::Tiers(vec![plans.of(filter), plans.nearest(filter)])
        });
        Self { like: self.like, unknown: self.unknown, is_stacked: self.is_stacked, ..nearest }
    }

    /// The same, but [`Library::search_files`](super::Library::search_files) gives only the best file of each burst or
    /// set of near copies.
    pub fn stacked(self) -> Self {
        Self { is_stacked: true, ..self }
    }

    /// For each of the conditions that it joins, that one in plain words, and the query up to and with it.
    pub(super) fn steps(&self) -> Vec<(String, Self)> {
        let whole = if let Filter::Sentence(logic, _) = &self.filter { logic } else { &self.filter };
        let Filter::And(parts) = whole else { return Vec::new() };
        let step = |(index, part): (usize, &Filter)| {
            (part.plainly(self.edition.domain()), Self::new(Filter::And(parts[..=index].to_vec()), &self.edition))
        };
        parts.iter().enumerate().map(step).collect()
    }

    fn new(filter: Filter, edition: &Edition) -> Self {
        Self::planned(filter, edition, |plans, filter| plans.of(filter))
    }

    fn planned(filter: Filter, edition: &Edition, plan: impl Fn(&mut Plans, &Filter) -> Plan) -> Self {
        let mut plans = Plans { edition, planner: Planner::new(edition.domain()), phrases: Vec::new() };
        let plan = plan(&mut plans, &filter);
        let Plans { planner: Planner { entailed, .. }, mut phrases, .. } = plans;
        phrases.retain(|_| edition.has_words());
        Self {
            edition: edition.clone(),
            like: None,
            plan,
            phrases,
            unknown: Vec::new(),
            filter,
            entailed,
            reasoner: OnceLock::new(),
            is_stacked: false,
        }
    }

    /// How it was read, in plain words: "mountain and neither snow nor tree".
    pub fn reading(&self) -> String {
        self.filter.plainly(self.edition.domain())
    }

    /// Its text with a name in place of a word that is one slip from it, if it has such a word.
    pub fn respelt(&self) -> Option<String> {
        self.unknown.iter().find_map(|(_, error)| {
            let typed = error.query[error.span.clone()].to_lowercase();
            let name = error.suggestion.clone()?;
            let length = typed.chars().count();
            let is_alike = typed.chars().next() == name.chars().next();
            let (_, distance) = spelling::nearest(&typed, [(name, ())])?;
            error.respelt().filter(|_| is_alike && length >= 4 && distance <= 1000 / length)
        })
    }

    /// Its words, if it is nothing but a phrase.
    pub fn as_phrase(&self) -> Option<&str> {
        if let Filter::Word { typed, .. } = &self.filter
            && self.edition.has_words()
            && self.filter.has_phrase()
        {
            Some(typed)
        } else {
            None
        }
    }

    /// Whether it has a phrase, which photos without a description cannot be judged by.
    pub(super) fn needs_words(&self) -> bool {
        self.edition.has_words() && self.filter.needs_description(self.edition.domain())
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

    pub(super) fn reasoner(&self) -> Result<&QueryReasoner> {
        if let Some(reasoner) = self.reasoner.get() {
            return Ok(reasoner);
        }
        let reasoner = QueryReasoner::new(&self.edition, &self.entailed)?;
        Ok(self.reasoner.get_or_init(|| reasoner))
    }
}

/// How the query was understood, with class expressions in Manchester syntax.
impl fmt::Display for Query {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.filter.render(self.edition.domain()))
    }
}

/// From this score on, people would call two photos similar.
const SIMILAR: f32 = 0.5;

impl Query {
    /// Narrows it to the photos that have something in common with `photo`, the most alike first. Its own copies score 1.
    pub fn like(self, photo: &Analysed) -> Result<Self> {
        self.at_least_as_alike(photo, 0.0)
    }

    /// Like [`Query::like`], but it stops where photos are no longer similar.
    pub fn similar_to(self, photo: &Analysed) -> Result<Self> {
        self.at_least_as_alike(photo, SIMILAR)
    }

    fn at_least_as_alike(self, photo: &Analysed, least: f32) -> Result<Self> {
        Ok(Self { like: Some(Similarity::new(photo, least, &self.edition)?.into()), ..self })
    }
}
