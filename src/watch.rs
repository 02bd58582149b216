//! How a caller follows and stops a long job.

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The part of a long job that is under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Looking for new and changed files. Their total is not known yet, and is given as 0.
    Scanning,
    /// Analysing and labelling them.
    Analysing,
    /// Labelling stored analyses again.
    Relabelling,
    /// Writing other tools' files.
    Exporting,
}

type OnProgress = dyn Fn(Stage, usize, usize) + Send + Sync;
type OnSkip = dyn Fn(&(dyn Error + 'static)) + Send + Sync;

/// Follows and stops a long job. Its functions are called on the thread that began the job, and under no lock.
#[derive(Clone, Default)]
pub struct Watch {
    on_progress: Option<Arc<OnProgress>>,
    on_skip: Option<Arc<OnSkip>>,
    stopped: Arc<AtomicBool>,
}

impl Watch {
    /// `tell` gets the stage, how many photos are done, and their total.
    pub fn on_progress(self, tell: impl Fn(Stage, usize, usize) + Send + Sync + 'static) -> Self {
        Self { on_progress: Some(Arc::new(tell)), ..self }
    }

    /// `tell` gets the error of each file or folder that is skipped.
    pub fn on_skip(self, tell: impl Fn(&(dyn Error + 'static)) + Send + Sync + 'static) -> Self {
        Self { on_skip: Some(Arc::new(tell)), ..self }
    }

    /// Makes the jobs of this watch and of its clones store what they have, and return.
    pub fn stop(&self) {
        self.stopped.store(true, Ordering::Relaxed);
    }

    /// Whether it was stopped.
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }

    pub(crate) fn progress(&self, stage: Stage, done: usize, total: usize) {
        if let Some(tell) = &self.on_progress {
            tell(stage, done, total);
        }
    }

    pub(crate) fn skip(&self, error: &(dyn Error + 'static)) {
        if let Some(tell) = &self.on_skip {
            tell(error);
        }
    }
}
