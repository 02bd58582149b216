//! The phrases whose vectors are built into the binary, so that they need no model: the background words, the
//! shipped vocabulary and the shipped subjects. `training/` makes the file.

use std::sync::{LazyLock, OnceLock};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Phrase, TextEmbedding, shipped_subjects};
use crate::vit::TextTower;

#[derive(Serialize, Deserialize)]
struct Entry<'a> {
    text: &'a str,
    is_background: bool,
    is_vocabulary: bool,
    /// Little-endian.
    vector: &'a [u8],
    #[serde(skip)]
    text_embedding: OnceLock<TextEmbedding>,
}

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    postcard::from_bytes(include_bytes!("../../tbox/words.vectors")).expect("it has the current format")
});

impl Entry<'_> {
    fn text_embedding(&self) -> &TextEmbedding {
        self.text_embedding.get_or_init(|| {
            TextEmbedding(self.vector.as_chunks().0.iter().map(|&value| i16::from_le_bytes(value)).collect())
        })
    }
}

/// The vector of a phrase, if it is built in.
pub fn shipped(text: &str) -> Option<&'static TextEmbedding> {
    ENTRIES.iter().find(|entry| entry.text == text).map(Entry::text_embedding)
}

/// The words that a phrase competes with: a little of everything that photos show.
pub fn background() -> impl Iterator<Item = &'static TextEmbedding> {
    ENTRIES.iter().filter(|entry| entry.is_background).map(Entry::text_embedding)
}

/// The names and synonyms of the shipped knowledge base that gain from their looks.
pub fn vocabulary() -> impl Iterator<Item = (&'static str, &'static TextEmbedding)> {
    ENTRIES.iter().filter(|entry| entry.is_vocabulary).map(|entry| (entry.text, entry.text_embedding()))
}

/// The word of [`vocabulary`] that was typed, in the singular or the plural.
pub fn of_vocabulary(typed: &str) -> Option<Phrase> {
    let find = |form: String| {
        ENTRIES
            .iter()
            .find(|entry| entry.is_vocabulary && entry.text.chars().filter(|&letter| letter != ' ').eq(form.chars()))
    };
    crate::dataset::label_forms(typed).find_map(find).map(|entry| Phrase { is_name: true, ..Phrase::new(entry.text) })
}

/// The file's content.
pub fn freeze(background: &[String], vocabulary: &[String], tower: &TextTower) -> Vec<u8> {
    let subjects: Vec<String> = shipped_subjects().map(|keyword| Phrase::new(keyword).text).collect();
    let texts: std::collections::BTreeSet<&String> = background.iter().chain(vocabulary).chain(&subjects).collect();
    let bytes =
        |text: &&String| TextEmbedding::of(&tower.embed(text)).0.into_iter().flat_map(i16::to_le_bytes).collect();
    let vectors: Vec<Vec<u8>> = texts.par_iter().map(bytes).collect();
    let entries = texts.iter().zip(&vectors).map(|(&text, vector)| Entry {
        text,
        is_background: background.contains(text),
        is_vocabulary: vocabulary.contains(text),
        vector,
        text_embedding: OnceLock::new(),
    });
    postcard::to_stdvec(&entries.collect::<Vec<_>>()).expect("our types serialise")
}
