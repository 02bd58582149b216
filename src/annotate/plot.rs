//! Plots: the parts of a fixed camera's view that count. A small one is analysed at its own resolution.

use std::cell::OnceCell;

use image::RgbImage;

use super::{Analysed, Annotator, Error, GUIDE_SIDE, Reasoned, resolve};
use crate::analysis::{CloseUp, Window};
use crate::dataset::Runs;
use crate::segment::Partition;

/// How far the shape of a plot's mask may be from the photo's, as the logarithm of the ratio of their aspects.
const ASPECT_TOLERANCE: f64 = 0.02;

/// What counts of a photo.
pub(super) struct Plot<'a> {
    pub mask: &'a Runs,
    pub close_up: Option<CloseUp>,
}

impl Plot<'_> {
    /// For each pixel of a map of the photo, 1 if it lies in the plot and otherwise 0.
    pub fn marked(&self, photo: &Analysed, map: &Partition) -> Result<Vec<u16>, Error> {
        let values = self.mask.resized(map.width() as u32, map.height() as u32).values;
        let marked: Vec<u16> = values.into_iter().map(|value| value.min(1)).collect();
        if marked.contains(&1) { Ok(marked) } else { Err(Error::EmptyPlot(photo.path.clone())) }
    }
}

/// Labels the plots of one photo. It is decoded again at most once.
pub(crate) struct PlotLabeller<'a> {
    annotator: &'a Annotator,
    photo: &'a Analysed,
    full_size: OnceCell<RgbImage>,
}

impl<'a> PlotLabeller<'a> {
    pub fn new(annotator: &'a Annotator, photo: &'a Analysed) -> Self {
        Self { annotator, photo, full_size: OnceCell::new() }
    }

    /// Counts only what a mask marks. It may be painted at any size, but on a picture of the photo's shape.
    pub fn label(&self, mask: &Runs) -> Result<Reasoned, Error> {
        let analysis = &self.photo.analysis;
        let size = (analysis.width, analysis.height);
        let aspect = |width: u32, height: u32| f64::from(width) / f64::from(height);
        if (aspect(size.0, size.1) / aspect(mask.width, mask.height)).ln().abs() > ASPECT_TOLERANCE {
            return Err(Error::PlotShape { photo: self.photo.path.clone(), size, mask: (mask.width, mask.height) });
        }
        let close_up = match Window::around(mask, size) {
            Some(window) => Some(self.annotator.analyser()?.close_up(analysis, self.full_size()?, &window)),
            None => None,
        };
        self.reason(Plot { mask, close_up })
    }

    /// The same without a closer look, so that the labels are those of the whole photo.
    pub fn count_within(&self, mask: &Runs) -> Result<Reasoned, Error> {
        self.reason(Plot { mask, close_up: None })
    }

    fn reason(&self, plot: Plot) -> Result<Reasoned, Error> {
        let phrase_matches = self.annotator.phrase_matches(self.photo.description.as_ref())?;
        resolve::resolve(&self.annotator.knowledge, self.photo, Some(&plot), phrase_matches)
    }

    fn full_size(&self) -> Result<&RgbImage, Error> {
        if let Some(pixels) = self.full_size.get() {
            return Ok(pixels);
        }
        let pixels = super::decode_again(&self.photo.path, self.photo.content.as_deref(), GUIDE_SIDE)?;
        Ok(self.full_size.get_or_init(|| pixels))
    }
}
