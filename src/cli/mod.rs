//! The command line: arguments in, library calls, text out. One file a command.

/// `eprintln!`, except that a closed standard error neither stops the work nor changes the exit status.
macro_rules! tell {
    ($($message:tt)*) => {{
        _ = std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("{}\n", format_args!($($message)*)));
    }};
}

mod annotate;
mod classes;
mod concepts;
mod convert;
mod cutout;
mod edit;
mod evaluate;
mod examples;
mod explain;
mod export;
mod forget;
mod gallery;
mod index;
mod init;
mod manual;
mod notices;
mod options;
mod outcome;
mod progress;
mod rank;
mod reason;
mod search;
mod serve;
mod teach;
mod train;
mod undo;

use std::io;

use clap::{CommandFactory, Parser, Subcommand};

use crate::spelling::counted;
use crate::{Edit, KnowledgeBase};
use options::Options;
use outcome::Outcome;
pub use progress::download as download_progress;

/// Labels the regions of landscape photos, learns new concepts, and finds photos by scene.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:\n  ontopic annotate bay.jpg\n  ontopic index ~/Pictures && ontopic search \"beach scene\""
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    Annotate(annotate::Arguments),
    Explain(explain::Arguments),
    Init(init::Arguments),
    Train(train::Arguments),
    Teach(teach::Arguments),
    Forget(forget::Arguments),
    /// Give a concept another name. The old one remains as a synonym
    #[command(after_help = "Example:\n  ontopic rename Heather Ling")]
    Rename(edit::Arguments),
    /// Make a taught concept's examples, subclasses and name those of another
    #[command(after_help = "Example:\n  ontopic merge Ling Heather")]
    Merge(edit::Arguments),
    /// Put a concept under another, in place of its parents
    #[command(after_help = "Examples:\n  ontopic move Heather Shrub\n  ontopic move Heather --top")]
    Move(edit::Move),
    Examples(examples::Arguments),
    Repair(examples::Repair),
    Undo(undo::Undo),
    Redo(undo::Redo),
    Concepts(concepts::Arguments),
    Evaluate(evaluate::Arguments),
    Reason(reason::Arguments),
    Index(index::Arguments),
    Search(search::Arguments),

    Serve(serve::Arguments),
    Gallery(gallery::Arguments),
    Rank(rank::Arguments),
    Cutout(cutout::Arguments),
    Convert(convert::Arguments),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl Command {
    /// Whether the answers that a server has left are learned first. `serve` learns them while it answers, `repair`
    /// must come before them, and the others here never read the knowledge base.
    fn catches_up(&self) -> bool {
        !matches!(
            self,
            Self::Serve(_)
                | Self::Repair(_)
                | Self::Reason(_)
                | Self::Gallery(_)
                | Self::Rank(_)
                | Self::Cutout(_)
                | Self::Convert(_)
                | Self::Completions(_)
                | Self::Man(_)
        )
    }
}

fn dispatch(arguments: Arguments) -> anyhow::Result<Outcome> {
    let options = &arguments.options;
    if let Some(threads) = options.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    if arguments.command.catches_up() {
        KnowledgeBase::at(options.kb()).catch_up(&options.setup());
    }
    match arguments.command {
        Command::Annotate(arguments) => annotate::run(&arguments, options),
        Command::Explain(arguments) => explain::run(&arguments, options),
        Command::Init(arguments) => init::run(&arguments, options),
        Command::Train(arguments) => train::run(&arguments, options),
        Command::Forget(arguments) => forget::run(&arguments, options),
        Command::Rename(edit::Arguments { concept, name }) => edit::run(&concept, Edit::Rename(name), options),
        Command::Merge(edit::Arguments { concept, name }) => edit::run(&concept, Edit::Merge(name), options),
        Command::Move(edit::Move { concept, parent, .. }) => {
            edit::run(&concept, parent.map_or(Edit::MoveToTop, Edit::Move), options)
        }
        Command::Examples(arguments) => examples::run(&arguments, options),
        Command::Repair(_) => examples::repair(options),
        Command::Undo(arguments) => undo::undo(&arguments, options),
        Command::Redo(_) => undo::redo(options),
        Command::Evaluate(arguments) => evaluate::run(&arguments, options),
        Command::Teach(arguments) => teach::run(arguments, options),
        Command::Concepts(_) => concepts::run(options),
        Command::Reason(arguments) => reason::run(arguments),
        Command::Index(arguments) => index::run(&arguments, options),
        Command::Search(arguments) => search::run(&arguments, options),
        Command::Gallery(arguments) => gallery::run(arguments, options),
        Command::Serve(arguments) => serve::run(arguments, options),
        Command::Rank(arguments) => rank::run(arguments, options),
        Command::Cutout(arguments) => cutout::run(arguments),
        Command::Completions(arguments) => manual::completions(&arguments, Arguments::command()),
        Command::Man(arguments) => manual::man(&arguments, Arguments::command()),
        Command::Convert(arguments) => convert::run(arguments),
    }
}

/// Runs a command line, whose first word is the program's name, and returns the exit status.
pub fn run(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> u8 {
    notices::show();
    match dispatch(Arguments::parse_from(arguments)) {
        Ok(outcome) => outcome as u8,
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) => {
            tell!("error: {error}");
            2
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
