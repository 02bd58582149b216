//! `ontopic._native`: the facade, for Python. Results cross as JSON, which `ontopic/` turns into typed objects.

mod annotator;
mod failure;
mod job;
mod knowledge;
mod library;
mod sia;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("all keys are text")
}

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
        command, home, is_photo_path,
        job::Setup,
        knowledge::{KnowledgeBase, Reasoner},
        library::Library,
        sia::Gallery,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const MAX_FILE_BYTES: u64 = ontopic::photo::MAX_FILE_BYTES;
}
