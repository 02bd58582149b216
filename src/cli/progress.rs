//! Progress bars, which show on standard error when it is a terminal.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::outcome::Outcome;
use crate::watch::{Stage, Watch};

fn styled(length: u64, message: &'static str, counts: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{msg}} {{wide_bar}} {counts}, {{eta}} left"));
    let bar = ProgressBar::new(length).with_message(message).with_finish(ProgressFinish::AndClear);
    bar.with_style(style.expect("the template is valid"))
}

/// A bar that counts items, and clears itself when dropped.
pub fn bar(length: usize, message: &'static str) -> ProgressBar {
    styled(length as u64, message, "{human_pos}/{human_len}")
}

/// Reports `(done, total)` on a bar that appears with the first report and goes with the last.
fn reporter(message: &'static str, counts: &'static str) -> impl Fn(u64, u64) + Send + Sync {
    let bar = LazyLock::new(move || styled(0, message, counts));
    move |done, total| {
        if bar.is_finished() {
            bar.reset();
        }
        bar.set_length(total);
        bar.set_position(done);
        if done >= total {
            bar.finish_and_clear();
        }
    }
}

/// Reports the bytes of the model's download.
pub fn download() -> impl Fn(u64, u64) + Send + Sync {
    let report = reporter("Downloading", "{bytes}/{total_bytes}");
    let announced = AtomicU64::new(0);
    move |done, total| {
        // A bar shows only on a terminal, and a log should tell why nothing happens.
        if announced.swap(total, Ordering::Relaxed) != total {
            tell!("Downloading a model of {} MB, once. An interrupted download resumes.", total.div_ceil(1_000_000));
        }
        report(done, total);
    }
}

/// Reports photos.
pub fn photos(message: &'static str) -> impl Fn(u64, u64) + Send + Sync {
    reporter(message, "{human_pos}/{human_len}")
}

/// Shows a job's progress on one bar, and names what it skips.
pub struct Watcher {
    pub watch: Watch,
    pub bar: ProgressBar,
    skipped: Arc<AtomicBool>,
}

impl Watcher {
    /// `analysing` is what the bar calls that stage. An error that `is_expected` is not told.
    pub fn new(analysing: &'static str, is_expected: fn(&(dyn std::error::Error + 'static)) -> bool) -> Self {
        let shown = bar(0, "");
        let skipped = Arc::<AtomicBool>::default();
        let last = Mutex::new(None);
        let moved = shown.clone();
        let paused = shown.clone();
        let flag = skipped.clone();
        let on_progress = move |stage, done, total| {
            if last.lock().unwrap_or_else(PoisonError::into_inner).replace(stage) != Some(stage) {
                let template = if total == 0 {
                    "{msg}: {human_pos}"
                } else {
                    "{msg} {wide_bar} {human_pos}/{human_len}, {eta} left"
                };
                moved.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
                moved.reset();
                moved.set_length(total as u64);
                moved.set_message(match stage {
                    Stage::Scanning => "Looking for photos",
                    Stage::Analysing => analysing,
                    Stage::Relabelling => "The knowledge base has changed. Relabelling",
                    Stage::Exporting => "Exporting",
                });
            }
            moved.set_position(done as u64);
        };
        let watch = Watch::default().on_progress(on_progress).on_skip(move |error| {
            if !is_expected(error) {
                flag.store(true, Ordering::Relaxed);
                paused.suspend(|| tell!("error: {error}"));
            }
        });
        Self { watch, bar: shown, skipped }
    }

    /// Clears the bar, and tells how the job came out.
    pub fn finish(self) -> Outcome {
        self.bar.finish_and_clear();
        if self.skipped.load(Ordering::Relaxed) { Outcome::SkippedFiles } else { Outcome::Done }
    }
}
