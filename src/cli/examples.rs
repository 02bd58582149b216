//! `ontopic examples` and `ontopic repair`

use std::io::{self, Write};
use std::path::PathBuf;

use super::outcome::Outcome;
use super::{Options, counted};
use crate::knowledge::Role;

/// List your examples, or write them to a folder that `train` reads back
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ontopic examples Heather\n  ontopic examples --out backup/")]
pub struct Arguments {
    /// Only those of this concept
    concept: Option<String>,
    /// A new folder for their photos, masks and list
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// Rescue what is intact of a damaged knowledge base
///
/// The old file is kept beside the new one. What cannot be rescued is named, and the exit status is then 2.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ontopic repair")]
pub struct Repair {}

pub fn run(Arguments { concept, out }: &Arguments, options: &Options) -> anyhow::Result<Outcome> {
    let base = options.knowledge_base()?;
    let mut stdout = io::stdout().lock();
    if let Some(folder) = out {
        let count = base.write_examples(folder, concept.as_deref())?;
        writeln!(stdout, "Wrote {} to {}.", counted(count, "example"), folder.display())?;
        return Ok(Outcome::Done);
    }
    let crate::Inventory { domain, examples, .. } = base.inventory()?;
    let wanted = concept.as_ref().map(|name| domain.require(name)).transpose()?;
    for example in examples
        .iter()
        .filter(|example| wanted.is_none() || example.terms.iter().any(|term| domain.resolve(term) == wanted))
    {
        let names: Vec<&str> =
            example.terms.iter().filter_map(|term| Some(domain.name(domain.resolve(term)?))).collect();
        let how = match example.role {
            Role::Trained => format!("trained on {}", example.name),
            Role::Rejected => format!("rejected on {}", example.name),
            Role::Described => format!("described as \"{}\"", example.text),
            Role::Taught if example.text.is_empty() => format!("taught on {}", example.name),
            Role::Taught => format!("taught on {}, and by its name", example.name),
        };
        writeln!(stdout, "{:5}  {}: {}", example.id, names.join(", "), how.replace(char::is_control, " "))?;
    }
    Ok(Outcome::Done)
}

pub fn repair(options: &Options) -> anyhow::Result<Outcome> {
    let repaired = options.knowledge_base()?.repair(&options.setup())?;
    for example in &repaired.lost {
        tell!("warning: {example} is lost. Teach it again");
    }
    for loss in &repaired.losses {
        tell!("warning: {loss}");
    }
    let examples = counted(repaired.examples, "example");
    let backup = repaired.backup.display();
    writeln!(io::stdout(), "Rescued {examples}. The file as it was is {backup}.")?;
    Ok(if repaired.is_complete() { Outcome::Done } else { Outcome::SkippedFiles })
}
