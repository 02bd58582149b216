//! The names of places and people in a query, which ask what a file says of itself and not how it looks.

use super::clause::{Filter, joined};
use super::cursor::Parser;
use super::english::{OR, PICTURES};
use crate::library::storage::field::Field;

/// Where such a name is looked for. Only the first two show that some words are one.
const FIELDS: [Field; 6] = [Field::Place, Field::Person, Field::InKeyword, Field::Caption, Field::Folder, Field::Name];
const LEADS: &[&str] = &["in", "at", "near", "from", "of", "on", "around"];

impl Parser<'_> {
    /// Reads a name, or several with `or` between them. It shows by a capital or by a word such as "in" before it, for
    /// a photo from Nice is not every nice photo.
    pub fn proper_names(&mut self) -> Option<Filter> {
        let before = self.tokens[..self.at].iter().rev().find(|token| !token.is_any(&["the"]));
        let is_led = before.is_some_and(|token| token.is_any(LEADS));
        let mut names = vec![self.proper_name(is_led)?];
        loop {
            let end = self.at;
            match (self.accept(OR) && self.sees_noun().is_none()).then(|| self.proper_name(is_led)).flatten() {
                Some(name) => names.push(name),
                None => {
                    self.at = end;
                    return Some(joined(names, Filter::Or));
                }
            }
        }
    }

    /// A name goes on to the end of a phrase, or else to a concept, as in "Norway mountains".
    fn proper_name(&mut self, is_led: bool) -> Option<Filter> {
        let has_capital = self.peek(0).text.starts_with(char::is_uppercase);
        if !self.peek(0).is_word() || !is_led && !has_capital {
            return None;
        }
        let length = (1..).find(|&length| self.ahead(length, Self::ends_phrase))?;
        let to_concept = (1..length).find(|&length| self.ahead(length, |next| next.sees_noun().is_some()));
        [Some(length), to_concept].into_iter().flatten().find_map(|length| {
            let text = &self.text[self.peek(0).start..self.peek(length - 1).end];
            let is_in_metadata = |fields: &[Field], text: &str| (self.context.is_in_metadata)(fields, text);
            let country = crate::photo::country_name(text);
            // A sentence starts with a capital anyway: "Nice photos".
            let is_adjective = self.at == 0 && self.peek(length).is_any(PICTURES) && country.is_none();
            let is_name = !is_adjective && is_in_metadata(&FIELDS[..2], country.unwrap_or(text))
                || is_led && (country.is_some() || has_capital && is_in_metadata(&FIELDS, text));
            let ways = FIELDS.map(|field| Filter::Metadata(field, text.to_owned()));
            let in_english =
                country.filter(|name| *name != text).map(|name| Filter::Metadata(Field::Place, name.into()));
            self.at += if is_name { length } else { 0 };
            is_name.then(|| Filter::Or(ways.into_iter().chain(in_english).collect()))
        })
    }
}
