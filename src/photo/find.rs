//! The photos among files and folders.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use super::{Error, Fault};

const PHOTO: &[&str] =
    &["jpg", "jpeg", "jpe", "jfif", "png", "tif", "tiff", "webp", "bmp", "heic", "heif", "hif", "avif"];

/// A file that should be a photo. It has not been decoded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FoundPhoto {
    /// Its path, which starts with the input that led to it.
    pub path: PathBuf,
    /// Its path below that input folder, or its name if it was an input itself.
    pub relative: PathBuf,
    /// The file's length in bytes.
    pub size: u64,
    /// When the file last changed.
    pub modified: SystemTime,
}

/// What [`walk`] meets.
#[derive(Debug)]
pub enum Entry {
    /// A photo.
    Photo(FoundPhoto),
    /// A camera RAW file, which cannot be decoded.
    Raw(PathBuf),
    /// A file or folder that cannot be read.
    Error(Error),
}

/// All that [`find`] met.
#[derive(Debug, Default)]
pub struct Found {
    /// The photos, input by input, each folder sorted by name.
    pub photos: Vec<FoundPhoto>,
    /// The number of camera RAW files.
    pub raw: usize,
    /// Files and folders that cannot be read.
    pub errors: Vec<Error>,
}

/// Collects [`walk`].
pub fn find(inputs: &[PathBuf]) -> Found {
    let mut found = Found::default();
    for entry in walk(inputs) {
        match entry {
            Entry::Photo(photo) => found.photos.push(photo),
            Entry::Raw(_) => found.raw += 1,
            Entry::Error(error) => found.errors.push(error),
        }
    }
    found
}

/// The photos in `inputs` and their subfolders, lazily.
pub fn walk(inputs: &[PathBuf]) -> impl Iterator<Item = Entry> + Send + '_ {
    inputs.iter().flat_map(|input| {
        let visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let entries = WalkDir::new(input).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible);
        entries.filter_map(move |entry| match entry {
            Ok(entry) => examine(input, entry),
            Err(error) => {
                let path = error.path().unwrap_or(input).to_owned();
                error.into_io_error().map(|error| Entry::Error(Fault::Io(error).at(&path)))
            }
        })
    })
}

fn examine(input: &Path, entry: DirEntry) -> Option<Entry> {
    let path = entry.path();
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let sniff = || {
        let mut head = [0; 32];
        File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok() && image::guess_format(&head).is_ok()
    };
    if !entry.file_type().is_file() || !(entry.depth() == 0 || PHOTO.contains(&extension.as_str()) || sniff()) {
        return None;
    }
    let metadata = entry.metadata().ok()?;
    let relative = if entry.depth() == 0 { entry.file_name().into() } else { path.strip_prefix(input).ok()?.into() };
    let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
    Some(Entry::Photo(FoundPhoto { path: path.into(), relative, size: metadata.len(), modified }))
}
