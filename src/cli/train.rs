//! `ontopic train`

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::knowledge::{Sampling, Weighing};

use super::outcome::Outcome;
use super::{Options, counted, init};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Weights {
    /// Fitted to the examples
    Learned,
    /// The paper's: colour, then texture, then background
    Fixed,
}

/// Learn from photos with labelled regions
///
/// A dataset is a folder with images/, masks/ and labels.txt, or an export of labelme, COCO, CVAT or Label Studio.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ontopic train labelled/\n  ontopic train labelled/ --kb mine --from-scratch --classic"
)]
pub struct Arguments {
    /// Folders or annotation files
    #[arg(required = true, value_name = "DATASET")]
    datasets: Vec<PathBuf>,
    #[command(flatten)]
    origin: init::Origin,
    /// Where the weights of evidence come from [default: as before, and at first learned]
    #[arg(long, value_enum)]
    weights: Option<Weights>,
    /// Take only so many connected regions of each concept, preferring large ones
    #[arg(long, value_name = "N")]
    regions_per_concept: Option<NonZeroUsize>,
    /// Decides which regions those are
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

pub fn run(arguments: &Arguments, options: &Options) -> anyhow::Result<Outcome> {
    let base = arguments.origin.knowledge_base(options)?;
    let weighing = arguments.weights.map(|weights| match weights {
        Weights::Learned => Weighing::Learned,
        Weights::Fixed => Weighing::Fixed,
    });
    let sampling =
        arguments.regions_per_concept.map(|count| Sampling { regions_per_concept: count.get(), seed: arguments.seed });
    let trained = base.train(&arguments.datasets, weighing, sampling, &options.setup())?;
    warn(&trained.notes, trained.empty_shapes);
    if trained.unlabelled > 0 {
        tell!("warning: {} had no labelled pixel", counted(trained.unlabelled, "photo"));
    }
    let known = if trained.known > 0 { format!(", beside {} known already", trained.known) } else { String::new() };
    let concepts = trained.concepts.into_iter().collect::<Vec<_>>().join(", ");
    writeln!(
        std::io::stdout(),
        "Trained {} on {}{known}: {concepts}",
        base.folder().display(),
        counted(trained.added, "new photo")
    )?;
    Ok(Outcome::Done)
}

/// Tells what of a dataset was passed over.
pub fn warn(notes: &[impl std::fmt::Display], empty_shapes: usize) {
    for note in notes {
        tell!("warning: {note}");
    }
    if empty_shapes > 0 {
        tell!("warning: passed over {} with no area, such as points and lines", counted(empty_shapes, "shape"));
    }
}
