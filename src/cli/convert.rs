//! `ontopic convert`.

use std::path::PathBuf;

use crate::sia::{Document, Format};

use super::gallery::{expect_distinct, save, with_notes};
use super::outcome::Outcome;

/// Convert between OWL and MPEG-7, or write a gallery's ontology as either
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ontopic convert stray.ofn stray.mp7.xml\n  ontopic convert dogs.db dogs.owl")]
pub struct Arguments {
    /// OWL in any syntax, MPEG-7 (2001 or 2004), or a gallery
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Its extension is the format: .xml (MPEG-7), .ofn (functional syntax), .owl or .owx (OWL/XML), .rdf or .ttl
    #[arg(value_name = "OUT")]
    output: PathBuf,
}

pub fn run(Arguments { input, output }: Arguments) -> anyhow::Result<Outcome> {
    let format = Format::of(&output)?;
    expect_distinct(&input, &output)?;
    with_notes(|notes| save(&output, Document::read(&input, notes)?.to_bytes(format)?))
}
