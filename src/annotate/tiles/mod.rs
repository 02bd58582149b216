//! Labels a large picture, such as an orthophoto, in overlapping squares. Only one row of them is held at a time.
//!
//! Each square is labelled as a photo of its own. Where two overlap, each decides the half that is nearer its middle.

mod band;
mod tile;
mod totals;

use std::path::Path;

use image::RgbImage;
use rayon::prelude::*;

use super::analysed::Analysed;
use super::annotator::Annotator;
use super::cover::ColourSums;
use super::error::Error;
use super::mosaic::Mosaic;
use super::{Annotation, Reasoned};
use crate::dataset::Runs;
use crate::parallel;
use crate::photo::{self, ContentId, Metadata, Strips};
use band::Band;
pub(crate) use tile::LEAST_TILE_SIDE;
use tile::{Span, Tile};
use totals::{NO_CONTENT, Totals};

/// A picture is reduced by a whole factor until its tiles are no larger than this, which bounds memory.
const LARGEST_HELD_SIDE: u32 = 2048;

impl Annotator {
    /// Labels a picture in squares of `side` pixels, on all cores. `None` if `is_stopped` says so between two rows of them.
    pub(crate) fn annotate_in_tiles(
        &self,
        path: &Path,
        side: u32,
        is_stopped: &(dyn Fn() -> bool + Sync),
    ) -> Result<Option<Annotation>, Error> {
        let strips = Strips::open(path)?;
        let full_size = strips.size();
        let metadata = strips.metadata().clone();
        let side = side.min(full_size.0.max(full_size.1));
        let factor = side.div_ceil(LARGEST_HELD_SIDE);
        let columns = Span::all(full_size.0.div_ceil(factor), side.div_ceil(factor));
        let rows = Span::all(full_size.1.div_ceil(factor), side.div_ceil(factor));

        let mut band = Band::new(strips, factor);
        let mut mosaic = Mosaic::new(full_size, factor);
        let mut totals = Totals::default();
        for row in &rows {
            if is_stopped() {
                return Ok(None);
            }
            band.move_to(row.seen.clone())?;
            let label = |column: &Span| self.label_tile(path, &metadata, &band, column, row);
            let tiles: Result<Vec<_>, Error> = parallel::apart(|| columns.par_iter().map(label).collect());
            let mut keys = Vec::new();
            for (tile, column) in tiles?.into_iter().zip(&columns) {
                let (width, height) = (column.owned.len() as u32, row.owned.len() as u32);
                keys.push(match tile {
                    Some(tile) => totals.add(tile, (column.owned.start, row.owned.start)),
                    None => Runs { width, height, runs: vec![(NO_CONTENT, width * height)] },
                });
            }
            mosaic.push(&side_by_side(&keys), band.pixels_of(row.owned.clone()));
        }
        Ok(Some(totals.annotation(self.knowledge(), path, metadata.taken, mosaic, full_size, factor)))
    }

    /// `None` for a tile without content.
    fn label_tile(
        &self,
        path: &Path,
        metadata: &Metadata,
        band: &Band,
        column: &Span,
        row: &Span,
    ) -> Result<Option<Tile>, Error> {
        let (pixels, transparent) = band.crop(column.seen.clone());
        if !transparent.contains(&0) {
            return Ok(None);
        }
        let (analysis, small) = self.analyser()?.analyse_part(&pixels, Some(transparent.clone()));
        // No correction is on a tile.
        let analysed = self.described(path, ContentId::of_file(&[]), analysis, small, false)?;
        let analysed = Analysed { taken: metadata.taken.clone(), latitude: metadata.latitude, ..analysed };
        let reasoned = self.reason(&analysed, None)?;
        let (colours, vegetation_colours) = self.colours_of_part(&reasoned, &pixels, column, row);
        let annotation = reasoned.annotation;

        let enlarged = annotation.enlarged(pixels.dimensions(), Some(&pixels));
        let no_content = annotation.regions.len() as u16;
        let mut owned = Vec::with_capacity(column.owned.len() * row.owned.len());
        for y in row.owned_within() {
            let [start, end] =
                [column.owned_within().start, column.owned_within().end].map(|x| (y * pixels.width() + x) as usize);
            let pixels = enlarged[start..end].iter().zip(&transparent.as_raw()[start..end]);
            owned
                .extend(pixels.map(|(&region, &is_transparent)| if is_transparent == 0 { region } else { no_content }));
        }
        let regions = Runs::new(column.owned.len() as u32, row.owned.len() as u32, &owned);
        Ok(Some(Tile { annotation, regions, colours, vegetation_colours }))
    }

    /// The colours of the part that a tile decides, and of the vegetation in it. A grey tile has none.
    fn colours_of_part(
        &self,
        reasoned: &Reasoned,
        pixels: &RgbImage,
        column: &Span,
        row: &Span,
    ) -> (ColourSums, ColourSums) {
        let whole = reasoned.whole();
        let mut all = ColourSums::default();
        let mut vegetation = ColourSums::default();
        if whole.greenness.gcc.is_none() {
            return (all, vegetation);
        }
        let small = photo::resize(pixels, whole.map.width() as u32, whole.map.height() as u32);
        let mut sums = vec![ColourSums::default(); whole.regions.len()];
        for (x, y, pixel) in small.enumerate_pixels() {
            let is_owned = column.owned_within().contains(&(x * pixels.width() / small.width()))
                && row.owned_within().contains(&(y * pixels.height() / small.height()));
            sums[whole.map.at(x as usize, y as usize)].add(pixel.0, is_owned.into());
        }
        for (region, sum) in whole.regions.iter().zip(sums).filter(|(region, _)| region.cover > 0.0) {
            all.absorb(sum);
            if self.knowledge().domain().is_vegetation(region.leaf) {
                vegetation.absorb(sum);
            }
        }
        (all, vegetation)
    }
}

/// Joins masks of one height, from left to right.
fn side_by_side(masks: &[Runs]) -> Runs {
    let height = masks[0].height;
    let mut stretches: Vec<_> = masks.iter().map(|mask| mask.stretches().peekable()).collect();
    let mut runs = Vec::new();
    for y in 0..height {
        for stretches in &mut stretches {
            while let Some(stretch) = stretches.next_if(|stretch| stretch.y == y) {
                runs.push((stretch.label, stretch.columns.len() as u32));
            }
        }
    }
    Runs { width: masks.iter().map(|mask| mask.width).sum(), height, runs }
}
