//! Dates as people say them: `after 2024-06`, `2021`, `in July`, `December 25`, `last summer`.

use std::ops::Range;
use std::time::{SystemTime, UNIX_EPOCH};

use chrono::{DateTime, Datelike};

use super::clause::{Clause, Filter};
use super::cursor::{Parsed, Parser};
use super::english::{MONTHS, PICTURES};
use super::measures::{self, DATE_WORDS};
use crate::library::storage::block::Key;
use crate::library::storage::field::Field;

/// With their numbers in [`Key::Seasons`].
const SEASONS: [(&str, u32); 5] = [("winter", 0), ("spring", 1), ("summer", 2), ("autumn", 3), ("fall", 3)];
/// A bare number is a year within these.
const YEARS: Range<u32> = 1900..2100;
/// The most words of a date, as in "on December 25, 2020", and one after them.
const LONGEST_DATE: usize = 6;
/// A day is the number YYYYMMDD, in which a year and a month count for this much.
const YEAR: u32 = 10_000;
const MONTH: u32 = 100;
const WRONG_DATE: &str = "expected a date such as 2024, 2024-06 or 2024-06-30";

/// A date as it was said.
enum DateExpression {
    /// A year, month or day, as `2024`, `2024-06` or `2024-06-30`.
    Whole(String),
    /// A month, or one of its days, in any year.
    Yearly {
        month: u32,
        day: Option<u32>,
    },
    Season {
        season: u32,
        year: Option<u32>,
    },
    /// "Last" or "this" season, month or year: the days that it can lie in.
    Recent {
        season: Option<u32>,
        days: Range<u32>,
    },
}

/// Months are counted from the year 0 here.
fn present_month() -> u32 {
    let seconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let today = DateTime::from_timestamp(seconds as i64, 0).unwrap_or_default();
    12 * today.year() as u32 + today.month0()
}

fn days_of(months: Range<u32>) -> Range<u32> {
    let start = |month: u32| month / 12 * YEAR + (month % 12 + 1) * MONTH;
    start(months.start)..start(months.end)
}

/// If only one end of a span has a year, the other lies within a year of it: "from November to February 2015".
fn share_year(first: &mut Filter, last: &mut Filter) {
    let new_year = |day: u32| day / YEAR * YEAR;
    match (&*first, &*last) {
        (Filter::Within(Key::DaysOfYear, from, _), Filter::Within(Key::Days, to, _)) => {
            let start = new_year(to.end - 1) + from.start;
            let start = if start < to.end { start } else { start - YEAR };
            *first = Filter::Within(Key::Days, start..u32::MAX, format!("since {}", written(start)));
        }
        (Filter::Within(Key::Days, from, _), Filter::Within(Key::DaysOfYear, to, _)) => {
            let end = new_year(from.start) + to.end;
            let end = if end > from.start { end } else { end + YEAR };
            *last = Filter::Within(Key::Days, 0..end, format!("until {}", written(end - 1)));
        }
        _ => {}
    }
}

/// A day as `2024-06-30`, or the bound of a month as `2024-06`.
fn written(day: u32) -> String {
    let month = format!("{}-{:02}", day / YEAR, day % YEAR / MONTH);
    match day % MONTH {
        day @ 1..=31 => format!("{month}-{day:02}"),
        _ => month,
    }
}

impl Parser<'_> {
    /// Whether a date begins here.
    pub fn sees_date(&self) -> bool {
        self.said_date().is_some()
    }

    /// The date that begins here, and its number of words, with the one that leads to it.
    fn said_date(&self) -> Option<(DateExpression, usize)> {
        // The places of the next words, but for those that a date can do without.
        let is_idle = |ahead: &usize| *ahead > 0 && self.peek(*ahead).is_any(&["the", "of"]);
        let places: Vec<usize> = (0..2 * LONGEST_DATE).filter(|ahead| !is_idle(ahead)).collect();
        let lead = usize::from(self.has_date_lead());
        let token = |at: usize| self.peek(places.get(lead + at).copied().unwrap_or(self.tokens.len()));
        let number = |at: usize| {
            let digits = token(at).text.trim_end_matches(|letter| "stndrh.".contains(letter));
            digits.parse::<u32>().ok().filter(|_| token(at).is_word() && !token(at + 1).is_any(&["%"]))
        };
        let year = |at| number(at).filter(|year| YEARS.contains(year));
        let day = |at| number(at).filter(|day| (1..=31).contains(day));
        let month = |at: usize| {
            let is_beside_number = number(at + 1).is_some() || at > 0;
            let is_it =
                |month: &&str| token(at).is_any(&[month]) || is_beside_number && token(at).is_any(&[&month[..3]]);
            MONTHS.iter().position(is_it).map(|month| month as u32 + 1)
        };
        let season = |at| SEASONS.iter().find(|(name, _)| token(at).is_any(&[name])).map(|&(_, season)| season);

        let (said, length) = if token(0).is_any(&["last", "this"]) {
            let back = u32::from(token(0).is_any(&["last"]));
            let now = present_month();
            let months = if season(1).is_some() {
                // Seasons start in December. The year up to the start or the end of the present one has each once.
                let end = (now + 1) / 3 * 3 - 1 + 3 * (1 - back);
                end - 12..end
            } else if token(1).is_any(&["year"]) {
                12 * (now / 12 - back)..12 * (now / 12 - back + 1)
            } else if token(1).is_any(&["month"]) {
                now - back..now - back + 1
            } else {
                return None;
            };
            (DateExpression::Recent { season: season(1), days: days_of(months) }, 2)
        } else if let Some(season) = season(0) {
            // By itself, or before a noun, "winter" is what a photo looks like.
            let is_last = !token(1).is_word() || token(1).is_any(&["and", "or", "with", "without", "but", "in"]);
            (year(1).is_some() || lead == 1 && is_last).then_some(())?;
            (DateExpression::Season { season, year: year(1) }, 1 + usize::from(year(1).is_some()))
        } else if let Some(month) = month(0).or(day(0).and(month(1))) {
            let day = day(0).or(day(1));
            let mut length = 1 + usize::from(day.is_some());
            length += usize::from(token(length).is_any(&[","]) && year(length + 1).is_some());
            let is_verb = lead == 0 && day.is_none() && year(length).is_none() && token(0).is_any(&["may", "march"]);
            let is_person = || {
                let has_surname = token(1).is_word() && token(1).text.starts_with(char::is_uppercase);
                has_surname && (self.context.is_in_metadata)(&[Field::Person], &self.text[token(0).start..token(1).end])
            };
            match (year(length), day) {
                _ if is_verb || is_person() => return None,
                (Some(year), Some(day)) => (DateExpression::Whole(format!("{year}-{month:02}-{day:02}")), length + 1),
                (Some(year), None) => (DateExpression::Whole(format!("{year}-{month:02}")), length + 1),
                (None, day) => (DateExpression::Yearly { month, day }, length),
            }
        } else {
            let text = token(0).text;
            let is_led = lead == 1 && text.starts_with(|first: char| first.is_ascii_digit());
            let has_year = text.get(..4).and_then(|year| year.parse().ok()).is_some_and(|year| YEARS.contains(&year));
            let is_bare = token(0).is_word() && has_year && measures::days("in", text).is_some();
            (is_led || is_bare).then(|| (DateExpression::Whole(text.to_owned()), 1))?
        };
        Some((said, places[lead + length - 1] + 1))
    }

    fn has_date_lead(&self) -> bool {
        self.peek(0).is_any(&DATE_WORDS) || self.peek(0).is_any(&["between"])
    }

    /// Reads the date that begins here, or the span from it to another.
    pub fn date(&mut self) -> Parsed<Clause> {
        let start = self.at;
        let length = self.said_date().map_or(0, |(_, length)| length);
        let links: &[&str] = if self.peek(0).is_any(&["between"]) { &["and"] } else { &["to", "through", "-", "–"] };
        let is_span =
            self.peek(length).is_any(links) && self.ahead(length + 1, |next| next.sees_date() && !next.has_date_lead());
        if !is_span {
            return Ok(Clause::Photo(self.period(None)?, self.span_from(start)));
        }
        let mut first = self.period(Some("since"))?;
        self.at += 1;
        let mut last = self.period(Some("until"))?;
        share_year(&mut first, &mut last);
        let filter = match (&first, &last) {
            // "From November to February".
            (Filter::Within(Key::DaysOfYear, from, _), Filter::Within(_, to, _)) if to.end <= from.start => Filter::Or,
            _ => Filter::And,
        };
        Ok(Clause::Photo(filter(vec![first, last]), self.span_from(start)))
    }

    /// Reads one date. `end` is the word that takes the place of its own, if it is an end of a span.
    fn period(&mut self, end: Option<&str>) -> Parsed<Filter> {
        let start = self.at;
        let (said, length) = self.said_date().ok_or_else(|| self.fail(WRONG_DATE))?;
        let has_lead = self.has_date_lead();
        let lead = self.peek(0).word().to_ascii_lowercase();
        // "Photos from 2023" were taken in that year, unless an end is named.
        let follows_pictures = start > 0 && self.tokens[start - 1].is_any(PICTURES);
        let is_period = lead == "from"
            && (follows_pictures || !matches!(said, DateExpression::Whole(_)))
            && !self.peek(length).is_any(&["until"]);
        let word = end.unwrap_or(if has_lead && !is_period { &lead } else { "in" });
        let typed = &self.text[self.peek(usize::from(has_lead)).start..self.peek(length - 1).end];
        let written = format!("{word} {typed}");
        let within = |key, range| Filter::Within(key, range, written.clone());
        self.at += length - 1;
        let filter = match said {
            DateExpression::Whole(date) => {
                let days = measures::days(word, &date).ok_or_else(|| self.fail(WRONG_DATE))?;
                let dated = Filter::Within(Key::Days, days, format!("{word} {date}"));
                if has_lead || end.is_some() {
                    dated
                } else {
                    Filter::Or(vec![dated, Filter::Metadata(Field::Keyword, typed.to_owned())])
                }
            }
            DateExpression::Yearly { month, day } => {
                let first = MONTH * month + day.unwrap_or(0);
                within(Key::DaysOfYear, measures::around(word, first..first + if day.is_some() { 1 } else { MONTH }))
            }
            DateExpression::Recent { season: None, days } => within(Key::Days, measures::around(word, days)),
            _ if !["in", "during", "on"].contains(&word) => return Err(self.fail(WRONG_DATE)),
            DateExpression::Recent { season: Some(season), days } => Filter::And(vec![
                within(Key::Seasons, season..season + 1),
                Filter::Within(Key::Days, days, "within a year".into()),
            ]),
            DateExpression::Season { season, year: Some(year) } => {
                let days = days_of(12 * year..12 * (year + 1));
                Filter::And(vec![
                    within(Key::Seasons, season..season + 1),
                    Filter::Within(Key::Days, days, format!("in {year}")),
                ])
            }
            DateExpression::Season { season, year: None } => {
                // A photo without a date may still look it.
                let undated = Filter::Not(Box::new(Filter::Within(Key::Days, 0..u32::MAX, "on a known day".into())));
                let resembling = self
                    .edition
                    .has_words()
                    .then(|| Clause::Phrase(crate::words::Phrase::new(typed.trim_start_matches("the "))).of_photo());
                let by_appearance = resembling.map(|resembling| Filter::And(vec![undated, resembling]));
                super::clause::joined(
                    [within(Key::Seasons, season..season + 1)].into_iter().chain(by_appearance).collect(),
                    Filter::Or,
                )
            }
        };
        self.at += 1;
        Ok(filter)
    }
}
