//! Labelling and explaining.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use clap::ValueEnum;
use ontopic::photo::Exclusions;
use ontopic::{Annotation, Batch, Domain, Format, Record, Request};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyByteArray;
use serde_json::json;

use crate::failure::{Failure, Result};
use crate::handles::KnowledgeBase;
use crate::job::{Setup, json};
use crate::mask::Mask;

pub fn request(formats: &[String], out: Option<PathBuf>, title: &str) -> Result<Request> {
    let formats = formats.iter().map(|name| Format::from_str(name, true).map_err(Failure::argument));
    Ok(Request { formats: formats.collect::<Result<_>>()?, out, title: title.to_owned(), ..Request::default() })
}

/// A time in nanoseconds from 1970.
pub fn time(nanoseconds: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_nanos(nanoseconds)
}

/// The line of `annotate --json`, with the photo's date.
fn report(annotation: &Annotation, domain: &Domain) -> String {
    #[derive(serde::Serialize)]
    struct Dated<'a> {
        #[serde(flatten)]
        report: ontopic::Report,
        taken: &'a Option<String>,
    }
    json(&Dated { report: annotation.report(domain), taken: &annotation.taken })
}

#[pyclass(frozen)]
pub struct Annotator {
    inner: ontopic::Annotator,
    edition: ontopic::Edition,
    setup: Setup,
}

#[pymethods]
impl Annotator {
    #[new]
    fn new(py: Python, base: &KnowledgeBase, classes: Option<Vec<String>>) -> PyResult<Self> {
        base.setup.run(py, |job| {
            let inner = ontopic::Annotator::new(&base.inner, &job.setup)?;
            inner.warm_up()?;
            // A record has all the labels, whatever classes the results have.
            let edition = inner.clone().into();
            let inner = match &classes {
                Some(classes) => inner.with_classes(&ontopic::class_names(classes)?)?,
                None => inner,
            };
            Ok(Self { edition, inner, setup: base.setup.clone() })
        })
    }

    /// Its version, the labels of its masks, and the classes that have a total.
    fn summary(&self) -> String {
        let knowledge = self.inner.knowledge();
        let domain = self.inner.knowledge().domain();
        let labels: Vec<_> = knowledge.shown_labels().map(|label| domain.name(label)).collect();
        let classes: Vec<_> = knowledge.totalled_classes().into_iter().map(|class| domain.name(class)).collect();
        json(&json!({ "version": knowledge.version(), "labels": labels, "classes": classes }))
    }

    fn annotate(
        &self,
        py: Python,
        name: PathBuf,
        content: Option<PyBackedBytes>,
        within: Option<Mask>,
    ) -> PyResult<Reasoned> {
        self.setup.run(py, |_| {
            let photo = match &content {
                Some(bytes) => self.inner.analyse_bytes(&name, bytes)?,
                None => self.inner.analyse_file(&name)?,
            };
            let inner = self.inner.reason(&photo, within.as_ref().map(Mask::read).transpose()?.as_ref())?;
            Ok(Reasoned { inner, annotator: self.inner.clone() })
        })
    }

    /// A report for each photo and plot, and `{"error": ...}` for each file that is skipped.
    #[allow(clippy::too_many_arguments, reason = "they are those of the Python method")]
    fn annotate_all(
        &self,
        py: Python,
        inputs: Vec<PathBuf>,
        within: Vec<PathBuf>,
        tile: Option<u32>,
        exclude: Vec<String>,
        export: Vec<String>,
        out: Option<PathBuf>,
    ) -> PyResult<Vec<String>> {
        self.setup.run(py, |job| {
            let exclusions = Exclusions::new(&exclude)?;
            let export = request(&export, out, "Annotated photos")?;
            let batch = Batch { inputs, exclusions, within, tile, export };
            let mut rows = Vec::new();
            let errors = || job.skipped().into_iter().map(|error| json(&json!({ "error": error })));
            self.inner.annotate_all(batch, &job.watch, |annotation| {
                rows.extend(errors().chain([report(&annotation, self.inner.knowledge().domain())]));
            })?;
            rows.extend(errors());
            Ok(rows)
        })
    }

    fn record(&self, py: Python, name: PathBuf, modified: u64, content: PyBackedBytes) -> PyResult<Vec<u8>> {
        self.setup.run(py, |_| Ok(Record::of(&name, time(modified), &content, &self.edition)?.to_bytes()))
    }
}

#[pyclass(frozen)]
pub struct Reasoned {
    inner: ontopic::Reasoned,
    annotator: ontopic::Annotator,
}

#[pymethods]
impl Reasoned {
    fn report(&self) -> String {
        report(&self.inner.annotation, self.annotator.knowledge().domain())
    }

    /// Each pixel's place among the labels, in two bytes of the machine's order.
    fn mask<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyByteArray>> {
        let annotation = &self.inner.annotation;
        let knowledge = self.annotator.knowledge();
        let place = |region: &ontopic::Region| knowledge.shown_labels().position(|label| label == region.concept);
        let values: Vec<u16> = annotation.regions.iter().map(|region| place(region).unwrap_or(0) as u16).collect();
        let bytes = py.detach(|| -> Result<Vec<[u8; 2]>> {
            Ok(annotation.full_size()?.into_iter().map(|region| values[usize::from(region)].to_ne_bytes()).collect())
        })?;
        Ok(PyByteArray::new(py, bytes.as_flattened()))
    }

    /// A byte for each pixel: how surely it is in a class.
    fn matte<'py>(&self, py: Python<'py>, class: &str) -> Result<Bound<'py, PyByteArray>> {
        let class = self.annotator.knowledge().result_class(class)?;
        let levels = py.detach(|| self.inner.annotation.matte_of(class))?;
        Ok(PyByteArray::new(py, &levels))
    }

    fn overlay(&self, py: Python) -> Result<Vec<u8>> {
        Ok(py.detach(|| self.inner.annotation.overlay(self.annotator.knowledge().domain()))?)
    }

    /// As JSON, and as text.
    fn explain(&self, x: u32, y: u32) -> Result<(String, String)> {
        let explanation = self.inner.explain_at(x, y)?;
        Ok((json(&explanation), explanation.to_string()))
    }

    fn proof(&self, region: Option<usize>) -> Result<String> {
        match region.filter(|&region| region >= self.inner.annotation.regions.len()) {
            Some(region) => Err(Failure::argument(format!("the photo has no region {region}"))),
            None => Ok(self.inner.proof(region).to_functional()),
        }
    }
}
