//! `ontopic reason`: classify any OWL 2 EL ontology.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use super::outcome::Outcome;
use crate::logic::Reasoner;

/// Print an OWL 2 EL ontology's class taxonomy and the direct types of its individuals
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ontopic reason domain.ofn > inferred.ofn")]
pub struct Arguments {
    /// A file in functional syntax, OWL/XML, RDF/XML, Turtle or Manchester syntax
    ontology: PathBuf,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Outcome> {
    let reasoner = Reasoner::read(&arguments.ontology)?;
    // An inconsistency is an answer here, and the taxonomy shows it.
    if let Err(problem) = reasoner.check() {
        tell!("warning: {problem}");
    }
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    reasoner.write_taxonomy(&mut out)?;
    out.flush()?;
    Ok(Outcome::Done)
}
