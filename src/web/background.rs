//! Indexing and relabelling while the server answers, and the status that tells of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use axum::{Extension, Json};
use serde_json::{Value, json};

use super::failure::Result;
use super::state::{App, Shared, lock};
use crate::knowledge::{Refusal, Setup, Ticket};
use crate::library::{self, Stage, Watch};
use crate::photo::ledger::real;

/// How often the knowledge base is checked for changes from outside.
const CHECK: Duration = Duration::from_secs(1);
/// How long after a failure, such as of the model's download, the work is tried again.
const RETRY: Duration = Duration::from_secs(60);
/// How long after a failure the answers that wait are tried again.
const ANSWER_RETRY: Duration = Duration::from_secs(10);
/// How many skipped files the status names.
const LISTED: usize = 200;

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
    is_catching_up: bool,
    /// Those that are yet to be scanned.
    pub folders: Vec<PathBuf>,
    library_problem: Option<String>,
    /// The stage, how much is done, and its total.
    work: Option<(&'static str, u64, u64)>,
    /// Whether the library has caught up with the folders and the knowledge base, as far as it can.
    settled: bool,
    /// How many jobs have ended.
    jobs: u64,
    unreadable: BTreeSet<String>,
    unlabelled: BTreeSet<String>,
    /// For the folders of each scan, how many of their pictures are in formats that are not read.
    unread: BTreeMap<Vec<PathBuf>, usize>,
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
    fn pending(&self, waiting: usize) -> usize {
        waiting.max(self.queued).max(self.is_catching_up.into())
    }

    /// The problem to show. If that is the refusals, they count as shown from now on.
    fn problem(&mut self, waiting: usize, refusals: &[Refusal]) -> Option<String> {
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
    wake: Condvar,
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
    fn begin(self: &Arc<Self>, on_problem: fn(&dyn std::error::Error)) -> Watch {
        let (progress, skips) = (self.clone(), self.clone());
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
        let (activity, earlier) = (self.clone(), setup.on_download.take());
        setup.on_download = Some(Arc::new(move |done, total| {
            activity.report().work = (done < total).then_some(("model", done, total));
            earlier.iter().for_each(|tell| tell(done, total));
        }));
        setup
    }
}

/// Starts the threads, which run until the process ends.
pub fn start(app: &Arc<App>, on_problem: fn(&dyn std::error::Error)) {
    let (worker, watcher) = (app.clone(), app.clone());
    std::thread::spawn(move || keep_library_current(&worker, on_problem));
    std::thread::spawn(move || keep_knowledge_current(&watcher));
}

/// Follows changes from outside, and learns the answers that an earlier run left, or that had to wait.
fn keep_knowledge_current(app: &App) {
    let mut next_try = Instant::now();
    loop {
        app.follow_knowledge();
        // Listed before the queue is seen empty, so that none of them overtakes a change that was asked for earlier.
        let waiting = app.base.inbox().waiting().unwrap_or_default();
        let mut report = app.activity.report();
        if report.knowledge_problem.is_some() {
            next_try = Instant::now();
        }
        let is_due = report.knowledge_problem.is_none() && report.queued == 0 && Instant::now() >= next_try;
        report.is_catching_up = is_due && !waiting.is_empty();
        let is_catching_up = report.is_catching_up;
        drop(report);
        if is_catching_up {
            if app.learn_answers(&waiting).is_err() {
                next_try = Instant::now() + ANSWER_RETRY;
            }
            app.activity.report().is_catching_up = false;
        }
        std::thread::sleep(CHECK);
    }
}

fn keep_library_current(app: &App, on_problem: fn(&dyn std::error::Error)) {
    let activity = &app.activity;
    loop {
        let job = lock(&activity.job);
        let watch = activity.begin(on_problem);
        let (snapshot, folders) = (app.snapshot(), activity.report().folders.clone());
        let outcome = if folders.is_empty() {
            app.library.relabel(&snapshot.edition, &watch).map(drop)
        } else {
            watch.progress(Stage::Scanning, 0, 0);
            app.library
                .index(&folders, &snapshot.edition, &watch)
                .map(|indexed| _ = activity.report().unread.insert(folders.clone(), indexed.unread.total()))
        };
        drop((snapshot, job));
        let mut report = activity.report();
        report.jobs += 1;
        report.library_problem = outcome.as_ref().inspect_err(|error| on_problem(error)).err().map(ToString::to_string);
        if watch.is_stopped() {
            continue;
        }
        (report.work, report.settled) = (None, true);
        if outcome.is_ok() {
            report.folders.clear();
            drop(activity.wake.wait_while(report, |report| report.settled));
        } else {
            drop(activity.wake.wait_timeout_while(report, RETRY, |report| report.settled));
        }
    }
}

pub async fn status(Extension(app): Shared) -> Result<Json<Value>> {
    app.quick(|app| {
        // In this order, so that `settled` is never newer than the counts.
        let waiting = app.base.inbox().waiting()?.len();
        let pending = app.activity.report().pending(waiting);
        let refusals = app.base.inbox().refusals()?;
        let snapshot = app.snapshot();
        let settled = app.activity.report().settled && pending == 0;
        let (photos, outdated) = (app.library.photos()?, app.library.outdated(&snapshot.edition)?);
        let history = app.base.history().unwrap_or_default();
        let mut report = app.activity.report();
        let problem = report.problem(waiting, &refusals);
        let skipped = report.unlabelled.iter().chain(&report.unreadable);
        Ok(Json(json!({
            "knowledge": snapshot.version(),
            "revision": format!("{}-{photos}-{outdated}-{}", snapshot.version(), report.jobs),
            "photos": photos,
            "settled": settled && report.settled,
            "work": report.work.map(|(stage, done, total)| json!({ "stage": stage, "done": done, "total": total })),
            "problem": problem,
            "pending": pending,
            "skipped_count": skipped.clone().count(),
            "skipped": skipped.take(LISTED).collect::<Vec<_>>(),
            "raw": report.unread.values().sum::<usize>(),
            "undo": history.undo.first(),
            "redo": history.redo.first(),
            "gallery": app.gallery.is_some(),
        })))
    })
    .await
}
