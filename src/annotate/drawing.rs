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
}

/// Mends `regions`, which is `map` enlarged to `size`, by some drawings, the oldest first. A pixel whose region has
/// nothing of its drawn label goes to the nearest region that has.
pub fn restore(drawings: &[&Drawing], map: &Partition, regions: &mut [u16], (width, height): (u32, u32)) {
    // All drawings as one, at both sizes. Each has labels of its own, and a later one covers an earlier.
    let mut reduced = vec![0; map.ids().len()];
    let mut drawn = vec![0; regions.len()];
    let mut labels_before = 0u16;
    for drawing in drawings {
        paint(&mut reduced, &drawing.reduced.values, labels_before);
        paint(&mut drawn, &drawing.given.resized(width, height).values, labels_before);
        labels_before = labels_before.saturating_add(drawing.given.runs.iter().map(|run| run.0).max().unwrap_or(0));
    }
    let mut labels_of: Vec<Vec<u16>> = vec![Vec::new(); map.count()];
    let mut any_region_of: HashMap<u16, u16> = HashMap::new();
    for (&region, &label) in map.ids().iter().zip(&reduced) {
        if !labels_of[usize::from(region)].contains(&label) {
            labels_of[usize::from(region)].push(label);
            any_region_of.entry(label).or_insert(region);
        }
    }
    let (width, height) = (width as usize, height as usize);
    for (at, (region, label)) in regions.iter_mut().zip(drawn).enumerate() {
        if !labels_of[usize::from(*region)].contains(&label) {
            let place = (at % width * map.width() / width, at / width * map.height() / height);
            let nearest = nearest_region(map, &reduced, place, label).or(any_region_of.get(&label).copied());
            *region = nearest.unwrap_or(*region);
        }
    }
}

fn paint(canvas: &mut [u16], labels: &[u16], offset: u16) {
    for (pixel, &label) in canvas.iter_mut().zip(labels).filter(|(_, label)| **label != 0) {
        *pixel = label.saturating_add(offset);
    }
}

/// The region of the nearest pixel that has a label, if there is one within reach.
fn nearest_region(map: &Partition, labels: &[u16], (x, y): (usize, usize), label: u16) -> Option<u16> {
    let around = |at: usize, length: usize| at.saturating_sub(REACH)..(at + REACH + 1).min(length);
    let pixels = around(y, map.height()).flat_map(|row| around(x, map.width()).map(move |column| (column, row)));
    let (column, row) = pixels
        .filter(|&(column, row)| labels[row * map.width() + column] == label)
        .min_by_key(|&(column, row)| column.abs_diff(x).pow(2) + row.abs_diff(y).pow(2))?;
    Some(map.at(column, row) as u16)
}
