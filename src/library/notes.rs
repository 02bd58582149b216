//! What photos' owners have said of them, as columns: ratings, keywords, captions and folders.
//!
//! A column of texts has each distinct one once, with its photos as little-endian 16-bit numbers.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

use super::block::{self, Key};
use super::columns::Made;
use super::store::{Sql, Tables};
use super::{Library, PhotoId, Result, paths};
use crate::dataset::{label_forms, label_key};
use crate::photo::Metadata;

/// Where an owner's words stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Field {
    Keyword,
    Caption,
    Folder,
}

/// A text's words in small letters, each between spaces.
fn spaced(text: &str) -> String {
    let plain: String = text.nfkc().flat_map(char::to_lowercase).collect();
    let words = plain.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |all, word| all + word + " ")
}

/// The photos of a column of texts that have some words: as a whole keyword, or else in a row.
pub fn matching(column: &[u8], field: Field, words: &str) -> Option<Vec<u32>> {
    let (forms, spaced): (Vec<String>, _) = (label_forms(words).collect(), spaced(words));
    // From Thai on, scripts may put no spaces between words.
    let wanted = if spaced.chars().any(|letter| letter >= '\u{E00}') { spaced.trim() } else { &spaced };
    let fits = |text: &str| match field {
        Field::Keyword => forms.iter().any(|form| form == text),
        Field::Caption | Field::Folder => text.contains(wanted),
    };
    let texts: Vec<(&str, &[u8])> = postcard::from_bytes(column).ok()?;
    let photos = texts.into_iter().filter(|(text, _)| fits(text)).flat_map(|(_, photos)| photos.as_chunks().0);
    Some(photos.map(|&photo| u16::from_le_bytes(photo).into()).collect())
}

fn metadata(row: &rusqlite::Row, column: usize) -> Sql<Metadata> {
    let text = row.get_ref(column)?.as_bytes_or_null()?;
    Ok(text.and_then(|text| serde_json::from_slice(text).ok()).unwrap_or_default())
}

impl Tables<'_> {
    /// The columns of a block with these photos. A photo has what any of its copies says, and their best rating.
    pub(super) fn note_columns(&self, photos: &[PhotoId]) -> Sql<Made> {
        let (mut texts, mut ratings) = (BTreeMap::<Field, BTreeMap<String, Vec<u8>>>::new(), Vec::new());
        for (node, photo) in (0u16..).zip(photos) {
            let read = |row: &rusqlite::Row| Ok((paths::of_row(row)?, metadata(row, 1)?));
            let files = self.rows("SELECT path, metadata FROM files WHERE photo = ?", [photo], read)?;
            let stars = files.iter().filter_map(|(_, said)| said.rating).max().unwrap_or(0);
            ratings.extend([node.into(), (stars + 1) as u32]);
            for (path, said) in files {
                let keywords = said.keywords.iter().map(|keyword| (Field::Keyword, label_key(keyword)));
                let caption = said.caption.map(|caption| (Field::Caption, spaced(&caption)));
                let folder = path.parent().map(|folder| (Field::Folder, spaced(&folder.to_string_lossy())));
                for (field, text) in keywords.chain(caption).chain(folder) {
                    texts.entry(field).or_default().entry(text).or_default().extend(node.to_le_bytes());
                }
            }
        }
        let stored = |(field, texts)| {
            (Key::Noted(field, String::new()).to_string(), postcard::to_stdvec(&texts).expect("our types serialise"))
        };
        Ok(texts.into_iter().map(stored).chain([(Key::Ratings.to_string(), block::encode(&ratings))]).collect())
    }
}

impl Library {
    /// What a photo's first file and its sidecars said when they were last indexed.
    pub fn metadata(&self, photo: PhotoId) -> Result<Metadata> {
        let sql = "SELECT metadata FROM files WHERE photo = ? ORDER BY path LIMIT 1";
        Ok(self.read(|tables| tables.row(sql, [photo], |row| metadata(row, 0)))?.unwrap_or_default())
    }
}
