//! The photos among files and folders.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use crate::companions::{Folder, change_time};
use crate::exclude::{Exclusions, has_dot, holds_copies, is_hidden};
use crate::format::{Claim, Format};
use crate::ledger::{self, Exports};
use crate::{Error, Fault};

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
    /// Its [`change_time`].
    pub changed: i64,
    /// The RAW file that the camera wrote with this JPEG or HEIC. The two are one photo.
    pub twin: Option<PathBuf>,
    /// Its [`sidecar_stamp`](crate::sidecar_stamp).
    pub sidecars: u64,
}

/// What [`walk`] meets.
#[derive(Debug)]
pub enum Entry {
    /// A photo.
    Photo(FoundPhoto),
    /// A picture in a format that is not read.
    Unread(PathBuf),
    /// A file or folder that cannot be read.
    Error(Error),
}

/// How many pictures were passed over, by format. It displays as `2 GIF, 1 PSD`.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Unread(pub BTreeMap<String, usize>);

impl Unread {
    /// Counts a file.
    pub fn add(&mut self, path: &Path) {
        *self.0.entry(path.extension().unwrap_or_default().to_string_lossy().to_uppercase()).or_default() += 1;
    }

    /// Their number.
    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Unread {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&Vec::from_iter(self.0.iter().map(|(format, count)| format!("{count} {format}"))).join(", "))
    }
}

/// All that [`find`] met.
#[derive(Debug, Default)]
pub struct Found {
    /// The photos, input by input, each folder sorted by name.
    pub photos: Vec<FoundPhoto>,
    /// The pictures in formats that are not read.
    pub unread: Unread,
    /// Files and folders that cannot be read.
    pub errors: Vec<Error>,
}

/// Collects [`walk`]. A path that two inputs lead to is listed once, and each file that is named is listed.
pub fn originals(inputs: &[PathBuf]) -> Found {
    originals_except(inputs, &Exclusions::default())
}

/// [`originals`], without what is excluded.
pub fn originals_except(inputs: &[PathBuf], exclusions: &Exclusions) -> Found {
    collect(&mut without_exports(inputs, exclusions.clone()))
}

/// [`originals`], and ontopic's own exports too, which may be a dataset's masks.
pub fn find(inputs: &[PathBuf]) -> Found {
    collect(&mut inputs.iter().flat_map(|input| Walk::new(input, Exclusions::default())))
}

fn collect(entries: &mut dyn Iterator<Item = Entry>) -> Found {
    let mut found = Found::default();
    let mut seen = HashSet::new();
    for entry in entries {
        match entry {
            Entry::Photo(photo) if seen.insert(photo.path.clone()) => found.photos.push(photo),
            Entry::Unread(path) if seen.insert(path.clone()) => found.unread.add(&path),
            Entry::Error(error) => found.errors.push(error),
            _ => {}
        }
    }
    found
}

/// The photos in `inputs` and their subfolders, lazily, each folder sorted by name.
///
/// A file that is an input itself is taken for a photo, unless it is the RAW twin of another input. In folders, hidden
/// entries, other programs' private folders, symlink loops, ontopic's own exports and other kinds of file are passed
/// over. A photo costs one `stat`, so a broken photo is still found, and decoding then names it. Only the header is read
/// of a file whose extension says nothing, and of a RAW file and a JPEG that share a name.
pub fn walk<'a>(inputs: &'a [PathBuf], exclusions: &Exclusions) -> impl Iterator<Item = Entry> + Send + use<'a> {
    let named: HashSet<&PathBuf> = inputs.iter().filter(|input| !exclusions.matches(input)).collect();
    let is_twin = move |path: &PathBuf| {
        Claim::of(path) == Claim::Raw
            && named.contains(path)
            && Folder::unlisted().twin(path).is_some_and(|developed| named.contains(&developed))
    };
    let entries = without_exports(inputs, exclusions.clone());
    entries.filter(move |entry| !matches!(entry, Entry::Photo(photo) if is_twin(&photo.path)))
}

fn without_exports(inputs: &[PathBuf], exclusions: Exclusions) -> impl Iterator<Item = Entry> + Send + '_ {
    let mut exports = Exports::default();
    let named = inputs.iter().collect::<HashSet<_>>();
    inputs.iter().flat_map(move |input| Walk::new(input, exclusions.clone())).filter(move |entry| match entry {
        Entry::Photo(photo) => named.contains(&photo.path) || !exports.contains(&photo.path),
        _ => true,
    })
}

/// The pictures that one input leads to.
struct Walk<'a> {
    input: &'a Path,
    exclusions: Exclusions,
    entries: walkdir::IntoIter,
    /// For each depth, the folder of its entries.
    folders: Vec<Folder>,
}

impl<'a> Walk<'a> {
    fn new(input: &'a Path, exclusions: Exclusions) -> Self {
        let entries = WalkDir::new(input).follow_links(true).sort_by_file_name().into_iter();
        Self { input, exclusions, entries, folders: vec![Folder::unlisted()] }
    }

    fn enter(&mut self, entry: &DirEntry) -> Option<Entry> {
        let path = entry.path();
        let is_input = entry.depth() == 0;
        let is_private = holds_copies(path) || entry.path_is_symlink() && holds_copies(&ledger::real(path));
        if !(is_private || self.exclusions.matches(path) || !is_input && has_dot(path)) {
            let folder = Folder::list(path);
            // The Cache Directory Tagging Specification.
            if is_input || !folder.has(&path.join("CACHEDIR.TAG")) {
                self.folders.truncate(entry.depth() + 1);
                self.folders.push(folder);
                return None;
            }
        }
        self.entries.skip_current_dir();
        (is_input && is_private).then(|| Entry::Error(Fault::Private.at(path)))
    }

    fn examine(&self, entry: DirEntry) -> Option<Entry> {
        let path = entry.path();
        let is_input = entry.depth() == 0;
        let folder = &self.folders[entry.depth()];
        if self.exclusions.matches(path) {
            return is_input.then(|| Entry::Error(Fault::Excluded.at(path)));
        }
        let claim = Claim::of(path);
        match claim {
            _ if is_input => {}
            _ if has_dot(path) || !entry.file_type().is_file() => return None,
            Claim::Raw if folder.twin(path).is_some_and(|twin| !self.exclusions.matches(&twin)) => return None,
            Claim::Photo | Claim::Raw => {}
            Claim::Nothing | Claim::Unread if starts_like_a_photo(path) => {}
            Claim::Unread => return Some(Entry::Unread(entry.into_path())),
            Claim::Nothing | Claim::Other => return None,
        }
        let metadata = match fs::metadata(path) {
            Ok(metadata) => metadata,
            Err(error) => return Some(Entry::Error(Fault::Io(error).at(path))),
        };
        let companions = folder.companions(path);
        let below = path.strip_prefix(self.input).ok().filter(|_| !is_input);
        Some(Entry::Photo(FoundPhoto {
            relative: below.unwrap_or(entry.file_name().as_ref()).to_owned(),
            path: entry.into_path(),
            size: metadata.len(),
            modified: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH),
            changed: change_time(&metadata),
            sidecars: companions.stamp(),
            twin: companions.sidecars.twin.filter(|_| claim != Claim::Raw),
        }))
    }
}

impl Iterator for Walk<'_> {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        loop {
            let met = match self.entries.next()? {
                Ok(entry) if entry.file_type().is_dir() => Ok(self.enter(&entry)),
                entry => entry.map(|entry| self.examine(entry)),
            };
            let is_excluded = |error: &walkdir::Error| error.path().is_some_and(|path| self.exclusions.matches(path));
            let met =
                met.unwrap_or_else(|error| if is_excluded(&error) { None } else { unreadable(self.input, error) });
            if met.is_some() {
                return met;
            }
        }
    }
}

fn starts_like_a_photo(path: &Path) -> bool {
    let mut head = Vec::with_capacity(Format::HEAD);
    let read = File::open(path).and_then(|file| file.take(Format::HEAD as u64).read_to_end(&mut head));
    read.is_ok() && Format::of_content(&head).is_some()
}

fn unreadable(input: &Path, error: walkdir::Error) -> Option<Entry> {
    let path = error.path().unwrap_or(input).to_owned();
    let is_input = error.depth() == 0;
    // A link to an ancestor has no error of the system's.
    let error = error.into_io_error()?;
    let is_circular_link = !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied)
        && path.is_symlink()
        && fs::metadata(&path).is_err();
    let matters = is_input || !(is_circular_link || is_hidden(&path) || Claim::of(&path) == Claim::Other);
    matters.then(|| Entry::Error(Fault::Io(error).at(&path)))
}

/// Whether a walk would take this path below its folder for a photo, as far as its spelling tells. It is for listings
/// of other file systems.
pub fn is_photo_path(relative: &Path) -> bool {
    matches!(Claim::of(relative), Claim::Photo | Claim::Raw) && !relative.ancestors().any(crate::is_hidden)
}
