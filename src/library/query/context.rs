//! What a library knows that bears on the meaning of a query.

use crate::library::Edition;
use crate::library::storage::field::Field;

/// A query that the user has named.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct SavedSearch {
    /// Its name.
    pub name: String,
    /// Its text.
    pub query: String,
    /// The version of the query language in which it was written, and by which it keeps its meaning.
    pub grammar: u32,
}

/// What a library knows that bears on a query's meaning.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The saved searches, oldest first.
    pub saved: &'a [SavedSearch],
    /// How many of them the query may name. The others, and their scenes, were saved after it.
    pub known: usize,
    /// Whether any file has some words in one of some fields.
    pub is_in_metadata: &'a dyn Fn(&[Field], &str) -> bool,
}

impl Context<'_> {
    /// That of no library.
    pub const NONE: Context<'static> = Context { saved: &[], known: 0, is_in_metadata: &|_, _| false };
}

impl SavedSearch {
    /// The version of the query language in which searches are saved now.
    pub const GRAMMAR: u32 = 2;

    /// Whether the ontology has it as a scene too.
    pub fn is_scene(&self, edition: &Edition) -> bool {
        edition.domain().find(&self.name).is_some_and(|concept| edition.domain().concept(concept).is_saved_scene())
    }
}
