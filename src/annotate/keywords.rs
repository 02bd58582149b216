//! What a library adds to the keywords of one labelled photo.

use rustc_hash::FxHashMap;

/// Why a keyword was written that is no sure label. A later export judges it on the same ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    /// It was asked for, and the photo's labels have it at some degree.
    Labels,
    /// The photo looks like its words.
    Words,
}

/// What the library knows of a photo's keywords, beyond its sure labels.
#[derive(Default)]
pub struct KeywordEvidence {
    /// Its subjects, and what a search asked for and found in it.
    pub keywords: Vec<(String, Ground)>,
    /// Whether it looks like a keyword, by the [`label_key`](crate::dataset::label_key) of each that could be judged.
    pub resembles: FxHashMap<String, bool>,
    /// The keywords of the concepts that it does not look like at all. `None` if that cannot be judged.
    pub unlike: Option<Vec<String>>,
}
