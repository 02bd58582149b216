//! The files that belong to a photo: its sidecars, and the other half of a RAW and JPEG pair.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::FxHashSet;

use crate::format::{self, Claim};
use crate::ledger;

/// What cameras write beside a RAW file.
const DEVELOPED: &str = "jpg jpeg heic heif hif";
/// Google Takeout cuts the names of its JSON files to this many characters, and then adds the ending.
const TAKEOUT_NAME: usize = 46;

/// Tells which files lie beside a photo.
pub(crate) enum Folder {
    /// By asking the system for each.
    Unlisted,
    /// From one listing, so that a walk pays nothing for files that are not there.
    Listed { names: FxHashSet<OsString>, extensions: FxHashSet<String> },
}

/// The files that belong to a photo.
pub(crate) struct Companions {
    /// The RAW file of a JPEG, or the JPEG of a RAW file.
    pub twin: Option<PathBuf>,
    /// Its own XMP sidecars and its twin's.
    pub xmp: Vec<PathBuf>,
    /// What a photo service may have put beside it.
    pub json: Vec<PathBuf>,
}

impl Folder {
    pub fn list(path: &Path) -> Self {
        let Ok(entries) = path.read_dir() else { return Self::Unlisted };
        let names: FxHashSet<OsString> = entries.flatten().map(|entry| entry.file_name()).collect();
        let extensions = names.iter().filter_map(|name| Some(Path::new(name).extension()?.to_str()?.to_lowercase()));
        Self::Listed { extensions: extensions.collect(), names }
    }

    /// Whether a file is in this folder.
    pub fn has(&self, path: &Path) -> bool {
        match self {
            Self::Unlisted => path.is_file(),
            Self::Listed { names, .. } => path.file_name().is_some_and(|name| names.contains(name)) && path.is_file(),
        }
    }

    fn may_have(&self, extension: &str) -> bool {
        !matches!(self, Self::Listed { extensions, .. } if !extensions.contains(extension))
    }

    /// The file that adds an extension to `stem`, in small or capital letters.
    pub fn with(&self, stem: &Path, extension: &str) -> Option<PathBuf> {
        let named = |extension: &str| Some(stem.with_added_extension(extension)).filter(|path| self.has(path));
        self.may_have(extension).then(|| named(extension).or_else(|| named(&extension.to_uppercase())))?
    }

    pub fn twin(&self, photo: &Path) -> Option<PathBuf> {
        let others = match Claim::of(photo) {
            Claim::Raw => DEVELOPED,
            _ if format::has_extension(photo, DEVELOPED) => format::RAW,
            _ => return None,
        };
        let stem = photo.with_extension("");
        others.split(' ').find_map(|extension| self.with(&stem, extension))
    }

    pub fn companions(&self, photo: &Path) -> Companions {
        let (twin, short) = (self.twin(photo), photo.with_extension(""));
        let stems = [Some(photo), twin.as_deref(), Some(&*short).filter(|&short| short != photo)];
        let xmp = stems.into_iter().flatten().filter_map(|stem| self.with(stem, "xmp")).collect();
        let names = self.may_have("json").then(|| takeout_names(photo)).flatten().unwrap_or_default();
        let json = names.iter().filter_map(|name| self.with(&photo.with_file_name(name), "json")).collect();
        Companions { twin, xmp, json }
    }
}

/// What Google Takeout may call a photo's JSON file, without that ending.
fn takeout_names(photo: &Path) -> Option<Vec<String>> {
    let (stem, extension) = (photo.file_stem()?.to_str()?, photo.extension()?.to_str()?);
    // `IMG(1).jpg` has `IMG.jpg(1).json`, and `IMG-edited.jpg` shares that of `IMG.jpg`.
    let (original, copy) = stem.split_at(stem.rfind('(').filter(|_| stem.ends_with(')')).unwrap_or(stem.len()));
    let edits = ["-edited", "-bearbeitet", "-modifié", "-editado", "-modificato", "-bewerkt", "-編集済み"];
    let original = edits.iter().find_map(|edit| original.strip_suffix(edit)).unwrap_or(original);
    let mut names = Vec::new();
    for (stem, copy) in [(stem, ""), (original, copy)] {
        for ending in [format!(".{extension}.supplemental-metadata"), format!(".{extension}"), String::new()] {
            let whole = format!("{stem}{ending}");
            for name in [whole.chars().take(TAKEOUT_NAME).collect::<String>() + copy, whole + copy] {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
    }
    Some(names)
}

impl Companions {
    /// A hash of their names, lengths and times, or 0 if there are none.
    pub fn stamp(&self) -> u64 {
        let mut facts = Vec::new();
        for path in self.twin.iter().chain(&self.xmp).chain(&self.json) {
            let Ok(file) = path.metadata() else { continue };
            let since = file.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
            facts.extend(path.file_name().unwrap_or_default().as_encoded_bytes().to_ascii_lowercase());
            facts.extend(file.len().to_le_bytes());
            facts.extend(since.unwrap_or_default().as_nanos().to_le_bytes());
            facts.extend(change_time(&file).to_le_bytes());
        }
        if facts.is_empty() { 0 } else { ledger::key(facts) }
    }
}

/// A value that changes when a photo's sidecar or RAW twin appears, changes or goes. It is 0 without either.
pub fn sidecar_stamp(photo: &Path) -> u64 {
    Folder::Unlisted.companions(photo).stamp()
}

/// When a file's content or attributes last changed (Unix's ctime), in nanoseconds from 1970, or 0 on a system without
/// such a time. Unlike the modification time, no program can set it back.
pub fn change_time(file: &fs::Metadata) -> i64 {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        const NANOSECONDS: i64 = 1_000_000_000;
        file.ctime().saturating_mul(NANOSECONDS).saturating_add(file.ctime_nsec())
    }
    #[cfg(not(unix))]
    {
        _ = file;
        0
    }
}

pub(crate) fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// Whether a file is a RAW file, or the JPEG that the camera wrote with one.
pub fn is_raw_shot(photo: &Path) -> bool {
    Claim::of(photo) == Claim::Raw || Folder::Unlisted.twin(photo).is_some()
}
