//! The photos among files and folders.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use super::format::{Claim, Format};
use super::{Error, Fault};
use crate::ledger::Exports;

/// Folders that Windows hides, and Synology's thumbnails.
const SYSTEM_FOLDERS: [&str; 3] = ["$RECYCLE.BIN", "System Volume Information", "@eaDir"];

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

/// Collects [`walk`]. A path that two inputs lead to is listed once.
pub fn originals(inputs: &[PathBuf]) -> Found {
    collect(walk(inputs))
}

/// [`originals`], and ontopic's own exports too, which may be a dataset's masks.
pub fn find(inputs: &[PathBuf]) -> Found {
    collect(pictures(inputs))
}

fn collect(entries: impl Iterator<Item = Entry>) -> Found {
    let (mut found, mut seen) = (Found::default(), HashSet::new());
    for entry in entries {
        match entry {
            Entry::Photo(photo) => found.photos.extend(seen.insert(photo.path.clone()).then_some(photo)),
            Entry::Raw(path) => found.raw += usize::from(seen.insert(path)),
            Entry::Error(error) => found.errors.push(error),
        }
    }
    found
}

/// The photos in `inputs` and their subfolders, lazily, each folder sorted by name.
///
/// A file that is an input itself is taken for a photo, unless it is RAW. In folders, hidden entries, symlink loops,
/// ontopic's own exports and other kinds of file are passed over. A photo costs one `stat`, and only a file whose
/// extension says nothing is opened, so a broken photo is still found, and decoding then names it.
pub fn walk(inputs: &[PathBuf]) -> impl Iterator<Item = Entry> + Send + '_ {
    let (mut exports, named) = (Exports::default(), inputs.iter().collect::<HashSet<_>>());
    pictures(inputs).filter(move |entry| match entry {
        Entry::Photo(photo) => named.contains(&photo.path) || !exports.contains(&photo.path),
        _ => true,
    })
}

fn pictures(inputs: &[PathBuf]) -> impl Iterator<Item = Entry> + Send + '_ {
    inputs.iter().flat_map(|input| {
        let entries = WalkDir::new(input).follow_links(true).sort_by_file_name().into_iter();
        entries.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())).filter_map(move |entry| {
            entry.and_then(|entry| examine(input, entry)).unwrap_or_else(|error| unreadable(input, error))
        })
    })
}

/// Whether a walk passes over this file or folder.
pub fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".") || SYSTEM_FOLDERS.iter().any(|folder| name == *folder)
}

fn examine(input: &Path, entry: DirEntry) -> Result<Option<Entry>, walkdir::Error> {
    let is_input = entry.depth() == 0;
    if entry.file_type().is_dir() || !(is_input || entry.file_type().is_file()) {
        return Ok(None);
    }
    match Claim::of(entry.path()) {
        Claim::Raw => return Ok(Some(Entry::Raw(entry.into_path()))),
        Claim::Photo => {}
        _ if is_input => {}
        Claim::Nothing if starts_like_a_photo(entry.path()) => {}
        _ => return Ok(None),
    }
    let metadata = entry.metadata()?;
    let below = entry.path().strip_prefix(input).ok().filter(|_| !is_input);
    let relative = below.unwrap_or(entry.file_name().as_ref()).to_owned();
    let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
    Ok(Some(Entry::Photo(FoundPhoto { path: entry.into_path(), relative, size: metadata.len(), modified })))
}

fn starts_like_a_photo(path: &Path) -> bool {
    let mut head = Vec::with_capacity(Format::HEAD);
    let read = File::open(path).and_then(|file| file.take(Format::HEAD as u64).read_to_end(&mut head));
    read.is_ok() && Format::of_content(&head).is_some()
}

fn unreadable(input: &Path, error: walkdir::Error) -> Option<Entry> {
    let (path, is_input) = (error.path().unwrap_or(input).to_owned(), error.depth() == 0);
    // A link to an ancestor has no error of the system's.
    let error = error.into_io_error()?;
    let is_circular_link = !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied)
        && path.is_symlink()
        && fs::metadata(&path).is_err();
    let matters = is_input || !(is_circular_link || is_hidden(&path) || Claim::of(&path) == Claim::Other);
    matters.then(|| Entry::Error(Fault::Io(error).at(&path)))
}
