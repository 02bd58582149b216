//! `--export FORMAT,... --out DIR`, which `annotate` and `search` share.

use std::path::PathBuf;

use super::outcome::warn_of_unread;
use crate::{Change, Exported, Format, Request};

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
    /// The degree from which a label becomes a keyword, from 0 to 1 [default: 0.8]
    #[arg(long, value_name = "DEGREE", requires = "export", value_parser = degree)]
    least_degree: Option<f32>,
    /// Only tell how the keywords of sidecars would change
    #[arg(long, requires = "export")]
    dry_run: bool,
}

fn degree(text: &str) -> Result<f32, &'static str> {
    text.replace(',', ".").parse().ok().filter(|degree| (0.0..=1.0).contains(degree)).ok_or("give a number from 0 to 1")
}

impl Arguments {
    /// What was asked for, with no formats if that is nothing. `title` heads the contact sheet.
    pub fn request(&self, title: &str) -> Request {
        let formats = self.export.clone();
        let out = self.out.clone();
        let title = title.to_owned();
        let Self { short_sidecars, least_degree, dry_run, .. } = *self;
        Request { formats, out, short_sidecars, least_degree, dry_run, title, ..Request::default() }
    }
}

pub fn report(exported: &Exported) {
    warn_of_unread(&exported.unread);
    for Change { sidecar, added, removed } in &exported.changes {
        let changes = added
            .iter()
            .map(|keyword| format!("+{keyword}"))
            .chain(removed.iter().map(|keyword| format!("-{keyword}")));
        tell!("Would change {}: {}", sidecar.display(), changes.collect::<Vec<_>>().join(", "));
    }
    for path in &exported.files {
        tell!("Wrote {}", path.display());
    }
}
