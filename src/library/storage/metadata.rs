//! What each file says of itself, as columns: its path, date, rating, keywords, places and so on.
//!
//! A column of texts has each distinct one once, with its files as little-endian 32-bit numbers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::block::{Block, EncodedColumns, Key};
use super::field::Field;
use super::files::metadata_in;
use super::paths;
use super::store::{Sql, Tables};
use crate::dataset::{label_forms, label_key};
use crate::library::{Library, PhotoId, Result};
use crate::photo::Metadata;

/// A text in small letters and without accents.
pub fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut plain = String::new();
    for letter in text.nfkd().flat_map(char::to_lowercase) {
        match letter {
            '\u{300}'..='\u{36F}' => {}
            // Unicode does not take these apart.
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' | 'ð' => plain.push('d'),
            'ı' => plain.push('i'),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'ß' => plain.push_str("ss"),
            '’' => plain.push('\''),
            _ => plain.push(letter),
        }
    }
    plain.nfc().collect()
}

/// A text's folded words, each between spaces.
fn spaced(text: &str) -> String {
    let plain = folded(text);
    let words = plain.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |all, word| all + word + " ")
}

/// A spaced text in which numbers are words of their own, so that `RF24-70mm` has `24-70`.
fn numbers_apart(text: &str) -> String {
    let letters: Vec<char> = text.chars().collect();
    let is_one_word = |a: &char, b: &char| a.is_numeric() == b.is_numeric() || *a == ' ' || *b == ' ';
    letters.chunk_by(is_one_word).map(String::from_iter).collect::<Vec<_>>().join(" ")
}

/// A folder's path, with a slash after each name.
fn slashed(folder: &Path) -> String {
    folder
        .components()
        .map(|name| name.as_os_str().to_string_lossy().trim_end_matches('/').nfc().collect::<String>() + "/")
        .collect()
}

/// The files of a column of texts that have some words: as a whole keyword, as their folder, or else in a row.
pub fn matching(column: &[u8], field: Field, words: &str) -> Option<Vec<u32>> {
    let forms: Vec<String> = label_forms(&folded(words)).collect();
    let spaced = spaced(words);
    // From Thai on, scripts may put no spaces between words.
    let wanted = if spaced.chars().any(|letter| letter >= '\u{E00}') { spaced.trim() } else { &spaced };
    let folder = slashed(Path::new(words));
    let within_path = format!("/{folder}");
    let fits = |text: &str| match field {
        Field::Keyword => forms.iter().any(|form| form == text),
        Field::Path if Path::new(words).is_absolute() => text.starts_with(&folder),
        Field::Path => text.contains(&within_path),
        Field::Camera | Field::Lens => {
            !wanted.trim().is_empty() && numbers_apart(text).contains(&numbers_apart(wanted))
        }
        _ => !wanted.trim().is_empty() && text.contains(wanted),
    };
    let texts: Vec<(&str, &[u8])> = postcard::from_bytes(column).ok()?;
    let files = texts.into_iter().filter(|(text, _)| fits(text)).flat_map(|(_, files)| files.as_chunks().0);
    Some(files.map(|&file| u32::from_le_bytes(file)).collect())
}

/// One file of a block.
pub struct FileMetadata {
    /// The node of its photo.
    pub photo: u32,
    pub path: PathBuf,
    pub metadata: Metadata,
}

impl Tables<'_> {
    /// The files of the photos of a block, by photo and then by path.
    pub(crate) fn files_with_metadata(&self, photos: impl IntoIterator<Item = PhotoId>) -> Sql<Vec<FileMetadata>> {
        let mut files = Vec::new();
        for (node, photo) in (0..).zip(photos) {
            let read = |row: &rusqlite::Row| {
                let metadata = Metadata { taken: row.get(2)?, ..metadata_in(row, 1)?.unwrap_or_default() };
                Ok(FileMetadata { photo: node, path: paths::of_row(row)?, metadata })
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

/// A file's texts, as their columns have them.
fn texts_of(path: &Path, metadata: &Metadata) -> Vec<(Field, String)> {
    let Metadata { keywords, caption, places, people, camera, lens, label, .. } = metadata;
    let folder = path.parent().unwrap_or(path);
    let mut texts = vec![
        (Field::Folder, spaced(&folder.to_string_lossy())),
        (Field::Path, slashed(folder)),
        (Field::Name, spaced(&path.file_name().unwrap_or_default().to_string_lossy())),
    ];
    texts.extend(keywords.iter().map(|keyword| (Field::Keyword, label_key(&folded(keyword)))));
    for (field, all) in [
        (Field::InKeyword, &keywords[..]),
        (Field::Place, places),
        (Field::Person, people),
        (Field::Caption, caption.as_slice()),
        (Field::Camera, camera.as_slice()),
        (Field::Lens, lens.as_slice()),
        (Field::Label, label.as_slice()),
    ] {
        texts.extend(all.iter().map(|text| (field, spaced(text))));
    }
    texts
}

/// The columns of a block's files.
pub fn columns(files: &[FileMetadata]) -> EncodedColumns {
    let mut texts = BTreeMap::<Field, BTreeMap<String, Vec<u8>>>::new();
    let mut numbers = Block::default();
    for (file, FileMetadata { photo, path, metadata }) in (0u32..).zip(files) {
        numbers.push(Key::Files, [*photo]);
        numbers.push(Key::Ratings, [file, (metadata.rating.unwrap_or(0) + 1) as u32]);
        if let Some(day) = metadata.taken.as_deref().and_then(day_of) {
            numbers.push(Key::Days, [file, day]);
            numbers.push(Key::DaysOfYear, [file, day % 10_000]);
            let month = day / 100 % 100 + if metadata.latitude.is_some_and(|degrees| degrees < 0.0) { 6 } else { 0 };
            numbers.push(Key::Seasons, [file, month % 12 / 3]);
        }
        for (field, text) in texts_of(path, metadata) {
            texts.entry(field).or_default().entry(text).or_default().extend(file.to_le_bytes());
        }
    }
    let stored = |(field, texts)| {
        (Key::Metadata(field, String::new()).to_string(), postcard::to_stdvec(&texts).expect("our types serialise"))
    };
    let paths = (paths::COLUMN.to_owned(), paths::column(files.iter().map(|file| file.path.as_path())));
    texts.into_iter().map(stored).chain(numbers.encoded()).chain([paths]).collect()
}

impl Library {
    /// What a photo's first file and its sidecars said when they were last indexed.
    pub fn metadata(&self, photo: PhotoId) -> Result<Metadata> {
        let files = self.read(|tables| tables.files_with_metadata([photo]))?;
        Ok(files.into_iter().next().map(|file| file.metadata).unwrap_or_default())
    }
}
