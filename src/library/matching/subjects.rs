//! The concepts and short phrases that a query wants a photo to show.

use super::plan::Plan;
use crate::knowledge::{ConceptId, Domain};
use crate::library::storage::block::Key;
use crate::words::Phrase;

/// A phrase of more words is a sentence, and no keyword.
const MOST_WORDS: usize = 3;
/// The same for the letters of scripts that put no spaces between words.
const MOST_UNSPACED_LETTERS: usize = 8;
/// Thai is the first of those scripts, and those of East Asia come after it.
const FIRST_UNSPACED: char = '\u{e00}';

/// Something that a query asks for.
pub enum Subject {
    Concept(ConceptId),
    Phrase(Phrase),
}

/// A subject, and the part of the query that asks for it.
pub struct QuerySubject {
    /// As in [`Reason::condition`](crate::library::Reason::condition).
    pub condition: String,
    pub subject: Subject,
}

/// What a plan asks for. Nothing that it negates or limits from above is among that.
pub fn all(plan: &Plan, domain: &Domain) -> Vec<QuerySubject> {
    match plan {
        Plan::And(parts) | Plan::Or(parts) => parts.iter().flat_map(|part| all(part, domain)).collect(),
        Plan::Tiers(tiers) => all(&tiers[0], domain),
        Plan::Explained { condition, plan, .. } => {
            let subject = |iri: &str| match Phrase::of_iri(iri) {
                Some(phrase) => is_short(&phrase.text).then_some(Subject::Phrase(phrase)),
                None => domain.by_iri(iri).map(Subject::Concept),
            };
            let things = wanted_classes(plan).into_iter().filter_map(subject);
            things.map(|subject| QuerySubject { condition: condition.clone(), subject }).collect()
        }
        _ => Vec::new(),
    }
}

fn wanted_classes(plan: &Plan) -> Vec<&str> {
    match plan {
        Plan::And(parts) | Plan::Or(parts) => parts.iter().flat_map(wanted_classes).collect(),
        Plan::OfPhoto(plan) | Plan::Stored(_, plan) => wanted_classes(plan),
        Plan::Linked { number, filler, .. } if !number.contains(&0) => wanted_classes(filler),
        Plan::Cover { regions, range, .. } if range.start > 0.0 => wanted_classes(regions),
        Plan::Listed(keys) => keys
            .iter()
            .filter_map(|key| if let Key::Photos(class) = key { Some(class.as_str()) } else { None })
            .collect(),
        _ => Vec::new(),
    }
}

fn is_short(text: &str) -> bool {
    let is_compact =
        |word: &str| word.chars().filter(|&letter| letter >= FIRST_UNSPACED).count() <= MOST_UNSPACED_LETTERS;
    text.split(' ').count() <= MOST_WORDS && text.split(' ').all(is_compact)
}
