//! `ontopic rename`, `ontopic merge` and `ontopic move`

use std::io::Write;

use super::Options;
use super::outcome::Outcome;
use crate::knowledge::Edit;

#[derive(clap::Args)]
pub struct Arguments {
    /// The concept to change
    pub concept: String,
    /// The new name, or the other concept
    pub name: String,
}

#[derive(clap::Args)]
pub struct Move {
    /// The concept to move
    pub concept: String,
    /// Its new parent
    #[arg(required_unless_present = "top")]
    pub parent: Option<String>,
    /// Give it no parent
    #[arg(long, conflicts_with = "parent")]
    top: bool,
}

pub fn run(concept: &str, edit: Edit, options: &Options) -> anyhow::Result<Outcome> {
    let done = options.knowledge_base()?.edit(concept, &edit, &options.setup())?;
    writeln!(std::io::stdout(), "Finished {done}. `ontopic undo` takes that back.")?;
    Ok(Outcome::Done)
}
