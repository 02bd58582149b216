//! What a walk passes over: hidden entries, other programs' private folders, and what the user excludes.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::ledger;

/// Folders that hold copies of photos, in small letters. A `*` may stand at either end.
#[rustfmt::skip]
const PRIVATE: &[&str] = &[
    // Windows, macOS and Linux.
    "$recycle.bin", "recycler", "system volume information", "__macosx", "backups.backupdb", "network trash folder",
    "temporary items", "lost+found", ".trash", ".trashes", ".trash-*", ".thumbnails", ".snapshot", ".snapshots", ".zfs",
    // Synology, QNAP, Asustor, TerraMaster, NetApp and Nextcloud.
    "@eadir", "#recycle", "#snapshot", "@sharesnap", "@sharebin", "@recycle", "@recently-snapshot", "@__thumb",
    ".@__thumb", "@transcode", "network recycle bin*", "~snapshot", "appdata_oc*", "files_trashbin", "files_versions",
    // Lightroom, Capture One, Apple's programs and digiKam.
    "*.lrdata", "*.lrcat-data", "captureone", "ipod photo cache", "*.fcpbundle", "*.imovielibrary", ".dtrash",
];
/// The libraries of photo managers. Their originals are read, and all else in them is private.
const BUNDLES: &[&str] = &[
    "*.photoslibrary",
    "*.photolibrary",
    "*.migratedphotolibrary",
    "*.aplibrary",
    "*.migratedaplibrary",
    "*.cocatalog",
    "*.lrlibrary",
];

fn is_named(path: &Path, names: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    names.iter().any(|known| match (known.strip_prefix('*'), known.strip_suffix('*')) {
        (Some(end), _) => name.ends_with(end),
        (_, Some(start)) => name.starts_with(start),
        _ => name == *known,
    })
}

/// Whether a folder is a bin, a snapshot, or a program's previews or cache.
pub(crate) fn holds_copies(folder: &Path) -> bool {
    // Lightroom's library has its originals under the id of an account.
    let is_account = |folder: &Path| folder.parent().is_some_and(|above| is_named(above, &["*.lrlibrary"]));
    let in_bundle =
        !is_account(folder) && folder.parent().is_some_and(|above| is_named(above, BUNDLES) || is_account(above));
    is_named(folder, PRIVATE)
        || in_bundle && !is_named(folder, &["originals", "masters"])
        || is_named(folder, &["thumbs"]) && folder.join(".immich").exists()
}

/// Whether a path lies in a folder that belongs to another program, where nothing may be written.
pub fn is_private(path: &Path) -> bool {
    let folder = ledger::real(path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new(".")));
    folder.ancestors().any(|folder| holds_copies(folder) || is_named(folder, BUNDLES))
}

/// Whether a walk passes over this file or folder by its name.
pub fn is_hidden(path: &Path) -> bool {
    has_dot(path) || holds_copies(path)
}

pub(crate) fn has_dot(path: &Path) -> bool {
    path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
}

/// A pattern that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot exclude {glob}: {cause}. Write a literal *, ? or [ within brackets, as in [*]")]
pub struct BadGlob {
    glob: String,
    cause: &'static str,
}

/// Files and folders to pass over.
#[derive(Clone, Debug, Default)]
pub struct Exclusions {
    /// Each with the folder below which it holds.
    patterns: Vec<(PathBuf, Pattern)>,
    ends_earlier: bool,
}

impl Exclusions {
    /// Each glob matches the end of a path, in any letter case. `*` stays within a name, and `**` spans folders.
    pub fn new(globs: &[String]) -> Result<Self, BadGlob> {
        let mut patterns = Vec::new();
        for glob in globs.iter().filter(|glob| !glob.is_empty()) {
            let plain = glob.trim_start_matches("./").trim_end_matches(std::path::is_separator);
            let anywhere = if Path::new(plain).is_absolute() { plain.to_owned() } else { format!("**/{plain}") };
            patterns.push(Pattern::new(&anywhere).map_err(|error| BadGlob { glob: glob.clone(), cause: error.msg })?);
            // A path that the shell completed may hold `..`, links or brackets.
            let paths = [std::path::absolute(glob), dunce::canonicalize(glob)].into_iter().flatten();
            let paths = paths.map(|path| PathBuf::from_iter(path.components()));
            patterns.extend(paths.filter_map(|path| Pattern::new(&Pattern::escape(path.to_str()?)).ok()));
        }
        let patterns = patterns.into_iter().map(|pattern| (PathBuf::new(), pattern)).collect();
        Ok(Self { patterns, ends_earlier: globs.iter().any(String::is_empty) })
    }

    /// Whether they take the place of earlier ones, and do not add to them. An empty glob says so.
    pub fn ends_earlier(&self) -> bool {
        self.ends_earlier || self.patterns.is_empty()
    }

    /// The pattern that matches one absolute path.
    pub fn pattern_for(path: &Path) -> String {
        Pattern::escape(&path.to_string_lossy())
    }

    /// A pattern for a folder that has moved. One that spells out the old path gets the new.
    pub fn pattern_moved(pattern: &str, from: &Path, to: &Path) -> String {
        match pattern.strip_prefix(&Self::pattern_for(&from.join(""))) {
            Some(rest) => Self::pattern_for(&to.join("")) + rest,
            None => pattern.to_owned(),
        }
    }

    /// Its patterns, in a form that does not depend on the working folder.
    pub fn patterns(&self) -> Vec<&str> {
        self.patterns.iter().map(|(_, pattern)| pattern.as_str()).collect()
    }

    /// Adds [`Exclusions::patterns`] that hold only below a folder.
    pub fn add_below(&mut self, folder: &Path, patterns: &[String]) {
        self.patterns
            .extend(patterns.iter().filter_map(|pattern| Some((folder.to_owned(), Pattern::new(pattern).ok()?))));
    }

    pub(crate) fn matches(&self, path: &Path) -> bool {
        let options = MatchOptions { case_sensitive: false, require_literal_separator: true, ..MatchOptions::new() };
        !self.patterns.is_empty()
            && std::path::absolute(path).is_ok_and(|path| {
                let path = PathBuf::from_iter(path.components());
                let mut patterns = self.patterns.iter().filter(|(folder, _)| path.starts_with(folder));
                patterns.any(|(_, pattern)| pattern.matches_with(&path.to_string_lossy(), options))
            })
    }

    /// Whether this path is excluded, or a folder above it.
    pub fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|path| self.matches(path))
    }
}
