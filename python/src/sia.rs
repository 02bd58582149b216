//! Ranking a subject against a gallery.

use std::path::PathBuf;

use ontopic::photo::Photo;
use ontopic::sia::{self, Folder, Notes, Roi, Sources};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::failure::Failure;
use crate::job::{Setup, json};

#[pyclass(frozen)]
pub struct Gallery {
    inner: sia::Gallery,
    setup: Setup,
}

#[pymethods]
impl Gallery {
    /// With `references`, it is built or brought up to date first.
    #[new]
    fn new(py: Python, path: PathBuf, references: Option<PathBuf>, setup: &Setup) -> PyResult<Self> {
        setup.run(py, |job| {
            let Some(folder) = references else {
                return Ok(Self { inner: sia::Gallery::open(&path, job.setup.classic)?, setup: setup.clone() });
            };
            let mut notes = Notes::default();
            let sources = Sources { references: Folder::read(&folder, &mut notes)?, pairs: None, hierarchy: None };
            let network = (!job.setup.classic).then(|| job.setup.network()).transpose()?;
            let progress = |done, total| {
                for tell in job.setup.on_examples.iter() {
                    tell(done, total);
                }
            };
            let inner = sia::Gallery::build(&path, &sources, network.as_deref(), &progress, &mut notes);
            for warning in notes.warnings.iter() {
                log::warn!("{warning}");
            }
            for error in notes.skipped.iter() {
                log::warn!("skipped {error}");
            }
            Ok(Self { inner: inner?, setup: setup.clone() })
        })
    }

    fn rank(
        &self,
        py: Python,
        name: PathBuf,
        content: Option<PyBackedBytes>,
        roi: Option<&str>,
        method: &str,
    ) -> PyResult<String> {
        self.setup.run(py, |job| {
            let roi: Option<Roi> = roi.map(str::parse).transpose().map_err(Failure::argument)?;
            let method = method.parse().map_err(Failure::argument)?;
            let side = sia::photo_side(roi);
            let photo = content.map_or_else(|| Photo::open(&name, side), |bytes| Photo::decode(&bytes, &name, side))?;
            let network = (!self.inner.is_classic()).then(|| job.setup.network()).transpose()?;
            Ok(json(&self.inner.rank(&photo, roi, method, network.as_deref())?))
        })
    }
}
