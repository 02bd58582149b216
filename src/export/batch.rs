//! Labels files and folders on all cores, and exports them.

use std::path::PathBuf;

use super::{Error, Exported, Exporter, Format, Request, Source};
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
    /// Pictures whose white pixels are the only ones that count: plots that a fixed camera sees. A photo gives a result
    /// for each, named after its file.
    pub within: Vec<PathBuf>,
    /// The exports.
    pub export: Request,
}

impl Annotator {
    /// Labels and exports photos on all cores, and hands each to `each`, in order. A bad photo is skipped.
    pub fn annotate_all(&self, batch: Batch, watch: &Watch, each: impl FnMut(Annotation)) -> Result<Exported, Error> {
        let Batch { inputs, exclusions, within, mut export } = batch;
        if let Some(&format) =
            export.formats.iter().find(|format| within.len() > 1 && ![Format::Csv, Format::Chart].contains(format))
        {
            return Err(Error::OnePlot(format));
        }
        if export.formats.contains(&Format::Mattes) && self.knowledge().chosen_classes().is_none() {
            return Err(Error::NoClasses);
        }
        let name = |mask: &PathBuf| {
            let is_shared = within.iter().filter(|other| other.file_stem() == mask.file_stem()).count() > 1;
            if is_shared { mask.as_os_str() } else { mask.file_stem().unwrap_or_default() }
                .to_string_lossy()
                .into_owned()
        };
        let plots = within
            .iter()
            .map(|mask| Ok((name(mask), dataset::read_binary_mask(mask)?)))
            .collect::<Result<Vec<_>, Error>>()?;
        let photo::Found { mut photos, unread, errors } = photo::originals_except(&inputs, &exclusions);
        // A folder of photos may hold the plots' masks.
        let masks: Vec<PathBuf> = within.iter().filter_map(|mask| mask.canonicalize().ok()).collect();
        let is_mask = |path: &PathBuf| !masks.is_empty() && path.canonicalize().is_ok_and(|real| masks.contains(&real));
        photos.retain(|photo| !is_mask(&photo.path) || inputs.contains(&photo.path));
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
        let label = |position: usize| -> Result<Vec<_>, crate::annotate::Error> {
            let photo = self.analyse_file(&photos[position].path)?;
            let of_plot = |(name, mask): &(String, _)| {
                let mut reasoned = self.reason(&photo, Some(mask))?;
                reasoned.annotation.plot = Some(name.clone());
                Ok(reasoned)
            };
            if plots.is_empty() { Ok(vec![self.reason(&photo, None)?]) } else { plots.iter().map(of_plot).collect() }
        };
        let exporter = Exporter::new(self.knowledge(), export, &photos)?;
        let report = exporter.run(photos.len(), label, Stage::Analysing, watch, each)?;
        Ok(Exported { unread, skipped: report.skipped + errors.len(), ..report })
    }
}
