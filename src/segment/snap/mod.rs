//! Carries labels from the working size to the full size, with their borders snapped to the photo's own pixels.
//!
//! Near a border, each pixel goes to the side whose nearby inner pixels it resembles, as far as the sides differ in
//! colour. This is repeated at growing sizes, each time in a band of a few pixels. So the first step mends a stray
//! border and finds the sky between branches, the last one only sharpens, and each takes time by the borders' length.
//!
//! The numbers here were chosen on the training photos of the sky mattes and of Stanford, and on collages.

mod plane;
mod sides;
mod step;

use image::RgbImage;

use super::Partition;
use crate::photo;
use plane::Plane;
use step::{Output, Step};

/// The most by which one step enlarges.
const STEP: f32 = 3.0;

/// Each pixel's region at the size `to`, row by row.
///
/// `photo` has any size up to that. Beyond its size, or without it, borders are interpolated. The border of a region
/// that `is_drawn` stays within a pixel of the map's, for someone meant it to be there.
pub fn snap(map: &Partition, to: (u32, u32), photo: Option<&RgbImage>, is_drawn: &dyn Fn(usize) -> bool) -> Vec<u16> {
    let plane = Plane { width: map.width(), height: map.height(), labels: map.ids().to_vec() };
    enlarge(plane, to, photo, is_drawn, &Output::Likeliest)
}

/// Like [`snap`], but gives each pixel how surely it lies in the regions that `is_in` picks, from 0 to 255.
pub fn matte(
    map: &Partition,
    to: (u32, u32),
    photo: Option<&RgbImage>,
    is_drawn: &dyn Fn(usize) -> bool,
    is_in: &dyn Fn(usize) -> bool,
) -> Vec<u8> {
    let plane = Plane { width: map.width(), height: map.height(), labels: map.ids().to_vec() };
    let levels: Vec<u16> = (0..map.count()).map(|region| if is_in(region) { 255 } else { 0 }).collect();
    enlarge(plane, to, photo, is_drawn, &Output::Mean(&levels)).into_iter().map(|level| level as u8).collect()
}

fn enlarge(
    mut plane: Plane,
    to: (u32, u32),
    photo: Option<&RgbImage>,
    is_drawn: &dyn Fn(usize) -> bool,
    output: &Output,
) -> Vec<u16> {
    if let Some(photo) = photo {
        let reduced = pyramid(photo, plane.size());
        let pictures: Vec<&RgbImage> = reduced.iter().rev().chain([photo]).collect();
        for &[coarse, fine] in pictures.array_windows() {
            let step = Step::new(&plane, Some(coarse), is_drawn);
            if std::ptr::eq(fine, photo) && fine.dimensions() == to {
                return step.enlarge(to, Some(fine), output).labels;
            }
            plane = step.enlarge(fine.dimensions(), Some(fine), &Output::Likeliest);
        }
    }
    // Without a photo, nothing speaks for moving any border.
    Step::new(&plane, None, &|_| true).enlarge(to, None, output).labels
}

/// The photo at ever smaller sizes, of which the last is `least`.
fn pyramid(photo: &RgbImage, least: (u32, u32)) -> Vec<RgbImage> {
    let ratio = photo.width().max(photo.height()) as f32 / least.0.max(least.1) as f32;
    let steps = ratio.log(STEP).ceil().max(1.0) as usize;
    let mut reduced: Vec<RgbImage> = Vec::new();
    for level in (0..steps).rev() {
        let scaled = |length: u32| (length as f32 * ratio.powf(level as f32 / steps as f32)).round() as u32;
        reduced.push(photo::resize(reduced.last().unwrap_or(photo), scaled(least.0), scaled(least.1)));
    }
    reduced
}
