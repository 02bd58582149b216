//! `--classes A,B,...`, which `annotate`, `search` and `evaluate` share.

use crate::{Annotator, Edition, class_names};

#[derive(clap::Args)]
#[group(id = "own_classes")]
pub struct Arguments {
    /// Give results in these classes only, or in those of a file with one a line. Each gathers its subclasses, and
    /// `Other` takes all the rest
    #[arg(long, value_name = "A,B,...|FILE")]
    classes: Vec<String>,
}

impl Arguments {
    pub fn annotator(&self, annotator: Annotator) -> anyhow::Result<Annotator> {
        Ok(if self.classes.is_empty() { annotator } else { annotator.with_classes(&class_names(&self.classes)?)? })
    }

    pub fn edition(&self, edition: Edition) -> anyhow::Result<Edition> {
        Ok(if self.classes.is_empty() { edition } else { edition.with_classes(&class_names(&self.classes)?)? })
    }
}
