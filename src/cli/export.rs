//! `--export FORMAT,... --out DIR`, which `annotate` and `search` share.

use std::path::PathBuf;

use crate::{Exported, Format, Request};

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

pub fn report(exported: &Exported) {
    super::warn_of_unread(&exported.unread);
    for path in &exported.files {
        tell!("Wrote {}", path.display());
    }
}
