//! Runs the facade's calls without the GIL, so that other threads go on and Ctrl-C is heard.

use std::panic::resume_unwind;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ontopic::{Quality, Watch};
use pyo3::prelude::*;

use crate::failure::{Failure, Result};

/// How often signals are looked for.
const PATIENCE: Duration = Duration::from_millis(50);

/// Hands the library's warnings to Python's `logging`.
struct Logger;

impl log::Log for Logger {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("ontopic")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            let warn = |py: Python| {
                let logger = py.import("logging")?.call_method1("getLogger", ("ontopic",))?;
                logger.call_method1("warning", ("%s", record.args().to_string())).map(drop)
            };
            _ = Python::try_attach(warn);
        }
    }

    fn flush(&self) {}
}

#[pyclass(frozen)]
#[derive(Clone)]
pub struct Setup {
    pub inner: ontopic::Setup,
    threads: usize,
}

#[pymethods]
impl Setup {
    #[new]
    fn new(classic: bool, words: bool, quality: &str, model: Option<PathBuf>, threads: usize) -> Result<Self> {
        if log::set_logger(&Logger).is_ok() {
            log::set_max_level(log::LevelFilter::Warn);
        }
        let mut inner = ontopic::Setup::default();
        inner.classic = classic;
        inner.no_words = !words;
        inner.model = model;
        inner.quality = match quality {
            "fast" => Quality::Fast,
            "best" => Quality::Best,
            _ => return Err(Failure::argument("the quality is \"fast\" or \"best\"")),
        };
        Ok(Self { inner, threads })
    }
}

/// What a call works with.
pub struct Job {
    pub setup: ontopic::Setup,
    pub watch: Watch,
    skipped: Arc<Mutex<Vec<String>>>,
}

impl Job {
    /// The messages about the files that were skipped since this was last asked.
    pub fn skipped(&self) -> Vec<String> {
        std::mem::take(&mut self.skipped.lock().expect("nothing panics while it holds the lock"))
    }
}

impl Setup {
    /// After Ctrl-C, a watched job keeps what it has done. Training and downloads have no watch, and unwind from their
    /// next report of progress, which rolls their transaction back.
    pub fn run<T: Send>(&self, py: Python, work: impl FnOnce(&Job) -> Result<T> + Send) -> PyResult<T> {
        let skipped = Arc::<Mutex<Vec<_>>>::default();
        let stop = Watch::default();
        let mut setup = self.inner.clone();
        let list = skipped.clone();
        let stopped = stop.clone();
        let watch = stop.on_skip(move |error| {
            for list in list.lock().iter_mut() {
                list.push(error.to_string());
            }
        });
        let go_on = Arc::new(move |_, _| {
            if stopped.is_stopped() {
                resume_unwind(Box::new("stopped"));
            }
        });
        let download = ontopic::cli::download_progress();
        setup.on_examples = Some(go_on.clone());
        setup.on_download = Some(Arc::new(move |done, total| {
            download(done, total);
            go_on(done, total);
        }));
        let job = &Job { setup, watch, skipped };
        py.detach(|| {
            std::thread::scope(|scope| {
                let (sender, ended) = mpsc::channel::<()>();
                let worker = scope.spawn(move || {
                    let _sender = sender;
                    let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).build();
                    pool.expect("the system can start threads").install(|| work(job))
                });
                while ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                    if let Err(signal) = Python::attach(|py| py.check_signals()) {
                        job.watch.stop();
                        drop(worker.join());
                        return Err(signal);
                    }
                }
                Ok(worker.join().unwrap_or_else(|panic| resume_unwind(panic))?)
            })
        })
    }
}

pub(crate) fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("all keys are text")
}
