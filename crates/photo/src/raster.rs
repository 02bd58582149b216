//! Pixels as a file stores them, and their reduction to the working size.

use image::metadata::Orientation;
use image::{GrayImage, RgbImage};
use ontopic_common::resize::Resizing;

use super::hdr::Signal;
use super::{Fault, zeroed};

/// A pixel with less opacity than this shows too little of its colour to count as content.
pub(super) const LEAST_OPACITY: u8 = 64;

/// A photo at the working size, neither upright nor in sRGB yet.
pub(super) struct Raster {
    pub pixels: RgbImage,
    pub transparent: Option<GrayImage>,
    pub full_size: (u32, u32),
    /// The ICC profile of `pixels`.
    pub profile: Option<Vec<u8>>,
    /// How `pixels` stand for light, if the decoder knows them to be HDR.
    pub hdr: Option<Signal>,
    /// Whether the decoder has converted `pixels`, so that the file's metadata no longer describes them.
    pub is_srgb: bool,
}

impl Raster {
    pub fn opaque(pixels: RgbImage, full_size: (u32, u32)) -> Self {
        Self { pixels, transparent: None, full_size, profile: None, hdr: None, is_srgb: false }
    }

    /// Reduces 8-bit samples: grey, grey and alpha, RGB or RGBA for 1 to 4 `channels`.
    pub fn reduce(mut samples: Vec<u8>, channels: usize, size: (u32, u32), side: u32) -> Result<Self, Fault> {
        let target = fit(size.0, size.1, side);
        let mut transparent = None;
        if channels.is_multiple_of(2) {
            transparent = remove_alpha(&mut samples, channels)?.map(|mask| {
                let mut mask = Resizing::new(size, target).grey(&mask);
                for value in &mut mask {
                    *value = if *value < 128 { 0 } else { 255 };
                }
                GrayImage::from_raw(target.0, target.1, mask).expect("sizes agree")
            });
        }
        let rgb = match channels {
            1 | 2 => grey_to_rgb(&Resizing::new(size, target).grey(&samples)),
            _ if target == size => samples,
            _ => Resizing::new(size, target).rgb(&samples),
        };
        Ok(Self { transparent, ..Self::opaque(rgb_image(rgb, target), size) })
    }
}

/// Drops the last channel in place, greys out what it hid, and returns a mask of that if there is any.
fn remove_alpha(samples: &mut Vec<u8>, channels: usize) -> Result<Option<Vec<u8>>, Fault> {
    fn remove<const COLORS: usize>(samples: &mut [u8], mask: &mut [u8]) -> bool {
        let mut any = false;
        for (pixel, hidden) in mask.iter_mut().enumerate() {
            let (from, to) = (pixel * (COLORS + 1), pixel * COLORS);
            if samples[from + COLORS] < LEAST_OPACITY {
                any = true;
                *hidden = 255;
                samples[to..to + COLORS].fill(128);
            } else {
                samples.copy_within(from..from + COLORS, to);
            }
        }
        any
    }
    let mut mask = zeroed((samples.len() / channels) as u64)?;
    let any = if channels == 2 { remove::<1>(samples, &mut mask) } else { remove::<3>(samples, &mut mask) };
    samples.truncate(mask.len() * (channels - 1));
    Ok(any.then_some(mask))
}

pub(super) fn grey_to_rgb(grey: &[u8]) -> Vec<u8> {
    grey.iter().flat_map(|&value| [value; 3]).collect()
}

pub(super) fn rgb_image(samples: Vec<u8>, (width, height): (u32, u32)) -> RgbImage {
    RgbImage::from_raw(width, height, samples).expect("sizes agree")
}

/// Resamples with a bicubic filter that widens when reducing, so that fine texture does not alias.
pub fn resize(image: &RgbImage, width: u32, height: u32) -> RgbImage {
    resize_samples(image, image.dimensions(), (width, height))
}

/// The same for the RGB samples of a picture of some size.
pub fn resize_samples(samples: &[u8], size: (u32, u32), target: (u32, u32)) -> RgbImage {
    rgb_image(Resizing::new(size, target).rgb(samples), target)
}

/// The size of `width` x `height` once its longer side is at most `side`.
pub fn fit(width: u32, height: u32, side: u32) -> (u32, u32) {
    let scale = (f64::from(side) / f64::from(width.max(height))).min(1.0);
    let scaled = |length: u32| ((f64::from(length) * scale).round() as u32).max(1);
    (scaled(width), scaled(height))
}

/// Whether turning upright exchanges width and height.
pub fn swaps_sides(orientation: Orientation) -> bool {
    orientation.to_exif() > 4
}
