//! The terms of a query that ask what a file says of itself: `rating >= 4`, `5 stars`, `place:Skagen`.

use std::path::{MAIN_SEPARATOR, Path};

use super::clause::{Clause, Filter};
use super::cursor::{Parsed, Parser};
use super::measures::{self, COMPARISONS};
use super::tokens::{FIELDS, Kind};
use crate::library::storage::block::Key;
use crate::library::storage::field::Field;
use crate::library::storage::paths;

const STARS: &[&str] = &["stars", "star"];
/// What ends "4 stars or more", with its sign.
const OPEN_ENDS: [(&[&str], &str); 2] =
    [(&["more", "better", "higher", "up"], ">="), (&["less", "fewer", "lower"], "<=")];

impl Parser<'_> {
    pub fn sees_field(&self) -> bool {
        let is_compared = self.peek(1).is_any(&COMPARISONS) || self.peek(1).is_any(&["="]);
        self.peek(0).is_any(&FIELDS)
            || self.peek(0).is_any(&["rating"]) && is_compared && !self.peek(3).is_any(&["%"])
            || self.sees_stars().is_some()
    }

    /// "5 stars", "at least 4 stars", "4+ stars" or "5-star": the sign, the stars, and the number of words.
    fn sees_stars(&self) -> Option<(&'static str, i8, usize)> {
        let (mut sign, before) = self.sees_comparison().unwrap_or(("=", 0));
        let word = self.peek(before).word().to_ascii_lowercase();
        let (number, mut length) = match word.strip_suffix("-star") {
            Some(number) => (number, before + 1),
            None => (word.as_str(), self.peek(before + 1).is_any(STARS).then_some(before + 2)?),
        };
        if number.ends_with('+') {
            sign = ">=";
        } else if self.peek(length).is_any(&["or", "and"]) {
            let open_end = OPEN_ENDS.iter().find(|(words, _)| self.peek(length + 1).is_any(words));
            (sign, length) = open_end.map_or((sign, length), |(_, sign)| (sign, length + 2));
        }
        let stars = measures::count(number.trim_end_matches('+')).filter(|stars| *stars <= 5)?;
        Some((sign, stars as i8, length))
    }

    pub fn field(&mut self) -> Parsed<Clause> {
        let start = self.at;
        let filter = if let Some((sign, stars, length)) = self.sees_stars() {
            self.at += length - 1;
            self.rated(sign, Some(stars))?
        } else {
            let name = self.peek(0).text.trim_end_matches(':').to_ascii_lowercase();
            self.at += 1;
            if name == "rating" { self.rating()? } else { self.in_metadata(&name)? }
        };
        self.at += 1;
        Ok(Clause::Photo(filter, self.span_from(start)))
    }

    fn rating(&mut self) -> Parsed<Filter> {
        let sign = Some(self.peek(0).text).filter(|_| self.accept(&COMPARISONS) || self.accept(&["="])).unwrap_or("=");
        let factor = if self.accept(&["-", "−"]) { -1 } else { 1 };
        self.rated(sign, self.peek(0).text.parse().ok().map(|stars: i8| factor * stars))
    }

    fn rated(&self, sign: &str, stars: Option<i8>) -> Parsed<Filter> {
        let rated = stars.and_then(|stars| Some((measures::ratings(sign, stars)?, stars)));
        let (range, stars) = rated.ok_or_else(|| self.fail("expected 0 to 5 stars, or -1 for rejected"))?;
        Ok(Filter::Within(Key::Ratings, range, format!("rating {sign} {stars}")))
    }

    /// The condition that the token here puts on a field of text, or on the orientation.
    fn in_metadata(&self, name: &str) -> Parsed<Filter> {
        let text = self.peek(0).text;
        if matches!(self.peek(0).kind, Kind::Symbol | Kind::End) || text.trim().is_empty() {
            return Err(self.fail("expected a word, or several in quotes"));
        }
        let field = match name {
            "keyword" => Field::Keyword,
            "caption" => Field::Caption,
            "folder" if text.contains(['/', MAIN_SEPARATOR]) => {
                return Ok(Filter::Metadata(Field::Path, folder_path(text)));
            }
            "folder" => Field::Folder,
            "place" => Field::Place,
            "person" => Field::Person,
            "camera" => Field::Camera,
            "lens" => Field::Lens,
            "label" => Field::Label,
            "name" => Field::Name,
            _ => {
                let shape = text.to_ascii_lowercase();
                let aspects = measures::aspects(&shape)
                    .ok_or_else(|| self.fail("expected landscape, portrait, square or panorama"))?;
                return Ok(Filter::Within(Key::Aspects, aspects, format!("orientation:{shape}")));
            }
        };
        Ok(Filter::Metadata(field, text.to_owned()))
    }
}

/// A folder as the library spells it. A relative path that starts with neither `.` nor `~` may lie anywhere.
fn folder_path(typed: &str) -> String {
    let path = Path::new(typed);
    let path = match path.strip_prefix("~").ok().zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => path.to_owned(),
    };
    let is_anchored = path.is_absolute() || path.starts_with(".") || path.starts_with("..");
    let path = if is_anchored { paths::resolved(&path) } else { path };
    path.to_string_lossy().into_owned()
}
