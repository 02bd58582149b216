//! `--export FORMAT,... --out DIR`, and the run over photos that `annotate` and `search` share.

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use ontopic::annotate::Reasoned;
use ontopic::export::{Error, Exporter, Format, Request, Source};
use ontopic::knowledge::Knowledge;
use ontopic::parallel;

use super::{Outcome, progress};

#[derive(clap::Args)]
#[group(id = "exports")]
pub struct Arguments {
    /// Write the results as other tools' files
    #[arg(long, value_name = "FORMAT,...", value_delimiter = ',', ignore_case = true)]
    export: Vec<Format>,
    /// The folder to export to. Without it, XMP sidecars go beside their photos
    #[arg(long, value_name = "DIR", requires = "export")]
    out: Option<PathBuf>,
    /// Write IMG.xmp, as Adobe's programs do. An IMG.jpg.xmp is updated, but not created
    #[arg(long, requires = "export")]
    short_sidecars: bool,
}

impl Arguments {
    /// What was asked for, with no formats if that is nothing. `title` heads the contact sheet.
    pub fn request(&self, title: &str) -> Request {
        let (formats, out, title) = (self.export.clone(), self.out.clone(), title.to_owned());
        Request { formats, out, short_sidecars: self.short_sidecars, title, inputs: Vec::new() }
    }
}

/// Exports photos on all cores. `work` labels the photo at a position, and gives the text to print for it.
pub fn run<'k>(
    request: Request,
    knowledge: &'k Knowledge,
    photos: &[Source],
    doing: &'static str,
    work: impl Fn(usize) -> anyhow::Result<(Reasoned<'k>, String)> + Sync,
) -> anyhow::Result<Outcome> {
    let is_exporting = !request.formats.is_empty();
    let exporter = Exporter::new(knowledge, request, photos)?;
    let (bar, mut outcome) = (progress::bar(photos.len(), doing), Outcome::Done);
    let work = |position| work(position).map(|(reasoned, text)| (exporter.prepare(&reasoned), text));
    parallel::in_order(0..photos.len(), work, |result| -> anyhow::Result<()> {
        bar.inc(1);
        let (text, errors) = match result {
            Ok((prepared, text)) => (text, exporter.record(prepared)?.iter().map(Error::to_string).collect()),
            Err(error) => (String::new(), vec![error.to_string()]),
        };
        if text.is_empty() && errors.is_empty() {
            return Ok(());
        }
        outcome = if errors.is_empty() { outcome } else { Outcome::SkippedFiles };
        let printed = bar.suspend(|| {
            errors.iter().for_each(|error| tell!("error: {error}"));
            io::stdout().write_all(text.as_bytes())
        });
        match printed {
            // `| head` must not cut the exports short.
            Err(error) if is_exporting && error.kind() == ErrorKind::BrokenPipe => Ok(()),
            printed => Ok(printed?),
        }
    })?;
    bar.finish_and_clear();
    for path in exporter.finish()? {
        tell!("Wrote {}", path.display());
    }
    Ok(outcome)
}
