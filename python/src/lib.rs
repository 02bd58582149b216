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
        sia::Gallery,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const MAX_FILE_BYTES: u64 = ontopic::photo::MAX_FILE_BYTES;
}
