//! `ontopic annotate`

use std::path::PathBuf;

use ontopic::export::Source;
use ontopic::{dataset, photo};

use super::{Options, Outcome, counted, export};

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
    #[command(flatten)]
    export: export::Arguments,
}

pub fn run(arguments: &Arguments, options: &Options) -> anyhow::Result<Outcome> {
    let plot = arguments.within.as_ref().map(dataset::read_binary_mask).transpose()?;
    let mut request = arguments.export.request("Annotated photos");
    request.inputs.extend(arguments.within.clone());
    let mut found = photo::originals(&arguments.inputs);
    // A folder of photos may hold the plot's mask.
    let mask = arguments.within.as_ref().and_then(|mask| mask.canonicalize().ok());
    found.photos.retain(|photo| {
        let is_mask = mask.is_some() && photo.path.canonicalize().ok() == mask;
        !is_mask || arguments.inputs.contains(&photo.path)
    });
    found.errors.iter().for_each(|error| tell!("error: {error}"));
    if found.raw > 0 {
        tell!(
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
        return Ok(if found.errors.is_empty() { Outcome::Done } else { Outcome::SkippedFiles });
    }
    let annotator = options.annotator()?;
    annotator.warm_up()?;
    let photos: Vec<Source> =
        found.photos.into_iter().map(|photo| Source { path: photo.path, relative: photo.relative }).collect();
    let outcome = export::run(request, annotator.knowledge(), &photos, "Annotating", |position| {
        let reasoned = annotator.reason(&annotator.analyse_file(&photos[position].path)?, plot.as_ref())?;
        let report = reasoned.annotation.report(annotator.knowledge().domain());
        let text = if arguments.json { serde_json::to_string(&report)? + "\n" } else { report.to_string() };
        Ok((reasoned, text))
    })?;
    Ok(if found.errors.is_empty() { outcome } else { Outcome::SkippedFiles })
}
