//! Reads a query by recursive descent.
//!
//! ```text
//! query     = [denial] term { [link] [denial] term }
//! term      = "not" term | date | field | related [comparison number "%"]
//! related   = described [["not"] relation related]
//! described = { value } (name | "(" query ")" | restriction) | value { value } | phrase
//! ```
//!
//! Words that ask for nothing, such as "show me", may stand around a term. A run of words up to the next connective is
//! a phrase, unless all of it is names and values.

use super::clause::{Clause, Filter, joined};
use super::cursor::{Parsed, Parser};
use super::english::*;
use super::lists::{self, Denial, Item, Link};
use super::measures::{self, COMPARISONS, DATE_WORDS};
use super::tokens::{FIELDS, Kind, tokens};
use super::{LENGTH_LIMIT, QueryError};
use crate::knowledge::vocabulary::{class, core, some};
use crate::library::Edition;
use crate::library::block::Key;
use crate::library::notes::Field;
use crate::logic::model::*;
use crate::logic::{NESTING_LIMIT, Problem};
use crate::words::Phrase;

impl<'a> Parser<'a> {
    fn new(text: &'a str, edition: &'a Edition) -> Self {
        Self { text, tokens: tokens(text), at: 0, edition, names_end: 0, unknown: Vec::new() }
    }
}

/// A query's filter, and its phrases with the error that each is where there are no phrases.
pub fn parse(text: &str, edition: &Edition) -> Parsed<(Filter, Vec<(String, QueryError)>)> {
    if text.len() > LENGTH_LIMIT {
        let message = format!("the query is over the limit of {LENGTH_LIMIT} bytes");
        return Err(QueryError { message, query: text.chars().take(60).collect(), span: 0..0, suggestion: None });
    }
    let mut parser = Parser::new(text, edition);
    let clause = parser.query(0)?;
    match parser.peek(0).kind {
        Kind::End => Ok((clause.of_photo(), parser.unknown)),
        _ => Err(parser.fail("this bracket was never opened")),
    }
}

/// A query of grammar 1, which knew no lists and no idioms, with the same meaning.
pub fn upgraded(text: &str, edition: &Edition) -> String {
    let (mut parser, mut upgraded, mut copied, mut braces) = (Parser::new(text, edition), String::new(), 0, 0);
    while parser.peek(0).kind != Kind::End {
        let (token, is_idiom) = (parser.peek(0), parser.sees(IDIOMS).is_some());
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

impl Parser<'_> {
    fn query(&mut self, depth: usize) -> Parsed<Clause> {
        let (mut items, mut link) = (Vec::new(), Link::But);
        loop {
            let is_stressed = self.peek(0).is_any(&["just", "only", "also"]);
            if self.skip_fillers() && link != Link::Or {
                link = if self.accept(WITH) { Link::With } else { Link::But };
            }
            let is_short = self.peek(0).is_any(&["no", "neither", "nor"]);
            let denial = match self.sees_noun().is_none() && self.accept(WITHOUT) {
                true if is_short => Denial::No,
                true => Denial::Without,
                false => Denial::None,
            };
            let clause = self.term(depth)?;
            let is_thing = !matches!(clause, Clause::Not(_) | Clause::Photo(Filter::Cover(..) | Filter::Within(..), _));
            items.push(Item { link, denial, is_bare: is_thing && !is_stressed, clause });
            while self.accept_closer() {}
            if self.peek(0).is_any(&[")", ""]) {
                return Ok(lists::group(items));
            }
            link = if self.accept(&[","]) { Link::Comma } else { Link::But };
            for (words, own) in [(AND, Link::And), (BUT, Link::But), (OR, Link::Or), (WITH, Link::With)] {
                if self.accept(words) && link != Link::Or {
                    link = own;
                }
            }
        }
    }

    /// The length of the words here that ask for nothing, if a term can follow them.
    pub fn sees_filler(&self) -> Option<usize> {
        let length = self.sees(OPENERS).or_else(|| self.sees(PICTURES))?;
        let (next, is_picture) = (self.peek(length), self.peek(0).is_any(PICTURES));
        let is_name = self.sees_noun().is_some_and(|name| name > length || !is_picture);
        let is_last = next.is_any(&["", ")", ",", "and", "or", "that", "but"]) || next.is_any(&COMPARISONS);
        (!is_name && !is_last).then_some(length)
    }

    /// Tells whether a word for "photos" was among them, which a link may follow.
    fn skip_fillers(&mut self) -> bool {
        let mut has_pictures = false;
        while let Some(length) = self.sees_filler() {
            has_pictures |= self.peek(0).is_any(PICTURES);
            self.at += length;
        }
        has_pictures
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

    /// Whether a date begins here, and its number of words.
    fn sees_date(&self) -> Option<usize> {
        let is_number = |ahead| self.peek(ahead).text.starts_with(|next: char| next.is_ascii_digit());
        let length = if self.peek(1).is_any(&MONTHS) { 3 } else { 2 };
        (self.peek(0).is_any(&DATE_WORDS) && is_number(length - 1)).then_some(length)
    }

    fn sees_field(&self) -> bool {
        let is_compared = self.peek(1).is_any(&COMPARISONS) || self.peek(1).is_any(&["="]);
        self.peek(0).is_any(&FIELDS) || self.peek(0).is_any(&["rating"]) && is_compared && !self.peek(3).is_any(&["%"])
    }

    /// The relation that stands here before its object, or `None` for a loose one, and its number of words.
    fn sees_relation(&self) -> Option<(Option<Iri>, usize)> {
        let strict =
            self.longest(|name| self.edition.relation(name)).map(|(relation, length)| (Some(relation), length));
        let (relation, length) = strict.or_else(|| Some((None, self.sees(LOOSE)?)))?;
        let has_object = !self.peek(length).is_any(&["", ")", ",", "and", "or"]);
        (has_object && self.sees_date().is_none() && !self.is_restriction()).then_some((relation, length))
    }

    /// Whether a phrase cannot go on here.
    fn ends_phrase(&mut self) -> bool {
        self.peek(0).kind != Kind::Word
            || [AND, BUT, WITH, OR, NOT, WITHOUT].iter().any(|words| self.sees(words).is_some())
            || self.sees_date().is_some()
            || self.sees_field()
            || self.sees_relation().is_some()
            || self.is_restriction()
            || self.ahead(0, Self::accept_closer)
    }

    fn term(&mut self, depth: usize) -> Parsed<Clause> {
        self.skip_fillers();
        let (first, is_name) = (self.peek(0), self.sees_noun().is_some());
        if depth > NESTING_LIMIT {
            return Err(self.fail(Problem::TooDeep));
        } else if !is_name && (self.accept(NOT) || self.accept(WITHOUT)) {
            return Ok(Clause::Not(Box::new(self.term(depth + 1)?)));
        } else if !is_name && let Some(length) = self.sees_date() {
            return self.date(length);
        } else if self.sees_field() {
            return self.field();
        } else if !is_name && let Some((_, length)) = self.sees_relation() {
            // "Except at sunset".
            self.at += length;
        }
        let related = self.related(depth)?;
        let (sign, number, end) = (self.peek(0), self.peek(1), self.peek(2).end);
        if sign.is_any(&["="]) {
            return Err(self.fail("a cover is hardly ever exact; use >, >=, < or <="));
        } else if !self.accept(&COMPARISONS) {
            return Ok(related);
        }
        let regions = self.of_region(&related)?;
        let shares = measures::shares(sign.text, number.text).filter(|_| self.peek(1).is_any(&["%"]));
        let shares = shares.ok_or_else(|| self.fail("expected a percentage from 0% to 100%, such as 40%"))?;
        self.at += 2;
        Ok(Clause::Photo(Filter::Cover(regions, shares, format!("{} {}%", sign.text, number.text)), first.start..end))
    }

    fn date(&mut self, length: usize) -> Parsed<Clause> {
        let (start, word) = (self.at, self.peek(0).text.to_ascii_lowercase());
        let date = match MONTHS.iter().position(|month| self.peek(1).is_any(&[month])) {
            Some(month) => format!("{}-{:02}", self.peek(2).text, month + 1),
            None => self.peek(1).text.to_owned(),
        };
        self.at += length - 1;
        // "Photos from 2023" were taken in that year, unless an end is named.
        let is_period =
            word == "from" && start > 0 && self.tokens[start - 1].is_any(PICTURES) && !self.peek(1).is_any(&["until"]);
        let word = if is_period { "in" } else { &word };
        let days = measures::days(word, &date)
            .ok_or_else(|| self.fail("expected a date such as 2024, 2024-06 or 2024-06-30"))?;
        self.at += 1;
        Ok(Clause::Photo(Filter::Within(Key::Days, days, format!("{word} {date}")), self.span_from(start)))
    }

    fn field(&mut self) -> Parsed<Clause> {
        let (start, name) = (self.at, self.peek(0).text.trim_end_matches(':').to_ascii_lowercase());
        self.at += 1;
        let filter = if name == "rating" {
            let sign =
                Some(self.peek(0).text).filter(|_| self.accept(&COMPARISONS) || self.accept(&["="])).unwrap_or("=");
            let factor = if self.accept(&["-", "−"]) { -1 } else { 1 };
            let stars = self.peek(0).text.parse().ok().map(|stars: i8| factor * stars);
            let rated = stars.and_then(|stars| Some((measures::ratings(sign, stars)?, stars)));
            let (range, stars) = rated.ok_or_else(|| self.fail("expected 0 to 5 stars, or -1 for rejected"))?;
            Filter::Within(Key::Ratings, range, format!("rating {sign} {stars}"))
        } else if matches!(self.peek(0).kind, Kind::Symbol | Kind::End) || self.peek(0).text.trim().is_empty() {
            return Err(self.fail("expected a word, or several in quotes"));
        } else {
            let text = self.peek(0).text;
            match name.as_str() {
                "keyword" => Filter::Noted(Field::Keyword, text.to_owned()),
                "caption" => Filter::Noted(Field::Caption, text.to_owned()),
                "folder" => Filter::Noted(Field::Folder, text.to_owned()),
                _ => {
                    let shape = text.to_ascii_lowercase();
                    let aspects = measures::aspects(&shape)
                        .ok_or_else(|| self.fail("expected landscape, portrait, square or panorama"))?;
                    Filter::Within(Key::Aspects, aspects, format!("orientation:{shape}"))
                }
            }
        };
        self.at += 1;
        Ok(Clause::Photo(filter, self.span_from(start)))
    }

    fn related(&mut self, depth: usize) -> Parsed<Clause> {
        self.skip_fillers();
        let (start, known) = (self.at, self.unknown.len());
        let subject = self.described(depth)?;
        while self.accept_closer() {}
        let (after, is_denied) = (self.at, self.accept(&["not"]));
        let Some((relation, length)) = self.sees_relation().filter(|_| self.sees_noun().is_none()) else {
            self.at = after;
            return Ok(subject);
        };
        let is_vague = relation.is_none() || self.peek(0).is_any(&["on"]);
        self.at += length;
        let object = self.related(depth + 1)?;
        let is_phrase = |clause: &Clause| matches!(clause, Clause::Phrase(_));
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
        let (start, is_quoted) = (self.at, self.peek(0).kind == Kind::Quoted);
        let known =
            |own: &Self| own.sees_noun().max(own.longest(|name| own.edition.adjective(name)).map(|value| value.1));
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
        let is_misplaced = self.peek(0).kind == Kind::Word && is_keyword(self.peek(0).text) && self.at == start;
        if idiom.is_none()
            && (self.at > start && self.ends_phrase()
                || is_misplaced
                || matches!(self.peek(0).kind, Kind::Symbol | Kind::End))
        {
            (self.names_end, self.at) = (self.at, start);
            return Ok(None);
        }
        let mut error = self.unknown();
        self.at += idiom.unwrap_or(1);
        while idiom.is_none() && !is_quoted && !self.ends_phrase() {
            self.at += 1;
        }
        let text = if is_quoted { self.tokens[start].text } else { &self.text[self.span_from(start)] };
        if let Some(denial) = self.edition.denial(text) {
            (error.span, error.suggestion) = (self.span_from(start), Some(denial));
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
        }
        let mut features = Vec::new();
        let head = loop {
            let (start, noun) = (self.at, self.longest(|name| self.edition.noun(name)));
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
                break Some(Clause::Named { clause, typed: typed.to_owned(), gain: self.edition.gain(typed) });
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
        error.respelt().is_some_and(|text| parse(&text, edition).is_ok_and(|(_, left)| left.len() < unknown))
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
