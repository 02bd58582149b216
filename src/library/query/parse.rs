//! Reads a query by recursive descent.
//!
//! ```text
//! query     = [denial] term { [link] [denial] term }
//! term      = "not" term | date | field | count described | share related | related [share]
//! share     = [comparison] number "%"
//! related   = described [["not"] relation related]
//! described = { value } (name | "(" query ")" | restriction) | value { value } | phrase
//! ```
//!
//! Words that ask for nothing, such as "show me", may stand around a term. A run of words up to the next connective is
//! a phrase, unless all of it is names and values. A query with such everyday words is a *sentence*: beside its logic,
//! it is also a phrase as a whole.

use std::ops::{Range, RangeInclusive};

use super::clause::{Clause, Filter, joined};
use super::context::{Context, SavedSearch};
use super::cursor::{Parsed, Parser};
use super::english::*;
use super::error::{LENGTH_LIMIT, QueryError};
use super::lists::{self, Denial, Item, Link};
use super::measures::{self, COMPARISONS};
use super::tokens::{FIELDS, Kind, Token, tokens};
use crate::knowledge::vocabulary::{class, core, some};
use crate::library::Edition;
use crate::logic::model::*;
use crate::logic::{NESTING_LIMIT, Problem};
use crate::words::Phrase;

/// The most words between the speaker and a denial, with the speaker.
const LONGEST_WISH: usize = 4;

/// A query's filter, and its phrases with the error that each is where there are no phrases.
type Reading = (Filter, Vec<(String, QueryError)>);

impl<'a> Parser<'a> {
    fn new(text: &'a str, edition: &'a Edition, context: Context<'a>) -> Self {
        let tokens = tokens(text);
        Self {
            text,
            tokens,
            at: 0,
            edition,
            context,
            is_sentence: false,
            is_denying: false,
            names_end: 0,
            unknown: Vec::new(),
        }
    }

    fn whole(mut self) -> Parsed<Reading> {
        let clause = self.query(0)?;
        match self.peek(0).kind {
            Kind::End => Ok((clause.of_photo(), self.unknown)),
            _ => Err(self.fail("this bracket was never opened")),
        }
    }
}

/// Reads a query in English, unless that leaves words over which another language knows.
pub fn parse(text: &str, edition: &Edition, context: Context) -> Parsed<Reading> {
    if text.len() > LENGTH_LIMIT {
        let message = format!("the query is over the limit of {LENGTH_LIMIT} bytes");
        return Err(QueryError { message, query: text.chars().take(60).collect(), span: 0..0, suggestion: None });
    }
    let english = Parser::new(text, edition, context).whole();
    if english.as_ref().is_ok_and(|(_, unknown)| unknown.is_empty()) {
        return english;
    }
    let parser = Parser::new(text, edition, context);
    match edition.languages().translate(text, &parser.tokens, edition) {
        Some(tokens) => Parser { tokens, ..parser }.whole().or(english),
        None => english,
    }
}

/// A query of grammar 1, which knew no lists and no idioms, with the same meaning.
pub fn upgraded(text: &str, edition: &Edition) -> String {
    let mut parser = Parser::new(text, edition, Context::NONE);
    let mut upgraded = String::new();
    let mut copied = 0;
    let mut braces = 0;
    while parser.peek(0).kind != Kind::End {
        let token = parser.peek(0);
        let is_idiom = parser.sees(IDIOMS).is_some();
        braces += i32::from(token.is_any(&["{"])) - i32::from(token.is_any(&["}"]));
        let name = parser.sees_noun().filter(|_| !is_idiom);
        let replacement = match token.text.to_ascii_lowercase().as_str() {
            _ if name.is_some() || braces > 0 || token.kind == Kind::Quoted => None,
            "black" if is_idiom => Some("(black)"),
            "," if parser.peek(1).is_any(&["and", "or", "but"]) => Some(""),
            "," => Some(" and "),
            "with" => Some("and"),
            "no" | "without" => Some("not"),
            _ => None,
        };
        if let Some(replacement) = replacement {
            upgraded.extend([&text[copied..token.start], replacement]);
            copied = token.end;
        }
        parser.at += name.unwrap_or(1);
    }
    upgraded + &text[copied..]
}

/// A query with the text of a saved search in place of its name.
pub fn inlined(text: &str, edition: &Edition, context: Context, position: usize) -> String {
    let mut parser = Parser::new(text, edition, context);
    let mut inlined = String::new();
    let mut copied = 0;
    while parser.peek(0).kind != Kind::End {
        let is_value = parser.at > 0 && parser.tokens[parser.at - 1].text.ends_with(':');
        let length = parser.sees_noun().unwrap_or(1);
        if !is_value && parser.saved_search() == Some((position, length)) {
            inlined += &text[copied..parser.peek(0).start];
            inlined += &format!("({})", context.saved[position].current(edition));
            copied = parser.peek(length - 1).end;
        }
        parser.at += length;
    }
    inlined + &text[copied..]
}

impl Parser<'_> {
    fn query(&mut self, depth: usize) -> Parsed<Clause> {
        let mut items = Vec::new();
        let mut link = Link::But;
        let is_within_sentence = std::mem::take(&mut self.is_sentence);
        let is_within_denial = self.is_denying;
        loop {
            let is_stressed = self.peek(0).is_any(&["just", "only", "also"]);
            if self.skip_fillers() && self.accept(WITH) && link != Link::Or {
                link = Link::With;
            }
            let is_verbal = !self.peek(0).is_any(&["no", "without"]);
            let is_short = self.peek(0).is_any(&["no", "neither", "nor", "none", "nothing"]);
            let denial = match self.sees_noun().is_none() && self.accept(WITHOUT) {
                true if is_short => Denial::No,
                true => Denial::Without,
                false => Denial::None,
            };
            self.is_denying = denial != Denial::None;
            if self.is_denying {
                self.skip_to_denied(is_verbal);
            }
            self.skip_fillers();
            let start = self.at;
            let clause = self.term(depth)?;
            self.is_denying = is_within_denial;
            let is_listed =
                !matches!(clause, Clause::Not(_) | Clause::Photo(Filter::Cover(..) | Filter::Within(..), _));
            let is_thing = !matches!(&clause, Clause::Not(_) | Clause::Restriction(_) | Clause::Either(_))
                && !matches!(&clause, Clause::Photo(filter, _) if !filter.is_visual());
            let span = self.span_from(start);
            items.push(Item { link, denial, is_bare: is_listed && !is_stressed, is_thing, clause, span });
            while self.accept_closer() {}
            if self.peek(0).is_any(&[")", ""]) {
                let is_sentence = std::mem::replace(&mut self.is_sentence, is_within_sentence);
                return Ok(self.grouped(items, is_sentence));
            }
            link = if self.accept(&[","]) { Link::Comma } else { Link::But };
            for (words, joining) in [(AND, Link::And), (BUT, Link::But), (OR, Link::Or), (WITH, Link::With)] {
                if self.accept(words) && link != Link::Or {
                    link = joining;
                }
            }
            // In "mountains - no snow", the dash denies nothing.
            if self.peek(0).is_any(&["-", "–"]) && self.ahead(1, |next| next.sees(WITHOUT).is_some()) {
                self.at += 1;
            }
            // Nothing but `and`, `or`, `not` and commas join the terms of a formula.
            let is_denied = self.sees(NOT).or(self.sees(WITHOUT)).is_some();
            self.is_sentence |= link == Link::With || link == Link::But && !is_denied;
        }
    }

    /// The clause for a list. If that is a sentence of several things, their words together are a phrase too.
    fn grouped(&self, items: Vec<Item>, is_sentence: bool) -> Clause {
        let spans: Vec<Range<usize>> = items.iter().map(|item| item.span.clone()).collect();
        let is_one_word = |item: &&Item| match &item.clause {
            // "A peaceful beach" names a concept too.
            Clause::Phrase(phrase) => {
                self.text[item.span.clone()].contains(['"', '“']) || self.edition.nouns_in(&phrase.text).is_empty()
            }
            clause => matches!(clause, Clause::Named { .. } | Clause::Sentence(..)),
        };
        let single_words: Vec<Range<usize>> = items.iter().filter(is_one_word).map(|item| item.span.clone()).collect();
        let (logic, wanted) = lists::group(items);
        if !is_sentence
            || !self.edition.has_words()
            || wanted.is_empty()
            || wanted.len() == 1 && single_words.contains(&wanted[0])
        {
            return logic;
        }
        let mut words = String::new();
        for (index, span) in wanted.iter().enumerate() {
            // Neighbours keep the words between them.
            let before = index.checked_sub(1).map(|before| &wanted[before]);
            let neighbour =
                before.filter(|&before| spans.windows(2).any(|pair| pair[0] == *before && pair[1] == *span));
            words += neighbour.map_or(" ", |before| &self.text[before.end..span.start]);
            words += &self.text[span.clone()];
        }
        Clause::Sentence(Box::new(logic), Phrase::new(&words))
    }

    /// The length of the words here that ask for nothing, if a term can follow them.
    pub fn sees_filler(&self) -> Option<usize> {
        let length = self.sees_wish().or_else(|| self.sees(OPENERS)).or_else(|| self.sees(PICTURES))?;
        let next = self.peek(length);
        let is_picture = self.peek(0).is_any(PICTURES);
        let is_name = self.sees_noun().is_some_and(|name| name > length || !is_picture);
        let is_last = next.is_any(&["", ")", ",", "and", "or", "but"])
            || next.is_any(&COMPARISONS)
            || is_picture && next.is_any(&["that"]);
        (!is_name && !is_last).then_some(length)
    }

    /// The length of words such as "I would rather" before a denial.
    fn sees_wish(&self) -> Option<usize> {
        let is_unknown = |ahead: usize| {
            let token = self.peek(ahead);
            token.is_word() && !is_keyword(token.word()) && self.edition.noun(token.word()).is_none()
        };
        let length = (0..LONGEST_WISH).take_while(|&ahead| is_unknown(ahead)).count();
        let next = self.peek(length);
        (self.peek(0).is_any(SPEAKERS) && length > 0 && (next.is_any(NOT) || next.is_any(WITHOUT))).then_some(length)
    }

    /// Passes from a denial to the thing that it denies, as in "nothing with boats" and "not covered in snow".
    fn skip_to_denied(&mut self, may_have_verb: bool) {
        let is_before_more = |parser: &Self| !parser.peek(1).is_any(&["", ")", ",", "and", "or", "but"]);
        let word = self.peek(0).word().to_ascii_lowercase();
        let is_participle =
            self.peek(0).is_word() && word.len() > "ring".len() && (word.ends_with("ed") || word.ends_with("ing"));
        let is_known =
            self.sees_noun().is_some() || self.edition.adjective(&word).is_some() || self.sees_relation().is_some();
        if may_have_verb
            && is_participle
            && !is_known
            && is_before_more(self)
            && !self.is_restriction()
            && !self.sees_date()
        {
            self.at += 1;
        }
        self.skip_fillers();
        if is_before_more(self) && self.accept(WITH) {
            self.skip_fillers();
        }
    }

    /// Tells whether there were any.
    fn skip_fillers(&mut self) -> bool {
        let start = self.at;
        while let Some(length) = self.sees_filler() {
            self.at += length;
            self.is_sentence = true;
        }
        self.at > start
    }

    fn accept_closer(&mut self) -> bool {
        if self.peek(0).is_any(&[","])
            && self.ahead(1, |next| next.sees(CLOSERS).is_some_and(|length| next.peek(length).text.is_empty()))
        {
            self.at += 1;
        }
        let Some(length) = self.sees(CLOSERS).or_else(|| self.sees(PICTURES)) else { return false };
        let is_name = self.sees_noun().is_some_and(|name| name > length || !self.peek(0).is_any(PICTURES));
        let closes = !is_name && self.ahead(length, |next| next.ends_phrase() || next.peek(0).is_any(&["of"]));
        self.at += if closes { length } else { 0 };
        closes
    }

    /// The relation that stands here before its object, or `None` for a loose one, and its number of words.
    fn sees_relation(&self) -> Option<(Option<Iri>, usize)> {
        let strict =
            self.longest(|name| self.edition.relation(name)).map(|(relation, length)| (Some(relation), length));
        let (relation, length) = strict.or_else(|| Some((None, self.sees(LOOSE)?)))?;
        let has_object = !self.peek(length).is_any(&["", ")", ",", "and", "or"]);
        (has_object && !self.sees_date() && !self.sees_share() && !self.sees_field() && !self.is_restriction())
            .then_some((relation, length))
    }

    /// Whether a phrase cannot go on here.
    pub fn ends_phrase(&mut self) -> bool {
        self.peek(0).kind != Kind::Word
            || [AND, BUT, WITH, OR, NOT, WITHOUT].iter().any(|words| self.sees(words).is_some())
            || self.sees_date()
            || self.sees_share()
            || self.sees_field()
            || self.sees_relation().is_some()
            || self.is_restriction()
            || self.ahead(0, Self::accept_closer)
    }

    fn term(&mut self, depth: usize) -> Parsed<Clause> {
        self.skip_fillers();
        let first = self.peek(0);
        let is_name = self.sees_noun().is_some();
        if depth > NESTING_LIMIT {
            return Err(self.fail(Problem::TooDeep));
        } else if !is_name && (self.accept(NOT) || self.accept(WITHOUT)) {
            self.is_denying = true;
            self.skip_to_denied(!first.is_any(&["no", "without"]));
            return Ok(Clause::Not(Box::new(self.term(depth + 1)?)));
        } else if !is_name && self.sees_date() {
            return self.date();
        } else if self.sees_field() {
            return self.field();
        } else if !is_name && let Some((numbers, length)) = self.sees_count() {
            return self.counted(numbers, length, depth);
        } else if !is_name && let Some((_, length)) = self.sees_relation() {
            // "Except at sunset".
            self.at += length;
            self.is_sentence = true;
        } else if !is_name && first.is_any(&["from"]) && self.peek(1).is_word() {
            // "Photos from Norway".
            self.at += 1;
        }
        let share_before = if !is_name && self.sees_share() { self.share()? } else { None };
        let related = self.related(depth)?;
        if self.peek(0).is_any(&["="]) {
            return Err(self.fail("a cover is hardly ever exact; use >, >=, < or <="));
        }
        let is_compared = self.peek(0).is_any(&COMPARISONS) || self.sees_share() && self.ahead(0, Self::is_share_last);
        if share_before.is_none() && !is_compared {
            return Ok(related);
        }
        let regions = self.of_region(&related)?;
        let share = if share_before.is_some() { share_before } else { self.share()? };
        let (shares, written) = share.expect("a comparison stands here");
        Ok(Clause::Photo(Filter::Cover(regions, shares, written), first.start..self.tokens[self.at - 1].end))
    }

    /// Whether the percentage here belongs to the words before it, as in "sky over 40%", for no name follows it.
    fn is_share_last(&mut self) -> bool {
        self.share().is_ok() && self.ends_phrase()
    }

    /// Whether "40%" or "40 percent" stands so many words ahead.
    fn sees_percentage(&self, ahead: usize) -> bool {
        self.peek(ahead + 1).is_any(&["%", "percent"])
    }

    /// Reads a comparison and its percentage, if the words here are that. A bare percentage is a least one.
    fn share(&mut self) -> Parsed<Option<(Range<f32>, String)>> {
        let is_sign = self.peek(0).is_any(&COMPARISONS);
        let (sign, length) = self.sees_comparison().filter(|(sign, _)| *sign != "=").unwrap_or((">=", 0));
        if !is_sign && !self.sees_percentage(length) {
            return Ok(None);
        }
        self.at += length;
        let number = self.peek(0).text;
        let shares = measures::shares(sign, number).filter(|_| self.sees_percentage(0));
        let shares = shares.ok_or_else(|| self.fail("expected a percentage from 0% to 100%, such as 40%"))?;
        self.at += 2;
        Ok(Some((shares, format!("{sign} {number}%"))))
    }

    /// Whether a percentage begins here, with or without a comparison.
    fn sees_share(&self) -> bool {
        self.sees_percentage(self.sees_comparison().map_or(0, |(_, length)| length))
    }

    /// "Three boats" or "more than 2 people": how many regions there may be, and the number of words before their name.
    fn sees_count(&mut self) -> Option<(RangeInclusive<u32>, usize)> {
        let (sign, length) = self.sees_comparison().unwrap_or((">=", 0));
        let count = measures::count(self.peek(length).word()).filter(|_| self.peek(length).is_word())?;
        self.ahead(length + 1, |next| next.noun())?;
        let numbers = match sign {
            ">" => count + 1..=u32::MAX,
            "<" => 0..=count.checked_sub(1)?,
            "<=" | "≤" => 0..=count,
            "=" => count..=count,
            _ => count..=u32::MAX,
        };
        Some((numbers, length + 1))
    }

    fn counted(&mut self, numbers: RangeInclusive<u32>, length: usize, depth: usize) -> Parsed<Clause> {
        let start = self.at;
        self.at += length;
        let things = self.described(depth)?;
        // "Two sunsets" cannot be counted.
        let Ok(region) = things.of_region() else { return Ok(things) };
        let ope = iri(&core("hasRegion")).into();
        let bce = Box::new(region);
        let class = match numbers.into_inner() {
            (n, u32::MAX) => Expression::ObjectMinCardinality { n, ope, bce },
            (0, n) => Expression::ObjectMaxCardinality { n, ope, bce },
            (n, _) => Expression::ObjectExactCardinality { n, ope, bce },
        };
        Ok(Clause::Photo(Filter::Class(class), self.span_from(start)))
    }

    /// The filter of a saved search, whose own words mean what they did when it was saved.
    fn saved(&mut self, position: usize, length: usize) -> Parsed<Clause> {
        let start = self.at;
        self.at += length;
        let search = &self.context.saved[position];
        let read = parse(&search.current(self.edition), self.edition, Context { known: position, ..self.context });
        let cannot = |error: QueryError| format!("this saved search cannot be read any more: {}", error.message);
        let (filter, _) = read.map_err(|error| self.fail_at(self.span_from(start), cannot(error)))?;
        Ok(Clause::Photo(filter, self.span_from(start)))
    }

    fn related(&mut self, depth: usize) -> Parsed<Clause> {
        self.skip_fillers();
        let start = self.at;
        let known = self.unknown.len();
        let subject = self.described(depth)?;
        while self.accept_closer() {}
        let after = self.at;
        let is_denied = self.accept(&["not"]);
        let Some((relation, length)) = self.sees_relation().filter(|_| self.sees_noun().is_none()) else {
            self.at = after;
            return Ok(subject);
        };
        let is_vague = relation.is_none() || self.peek(0).is_any(&["on"]);
        self.at += length;
        self.is_sentence |= is_vague;
        let known_before_object = self.unknown.len();
        let is_denying = std::mem::take(&mut self.is_denying);
        let object = self.related(depth + 1)?;
        let is_phrase = |clause: &Clause| matches!(clause, Clause::Phrase(_));
        let is_filter = matches!(&object, Clause::Photo(filter, _) if !filter.is_visual());
        let is_undenied = is_denying && !is_phrase(&subject) && (is_phrase(&object) || object.of_region().is_err());
        if is_vague && (is_filter || is_undenied) {
            // "In Norway" is a term of its own, and "without snow at sunset" denies the snow alone.
            self.unknown.truncate(known_before_object);
            self.at = after;
            self.names_end = 0;
            return Ok(subject);
        }
        if is_vague && !is_denied && is_phrase(&subject) && is_phrase(&object) {
            // "Cat on a sofa": no label may tell the two apart, and the model reads it whole.
            let phrase = Phrase::new(&self.text[self.span_from(start)]);
            self.unknown.truncate(known + 1);
            return Ok(Clause::Phrase(phrase));
        }
        let relation =
            relation.or_else(|| (!is_phrase(&subject) && !is_phrase(&object)).then(|| iri(&core("touches"))));
        let (Some(relation), Ok(region), Ok(other)) = (relation, subject.of_region(), object.of_region()) else {
            // A scene, a time or a mood has no place in the picture: "sunset over the sea" asks for both.
            return Ok(Clause::And(vec![subject, if is_denied { Clause::Not(Box::new(object)) } else { object }]));
        };
        let link = Expression::ObjectSomeValuesFrom { ope: relation.into(), bce: Box::new(other) };
        let link = if is_denied { Expression::ObjectComplementOf(Box::new(link)) } else { link };
        Ok(Clause::Region(Expression::ObjectIntersectionOf(vec![region, link])))
    }

    /// Reads the words from here as a phrase, unless they are all names and values.
    fn phrase(&mut self) -> Parsed<Option<Clause>> {
        let start = self.at;
        let is_quoted = self.peek(0).kind == Kind::Quoted;
        let known = |parser: &Self| {
            parser.sees_noun().max(parser.longest(|name| parser.edition.adjective(name)).map(|value| value.1))
        };
        if start < self.names_end || is_quoted && known(self).is_some() {
            return Ok(None);
        }
        let idiom = self.sees(IDIOMS).filter(|&length| self.sees_noun().is_none_or(|name| name < length));
        while idiom.is_none()
            && (self.at == start || !self.ends_phrase())
            && let Some(length) = known(self)
        {
            self.at += length;
        }
        let is_misplaced = self.peek(0).kind == Kind::Word && is_keyword(self.peek(0).word()) && self.at == start;
        if idiom.is_none()
            && (self.at > start && (self.ends_phrase() || self.ahead(0, Self::proper_names).is_some())
                || is_misplaced
                || matches!(self.peek(0).kind, Kind::Symbol | Kind::End))
        {
            self.names_end = self.at;
            self.at = start;
            return Ok(None);
        }
        if self.at == start
            && !is_quoted
            && let Some(filter) = self.proper_names()
        {
            return Ok(Some(Clause::Photo(filter, self.span_from(start))));
        }
        let mut error = self.unknown();
        self.at += idiom.unwrap_or(1);
        while idiom.is_none() && !is_quoted && !self.ends_phrase() {
            self.at += 1;
        }
        let text = if is_quoted { self.tokens[start].text } else { &self.text[self.span_from(start)] };
        let names_field = |token: &&Token| {
            token.is_word()
                && token
                    .text
                    .split_once(':')
                    .is_some_and(|(name, _)| name.chars().all(|letter| letter.is_ascii_alphabetic()))
        };
        if let Some(token) = self.tokens[start..self.at].iter().find(names_field) {
            let message =
                format!("there is no such field. Use one of {}, or put the words in quotes", FIELDS.join(" "));
            return Err(self.fail_at(token.span(), message));
        } else if let Some(denial) = self.edition.denial(text) {
            error.span = self.span_from(start);
            error.suggestion = Some(denial);
            return Err(error);
        } else if text.trim().is_empty() {
            return Err(self.fail_at(self.span_from(start), "expected some words between the quotes"));
        }
        self.unknown.push((text.to_owned(), error));
        Ok(Some(Clause::Phrase(Phrase::new(text))))
    }

    fn described(&mut self, depth: usize) -> Parsed<Clause> {
        if depth > NESTING_LIMIT {
            return Err(self.fail(Problem::TooDeep));
        } else if self.is_restriction() {
            return self.restriction();
        } else if self.sees_noun().is_none() && self.peek(0).is_any(PICTURES) {
            self.at += 1;
            return Ok(Clause::class(iri(&core("Photo")), self.span_from(self.at - 1), self.edition.domain()));
        } else if let Some(phrase) = self.phrase()? {
            return Ok(phrase);
        } else if let Some((position, length)) = self.saved_search().filter(|saved| Some(saved.1) == self.sees_noun()) {
            return self.saved(position, length);
        }
        let mut features = Vec::new();
        let head = loop {
            let start = self.at;
            let noun = self.noun();
            if let Some((value, length)) = self.longest(|name| self.edition.adjective(name)) {
                self.at += length;
                // A word that is both, like "orange", is a noun unless another follows.
                let is_followed = self.sees_noun().is_some();
                if noun.as_ref().is_none_or(|noun| noun.1 < length || noun.1 == length && is_followed) {
                    features.push(some(value.feature().property(), class(&core(value.name()))));
                    continue;
                }
                self.at = start;
            }
            if let Some((class, length)) = noun.filter(|_| features.is_empty() || !self.peek(0).is_any(PICTURES)) {
                self.at += length;
                let typed = if length == 1 { self.tokens[start].text } else { &self.text[self.span_from(start)] };
                let clause = Box::new(Clause::class(class, self.span_from(start), self.edition.domain()));
                let gain = self.edition.gain(if length == 1 { self.tokens[start].word() } else { typed });
                break Some(Clause::Named { clause, typed: typed.to_owned(), gain });
            } else if self.accept(&["("]) {
                let inner = self.query(depth + 1)?;
                if !self.accept(&[")"]) {
                    return Err(self.fail("expected `)`"));
                }
                break Some(inner);
            } else if features.is_empty() {
                return Err(self.fail("expected a concept, a scene or a phrase"));
            }
            break None;
        };
        match head.as_ref().map(Clause::of_region).transpose() {
            _ if features.is_empty() => Ok(head.expect("without features there is a head")),
            Ok(head) => {
                Ok(Clause::Region(joined(head.into_iter().chain(features).collect(), Expression::ObjectIntersectionOf)))
            }
            // "Red sunset": a scene has no colour of its own, but a region of the photo does.
            Err(_) => {
                let coloured = Clause::Region(joined(features, Expression::ObjectIntersectionOf));
                Ok(Clause::And(head.into_iter().chain([coloured]).collect()))
            }
        }
    }

    fn of_region(&self, clause: &Clause) -> Parsed<Expression> {
        clause
            .of_region()
            .map_err(|span| self.fail_at(span, "this describes a whole photo, but a cover needs a region"))
    }
}

/// Offers an error's other spelling only if the query can then be read, with fewer unknown words.
pub fn with_remedy(mut error: QueryError, unknown: usize, edition: &Edition) -> QueryError {
    let parses = |_: &String| {
        error
            .respelt()
            .is_some_and(|text| parse(&text, edition, Context::NONE).is_ok_and(|(_, left)| left.len() < unknown))
    };
    error.suggestion = error.suggestion.clone().filter(parses);
    if let Some(name) = &error.suggestion {
        error.message += &format!("; did you mean `{name}`?");
    } else if error.message.ends_with("is not a known word") {
        error.message +=
            "; `ontopic concepts` lists the concepts and scenes, and any words work without --classic and --no-words";
    }
    error
}

impl SavedSearch {
    /// Its text in today's query language.
    pub fn current(&self, edition: &Edition) -> String {
        if self.grammar < Self::GRAMMAR { upgraded(&self.query, edition) } else { self.query.clone() }
    }
}
