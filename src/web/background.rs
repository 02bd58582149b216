//! Indexing and relabelling while the server answers, and the status that tells of them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::{Extension, Json};
use serde_json::{Value, json};

use super::activity::lock;
use super::failure::Result;
use super::state::{App, Shared};
use crate::library::Stage;

/// How often the knowledge base is checked for changes from outside.
const CHECK: Duration = Duration::from_secs(1);
/// How long after a failure, such as of the model's download, the work is tried again.
const RETRY: Duration = Duration::from_secs(60);
/// How long after a failure the answers that wait are tried again.
const ANSWER_RETRY: Duration = Duration::from_secs(10);
/// How many skipped files the status names.
const LISTED: usize = 200;

/// Starts the threads, which run until the process ends.
pub fn start(app: &Arc<App>, on_problem: fn(&dyn std::error::Error)) {
    let worker = app.clone();
    let watcher = app.clone();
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
        let snapshot = app.snapshot();
        let folders = activity.report().folders.clone();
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
        report.work = None;
        report.settled = true;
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
        let photos = app.library.photos()?;
        let outdated = app.library.outdated(&snapshot.edition)?;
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
