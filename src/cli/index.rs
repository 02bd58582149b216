//! `ontopic index`

use std::io::Write;
use std::path::PathBuf;

use super::outcome::{Outcome, warn_of_unread};
use super::progress::Watcher;
use super::{Options, counted};
use crate::library::{Edition, Error, Library};

/// Add folders to the photo library, or bring it up to date
///
/// Only new and changed files are analysed, an interrupted run resumes, and nothing is written to the folders.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ontopic index ~/Pictures\n  ontopic index /media/archive --library archive.db\n  ontopic index --remove ~/Pictures/old"
)]
pub struct Arguments {
    /// Folders to search for photos, or single photos
    #[arg(required = true, value_name = "DIR")]
    inputs: Vec<PathBuf>,
    /// Pass over files and folders that match, such as 'drafts' or '*.tif'. The library adds it to earlier ones; '' ends those
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Also forget missing photos whose drive may only be unplugged
    #[arg(long)]
    prune: bool,
    /// Take these folders out of the library. Nothing happens to the files
    #[arg(long, conflicts_with_all = ["exclude", "prune"])]
    remove: bool,
}

pub fn run(Arguments { inputs, exclude, prune, remove }: &Arguments, options: &Options) -> anyhow::Result<Outcome> {
    if *remove {
        let library = Library::open(options.library())?;
        let removed = library.remove(inputs)?;
        writeln!(std::io::stdout(), "{removed} removed. The library has {}.", counted(library.photos()?, "photo"))?;
        return Ok(Outcome::Done);
    }
    let edition = Edition::load(&options.knowledge_base()?, &options.setup())?;
    let library = Library::create(options.library())?;
    if !exclude.is_empty() {
        library.exclude(inputs, &crate::photo::Exclusions::new(exclude)?)?;
    }
    let watcher = match prune {
        true => Watcher::new("Indexing", |error| matches!(error.downcast_ref(), Some(Error::Unplugged(_)))),
        false => Watcher::new("Indexing", |_| false),
    };
    let mut done = library.index(inputs, &edition, &watcher.watch)?;
    let outcome = watcher.finish();
    if *prune {
        done.removed += library.prune(inputs)?;
        done.offline = 0;
    }
    for caveat in done.caveats() {
        tell!("note: {caveat}");
    }
    warn_of_unread(&done.unread);
    let parts = [
        (done.analysed, "analysed"),
        (done.recognised, "moved or copied"),
        (done.updated, "updated"),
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
