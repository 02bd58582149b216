//! Crops photos and resizes masks.

use image::imageops::{self, FilterType};
use image::{GrayImage, RgbImage};

use crate::Roi;

pub(crate) fn resize_mask(mask: &GrayImage, width: u32, height: u32) -> GrayImage {
    if mask.dimensions() == (width, height) {
        return mask.clone();
    }
    let mut resized = imageops::resize(mask, width, height, FilterType::Triangle);
    for value in resized.iter_mut() {
        *value = if *value > 127 { 255 } else { 0 };
    }
    resized
}

pub(crate) fn crop(image: &RgbImage, area: Roi) -> RgbImage {
    imageops::crop_imm(image, area.x, area.y, area.width, area.height).to_image()
}
