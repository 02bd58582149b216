//! What each file says of itself, as columns: its path, date, rating, keywords and caption.
//!
//! A column of texts has each distinct one once, with its files as little-endian 32-bit numbers.

use std::collections::BTreeMap;
use std::path::PathBuf;

use unicode_normalization::UnicodeNormalization;

use super::block::{Block, Key};
use super::columns::Made;
use super::files::metadata_in;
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

/// The files of a column of texts that have some words: as a whole keyword, or else in a row.
pub fn matching(column: &[u8], field: Field, words: &str) -> Option<Vec<u32>> {
    let (forms, spaced): (Vec<String>, _) = (label_forms(words).collect(), spaced(words));
    // From Thai on, scripts may put no spaces between words.
    let wanted = if spaced.chars().any(|letter| letter >= '\u{E00}') { spaced.trim() } else { &spaced };
    let fits = |text: &str| match field {
        Field::Keyword => forms.iter().any(|form| form == text),
        Field::Caption | Field::Folder => text.contains(wanted),
    };
    let texts: Vec<(&str, &[u8])> = postcard::from_bytes(column).ok()?;
    let files = texts.into_iter().filter(|(text, _)| fits(text)).flat_map(|(_, files)| files.as_chunks().0);
    Some(files.map(|&file| u32::from_le_bytes(file)).collect())
}

/// One file of a block.
pub struct Noted {
    /// The node of its photo.
    pub photo: u32,
    pub path: PathBuf,
    pub metadata: Metadata,
}

impl Tables<'_> {
    /// The files of the photos of a block, by photo and then by path.
    pub(super) fn noted_files(&self, photos: impl IntoIterator<Item = PhotoId>) -> Sql<Vec<Noted>> {
        let mut files = Vec::new();
        for (node, photo) in (0..).zip(photos) {
            let read = |row: &rusqlite::Row| {
                let metadata = Metadata { taken: row.get(2)?, ..metadata_in(row, 1)?.unwrap_or_default() };
                Ok(Noted { photo: node, path: paths::of_row(row)?, metadata })
            };
            files.extend(self.rows(
                "SELECT path, metadata, taken FROM files WHERE photo = ? ORDER BY path",
                [photo],
                read,
            )?);
        }
        Ok(files)
    }
}

/// The day of a time, as the number `YYYYMMDD`.
pub fn day_of(taken: &str) -> Option<u32> {
    taken.get(..10)?.replace('-', "").parse().ok()
}

/// The columns of a block's files.
pub fn columns(files: &[Noted]) -> Made {
    let mut texts = BTreeMap::<Field, BTreeMap<String, Vec<u8>>>::new();
    let mut numbers = Block::default();
    for (file, Noted { photo, path, metadata }) in (0u32..).zip(files) {
        numbers.push(Key::Files, [*photo]);
        numbers.push(Key::Ratings, [file, (metadata.rating.unwrap_or(0) + 1) as u32]);
        if let Some(day) = metadata.taken.as_deref().and_then(day_of) {
            numbers.push(Key::Days, [file, day]);
        }
        let keywords = metadata.keywords.iter().map(|keyword| (Field::Keyword, label_key(keyword)));
        let caption = metadata.caption.as_ref().map(|caption| (Field::Caption, spaced(caption)));
        let folder = path.parent().map(|folder| (Field::Folder, spaced(&folder.to_string_lossy())));
        for (field, text) in keywords.chain(caption).chain(folder) {
            texts.entry(field).or_default().entry(text).or_default().extend(file.to_le_bytes());
        }
    }
    let stored = |(field, texts)| {
        (Key::Noted(field, String::new()).to_string(), postcard::to_stdvec(&texts).expect("our types serialise"))
    };
    let paths = (paths::COLUMN.to_owned(), paths::column(files.iter().map(|file| file.path.as_path())));
    texts.into_iter().map(stored).chain(numbers.encoded()).chain([paths]).collect()
}

impl Library {
    /// What a photo's first file and its sidecars said when they were last indexed.
    pub fn metadata(&self, photo: PhotoId) -> Result<Metadata> {
        let files = self.read(|tables| tables.noted_files([photo]))?;
        Ok(files.into_iter().next().map(|file| file.metadata).unwrap_or_default())
    }
}
