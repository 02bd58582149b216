//! Phrases as OWL classes. The IRI holds the words, so any axiom or query that names one says all that is needed.

use std::fmt;

use horned_owl::visitor::immutable::{Walk, entity::IRIExtract};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use unicode_normalization::UnicodeNormalization;

use crate::logic::model::Expression;

/// The namespace of phrases.
pub const NAMESPACE: &str = "https://ontopic.example/phrase#";
/// What marks a name within that.
const NAME: &str = "name:";

/// The grade from which a phrase holds, unless an ontology says otherwise.
const USUAL_GRADE: f32 = 0.5;

/// The class of the photos and regions that look like some words, to some grade. It displays in quotes.
#[derive(Clone, Debug, PartialEq)]
pub struct Phrase {
    pub text: String,
    /// Between 0 and 1.
    pub least: f32,
    /// Whether it is a concept's name. Then it is said of photos alone, holds of those that show the concept too, and
    /// gives way to the user's corrections.
    pub is_name: bool,
}

impl Phrase {
    pub fn new(words: &str) -> Self {
        let text = words.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect::<String>().to_lowercase();
        Self { text, least: USUAL_GRADE, is_name: false }
    }

    pub fn iri(&self) -> String {
        let grade = if self.least == USUAL_GRADE { String::new() } else { format!("@{}", self.least) };
        let kind = if self.is_name { NAME } else { "" };
        format!("{NAMESPACE}{kind}{}{grade}", utf8_percent_encode(&self.text, NON_ALPHANUMERIC))
    }

    pub fn of_iri(iri: &str) -> Option<Self> {
        let local = iri.strip_prefix(NAMESPACE)?;
        let (is_name, local) = local.strip_prefix(NAME).map_or((false, local), |rest| (true, rest));
        let graded = local.split_once('@').and_then(|(text, least)| Some((text, least.parse().ok()?)));
        let (text, least) = graded.filter(|(_, least)| 0.0 < *least && *least < 1.0).unwrap_or((local, USUAL_GRADE));
        Some(Self { least, is_name, ..Self::new(&percent_decode_str(text).decode_utf8_lossy()) })
    }

    /// The phrases that an expression names.
    pub fn all_in(expression: &Expression) -> Vec<Self> {
        let mut walk = Walk::new(IRIExtract::default());
        walk.class_expression(expression);
        let iris: std::collections::BTreeSet<_> = walk.into_visit().into_set().into_iter().collect();
        iris.iter().filter_map(|iri| Self::of_iri(iri)).collect()
    }

    /// The margin from which it holds.
    pub fn least_margin(&self) -> f32 {
        (self.least / (1.0 - self.least)).ln()
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "“{}”", self.text)?;
        if self.least == USUAL_GRADE { Ok(()) } else { write!(out, ">={}", self.least) }
    }
}

/// `BeachScene` as "beach scene".
pub fn spoken(name: &str) -> String {
    let mut words = String::new();
    for (letter, before) in name.chars().zip([' '].into_iter().chain(name.chars())) {
        words.extend((letter.is_uppercase() && before.is_lowercase()).then_some(' '));
        words.extend(letter.to_lowercase());
    }
    words
}
