//! Indexing and searching.

use std::path::PathBuf;

use ontopic::library::{Reference, SearchOptions};
use ontopic::photo::Exclusions;
use ontopic::{Edition, Record};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::annotator::{request, time};
use crate::failure::Result;
use crate::handles::{KnowledgeBase, Library};
use crate::job::json;

/// A file, its score, whether it is offline, and why it matches.
type Hit = (std::ffi::OsString, f32, bool, Option<String>);

/// The user's own subjects for sidecars.
#[derive(FromPyObject)]
enum Keywords {
    File(PathBuf),
    Phrases(Vec<String>),
}

#[pymethods]
impl Library {
    #[new]
    fn new(py: Python, path: PathBuf, base: &KnowledgeBase) -> Result<Self> {
        Ok(Self { inner: py.detach(|| ontopic::Library::create(path))?, base: base.clone() })
    }

    fn photos(&self, py: Python) -> Result<usize> {
        Ok(py.detach(|| self.inner.photos())?)
    }

    /// The counts, and the messages about skipped files.
    fn index(&self, py: Python, inputs: Vec<PathBuf>, exclude: Vec<String>) -> PyResult<(String, Vec<String>)> {
        self.base.setup.run(py, |job| {
            if !exclude.is_empty() {
                self.inner.exclude(&inputs, &Exclusions::new(&exclude)?)?;
            }
            let edition = Edition::load(&self.base.inner, &job.setup)?;
            let indexed = self.inner.index(&inputs, &edition, &job.watch)?;
            for caveat in indexed.caveats() {
                log::warn!("{caveat}");
            }
            Ok((json(&indexed), job.skipped()))
        })
    }

    fn remove(&self, py: Python, inputs: Vec<PathBuf>) -> Result<usize> {
        Ok(py.detach(|| self.inner.remove(&inputs))?)
    }

    fn take_in(&self, py: Python, records: Vec<PyBackedBytes>) -> PyResult<(String, Vec<String>)> {
        self.base.setup.run(py, |job| {
            let records = records.iter().map(|bytes| Ok(Record::from_bytes(bytes)?)).collect::<Result<Vec<_>>>()?;
            let edition = Edition::load(&self.base.inner, &job.setup)?;
            Ok((json(&self.inner.take_in(records, &edition, &job.watch)?), job.skipped()))
        })
    }

    /// Whether it has each file, given by its name, size and time.
    fn has(&self, py: Python, files: Vec<(PathBuf, u64, u64)>) -> PyResult<Vec<bool>> {
        self.base.setup.run(py, |job| {
            let edition = Edition::load(&self.base.inner, &job.setup)?;
            files.iter().map(|(path, size, at)| Ok(self.inner.has(path, *size, time(*at), &edition)?)).collect()
        })
    }

    fn search(
        &self,
        py: Python,
        wanted: (Option<String>, Option<PathBuf>, bool, bool),
        limit: Option<usize>,
        explain: bool,
        exports: (Vec<String>, Option<PathBuf>, Option<Keywords>),
        classes: Option<Vec<String>>,
    ) -> PyResult<Vec<Hit>> {
        let library = &self.inner;
        let (text, like, nearest, stacks) = wanted;
        let (export, out, keywords) = exports;
        self.base.setup.run(py, |job| {
            let keywords = match keywords {
                Some(Keywords::File(file)) => Some(ontopic::read_keywords(&file)?),
                Some(Keywords::Phrases(phrases)) => Some(phrases),
                None => None,
            };
            let edition =
                library.search_edition(&self.base.inner, &job.setup, classes.as_deref(), keywords.as_deref())?;
            let like = like.as_deref().map(Reference::File);
            let search = SearchOptions { text: text.as_deref(), like, only_similar: false, nearest, stacked: stacks };
            let query = library.query_with(search, &edition)?;
            let found = library.search_files(&query, limit.unwrap_or(usize::MAX), &job.watch)?;
            library.export(&found, request(&export, out, &query.reading())?, &edition, &job.watch)?;
            for caveat in job.skipped().iter().chain(&found.caveats()) {
                log::warn!("{caveat}");
            }
            let hit = |(hit, path): (ontopic::library::Hit, PathBuf)| {
                let why = explain.then(|| library.explain_file(hit.photo, &path, &query)).transpose()?;
                let offline = explain && library.is_offline(hit.photo, &path)?;
                Ok((path.into(), hit.score, offline, why.as_ref().map(json)))
            };
            found.files.into_iter().map(hit).collect()
        })
    }
}
