//! What the background work is doing, and what it has to report.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crate::knowledge::{Refusal, Setup, Ticket};
use crate::library::{self, Stage, Watch};
use crate::photo::ledger::real;

/// What the status says.
#[derive(Default)]
pub struct Report {
    pub knowledge_problem: Option<String>,
    /// Why the answers in the inbox could not be learned, when that was last tried.
    pub answer_problem: Option<String>,
    /// The refused answers that the status has named.
    pub shown_refusals: Vec<Ticket>,
    /// How many changes wait for their turn, or are being made.
    pub queued: usize,
    /// Whether answers are being learned that no request has queued.
    pub(super) is_catching_up: bool,
    /// Those that are yet to be scanned.
    pub folders: Vec<PathBuf>,
    pub(super) library_problem: Option<String>,
    /// The stage, how much is done, and its total.
    pub(super) work: Option<(&'static str, u64, u64)>,
    /// Whether the library has caught up with the folders and the knowledge base, as far as it can.
    pub(super) settled: bool,
    /// How many jobs have ended.
    pub(super) jobs: u64,
    pub(super) unreadable: BTreeSet<String>,
    pub(super) unlabelled: BTreeSet<String>,
    /// For the folders of each scan, how many of their pictures are in formats that are not read.
    pub(super) unread: BTreeMap<Vec<PathBuf>, usize>,
    /// Of the job at hand, which is stopped when its snapshot is old.
    pub watch: Watch,
}

impl Report {
    /// Forgets what scans have skipped in a folder, given by its real path.
    pub fn forget_skipped(&mut self, folder: &Path) {
        let start = folder.join("");
        self.unreadable.retain(|message| !message.starts_with(&*start.to_string_lossy()));
        self.unread.retain(|scanned, _| !scanned.iter().all(|scanned| real(scanned).starts_with(folder)));
    }

    /// The same for all folders.
    pub fn forget_all_skipped(&mut self) {
        self.unreadable.clear();
        self.unread.clear();
    }

    /// How many changes are not made yet, while so many answers are in the inbox. Most of those are queued too.
    pub(super) fn pending(&self, waiting: usize) -> usize {
        waiting.max(self.queued).max(self.is_catching_up.into())
    }

    /// The problem to show. If that is the refusals, they count as shown from now on.
    pub(super) fn problem(&mut self, waiting: usize, refusals: &[Refusal]) -> Option<String> {
        let answer_problem = self.answer_problem.as_ref().filter(|_| waiting > 0);
        let lasting = self.knowledge_problem.as_ref().or(answer_problem).or(self.library_problem.as_ref());
        if lasting.is_some() || refusals.is_empty() {
            return lasting.cloned();
        }
        self.shown_refusals = refusals.iter().map(|refusal| refusal.ticket).collect();
        Some(refusals.iter().map(|refusal| refusal.message.as_str()).collect::<Vec<_>>().join("; "))
    }
}

#[derive(Default)]
pub struct Activity {
    report: Mutex<Report>,
    pub(super) wake: Condvar,
    /// Held while a job runs.
    pub job: Mutex<()>,
}

impl Activity {
    pub fn report(&self) -> MutexGuard<'_, Report> {
        lock(&self.report)
    }

    /// Stops the job at hand, which keeps what it has done, and starts one with the newest snapshot.
    pub fn start_again(&self) {
        let mut report = self.report();
        report.settled = false;
        report.watch.stop();
        self.wake.notify_one();
    }

    /// The watch of a new job, which reports here.
    pub(super) fn begin(self: &Arc<Self>, on_problem: fn(&dyn std::error::Error)) -> Watch {
        let progress = self.clone();
        let skips = self.clone();
        let on_progress = move |stage, done, total| {
            let stage = if stage == Stage::Relabelling { "labelling" } else { "indexing" };
            progress.report().work = Some((stage, done as u64, total as u64));
        };
        let watch = Watch::default().on_progress(on_progress).on_skip(move |error| {
            let mut report = skips.report();
            let of_labels = matches!(error.downcast_ref(), Some(library::Error::Annotate(_)));
            if if of_labels { &mut report.unlabelled } else { &mut report.unreadable }.insert(error.to_string()) {
                on_problem(error);
            }
        });
        let mut report = self.report();
        report.unlabelled.clear();
        report.watch = watch.clone();
        watch
    }

    /// `setup`, which now tells the page of the model's download too.
    pub fn following_download(self: &Arc<Self>, mut setup: Setup) -> Setup {
        let activity = self.clone();
        let earlier = setup.on_download.take();
        setup.on_download = Some(Arc::new(move |done, total| {
            activity.report().work = (done < total).then_some(("model", done, total));
            if let Some(tell) = &earlier {
                tell(done, total);
            }
        }));
        setup
    }
}

/// Nothing that these locks guard is left half changed by a panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
