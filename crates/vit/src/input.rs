//! A photo as the network takes it: a grid of patches, and where each one lies.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::{cast_slice, cast_slice_mut};
use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{F32, U8x3};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};
use image::RgbImage;

use super::WIDTH;

/// The side of a patch, in pixels.
pub const PATCH: usize = 14;
/// The red, green and blue values of a patch.
pub const PATCH_VALUES: usize = 3 * PATCH * PATCH;
/// The side of the grid on which the position embeddings were trained.
pub const TRAINED_GRID: usize = 37;

/// ImageNet's statistics of red, green and blue, which the network was trained with.
const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
const DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

pub struct Input {
    pub rows: usize,
    pub columns: usize,
    pixels: Vec<u8>,
    positions: Arc<[f32]>,
}

impl Input {
    /// Resizes `photo` and `positions` to a grid of about `patches` patches.
    pub fn new(photo: &RgbImage, patches: usize, positions: &Positions) -> Self {
        let (width, height) = (photo.width() as usize, photo.height() as usize);
        let (rows, columns) = grid(width, height, patches);
        let mut pixels = vec![0; rows * columns * PATCH_VALUES];
        resize::<U8x3>(photo, (width, height), &mut pixels, (columns * PATCH, rows * PATCH));
        Self { rows, columns, pixels, positions: positions.on(rows, columns) }
    }

    pub fn patches(&self) -> usize {
        self.rows * self.columns
    }

    /// The position embedding of a patch, if there is such a patch.
    pub fn position(&self, patch: usize) -> Option<&[f32]> {
        self.positions.chunks(WIDTH).nth(patch)
    }

    /// Writes a patch's standardised pixels, one colour after another, or zeros if there is no such patch.
    pub fn write_patch(&self, patch: usize, values: &mut [f32; PATCH_VALUES]) {
        if patch >= self.patches() {
            return values.fill(0.0);
        }
        let (top, left) = (patch / self.columns * PATCH, patch % self.columns * PATCH);
        let pixels = self.pixels.as_chunks::<3>().0;
        for (colour, plane) in values.chunks_exact_mut(PATCH * PATCH).enumerate() {
            let (gain, bias) = (1.0 / (255.0 * DEVIATION[colour]), -MEAN[colour] / DEVIATION[colour]);
            for (y, line) in plane.chunks_exact_mut(PATCH).enumerate() {
                for (value, pixel) in line.iter_mut().zip(&pixels[(top + y) * self.columns * PATCH + left..][..PATCH]) {
                    *value = f32::from(pixel[colour]) * gain + bias;
                }
            }
        }
    }
}

/// The position embeddings.
pub struct Positions {
    trained: Vec<f32>,
    /// The latest grids, since the photos of a folder have few shapes.
    recent: Mutex<VecDeque<Resized>>,
}

struct Resized {
    grid: (usize, usize),
    values: Arc<[f32]>,
}

impl Positions {
    const REMEMBERED: usize = 8;

    pub fn new(trained: Vec<f32>) -> Self {
        Self { trained, recent: Mutex::default() }
    }

    fn on(&self, rows: usize, columns: usize) -> Arc<[f32]> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = recent.iter().find(|known| known.grid == (rows, columns)) {
            return Arc::clone(&known.values);
        }
        let values = Arc::from(self.resized(rows, columns));
        recent.push_front(Resized { grid: (rows, columns), values: Arc::clone(&values) });
        recent.truncate(Self::REMEMBERED);
        values
    }

    /// Channels lie side by side, so each axis of the grid in turn is resized as the height of a grey image.
    fn resized(&self, rows: usize, columns: usize) -> Vec<f32> {
        let line = TRAINED_GRID * WIDTH;
        let (mut lines, mut values) = (vec![0.0_f32; rows * line], vec![0.0_f32; rows * columns * WIDTH]);
        resize::<F32>(cast_slice(&self.trained), (line, TRAINED_GRID), cast_slice_mut(&mut lines), (line, rows));
        for (from, to) in lines.chunks(line).zip(values.chunks_mut(columns * WIDTH)) {
            resize::<F32>(cast_slice(from), (WIDTH, TRAINED_GRID), cast_slice_mut(to), (WIDTH, columns));
        }
        values
    }
}

/// The rows and columns of a grid of about `patches` nearly square cells.
fn grid(width: usize, height: usize, patches: usize) -> (usize, usize) {
    let (width, height, patches) = (width.max(1) as f64, height.max(1) as f64, patches.max(1) as f64);
    let side = (width * height / patches).sqrt();
    let short = (width.min(height) / side).round().max(1.0);
    // Where the short side was rounded far up, the long one gives way.
    let long = (width.max(height) / side).round().min((1.05 * patches / short).floor());
    if width < height { (long as usize, short as usize) } else { (short as usize, long as usize) }
}

/// Bicubic resizing, which averages when it shrinks. Sizes are width and height.
fn resize<P: PixelTrait>(from: &[u8], from_size: (usize, usize), to: &mut [u8], to_size: (usize, usize)) {
    let from = TypedImageRef::<P>::from_buffer(from_size.0 as u32, from_size.1 as u32, from);
    let to = TypedImage::<P>::from_buffer(to_size.0 as u32, to_size.1 as u32, to);
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
    Resizer::new()
        .resize_typed(&from.expect("the buffer has this size"), &mut to.expect("the buffer has this size"), &options)
        .expect("nothing is cropped");
}
