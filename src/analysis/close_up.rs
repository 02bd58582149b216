//! A part of a photo, analysed at its own resolution and set into the analysis of the whole.

use std::ops::Range;

use image::{GrayImage, RgbImage, imageops};

use super::quality::{WORKING_SIDE, working_size};
use super::{Analyser, Analysis, Embedding};
use crate::dataset::Runs;
use crate::photo::{self, Photo};
use crate::segment::Partition;
use crate::{features, vector};

/// What a window adds on each side of a plot, as a share of the plot's length.
const MARGIN: f32 = 0.08;
/// A close-up that enlarges less than this is not worth its time.
const LEAST_ZOOM: f32 = 1.3;
/// How much finer than the working size the map of a photo with a close-up is.
const MAP_ZOOM: u32 = 3;
/// What the look of a place in the whole photo counts for, beside its look close up. Lessons are learned from whole
/// photos, and a close-up of a canopy or a water does not show what it is part of.
const CONTEXT_WEIGHT: f32 = 0.6;

/// A rectangle, in shares of a photo's width and height.
pub struct Window {
    columns: Range<f32>,
    rows: Range<f32>,
}

/// An analysis that is finer within a window.
pub struct CloseUp {
    pub analysis: Analysis,
    /// For each segment, the one of the plain analysis that it mostly lies in.
    pub parents: Vec<usize>,
    /// The photo, at the size of the map.
    pub pixels: RgbImage,
}

impl Window {
    /// Around what a mask marks in a photo of `size`. `None` if a close-up would show little more than the whole.
    pub fn around(mask: &Runs, size: (u32, u32)) -> Option<Self> {
        let marked = mask.stretches().filter(|stretch| stretch.label != 0);
        let (columns, rows) = marked
            .map(|stretch| (stretch.columns, stretch.y..stretch.y + 1))
            .reduce(|all, next| (all.0.start.min(next.0.start)..all.0.end.max(next.0.end), all.1.start..next.1.end))?;
        let widened = |marked: Range<u32>, mask_length: u32, photo_length: u32| {
            let least = WORKING_SIDE as f32 / photo_length as f32;
            let length = (marked.len() as f32 / mask_length as f32 * (1.0 + 2.0 * MARGIN)).max(least).min(1.0);
            let centre = (marked.start + marked.end) as f32 / 2.0 / mask_length as f32;
            let start = (centre - length / 2.0).clamp(0.0, 1.0 - length);
            start..start + length
        };
        let window = Self { columns: widened(columns, mask.width, size.0), rows: widened(rows, mask.height, size.1) };
        let (columns, rows) = window.pixels(size);
        let scale = |size: (u32, u32)| working_size(size).0 as f32 / size.0 as f32;
        (scale((columns.len() as u32, rows.len() as u32)) >= LEAST_ZOOM * scale(size)).then_some(window)
    }

    /// Its columns and rows in a picture of some size.
    fn pixels(&self, (width, height): (u32, u32)) -> (Range<u32>, Range<u32>) {
        let scaled = |shares: &Range<f32>, length: u32| {
            let start = ((shares.start * length as f32) as u32).min(length - 1);
            start..((shares.end * length as f32).ceil() as u32).clamp(start + 1, length)
        };
        (scaled(&self.columns, width), scaled(&self.rows, height))
    }
}

impl Analyser {
    /// Analyses a part of a picture. What lies at its edges is content, and no frame.
    pub fn analyse_part(&self, pixels: &RgbImage, transparent: Option<GrayImage>) -> (Analysis, RgbImage) {
        let (width, height) = pixels.dimensions();
        let (small_width, small_height) = photo::fit(width, height, self.quality.side_for((width, height)));
        let part = Photo {
            pixels: photo::resize(pixels, small_width, small_height),
            width,
            height,
            taken: None,
            transparent: Some(transparent.unwrap_or_else(|| GrayImage::new(1, 1))),
        };
        (self.analyse(&part), part.pixels)
    }

    /// `whole` is the analysis of `photo`, which is given at its full size.
    pub fn close_up(&self, whole: &Analysis, photo: &RgbImage, window: &Window) -> CloseUp {
        let size = photo::fit(whole.width, whole.height, MAP_ZOOM * whole.map.width().max(whole.map.height()) as u32);
        let (columns, rows) = window.pixels(size);
        let in_photo =
            |at: u32, map_length: u32, length: u32| (u64::from(at) * u64::from(length) / u64::from(map_length)) as u32;
        let [left, right] = [columns.start, columns.end].map(|x| in_photo(x, size.0, photo.width()));
        let [top, bottom] = [rows.start, rows.end].map(|y| in_photo(y, size.1, photo.height()));
        let crop = imageops::crop_imm(photo, left, top, (right - left).max(1), (bottom - top).max(1)).to_image();
        let (near, _) = self.analyse_part(&crop, None);

        // Keys count the segments of the whole, and then those of the close-up.
        let mut keys = Vec::with_capacity(size.0 as usize * size.1 as usize);
        let mut overlaps = vec![vec![0u32; whole.segments.len()]; near.segments.len()];
        for (x, y) in (0..size.1).flat_map(|y| (0..size.0).map(move |x| (x, y))) {
            let far = whole.map.at_scale((x, y), size).expect("the pixel is within the size");
            let in_window = x.checked_sub(columns.start).zip(y.checked_sub(rows.start));
            let close = in_window.and_then(|at| near.map.at_scale(at, (columns.len() as u32, rows.len() as u32)));
            match close.filter(|_| !whole.segments[far].transparent) {
                Some(close) => {
                    overlaps[close][far] += 1;
                    keys.push(whole.segments.len() + close);
                }
                None => keys.push(far),
            }
        }
        let map = Partition::from_keys(size.0 as usize, size.1 as usize, keys.iter().copied());

        let mut segments = Vec::new();
        let mut parents = Vec::new();
        for (key, frame_facts) in map.sample(&keys).into_iter().zip(features::frame(&map)) {
            let Some(close) = key.checked_sub(whole.segments.len()) else {
                segments.push(whole.segments[key].clone());
                parents.push(key);
                continue;
            };
            let mut segment = near.segments[close].clone();
            for value in frame_facts {
                segment.facts.set(value);
            }
            segment.embedding = segment.embedding.map(|near| in_context(&near, whole, &overlaps[close]));
            segments.push(segment);
            parents.push(vector::argmax(overlaps[close].iter().map(|&pixels| pixels as f32)).unwrap_or(0));
        }
        CloseUp {
            analysis: Analysis { map, segments, ..*whole },
            parents,
            pixels: photo::resize(photo, size.0, size.1),
        }
    }
}

/// A segment's embedding, mixed with those of the `whole` photo's segments, with each of which it shares some pixels.
fn in_context(close_up: &Embedding, whole: &Analysis, shared_pixels: &[u32]) -> Embedding {
    let total: u32 = shared_pixels.iter().sum();
    let mut sum = close_up.unit();
    for (segment, &pixels) in whole.segments.iter().zip(shared_pixels).filter(|(_, pixels)| **pixels > 0) {
        if let Some(embedding) = &segment.embedding {
            vector::add_scaled(&mut sum, CONTEXT_WEIGHT * pixels as f32 / total as f32, &embedding.unit());
        }
    }
    Embedding::of(&sum)
}
