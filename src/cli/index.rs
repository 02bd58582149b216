//! `ontopic index`

use std::cell::{Cell, RefCell};
use std::io::Write;
use std::path::PathBuf;

use indicatif::ProgressBar;
use ontopic::library::{self, Edition, Error, Library, Stage, Watch};

use super::{Options, Outcome, counted, progress};

/// Add folders to the photo library, or bring it up to date
///
/// Only new and changed files are analysed, an interrupted run resumes, and nothing is written to the folders.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ontopic index ~/Pictures\n  ontopic index /media/archive --library archive.db")]
pub struct Arguments {
    /// Folders to search for photos, or single photos
    #[arg(required = true, value_name = "DIR")]
    inputs: Vec<PathBuf>,
    /// Also forget missing photos whose drive may only be unplugged
    #[arg(long)]
    prune: bool,
}

/// Runs a job with a progress bar, and names what it skips unless that `is_expected`.
pub fn watched<T>(
    is_expected: impl Fn(&Error) -> bool,
    job: impl FnOnce(&Watch) -> library::Result<T>,
) -> anyhow::Result<(T, Outcome)> {
    let (stage, bar, outcome) = (Cell::new(None), RefCell::new(ProgressBar::hidden()), Cell::new(Outcome::Done));
    let on_progress = |now, done, total| {
        if stage.replace(Some(now)) != Some(now) {
            bar.borrow().finish_and_clear();
            bar.replace(match now {
                Stage::Scanning => progress::counter("Looking for photos"),
                Stage::Analysing => progress::bar(total, "Indexing"),
                Stage::Relabelling => progress::bar(total, "The knowledge base has changed. Relabelling"),
            });
        }
        bar.borrow().set_position(done as u64);
    };
    let on_skip = |error: &Error| {
        if !is_expected(error) {
            outcome.set(Outcome::SkippedFiles);
            bar.borrow().suspend(|| tell!("error: {error}"));
        }
    };
    let result = job(&Watch { on_progress: &on_progress, on_skip: &on_skip, ..Watch::default() })?;
    Ok((result, outcome.get()))
}

pub fn run(Arguments { inputs, prune }: &Arguments, options: &Options) -> anyhow::Result<Outcome> {
    let edition = Edition::load(&options.knowledge_base()?, &options.setup())?;
    let library = Library::create(options.library())?;
    let is_expected = |error: &Error| *prune && matches!(error, Error::Unplugged(_));
    let (mut done, outcome) = watched(is_expected, |watch| library.index(inputs, &edition, watch))?;
    if *prune {
        done.removed += library.prune(inputs)?;
    }
    if done.raw > 0 {
        tell!(
            "warning: passed over {}; export them as JPEG or TIFF to have them indexed",
            counted(done.raw, "camera RAW file")
        );
    }
    let parts = [
        (done.analysed, "analysed"),
        (done.recognised, "moved or copied"),
        (done.unchanged, "unchanged"),
        (done.removed, "removed"),
        (done.relabelled, "relabelled"),
    ];
    let parts: Vec<String> =
        parts.iter().filter(|part| part.0 > 0).map(|(count, how)| format!("{count} {how}")).collect();
    let changes = if parts.is_empty() { "No photo found".to_owned() } else { parts.join(", ") };
    writeln!(std::io::stdout(), "{changes}. The library has {}.", counted(library.photos()?, "photo"))?;
    Ok(outcome)
}
