//! `ontopic forget`

use std::io::Write;
use std::path::PathBuf;

use super::{Options, Outcome, counted};

/// Remove your examples of a concept, or hide a shipped one
///
/// A shipped concept is hidden once you have no examples of it. Your examples of concepts below it remain. Teaching it brings it back.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ontopic forget Heather\n  ontopic forget Sea bay.jpg")]
pub struct Arguments {
    /// Its name or a synonym
    concept: String,
    /// Only the examples on this photo. If it is gone, give the name that it had
    photo: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, options: &Options) -> anyhow::Result<Outcome> {
    let forgotten =
        options.knowledge_base()?.forget(&arguments.concept, arguments.photo.as_deref(), &options.setup())?;
    let (mut out, concept) = (std::io::stdout(), &forgotten.concept);
    match forgotten.examples {
        0 => writeln!(out, "Hid the shipped concept {concept}. Teaching it brings it back.")?,
        count => writeln!(out, "Forgot {} of {concept}.", counted(count, "example"))?,
    }
    if forgotten.still_shipped && arguments.photo.is_none() {
        writeln!(out, "The shipped {concept} remains. Forget it again to hide that too.")?;
    }
    Ok(Outcome::Done)
}
