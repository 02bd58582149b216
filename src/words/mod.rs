//! Words as a source of graded facts: how much a photo, and each part of it, looks like a phrase.
//!
//! A photo's [`Description`] depends on no phrase, and is stored. A [`Phrase`] is a class for the reasoner, and a
//! [`PhraseMatch`] says who is in it. Nothing here depends on the other photos of a library.

mod description;
mod embeddings;
mod phrase;
mod shipped;
mod subjects;
mod zones;

pub use description::{Description, Part, PhraseMatch, Shares, assert_phrase_matches};
pub use embeddings::{ImageEmbedding, MARGIN_STEP, TextEmbedding};
pub use phrase::{NAMESPACE, Phrase, spoken};
pub use shipped::{background, freeze, of_vocabulary, shipped, vocabulary};
pub use subjects::{shipped_subjects, sure_subjects};
pub use zones::Zone;
