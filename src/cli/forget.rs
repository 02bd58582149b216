//! `ontopic forget`

use std::io::Write;
use std::path::PathBuf;

use super::outcome::Outcome;
use super::{Options, counted};

/// Remove your examples of a concept, or hide a shipped one
///
/// A shipped concept is hidden once you have no examples of it. Your examples of concepts below it remain. Teaching it brings it back.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ontopic forget Heather\n  ontopic forget Sea bay.jpg")]
pub struct Arguments {
    /// Its name or a synonym
    #[arg(required_unless_present = "example")]
    concept: Option<String>,
    /// Only the examples on this photo. If it is gone, give the name that it had
    photo: Option<PathBuf>,
    /// Only the example that `ontopic examples` lists under this number
    #[arg(long, value_name = "N", conflicts_with = "concept")]
    example: Option<i64>,
}

pub fn run(arguments: &Arguments, options: &Options) -> anyhow::Result<Outcome> {
    let base = options.knowledge_base()?;
    let setup = options.setup();
    if let Some(id) = arguments.example {
        base.remove(id, &setup)?;
        writeln!(std::io::stdout(), "Forgot example {id}.")?;
        return Ok(Outcome::Done);
    }
    let forgotten =
        base.forget(arguments.concept.as_deref().unwrap_or_default(), arguments.photo.as_deref(), &setup)?;
    let mut out = std::io::stdout();
    let concept = &forgotten.concept;
    match forgotten.examples {
        0 => writeln!(out, "Hid the shipped concept {concept}, and any below it. Teaching one brings it back.")?,
        count => writeln!(out, "Forgot {} of {concept}.", counted(count, "example"))?,
    }
    if forgotten.still_shipped && arguments.photo.is_none() {
        writeln!(out, "The shipped {concept} remains. Forget it again to hide that too.")?;
    }
    Ok(Outcome::Done)
}
