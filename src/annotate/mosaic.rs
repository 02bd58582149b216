//! The mask of a picture that was labelled in tiles. It is held packed, for it may have billions of pixels.

use image::RgbImage;

use crate::dataset::Runs;
use crate::{files, photo};

/// The longer side of the overview.
const OVERVIEW_SIDE: u32 = 1000;

#[derive(Debug)]
pub(crate) struct Mosaic {
    /// Of the picture.
    full_size: (u32, u32),
    /// How many of the picture's pixels lie along one of the mask's.
    factor: u32,
    /// Packed [`Runs`] of keys, from the top down.
    bands: Vec<Vec<u8>>,
    rows: u32,
    /// The region that each key stands for.
    pub(super) region_of: Vec<u16>,
    /// The picture, small, and the key at each of its pixels.
    pub(super) overview: RgbImage,
    pub(super) overview_keys: Vec<u16>,
}

impl Mosaic {
    pub(super) fn new(full_size: (u32, u32), factor: u32) -> Self {
        let (width, height) = photo::fit(full_size.0.div_ceil(factor), full_size.1.div_ceil(factor), OVERVIEW_SIDE);
        Self {
            full_size,
            factor,
            bands: Vec::new(),
            rows: 0,
            region_of: Vec::new(),
            overview: RgbImage::new(width, height),
            overview_keys: Vec::new(),
        }
    }

    /// Appends rows of keys, with the same rows of the picture.
    pub(super) fn push(&mut self, keys: &Runs, pixels: &[u8]) {
        let (width, height) = self.overview.dimensions();
        let all_rows = u64::from(self.full_size.1.div_ceil(self.factor));
        let in_overview = |row: u32| ((u64::from(row) * u64::from(height) + all_rows / 2) / all_rows) as u32;
        let top = in_overview(self.rows);
        self.rows += keys.height;
        let rows = in_overview(self.rows) - top;
        if rows > 0 {
            let small = photo::resize_samples(pixels, (keys.width, keys.height), (width, rows));
            image::imageops::replace(&mut self.overview, &small, 0, top.into());
            self.overview_keys.extend(keys.resized(width, rows).values);
        }
        self.bands.push(files::pack(keys));
    }

    /// The picture, with a longer side of at most `side`.
    pub fn overview(&self, side: u32) -> RgbImage {
        let (width, height) = photo::fit(self.overview.width(), self.overview.height(), side);
        photo::resize(&self.overview, width, height)
    }

    /// Visits each pixel's region at full size, a row at a time.
    pub fn for_each_row(&self, visit: &mut dyn FnMut(&[u16])) {
        let (width, height) = self.full_size;
        let mut row = vec![0; width as usize];
        let mut rows_left = height;
        for band in &self.bands {
            let band: Runs = files::unpack(band).expect("it was packed here");
            for stretch in band.stretches() {
                let [start, end] = [stretch.columns.start, stretch.columns.end].map(|x| (x * self.factor).min(width));
                row[start as usize..end as usize].fill(self.region_of[usize::from(stretch.label)]);
                if end == width {
                    for _ in 0..self.factor.min(rows_left) {
                        visit(&row);
                        rows_left -= 1;
                    }
                }
            }
        }
    }
}
