//! `ontopic annotate`

use std::io::Write;
use std::path::PathBuf;

use ontopic::{dataset, parallel, photo};

use super::{Options, Outcome, counted, progress};

/// Label the regions of photos, and name their scenes
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ontopic annotate bay.jpg\n  ontopic annotate holiday/ --export masks,overlay --out labelled/"
)]
pub struct Arguments {
    /// Photos, or folders to search for them
    #[arg(required = true, value_name = "PHOTO|DIR")]
    inputs: Vec<PathBuf>,
    /// Print a line of JSON for each photo
    #[arg(long)]
    json: bool,
    /// Count only the white pixels of this picture: a plot that a fixed camera sees
    #[arg(long, value_name = "MASK")]
    within: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, options: &Options) -> anyhow::Result<Outcome> {
    let plot = arguments.within.as_ref().map(dataset::read_binary_mask).transpose()?;
    let found = photo::find(&arguments.inputs);
    found.errors.iter().for_each(|error| eprintln!("error: {error}"));
    let mut outcome = if found.errors.is_empty() { Outcome::Done } else { Outcome::SkippedFiles };
    if found.raw > 0 {
        eprintln!(
            "warning: passed over {}; export them as JPEG or TIFF to have them labelled",
            counted(found.raw, "camera RAW file")
        );
    }
    if found.photos.is_empty() {
        anyhow::ensure!(
            found.raw > 0 || !found.errors.is_empty(),
            "found no photo in {}",
            arguments.inputs[0].display()
        );
        return Ok(outcome);
    }
    let annotator = options.annotator()?;
    annotator.warm_up()?;
    let bar = progress::bar(found.photos.len(), "Annotating");
    let work = |photo: &photo::FoundPhoto| -> anyhow::Result<String> {
        let reasoned = annotator.reason(&annotator.analyse_file(&photo.path)?, plot.as_ref())?;
        let report = reasoned.annotation.report(annotator.knowledge().domain());
        Ok(if arguments.json { serde_json::to_string(&report)? + "\n" } else { report.to_string() })
    };
    parallel::in_order(found.photos.iter(), work, |result| {
        bar.inc(1);
        bar.suspend(|| match result {
            Ok(text) => std::io::stdout().write_all(text.as_bytes()),
            Err(error) => {
                outcome = Outcome::SkippedFiles;
                writeln!(std::io::stderr(), "error: {error}")
            }
        })
    })?;
    Ok(outcome)
}
