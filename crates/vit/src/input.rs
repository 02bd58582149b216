//! A photo as the network takes it: a grid of patches, and where each one lies.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use image::RgbImage;
use ontopic_common::resize::{FilterType, Resizing};

/// The features of one photo, after the network's final norm.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoding {
    /// The height of the grid of patches, which covers the whole photo.
    pub rows: usize,
    /// The width of the grid.
    pub columns: usize,
    /// A vector for each patch, row by row.
    pub patches: Vec<f32>,
    /// The class token, a vector for the photo as a whole. It is empty for SigLIP 2, which has none.
    pub class: Vec<f32>,
}

/// How a model's photos were prepared in training.
pub struct Patching {
    /// The side of a patch, in pixels.
    pub side: usize,
    pub filter: FilterType,
    /// Of red, green and blue, from 0 to 1.
    pub mean: [f32; 3],
    pub deviation: [f32; 3],
}

impl Patching {
    /// Resizes `photo` to a grid, and gives each patch's standardised pixels, one colour after another.
    pub fn cut(&self, photo: &RgbImage, rows: usize, columns: usize) -> Vec<f32> {
        let Self { side, filter, mean, deviation } = *self;
        let size = ((columns * side) as u32, (rows * side) as u32);
        let samples = Resizing::new(photo.dimensions(), size).with_filter(filter).rgb(photo);
        let (pixels, _) = samples.as_chunks::<3>();
        let mut values = Vec::with_capacity(3 * pixels.len());
        for patch in 0..rows * columns {
            let (top, left) = (patch / columns * side, patch % columns * side);
            for colour in 0..3 {
                let (gain, bias) = (1.0 / (255.0 * deviation[colour]), -mean[colour] / deviation[colour]);
                for y in top..top + side {
                    let line = &pixels[y * columns * side + left..][..side];
                    values.extend(line.iter().map(|pixel| f32::from(pixel[colour]) * gain + bias));
                }
            }
        }
        values
    }
}

/// Position embeddings on the latest grids, since the photos of a folder have few shapes.
#[derive(Default)]
pub struct Positions {
    recent: Mutex<VecDeque<Resized>>,
}

struct Resized {
    grid: (usize, usize),
    values: Arc<[f32]>,
}

impl Positions {
    const REMEMBERED: usize = 8;

    /// Resizes `trained`, a square grid of vectors of `width`.
    pub fn on(&self, trained: &[f32], width: usize, rows: usize, columns: usize) -> Arc<[f32]> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = recent.iter().find(|known| known.grid == (rows, columns)) {
            return Arc::clone(&known.values);
        }
        let values = Arc::from(Self::resized(trained, width, rows, columns));
        recent.push_front(Resized { grid: (rows, columns), values: Arc::clone(&values) });
        recent.truncate(Self::REMEMBERED);
        values
    }

    /// Channels lie side by side, so each axis of the grid in turn is resized as the height of a grey image.
    fn resized(trained: &[f32], width: usize, rows: usize, columns: usize) -> Vec<f32> {
        let side = (trained.len() / width).isqrt();
        let along = |line: usize, count: usize| Resizing::new((line as u32, side as u32), (line as u32, count as u32));
        let lines = along(side * width, rows).floats(trained);
        lines.chunks(side * width).flat_map(|line| along(width, columns).floats(line)).collect()
    }
}

/// The rows and columns of a grid of about `patches` nearly square cells.
pub fn grid(width: usize, height: usize, patches: usize) -> (usize, usize) {
    let (width, height, patches) = (width.max(1) as f64, height.max(1) as f64, patches.max(1) as f64);
    let side = (width * height / patches).sqrt();
    let short = (width.min(height) / side).round().max(1.0);
    // Where the short side was rounded far up, the long one gives way.
    let long = (width.max(height) / side).round().min((1.05 * patches / short).floor());
    if width < height { (long as usize, short as usize) } else { (short as usize, long as usize) }
}
