//! Labels files and folders on all cores, and exports them.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::format::Format;
use super::request::{Labelled, Request, Source};
use super::{Error, Exported, Exporter};
use crate::annotate::{Annotation, Annotator, LEAST_TILE_SIDE, PlotLabeller};
use crate::dataset::{self, Runs};
use crate::photo;
use crate::watch::{Stage, Watch};

/// The formats that can hold several plots of a photo.
const OF_MANY_PLOTS: [Format; 4] = [Format::Csv, Format::LongCsv, Format::DailyCsv, Format::Chart];
/// The formats that need a photo's reasoning, or its whole mask at once.
const NOT_OF_TILES: [Format; 5] = [Format::Owl, Format::Xmp, Format::Labelme, Format::Coco, Format::Mattes];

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
    /// The side of the overlapping squares in which each picture is labelled, in its own pixels. A TIFF may then have any
    /// size.
    pub tile: Option<u32>,
    /// The exports.
    pub export: Request,
}

impl Batch {
    /// Fails if its choices do not go together.
    fn check(&self) -> Result<(), Error> {
        let formats = || self.export.formats.iter().copied();
        if let Some(format) = formats().find(|format| self.within.len() > 1 && !OF_MANY_PLOTS.contains(format)) {
            return Err(Error::OnePlot(format));
        }
        match (self.tile, formats().find(|format| NOT_OF_TILES.contains(format))) {
            (Some(side), _) if side < LEAST_TILE_SIDE => Err(Error::SmallTile(side)),
            (Some(_), _) if !self.within.is_empty() => Err(Error::PlotsInTiles),
            (Some(_), Some(format)) => Err(Error::NotInTiles(format)),
            _ => Ok(()),
        }
    }
}

impl Annotator {
    /// Labels and exports photos on all cores, and hands each to `each`, in order. A bad photo is skipped.
    pub fn annotate_all(&self, batch: Batch, watch: &Watch, each: impl FnMut(Annotation)) -> Result<Exported, Error> {
        batch.check()?;
        let Batch { inputs, exclusions, within, tile, mut export } = batch;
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
            .map(|mask| Ok((name(mask), Runs::from(&dataset::read_binary_mask(mask)?))))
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
        // One picture's tiles keep all cores busy, and a second picture would only double the memory.
        let turn = Mutex::new(());
        let label = |position: usize, export: &mut dyn FnMut(Labelled)| -> Result<(), crate::annotate::Error> {
            let path = &photos[position].path;
            if let Some(side) = tile {
                let _turn = turn.lock().unwrap_or_else(PoisonError::into_inner);
                if let Some(annotation) = self.annotate_in_tiles(path, side, &|| watch.is_stopped())? {
                    export(Labelled::Tiled(annotation.into()));
                }
                return Ok(());
            }
            let photo = self.analyse_file(path)?;
            if plots.is_empty() {
                export(Labelled::Whole(self.reason(&photo, None)?.into()));
            }
            let labeller = PlotLabeller::new(self, &photo);
            for (name, mask) in &plots {
                let mut reasoned = labeller.label(mask)?;
                reasoned.annotation.plot = Some(name.clone());
                export(Labelled::Whole(reasoned.into()));
            }
            Ok(())
        };
        let exporter = Exporter::new(self.knowledge(), export, &photos)?;
        let report = exporter.run(photos.len(), label, Stage::Analysing, watch, each)?;
        Ok(Exported { unread, skipped: report.skipped + errors.len(), ..report })
    }
}
