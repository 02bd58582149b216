//! `ontopic rename`, `ontopic merge` and `ontopic move`

use std::io::Write;

use super::{Options, Outcome};
use crate::knowledge::Edit;

#[derive(clap::Args)]
pub struct Arguments {
    /// The concept to change
    concept: String,
    /// The new name, or the other concept
    name: String,
}

pub fn run(
    Arguments { concept, name }: Arguments,
    edit: fn(String) -> Edit,
    options: &Options,
) -> anyhow::Result<Outcome> {
    let done = options.knowledge_base()?.edit(&concept, &edit(name), &options.setup())?;
    writeln!(std::io::stdout(), "Finished {done}. `ontopic undo` takes that back.")?;
    Ok(Outcome::Done)
}
