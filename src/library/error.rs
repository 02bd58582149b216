//! What can go wrong with a library.

use std::path::PathBuf;

use super::PhotoId;
use crate::{annotate, knowledge, logic, photo};

/// The result of reading or changing a library.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a library cannot be read or changed, or why a file was skipped. What was stored before stays.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error(transparent)]
    Annotate(#[from] annotate::Error),
    #[error(transparent)]
    Knowledge(#[from] knowledge::Error),
    #[error(transparent)]
    Logic(#[from] logic::Error),
    #[error(transparent)]
    Photo(#[from] photo::Error),
    #[error(transparent)]
    Network(#[from] crate::vit::Error),
    #[error(transparent)]
    Query(#[from] super::QueryError),
    #[error("there is no library at {}. Make one with `ontopic index DIR`", .0.display())]
    Missing(PathBuf),
    #[error(transparent)]
    File(#[from] crate::sqlite::Error),
    #[error(transparent)]
    Export(#[from] crate::export::Error),
    #[error(
        "{} is missing or empty, as if its drive were unplugged, so the library keeps its photos. If they are gone \
         for good, index it with --prune", .0.display()
    )]
    Unplugged(PathBuf),
    #[error("the library has nothing at {}, so nothing was removed. Give the path that searches print", .0.display())]
    NotIndexed(PathBuf),
    #[error("{0}. The library keeps what it last read of that photo")]
    Sidecar(String),
    #[error("{}: it has changed since it was indexed. Run `ontopic index` on its folder", .0.display())]
    Edited(PathBuf),
    #[error("a list of keywords is for sidecars. Add --export xmp")]
    KeywordsWithoutSidecars,
    #[error(
        "a list of keywords needs search in any words. Index the photos and search them without --classic and \
         --no-words"
    )]
    KeywordsWithoutWords,
    #[error("there is already a search \"{0}\". Choose another name")]
    SearchExists(String),
    #[error("give it a name of 1 to {0} characters")]
    SearchName(usize),
    #[error("the knowledge base changed just now. Try again")]
    Changed,
    #[error("the library has no photo number {}", .0.0)]
    NoSuchPhoto(PhotoId),
    #[error(
        "{}: the library has no analysis of it that this ontopic can label {} --classic. Run `ontopic index{} DIR` on \
         its folder",
        path.display(),
        if *classic { "with" } else { "without" },
        if *classic { " --classic" } else { "" }
    )]
    Unanalysed { path: PathBuf, classic: bool },
    #[error("a record cannot be read: {0}. Analyse its photo again")]
    BadRecord(&'static str),
    #[error(
        "{}: its record is of the feature space \"{found}\", and not \"{wanted}\". Analyse it with the same setup",
        path.display()
    )]
    OtherSpace { path: PathBuf, found: String, wanted: String },
}
