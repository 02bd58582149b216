//! `ontopic annotate`

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use super::outcome::Outcome;
use super::progress::Watcher;
use super::{Options, export};
use crate::Batch;
use crate::photo::Exclusions;

/// Label the regions of photos, and name their scenes
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ontopic annotate bay.jpg\n  ontopic annotate holiday/ --export masks,overlay --out labelled/\n  ontopic annotate camera/ --within canopy.png --within meadow.png --export csv,chart --out year/\n  ontopic annotate ortho.tif --tile 1024 --export geotiff --out map/"
)]
pub struct Arguments {
    /// Photos, or folders to search for them
    #[arg(required = true, value_name = "PHOTO|DIR")]
    inputs: Vec<PathBuf>,
    /// Pass over files and folders that match, such as 'drafts' or '*.tif'
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Print a line of JSON for each photo
    #[arg(long)]
    json: bool,
    /// Count only the white pixels of this picture: a plot that a fixed camera sees. Repeat it for several
    #[arg(long, value_name = "MASK")]
    within: Vec<PathBuf>,
    /// Label each picture in overlapping squares of this side: for orthophotos, and TIFFs of any size
    #[arg(long, value_name = "PIXELS")]
    tile: Option<u32>,
    #[command(flatten)]
    classes: super::classes::Arguments,
    #[command(flatten)]
    export: export::Arguments,
}

pub fn run(arguments: &Arguments, options: &Options) -> anyhow::Result<Outcome> {
    let export = arguments.export.request("Annotated photos");
    let exclusions = Exclusions::new(&arguments.exclude)?;
    let annotator = arguments.classes.annotator(options.annotator()?)?;
    let is_exporting = !export.formats.is_empty();
    let batch = Batch {
        inputs: arguments.inputs.clone(),
        exclusions,
        within: arguments.within.clone(),
        tile: arguments.tile,
        export,
    };
    let watcher = Watcher::new("Annotating", |_| false);
    let mut printed = Ok(());
    let exported = annotator.annotate_all(batch, &watcher.watch, |annotation| {
        let report = annotation.report(annotator.knowledge().domain());
        let json = || serde_json::to_string(&report).expect("all keys are text") + "\n";
        let text = if arguments.json { json() } else { report.to_string() };
        match watcher.bar.suspend(|| io::stdout().write_all(text.as_bytes())) {
            Ok(()) => {}
            // `| head` must not cut the exports short.
            Err(error) if is_exporting && error.kind() == ErrorKind::BrokenPipe => {}
            failed => {
                printed = failed;
                watcher.watch.stop();
            }
        }
    });
    let outcome = watcher.finish();
    export::report(&exported?);
    Ok(printed.map(|()| outcome)?)
}
