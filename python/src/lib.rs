//! `ontopic._native`: the facade, for Python. Results cross as JSON, which `ontopic/` turns into typed objects.

mod annotator;
mod failure;
mod handles;
mod job;
mod knowledge;
mod library;
mod mask;
mod sia;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use pyo3::prelude::*;

/// Runs the command line, and returns its exit status.
#[pyfunction]
fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| ontopic::cli::run(arguments))
}

#[pyfunction]
fn home() -> PathBuf {
    ontopic::home()
}

#[pyfunction]
fn is_photo_path(relative: PathBuf) -> bool {
    ontopic::photo::is_photo_path(&relative)
}

/// A photo's path, its size, and when it was changed, in nanoseconds since 1970.
type Listed = (OsString, u64, u128);

/// The photos below a folder, as the command finds them, and each path that cannot be read, with the cause.
#[pyfunction]
fn list_photos(py: Python, folder: PathBuf) -> (Vec<Listed>, Vec<(OsString, String)>) {
    let found = py.detach(|| ontopic::photo::originals(&[folder]));
    let mut photos = Vec::new();
    for photo in found.photos {
        let modified = photo.modified.duration_since(UNIX_EPOCH).unwrap_or_default();
        photos.push((photo.path.into_os_string(), photo.size, modified.as_nanos()));
    }
    let errors = found.errors.iter().map(|error| (error.path.clone().into_os_string(), error.to_string()));
    (photos, errors.collect())
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        annotator::{Annotator, Reasoned},
        command,
        handles::KnowledgeBase,
        handles::Library,
        home, is_photo_path,
        job::Setup,
        knowledge::Reasoner,
        list_photos,
        sia::Gallery,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const MAX_FILE_BYTES: u64 = ontopic::photo::MAX_FILE_BYTES;
}
