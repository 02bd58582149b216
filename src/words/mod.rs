//! Words as a source of graded facts: how much a photo, and each part of it, looks like a phrase.
//!
//! A photo's [`Description`] depends on no phrase, and is stored. A [`Phrase`] is a class for the reasoner, and a
//! [`Verdict`] says who is in it. Nothing here depends on the other photos of a library.

mod description;
mod phrase;
mod shipped;
mod sight;
mod subjects;
mod zones;

pub use description::{Description, Part, Shares, Verdict, assert_verdicts};
pub use phrase::{NAMESPACE, Phrase, spoken};
pub use shipped::{background, freeze, of_vocabulary, shipped, vocabulary};
pub use sight::{MARGIN_STEP, Meaning, Sight};
pub use subjects::{shipped_subjects, sure_subjects};
pub use zones::Zone;
