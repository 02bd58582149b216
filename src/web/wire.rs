//! How maps and pictures travel.

use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use image::RgbImage;
use libjpeg_turbo_rs::{PixelFormat, Subsampling};
use serde::Deserialize;

use super::failure::{Failure, Result};
use crate::analysis::{MOST_PARTS, WORKING_SIDE};
use crate::dataset::{LabelMask, Runs};
use crate::segment::Partition;

const JPEG_QUALITY: u8 = 88;
const USUAL_LIMIT: usize = 100;
const GREATEST_LIMIT: usize = 500;

/// A map as it travels.
pub fn runs(map: &Partition) -> Runs {
    Runs::new(map.width() as u32, map.height() as u32, map.ids())
}

/// A map with a new label for each region.
pub fn relabelled(map: &Partition, label: impl Fn(usize) -> u16) -> Runs {
    let mut runs = runs(map);
    runs.relabel(|region| label(region.into()));
    runs
}

/// A mask that the page has sent. Sizes are checked before anything is allocated.
pub fn mask(runs: &Runs) -> Result<LabelMask> {
    let Runs { width, height, .. } = *runs;
    if width.min(height) > WORKING_SIDE || width.max(height) > MOST_PARTS * WORKING_SIDE || !runs.is_whole() {
        let why = "the mask must have the size of the photo's region map, and its runs must cover it exactly";
        return Err(Failure::invalid(why));
    }
    Ok(runs.to_mask())
}

/// A JPEG whose address depends on its content, so that the browser may keep it.
pub struct Jpeg(pub Vec<u8>);

impl Jpeg {
    /// Only the pixels go out: no place, time or camera.
    pub fn of(pixels: &RgbImage) -> Result<Self> {
        let (width, height) = (pixels.width() as usize, pixels.height() as usize);
        let encoded =
            libjpeg_turbo_rs::compress(pixels, width, height, PixelFormat::Rgb, JPEG_QUALITY, Subsampling::S420);
        encoded.map(Self).map_err(Failure::internal)
    }
}

impl IntoResponse for Jpeg {
    fn into_response(self) -> Response {
        ([(CONTENT_TYPE, "image/jpeg"), (CACHE_CONTROL, "private, max-age=2592000, immutable")], self.0).into_response()
    }
}

/// The part of a list that a request asks for.
#[derive(Deserialize)]
pub struct Window {
    offset: Option<usize>,
    limit: Option<usize>,
}

impl Window {
    pub fn of<'l, T>(&self, list: &'l [T]) -> &'l [T] {
        let start = self.offset.unwrap_or(0).min(list.len());
        &list[start..list.len().min(start + self.limit.unwrap_or(USUAL_LIMIT).min(GREATEST_LIMIT))]
    }
}
