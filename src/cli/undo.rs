//! `ontopic undo` and `ontopic redo`

use std::io::{self, Write};

use super::Options;
use super::outcome::Outcome;

/// Take back the last change to your examples or concepts
///
/// The last 200 changes are kept, whether they were made here or on the page.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ontopic undo\n  ontopic undo --list")]
pub struct Undo {
    /// Only list the changes that can be undone, the last one first
    #[arg(long)]
    list: bool,
    /// Empty the history instead, which erases the photos of removed examples for good
    #[arg(long, conflicts_with = "list")]
    clear: bool,
}

/// Make the change again that was last undone
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ontopic redo")]
pub struct Redo {}

pub fn undo(arguments: &Undo, options: &Options) -> anyhow::Result<Outcome> {
    let base = options.knowledge_base()?;
    if arguments.list {
        for change in base.history()?.undo {
            writeln!(io::stdout(), "{change}")?;
        }
    } else if arguments.clear {
        base.clear_history(&options.setup())?;
        writeln!(io::stdout(), "Emptied the history.")?;
    } else {
        return report(base.undo(&options.setup())?, "Undid", "undo");
    }
    Ok(Outcome::Done)
}

pub fn redo(options: &Options) -> anyhow::Result<Outcome> {
    report(options.knowledge_base()?.redo(&options.setup())?, "Redid", "redo")
}

fn report(change: Option<String>, did: &str, verb: &str) -> anyhow::Result<Outcome> {
    let Some(change) = change else {
        tell!("There is nothing to {verb}.");
        return Ok(Outcome::NothingFound);
    };
    writeln!(io::stdout(), "{did} {change}.")?;
    Ok(Outcome::Done)
}
