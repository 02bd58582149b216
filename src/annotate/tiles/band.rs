//! The rows of a large picture that one row of tiles needs.

use std::ops::Range;

use image::{GrayImage, RgbImage};

use crate::photo::{self, Strips};

/// Rows of a picture that is reduced by a whole factor. It only moves down.
pub(super) struct Band {
    strips: Strips,
    factor: usize,
    width: usize,
    /// The first row that is held.
    top: u32,
    rows: u32,
    pixels: Vec<u8>,
    /// 255 where a pixel has no content, and otherwise 0.
    transparent: Vec<u8>,
    /// The sums of the channels and of transparency for the next row, and how many of the picture's rows are in them.
    sums: Vec<[u32; 4]>,
    summed_rows: u32,
    rows_read: u32,
}

impl Band {
    pub fn new(strips: Strips, factor: u32) -> Self {
        let width = strips.size().0.div_ceil(factor) as usize;
        Self {
            strips,
            factor: factor as usize,
            width,
            top: 0,
            rows: 0,
            pixels: Vec::new(),
            transparent: Vec::new(),
            sums: vec![[0; 4]; width],
            summed_rows: 0,
            rows_read: 0,
        }
    }

    /// Drops the rows before these, and reads on until it has them all.
    pub fn move_to(&mut self, rows: Range<u32>) -> Result<(), photo::Error> {
        let dropped = (rows.start - self.top) as usize * self.width;
        self.pixels.drain(..3 * dropped);
        self.transparent.drain(..dropped);
        self.top = rows.start;
        self.rows = rows.len() as u32;
        while self.transparent.len() < rows.len() * self.width {
            let (pixels, transparent) = self.strips.next_strip()?;
            if self.factor == 1 {
                self.pixels.extend_from_slice(&pixels);
                self.transparent.extend_from_slice(&transparent);
                continue;
            }
            let width = pixels.width() as usize;
            for (pixels, transparent) in pixels.as_chunks().0.chunks(width).zip(transparent.chunks(width)) {
                self.add_reduced(pixels, transparent);
            }
        }
        Ok(())
    }

    /// Adds a row of the picture to the sums, and appends their means once they are whole.
    fn add_reduced(&mut self, pixels: &[[u8; 3]], transparent: &[u8]) {
        let blocks = pixels.chunks(self.factor).zip(transparent.chunks(self.factor));
        for (sums, (pixels, transparent)) in self.sums.iter_mut().zip(blocks) {
            for (&[red, green, blue], &transparent) in pixels.iter().zip(transparent) {
                for (sum, value) in sums.iter_mut().zip([red, green, blue, transparent]) {
                    *sum += u32::from(value);
                }
            }
        }
        self.summed_rows += 1;
        self.rows_read += 1;
        if self.summed_rows as usize == self.factor || self.rows_read == self.strips.size().1 {
            for (sums, block) in self.sums.iter_mut().zip(pixels.chunks(self.factor)) {
                let count = self.summed_rows * block.len() as u32;
                let [red, green, blue, transparent] = std::mem::take(sums).map(|sum| ((sum + count / 2) / count) as u8);
                self.pixels.extend([red, green, blue]);
                self.transparent.push(if transparent < 128 { 0 } else { 255 });
            }
            self.summed_rows = 0;
        }
    }

    /// The samples of some of its rows.
    pub fn pixels_of(&self, rows: Range<u32>) -> &[u8] {
        &self.pixels[3 * self.width * (rows.start - self.top) as usize..][..3 * self.width * rows.len()]
    }

    /// Some of its columns, and where they have no content.
    pub fn crop(&self, columns: Range<u32>) -> (RgbImage, GrayImage) {
        let cropped = |samples: &[u8], channels: usize| {
            let rows = samples.chunks(channels * self.width).take(self.rows as usize);
            let parts = rows.map(|row| &row[channels * columns.start as usize..channels * columns.end as usize]);
            Vec::from_iter(parts).concat()
        };
        let width = columns.len() as u32;
        (
            RgbImage::from_raw(width, self.rows, cropped(&self.pixels, 3)).expect("sizes agree"),
            GrayImage::from_raw(width, self.rows, cropped(&self.transparent, 1)).expect("sizes agree"),
        )
    }
}
