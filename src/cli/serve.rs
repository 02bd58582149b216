//! `ontopic serve`

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use crate::library::Library;
use crate::sia::Gallery;
use crate::web::{Content, Server, Token};
use anyhow::ensure;

use super::Options;
use super::outcome::Outcome;

/// See, search, correct and teach in the browser
///
/// Prints the page's address, and runs until Ctrl-C. The address holds a secret, so that only you can use it.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ontopic serve ~/Pictures\n  ontopic serve --gallery dogs.db")]
pub struct Arguments {
    /// Folders to index in the background [default: show the library as it is]
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The port; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8470)]
    port: u16,
    /// Also name subjects with this gallery, from `gallery build`
    #[arg(long, value_name = "PATH")]
    gallery: Option<PathBuf>,
}

pub fn run(Arguments { folders, port, gallery }: Arguments, options: &Options) -> anyhow::Result<Outcome> {
    for folder in &folders {
        ensure!(folder.exists(), "{} does not exist. Check the path, or plug in its drive", folder.display());
    }
    let gallery = gallery.map(|path| Gallery::open(&path, options.classic)).transpose()?;
    let view = if gallery.is_some() && folders.is_empty() { "&view=gallery" } else { "" };
    let base = options.knowledge_base()?;
    let library = Library::create(options.library())?;
    // As `search` does, it takes a library that it does not index the way that it was made.
    let setup = if folders.is_empty() { library.setup(&options.setup())? } else { options.setup() };
    let server = Server::bind(Content { base, setup, library, folders, gallery }, port)?;
    let file = crate::home().join("token");
    let token = Token::kept_in(&file).or_else(|error| {
        tell!("warning: cannot write {}: {error}. The address will differ next time", file.display());
        Token::random()
    })?;
    writeln!(std::io::stdout(), "http://{}/?token={token}{view}", server.address())?;
    if std::io::stderr().is_terminal() {
        tell!("Open this address in a browser. Ctrl-C stops the server.");
    }
    server.run(token, |problem| tell!("warning: {problem}"))?;
    Ok(Outcome::Done)
}
