//! What stops a job, and what is only worth telling.

use std::io;
use std::path::{Path, PathBuf};

use super::Roi;
use crate::{logic, photo};

/// Why a gallery, a photo or a document cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error(transparent)]
    Photo(#[from] photo::Error),
    #[error(transparent)]
    Ontology(#[from] logic::Error),
    #[error("{path}: {source}")]
    Io { path: PathBuf, source: io::Error },
    #[error("{path}: {source}")]
    InPhoto { path: PathBuf, source: Box<Error> },
    #[error("`{0}` is not a rectangle; give X,Y,W,H in pixels, with W and H at least 1, such as 120,40,300,280")]
    NotARectangle(String),
    #[error("`{0}` looks like fractions of the photo; give X,Y,W,H in pixels, such as 120,40,300,280")]
    Fractions(String),
    #[error("the rectangle {roi} lies outside the photo, which is {width} x {height} when upright")]
    OffThePhoto { roi: Roi, width: u32, height: u32 },
    #[error("`{0}` is not a method; choose class-mean, best-match, max-occurrence or avr")]
    NotAMethod(String),
    #[error("{0} has no readable photo in a subfolder; give a folder that has one folder of photos for each class")]
    NoPhotos(PathBuf),
    #[error("no folder in {0} is named after a class of the gallery")]
    NoKnownClass(PathBuf),
    #[error("{0} is not UTF-8 text; save it as \"CSV UTF-8\"")]
    NotText(PathBuf),
    #[error("{path} has no header with the columns {columns}; add one as its first line")]
    NoHeader { path: PathBuf, columns: &'static str },
    #[error("{path}, line {line}: {problem}")]
    Row { path: PathBuf, line: u64, problem: String },
    #[error(
        "{path} is not WordNet's database: {source}; give the folder that has data.noun, such as /usr/share/wordnet"
    )]
    NotWordNet { path: PathBuf, source: io::Error },
    #[error(
        "WordNet has no noun at offset {offset:08}, given for {class}; use offsets of its version, or leave it empty"
    )]
    NoSynset { class: String, offset: u32 },
    #[error("there is no gallery at {0}; make one with `ontopic gallery build`")]
    NoGallery(PathBuf),
    #[error(transparent)]
    File(#[from] ontopic_common::sqlite::Error),
    #[error(
        "{path} also holds photos of other folders, described {built} --classic; \
         add to it {built} --classic, or give --gallery another path"
    )]
    MixedDescriptors { path: PathBuf, built: &'static str },
    #[error("this gallery needs the network; load it, or open the gallery as classic")]
    NoNetwork,
    #[error("{path} is not MPEG-7: {problem}")]
    NotMpeg7 { path: PathBuf, problem: String },
    #[error(
        "cannot tell a format from the name {0}; end it with .xml for MPEG-7, or .ofn, .owl, .owx, .rdf or .ttl for OWL"
    )]
    UnknownFormat(PathBuf),
    #[error("cannot write OWL: {0}")]
    Unwritable(String),
}

impl Error {
    pub(super) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.into(), source }
    }

    /// Names the photo that this error is about.
    pub fn in_photo(self, path: &Path) -> Self {
        Self::InPhoto { path: path.into(), source: Box::new(self) }
    }
}

/// Something that the user may not expect, which stopped nothing.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Warning {
    #[error("{path}, line {line}: there is no {what} `{name}`, so the line was not used")]
    UnusedRow { path: PathBuf, line: u64, what: &'static str, name: String },
    #[error("{0} is not in the hierarchy, so it stands alone; name its folder as the hierarchy does")]
    NotInHierarchy(String),
    #[error("WordNet has no noun {0}, so it stands alone; give its offset in classes.csv")]
    NotInWordNet(String),
    #[error("{0} is no longer in its folder, and left the gallery")]
    Removed(PathBuf),
    #[error("{count} photos are references of the gallery too, which makes the figures too good")]
    SeenBefore { count: usize },
    #[error("pictures in formats that are not read were left out ({0}); save them as JPEG or TIFF")]
    Unread(photo::Unread),
    #[error("{0} is in no class's folder, and was left out")]
    NoClass(PathBuf),
    #[error("the gallery has no class {0}, so its photos were not scored")]
    UnknownClass(String),
    #[error("not carried over: {}", abridged(.0))]
    LeftOut(Vec<String>),
}

/// What a job has to tell beside its result.
#[derive(Debug, Default)]
pub struct Notes {
    /// Photos that could not be used.
    pub skipped: Vec<Error>,
    /// The rest.
    pub warnings: Vec<Warning>,
}

fn abridged(parts: &[String]) -> String {
    match parts.split_at_checked(8) {
        Some((first, rest)) if !rest.is_empty() => format!("{}; and {} more", first.join("; "), rest.len()),
        _ => parts.join("; "),
    }
}
