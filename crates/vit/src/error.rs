//! Why a model could not be loaded.

use std::io;
use std::path::PathBuf;

/// Why a model could not be loaded.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error("cannot read the model {path}: {source}; {remedy}")]
    Read { path: PathBuf, source: io::Error, remedy: &'static str },
    #[error("{path} is not {model}: {cause}; get a new copy from {url}")]
    WrongFile { path: PathBuf, model: &'static str, cause: String, url: String },
    #[error("HF_HUB_OFFLINE is set, and {cache} has no intact copy of {model}; unset it, {remedy}")]
    Offline { cache: PathBuf, model: &'static str, remedy: &'static str },
    #[error("cannot download {url}: {cause}; try again, {remedy}")]
    Download { url: String, cause: String, remedy: &'static str },
    #[error("cannot store the model in {cache}: {source}; set HF_HOME to a folder with {megabytes} MB free, {remedy}")]
    Store { cache: PathBuf, source: io::Error, megabytes: u64, remedy: &'static str },
}

impl Error {
    /// Whether the model is not in the cache, and cannot be had now. Work that can do without it may go on.
    pub fn is_unavailable(&self) -> bool {
        matches!(self, Self::Offline { .. } | Self::Download { .. } | Self::Store { .. })
    }
}
