//! The pixels that descriptors see.

use image::{GrayImage, Pixel, Rgb, RgbImage, imageops};

use super::Roi;
use super::cutout::{crop, resize_mask};
use crate::photo;

/// A larger subject is reduced to this longer side.
pub(super) const SIDE: u32 = 384;
/// What stands in for the background: the colour that the network takes as zero.
const BLANK: Rgb<u8> = Rgb([124, 116, 104]);
/// How much of the background the network still sees.
const CONTEXT: f32 = 0.4;

/// A subject cut to its bounding box.
#[derive(Clone, Debug)]
pub struct Subject {
    /// With a blank background.
    pixels: RgbImage,
    mask: GrayImage,
    /// With a faded background.
    in_context: RgbImage,
}

impl Subject {
    /// The pixels at which `mask` is not 0. With a mask that is empty or of another size, all of them.
    pub fn new(image: &RgbImage, mask: &GrayImage) -> Self {
        let (mut start, mut end) = ([u32::MAX; 2], [0; 2]);
        for (x, y, _) in mask.enumerate_pixels().filter(|(_, _, value)| value.0 != [0]) {
            start = [start[0].min(x), start[1].min(y)];
            end = [end[0].max(x + 1), end[1].max(y + 1)];
        }
        let bounds = Roi::between(start, end);
        if bounds.area() == 0 || mask.dimensions() != image.dimensions() {
            return Self::whole(image);
        }
        let mask = imageops::crop_imm(mask, bounds.x, bounds.y, bounds.width, bounds.height).to_image();
        let [pixels, in_context] = [0.0, CONTEXT].map(|share| {
            let mut pixels = crop(image, bounds);
            let fade = |value: u8, blank: u8| (share * f32::from(value) + (1.0 - share) * f32::from(blank)) as u8;
            let background = pixels.pixels_mut().zip(mask.iter()).filter(|(_, value)| **value == 0);
            for (pixel, _) in background {
                pixel.apply2(&BLANK, fade);
            }
            reduced(&pixels, SIDE)
        });
        let mask = resize_mask(&mask, pixels.width(), pixels.height());
        // A hair-thin subject can vanish when reduced.
        if mask.contains(&255) { Self { pixels, mask, in_context } } else { Self::whole(&pixels) }
    }

    /// All of an image.
    pub fn whole(image: &RgbImage) -> Self {
        let pixels = reduced(image, SIDE);
        let mask = GrayImage::from_pixel(pixels.width(), pixels.height(), [255].into());
        Self { in_context: pixels.clone(), pixels, mask }
    }

    /// What the network sees. With the background blank, it would not know a subject whose face the cut had missed.
    pub(super) fn in_context(&self) -> &RgbImage {
        &self.in_context
    }

    pub(super) fn size(&self) -> [usize; 2] {
        [self.pixels.width() as usize, self.pixels.height() as usize]
    }

    /// A pixel's colour, if it is on the subject.
    #[inline]
    pub(super) fn color(&self, x: usize, y: usize) -> Option<[u8; 3]> {
        let at = y * self.pixels.width() as usize + x;
        (self.mask.as_raw()[at] != 0).then(|| self.pixels.as_chunks().0[at])
    }

    /// The same of each pixel, in reading order.
    pub(super) fn colors(&self) -> impl Iterator<Item = Option<[u8; 3]>> {
        self.pixels.pixels().zip(self.mask.iter()).map(|(pixel, &value)| (value != 0).then_some(pixel.0))
    }
}

pub(super) fn reduced(image: &RgbImage, side: u32) -> RgbImage {
    let (width, height) = photo::fit(image.width(), image.height(), side);
    if (width, height) == image.dimensions() { image.clone() } else { photo::resize(image, width, height) }
}
