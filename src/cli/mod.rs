//! The command line: arguments in, library calls, text out. One file a command.

mod convert;
mod cutout;
mod gallery;
mod options;
mod progress;
mod rank;
mod reason;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Labels the regions of landscape photos, learns new concepts, and finds photos by scene.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: options::Options,
}

#[derive(Subcommand)]
enum Command {
    Reason(reason::Arguments),
    Gallery(gallery::Arguments),
    Rank(rank::Arguments),
    Cutout(cutout::Arguments),
    Convert(convert::Arguments),
}

/// How a command that ran to its end came out.
#[derive(Clone, Copy)]
enum Outcome {
    Done = 0,
    NothingFound = 1,
    SkippedFiles = 2,
}

fn dispatch(arguments: Arguments) -> anyhow::Result<Outcome> {
    let options = &arguments.options;
    if let Some(threads) = options.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    match arguments.command {
        Command::Reason(arguments) => reason::run(arguments),
        Command::Gallery(arguments) => gallery::run(arguments, options),
        Command::Rank(arguments) => rank::run(arguments, options),
        Command::Cutout(arguments) => cutout::run(arguments),
        Command::Convert(arguments) => convert::run(arguments),
    }
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    match dispatch(Arguments::parse()) {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
