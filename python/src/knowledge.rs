//! Teaching, training and the reasoner.

use std::path::PathBuf;

use ontopic::{Lesson, Selection, logic};
use pyo3::prelude::*;

use crate::failure::{Failure, Result};
use crate::handles::{KnowledgeBase, Library};
use crate::job::{Setup, json};
use crate::mask::Mask;

#[derive(FromPyObject)]
enum Part {
    At(u32, u32),
    Box(u32, u32, u32, u32),
    Mask(Mask),
}

#[pymethods]
impl KnowledgeBase {
    #[new]
    fn new(
        py: Python,
        folder: PathBuf,
        setup: &Setup,
        from_scratch: bool,
        ontology: Option<PathBuf>,
    ) -> PyResult<Self> {
        let inner = setup.run(py, |job| {
            ontopic::KnowledgeBase::at(&folder).catch_up(&job.setup);
            Ok(match from_scratch {
                true => ontopic::KnowledgeBase::from_scratch(folder, ontology.as_deref())?,
                false => ontopic::KnowledgeBase::at(folder),
            })
        })?;
        Ok(Self { inner, setup: setup.clone() })
    }

    fn teach(
        &self,
        py: Python,
        said: (String, Option<String>, bool),
        photo: PathBuf,
        part: Part,
        library: Option<&Library>,
    ) -> PyResult<String> {
        self.setup.run(py, |job| {
            let selection = match part {
                Part::At(x, y) => Selection::At(x, y),
                Part::Box(x, y, width, height) => Selection::Box(x, y, width, height),
                Part::Mask(mask) => Selection::Mask(mask.read()?),
            };
            let (concept, parent, rejected) = said;
            let lesson = Lesson { concept, parent, photo, selection, rejected };
            Ok(json(&self.inner.teach_with(library.map(|library| &library.inner), &lesson, &job.setup)?))
        })
    }

    fn describe(
        &self,
        py: Python,
        concept: &str,
        text: &str,
        parent: Option<&str>,
        library: Option<&Library>,
    ) -> PyResult<String> {
        self.setup.run(py, |job| {
            let library = library.map(|library| &library.inner);
            Ok(json(&self.inner.describe_with(library, concept, text, parent, &job.setup)?))
        })
    }

    fn train(&self, py: Python, datasets: Vec<PathBuf>) -> PyResult<String> {
        self.setup.run(py, |job| Ok(json(&self.inner.train(&datasets, None, None, &job.setup)?)))
    }

    fn forget(&self, py: Python, concept: &str, photo: Option<PathBuf>) -> PyResult<String> {
        self.setup.run(py, |job| Ok(json(&self.inner.forget(concept, photo.as_deref(), &job.setup)?)))
    }

    fn undo(&self, py: Python) -> PyResult<Option<String>> {
        self.setup.run(py, |job| Ok(self.inner.undo(&job.setup)?))
    }

    fn redo(&self, py: Python) -> PyResult<Option<String>> {
        self.setup.run(py, |job| Ok(self.inner.redo(&job.setup)?))
    }
}

#[pyclass(frozen)]
pub struct Reasoner(logic::Reasoner);

#[pymethods]
impl Reasoner {
    #[new]
    fn new(py: Python, ontology: PathBuf) -> Result<Self> {
        Ok(Self(py.detach(|| logic::Reasoner::read(&ontology))?))
    }

    fn is_consistent(&self) -> bool {
        self.0.is_consistent()
    }

    fn superclasses(&self, iri: &str) -> Result<Vec<&str>> {
        let class = self.0.class(iri).ok_or_else(|| Failure::argument(format!("the ontology has no class <{iri}>")))?;
        Ok(self.0.superclasses(class).map(|above| self.0.class_iri(above)).collect())
    }

    fn taxonomy(&self, py: Python) -> PyResult<Vec<u8>> {
        let mut text = Vec::new();
        py.detach(|| self.0.write_taxonomy(&mut text))?;
        Ok(text)
    }
}
