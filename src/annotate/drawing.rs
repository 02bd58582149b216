//! What the user drew comes back as drawn. Labels are decided at the working size, so an enlarged mask is then made to
//! agree with the drawing, pixel by pixel.

use std::collections::HashMap;

use crate::dataset::{LabelMask, Runs};
use crate::segment::Partition;

/// How far around a pixel a region with its label is looked for, in pixels of the working size.
const REACH: usize = 3;

/// The mask of a correction.
#[derive(Debug)]
pub(crate) struct Drawing {
    /// At the size at which it was given.
    given: Runs,
    /// At the size of the photo's map.
    pub reduced: LabelMask,
}

impl Drawing {
    pub fn new(given: Runs, map: &Partition) -> Self {
        Self { reduced: given.reduced(map.width() as u32, map.height() as u32), given }
    }

    /// Whether it has a pixel for each one of a mask of this size. A coarser one is better enlarged smoothly.
    pub fn is_as_fine_as(&self, (width, height): (u32, u32)) -> bool {
        self.given.width >= width && self.given.height >= height
    }

    /// Mends `regions`, which is `map` enlarged to `size`. A pixel whose region has nothing of its drawn label goes to
    /// the nearest region that has.
    pub fn restore(&self, map: &Partition, regions: &mut [u16], (width, height): (u32, u32)) {
        let mut labels_of: Vec<Vec<u16>> = vec![Vec::new(); map.count()];
        let mut any_region_of: HashMap<u16, u16> = HashMap::new();
        for (&region, &label) in map.ids().iter().zip(&self.reduced.values) {
            if !labels_of[usize::from(region)].contains(&label) {
                labels_of[usize::from(region)].push(label);
                any_region_of.entry(label).or_insert(region);
            }
        }
        let drawn = self.given.resized(width, height).values;
        let (width, height) = (width as usize, height as usize);
        for (at, (region, label)) in regions.iter_mut().zip(drawn).enumerate() {
            if !labels_of[usize::from(*region)].contains(&label) {
                let place = (at % width * map.width() / width, at / width * map.height() / height);
                let nearest = self.nearest_region(map, place, label).or(any_region_of.get(&label).copied());
                *region = nearest.unwrap_or(*region);
            }
        }
    }

    /// The region of the nearest pixel with a label, if there is one within reach.
    fn nearest_region(&self, map: &Partition, (x, y): (usize, usize), label: u16) -> Option<u16> {
        let around = |at: usize, length: usize| at.saturating_sub(REACH)..(at + REACH + 1).min(length);
        let pixels = around(y, map.height()).flat_map(|row| around(x, map.width()).map(move |column| (column, row)));
        let (column, row) = pixels
            .filter(|&(column, row)| self.reduced.values[row * map.width() + column] == label)
            .min_by_key(|&(column, row)| column.abs_diff(x).pow(2) + row.abs_diff(y).pow(2))?;
        Some(map.at(column, row) as u16)
    }
}
