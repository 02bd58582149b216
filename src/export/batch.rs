//! Labels files and folders on all cores, and exports them.

use std::path::PathBuf;

use super::{Error, Exported, Exporter, Request, Source};
use crate::annotate::{Annotation, Annotator};
use crate::watch::{Stage, Watch};
use crate::{dataset, photo};

/// Photos to label, and what to write of them.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    /// Photos, or folders to search for them.
    pub inputs: Vec<PathBuf>,
    /// What to pass over in those folders.
    pub exclusions: photo::Exclusions,
    /// A picture whose white pixels are the only ones that count: a plot that a fixed camera sees.
    pub within: Option<PathBuf>,
    /// The exports.
    pub export: Request,
}

impl Annotator {
    /// Labels and exports photos on all cores, and hands each to `each`, in order. A bad photo is skipped.
    pub fn annotate_all(&self, batch: Batch, watch: &Watch, each: impl FnMut(Annotation)) -> Result<Exported, Error> {
        let Batch { inputs, exclusions, within, mut export } = batch;
        let plot = within.as_ref().map(dataset::read_binary_mask).transpose()?;
        let photo::Found { mut photos, unread, errors } = photo::originals_except(&inputs, &exclusions);
        // A folder of photos may hold the plot's mask.
        let mask = within.as_ref().and_then(|mask| mask.canonicalize().ok());
        photos.retain(|photo| mask.is_none() || photo.path.canonicalize().ok() != mask || inputs.contains(&photo.path));
        for error in &errors {
            watch.skip(error);
        }
        if photos.is_empty() && unread.is_empty() && errors.is_empty() {
            return Err(Error::NoPhotos(inputs.into_iter().next().unwrap_or_default()));
        } else if photos.is_empty() {
            return Ok(Exported { unread, skipped: errors.len(), ..Exported::default() });
        }
        self.warm_up()?;
        export.inputs.extend(within);
        let photos: Vec<Source> =
            photos.into_iter().map(|photo| Source { path: photo.path, relative: photo.relative }).collect();
        let label = |position: usize| self.reason(&self.analyse_file(&photos[position].path)?, plot.as_ref());
        let exporter = Exporter::new(self.knowledge(), export, &photos)?;
        let report = exporter.run(photos.len(), label, Stage::Analysing, watch, each)?;
        Ok(Exported { unread, skipped: report.skipped + errors.len(), ..report })
    }
}
