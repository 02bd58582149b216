//! A label for each pixel.

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer};

/// A label for each pixel, row by row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LabelMask {
    /// Pixels in a row.
    pub width: u32,
    /// Number of rows.
    pub height: u32,
    /// 0 is unlabelled, and `n` is the dataset's `labels()[n - 1]`.
    pub values: Vec<u16>,
}

impl LabelMask {
    /// A mask with nothing labelled.
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height, values: vec![0; width as usize * height as usize] }
    }

    /// The mask at another size. Each new pixel takes the label under its centre.
    pub fn resized(&self, width: u32, height: u32) -> Self {
        if self.values.is_empty() {
            return Self::new(width, height);
        }
        let nearest = |from: u32, to: u32| {
            (0..u64::from(to)).map(move |at| ((2 * at + 1) * u64::from(from) / (2 * u64::from(to))) as usize)
        };
        let columns: Vec<usize> = nearest(self.width, width).collect();
        let mut values = Vec::with_capacity(width as usize * height as usize);
        for y in nearest(self.height, height) {
            let row = &self.values[y * self.width as usize..];
            values.extend(columns.iter().map(|&x| row[x]));
        }
        Self { width, height, values }
    }

    /// The mask, turned as a photo with this EXIF orientation is turned upright.
    pub(super) fn oriented(self, orientation: Orientation) -> Self {
        let buffer = ImageBuffer::from_raw(self.width, self.height, self.values).expect("sizes agree");
        let mut image = DynamicImage::ImageLuma16(buffer);
        image.apply_orientation(orientation);
        Self { width: image.width(), height: image.height(), values: image.into_luma16().into_raw() }
    }
}
