//! `--classes A,B,...`, which `annotate`, `search` and `evaluate` share.

use crate::{Annotator, class_names};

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

    /// The classes, if any were asked for.
    pub fn given(&self) -> Option<&[String]> {
        (!self.classes.is_empty()).then_some(&self.classes)
    }
}
