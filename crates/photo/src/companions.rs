//! The files that belong to a photo: its sidecars, and the other half of a RAW and JPEG pair.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::exposure::Exposure;
use crate::format::{self, Claim};
use crate::{hash, takeout};

/// What cameras write beside a RAW file.
const DEVELOPED: &str = "jpg jpeg heic heif hif";

/// Tells which files lie beside a photo.
pub(crate) struct Folder {
    /// Without one, the system is asked for each file.
    listing: Option<Listing>,
    /// What has been read so far, since a walk asks about each half of a pair.
    exposures: RefCell<FxHashMap<PathBuf, Option<Exposure>>>,
}

/// With it, a walk pays nothing for files that are not there.
struct Listing {
    names: FxHashSet<OsString>,
    extensions: FxHashSet<String>,
}

/// A photo's XMP sidecars, and the twin that shares them.
pub(crate) struct Sidecars {
    /// The RAW file of a JPEG, or the JPEG of a RAW file.
    pub twin: Option<PathBuf>,
    files: Vec<PathBuf>,
}

/// The files that belong to a photo.
pub(crate) struct Companions {
    pub sidecars: Sidecars,
    /// What a photo service may have put beside it.
    pub json: Vec<takeout::Candidate>,
}

impl Folder {
    pub fn unlisted() -> Self {
        Self { listing: None, exposures: RefCell::default() }
    }

    pub fn list(path: &Path) -> Self {
        let Ok(entries) = path.read_dir() else { return Self::unlisted() };
        let names: FxHashSet<OsString> = entries.flatten().map(|entry| entry.file_name()).collect();
        let extensions = names.iter().filter_map(|name| Some(Path::new(name).extension()?.to_str()?.to_lowercase()));
        Self { listing: Some(Listing { extensions: extensions.collect(), names }), ..Self::unlisted() }
    }

    /// Whether a file is in this folder.
    pub fn has(&self, path: &Path) -> bool {
        let lists = |listing: &Listing| path.file_name().is_some_and(|name| listing.names.contains(name));
        self.listing.as_ref().is_none_or(lists) && path.is_file()
    }

    fn may_have(&self, extension: &str) -> bool {
        self.listing.as_ref().is_none_or(|listing| listing.extensions.contains(extension))
    }

    /// The file that adds an extension to `stem`, in small or capital letters.
    pub fn with(&self, stem: &Path, extension: &str) -> Option<PathBuf> {
        let named = |extension: &str| Some(stem.with_added_extension(extension)).filter(|path| self.has(path));
        self.may_have(extension).then(|| named(extension).or_else(|| named(&extension.to_uppercase())))?
    }

    /// The files that differ from a photo only in having another of these extensions.
    fn namesakes(&self, photo: &Path, extensions: &str) -> Vec<PathBuf> {
        let stem = photo.with_extension("");
        let others = extensions.split(' ').filter(|extension| !format::has_extension(photo, extension));
        others.filter_map(|extension| self.with(&stem, extension)).collect()
    }

    fn exposure(&self, path: &Path) -> Option<Exposure> {
        self.exposures.borrow_mut().entry(path.to_owned()).or_insert_with(|| Exposure::read(path)).clone()
    }

    /// Cameras start their numbers again, so a name alone says nothing.
    fn are_one_exposure(&self, one: &Path, other: &Path) -> bool {
        self.exposure(one).is_some_and(|one| self.exposure(other).is_some_and(|other| one.is(&other)))
    }

    pub fn twin(&self, photo: &Path) -> Option<PathBuf> {
        let others = match Claim::of(photo) {
            Claim::Raw => DEVELOPED,
            _ if format::has_extension(photo, DEVELOPED) => format::RAW,
            _ => return None,
        };
        self.namesakes(photo, others).into_iter().find(|other| self.are_one_exposure(photo, other))
    }

    pub fn sidecars(&self, photo: &Path) -> Sidecars {
        let twin = self.twin(photo);
        let mut files: Vec<PathBuf> =
            [Some(photo), twin.as_deref()].into_iter().flatten().filter_map(|stem| self.with(stem, "xmp")).collect();
        let short = photo.extension().and_then(|_| self.with(&photo.with_extension(""), "xmp"));
        // Where there is a RAW file, `IMG.xmp` is that file's.
        let is_raw_shot = twin.is_some() || Claim::of(photo) == Claim::Raw;
        files.extend(short.filter(|_| is_raw_shot || self.namesakes(photo, format::RAW).is_empty()));
        Sidecars { twin, files }
    }

    pub fn companions(&self, photo: &Path) -> Companions {
        let json = self.may_have("json").then(|| takeout::candidates(photo, |stem| self.with(stem, "json")));
        Companions { sidecars: self.sidecars(photo), json: json.unwrap_or_default() }
    }
}

impl Sidecars {
    pub fn newest_first(&self) -> Vec<&PathBuf> {
        let mut files = Vec::from_iter(&self.files);
        files.sort_by_cached_key(|file| Reverse(modified(file)));
        files
    }
}

impl Companions {
    /// A hash of their names, lengths and times, or 0 if there are none.
    pub fn stamp(&self) -> u64 {
        let mut facts = Vec::new();
        let json = self.json.iter().map(|candidate| &candidate.path);
        for path in self.sidecars.twin.iter().chain(&self.sidecars.files).chain(json) {
            let Ok(file) = path.metadata() else { continue };
            let since = file.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
            facts.extend(path.file_name().unwrap_or_default().as_encoded_bytes().to_ascii_lowercase());
            facts.extend(file.len().to_le_bytes());
            facts.extend(since.unwrap_or_default().as_nanos().to_le_bytes());
            facts.extend(change_time(&file).to_le_bytes());
        }
        if facts.is_empty() { 0 } else { hash::key(facts) }
    }
}

/// A value that changes when a photo's sidecar or RAW twin appears, changes or goes. It is 0 without either.
pub fn sidecar_stamp(photo: &Path) -> u64 {
    Folder::unlisted().companions(photo).stamp()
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
    Claim::of(photo) == Claim::Raw || Folder::unlisted().twin(photo).is_some()
}

/// Whether a RAW file of the same name is another photo. `IMG.xmp` then cannot speak for this one.
pub fn has_unrelated_raw(photo: &Path) -> bool {
    let folder = Folder::unlisted();
    let may_be_one = Claim::of(photo) == Claim::Raw || format::has_extension(photo, DEVELOPED);
    folder.namesakes(photo, format::RAW).iter().any(|raw| !(may_be_one && folder.are_one_exposure(photo, raw)))
}
