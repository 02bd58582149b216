//! `ontopic completions` and `ontopic man`

use std::io::{self, Write};
use std::path::PathBuf;

use super::outcome::Outcome;

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ontopic completions bash > ~/.local/share/bash-completion/completions/ontopic")]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ontopic man | man -l -\n  ontopic man --out ~/.local/share/man/man1")]
pub struct Man {
    /// The folder to write all the pages to
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn completions(arguments: &Completions, mut command: clap::Command) -> anyhow::Result<Outcome> {
    // Through memory, because the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "ontopic", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Outcome::Done)
}

pub fn man(arguments: &Man, command: clap::Command) -> anyhow::Result<Outcome> {
    match &arguments.out {
        Some(folder) => (std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder)))
            .map_err(|error| anyhow::anyhow!("cannot write to {}: {error}", folder.display()))?,
        None => clap_mangen::Man::new(command).render(&mut io::stdout().lock())?,
    }
    Ok(Outcome::Done)
}
