//! Why a photo cannot be read.

use std::path::{Path, PathBuf};

/// A file that cannot be read as a photo.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub fault: Fault,
}

/// What is wrong with a photo's file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The system refused.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// The decoder's own complaint.
    #[error("the photo is damaged ({0}); copy it again from its source")]
    Damaged(String),
}

impl Fault {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error { path: path.to_owned(), fault: self }
    }
}
