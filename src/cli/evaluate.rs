//! `ontopic evaluate`

use std::io::Write;
use std::path::PathBuf;

use crate::dataset::Dataset;

use super::outcome::Outcome;
use super::{Options, progress, train};

/// Measure accuracy on photos with labelled regions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ontopic evaluate held-out/")]
pub struct Arguments {
    /// A folder or annotation file, as for `train`
    dataset: PathBuf,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    classes: super::classes::Arguments,
}

pub fn run(arguments: &Arguments, options: &Options) -> anyhow::Result<Outcome> {
    let dataset = Dataset::open(&arguments.dataset)?;
    let annotator = arguments.classes.annotator(options.annotator()?)?;
    let bar = progress::bar(dataset.len(), "Evaluating");
    let evaluation = annotator.evaluate(&dataset, || bar.inc(1))?;
    drop(bar);
    anyhow::ensure!(
        !evaluation.concepts.is_empty(),
        "{} has no labelled pixel. Check its masks and labels",
        arguments.dataset.display()
    );
    train::warn(dataset.notes(), evaluation.empty_shapes);
    let text = if arguments.json { serde_json::to_string(&evaluation)? + "\n" } else { evaluation.to_string() };
    std::io::stdout().write_all(text.as_bytes())?;
    Ok(Outcome::Done)
}
