//! A place in a query's tokens, what the words there mean, and errors that point at them.

use std::ops::Range;

use super::context::Context;
use super::english::{COMPARED, is_keyword};
use super::error::QueryError;
use super::measures::COMPARISONS;
use super::tokens::{Kind, Token};
use crate::dataset::label_key;
use crate::library::Edition;
use crate::logic::NameKind;
use crate::logic::model::Iri;

/// The most words that a name has without quotes.
const NAME_WORDS: usize = 6;

pub type Parsed<T> = Result<T, QueryError>;

pub struct Parser<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token<'a>>,
    pub at: usize,
    pub edition: &'a Edition,
    pub context: Context<'a>,
    /// Whether the list at hand has everyday words around its terms, and so is a sentence and no formula.
    pub is_sentence: bool,
    /// Whether the term at hand is denied.
    pub is_denying: bool,
    /// The words before this token are known to be names.
    pub names_end: usize,
    /// For each phrase, the error that it is in a library without words.
    pub unknown: Vec<(String, QueryError)>,
}

impl<'a> Parser<'a> {
    pub fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    /// The number of words of the first entry that stands here.
    pub fn sees(&self, entries: &[&str]) -> Option<usize> {
        let stands = |entry: &&&str| entry.split(' ').enumerate().all(|(ahead, word)| self.peek(ahead).is_any(&[word]));
        entries.iter().find(stands).map(|entry| entry.split(' ').count())
    }

    pub fn accept(&mut self, entries: &[&str]) -> bool {
        self.sees(entries).inspect(|length| self.at += length).is_some()
    }

    /// What `ask` says so many tokens further on.
    pub fn ahead<T>(&mut self, length: usize, ask: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.at;
        self.at = (start + length).min(self.tokens.len() - 1);
        let answer = ask(self);
        self.at = start;
        answer
    }

    /// What the longest run of words from here means, and their number.
    pub fn longest<T>(&self, find: impl Fn(&str) -> Option<T>) -> Option<(T, usize)> {
        if self.peek(0).kind == Kind::Quoted {
            return find(self.peek(0).text).map(|found| (found, 1));
        }
        let words = (0..NAME_WORDS).take_while(|&ahead| self.peek(ahead).kind == Kind::Word).count();
        (1..=words).rev().find_map(|length| {
            let name = &self.text[self.peek(0).start..self.peek(length - 1).end];
            let translated =
                || self.peek(0).meaning.filter(|meaning| length == 1 && !is_keyword(meaning)).and_then(&find);
            find(name).filter(|_| !is_keyword(name)).or_else(translated).map(|found| (found, length))
        })
    }

    /// The class of the concept or scene that is named here, and its number of words.
    pub fn noun(&self) -> Option<(Iri, usize)> {
        let later = &self.context.saved[self.context.known..];
        let is_later = |class: &Iri| {
            later
                .iter()
                .any(|search| search.is_scene(self.edition) && self.edition.noun(&search.name).as_ref() == Some(class))
        };
        self.longest(|name| self.edition.noun(name).filter(|class| !is_later(class)))
    }

    /// The position of the saved search that is named here, and its number of words.
    pub fn saved_search(&self) -> Option<(usize, usize)> {
        let known = &self.context.saved[..self.context.known];
        self.longest(|name| known.iter().position(|search| label_key(&search.name) == label_key(name)))
    }

    /// The number of words of the concept, scene or saved search that is named here.
    pub fn sees_noun(&self) -> Option<usize> {
        self.noun().map(|noun| noun.1).max(self.saved_search().map(|search| search.1))
    }

    /// The comparison that stands here, as its sign, and its number of words.
    pub fn sees_comparison(&self) -> Option<(&'static str, usize)> {
        let signs = COMPARISONS.iter().map(|&sign| (sign, sign));
        signs.chain(COMPARED).find_map(|(words, sign)| Some((sign, self.sees(&[words])?)))
    }

    /// The bytes from a token to the last one that was read.
    pub fn span_from(&self, start: usize) -> Range<usize> {
        self.tokens[start].start..self.tokens[self.at - 1].end
    }

    pub fn fail(&self, message: impl ToString) -> QueryError {
        self.fail_at(self.peek(0).span(), message)
    }

    pub fn fail_at(&self, span: Range<usize>, message: impl ToString) -> QueryError {
        QueryError { message: message.to_string(), query: self.text.to_owned(), span, suggestion: None }
    }

    /// The error that the word here is no name.
    pub fn unknown(&self) -> QueryError {
        let token = self.peek(0);
        // It may be one half of a name: "beach scen", "beech scene".
        let before = self.at.checked_sub(1).map(|before| self.tokens[before]);
        let pairs = [before.map(|before| [before, token]), Some([token, self.peek(1)])].into_iter().flatten();
        let pairs = pairs.filter(|pair| pair.iter().all(|half| half.kind == Kind::Word && !is_keyword(half.text)));
        let spans = pairs.map(|[first, last]| first.start..last.end).map(|span| (&self.text[span.clone()], span));
        let readings: Vec<_> = [(token.text, token.span())].into_iter().chain(spans).collect();
        self.suggest(format_args!("`{}` is not a known word", token.text), &readings, NameKind::Class)
    }

    pub fn suggest(&self, problem: impl ToString, readings: &[(&str, Range<usize>)], kind: NameKind) -> QueryError {
        let names: Vec<&str> = readings.iter().map(|reading| reading.0).collect();
        let (reading, suggestion) = self.edition.nearest(&names, kind).unzip();
        QueryError { suggestion, ..self.fail_at(readings[reading.unwrap_or(0)].1.clone(), problem) }
    }
}
