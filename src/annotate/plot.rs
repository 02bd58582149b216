//! Plots: the parts of a fixed camera's view that count. A small one is analysed at its own resolution.

use super::analysed::Analysed;
use super::error::Error;
use crate::analysis::CloseUp;
use crate::dataset::Runs;
use crate::segment::Partition;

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
