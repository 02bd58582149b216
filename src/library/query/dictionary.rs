//! The word lists of other languages.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) meaning: String,
    /// Whether the word alone tells nothing of its language.
    pub(super) is_ambiguous: bool,
}

/// One language's words, in their folded form.
pub(super) type Dictionary = FxHashMap<String, Entry>;

/// The word lists, by language.
#[derive(Default)]
pub struct Languages(pub(super) BTreeMap<String, Dictionary>);
