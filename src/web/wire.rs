//! How maps and pictures travel.

use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use image::RgbImage;
use libjpeg_turbo_rs::{PixelFormat, Subsampling};
use serde::{Deserialize, Serialize};

use super::failure::{Failure, Result};
use crate::analysis::{MOST_PARTS, WORKING_SIDE};
use crate::dataset::LabelMask;
use crate::segment::Partition;

const JPEG_QUALITY: u8 = 88;
const USUAL_LIMIT: usize = 100;
const GREATEST_LIMIT: usize = 500;

/// A label for each pixel, row by row, as pairs of label and length.
#[derive(Serialize, Deserialize)]
pub struct Runs {
    width: u32,
    height: u32,
    runs: Vec<(u16, u32)>,
}

impl Runs {
    pub fn new(width: u32, height: u32, labels: impl IntoIterator<Item = u16>) -> Self {
        let labels: Vec<u16> = labels.into_iter().collect();
        Self { width, height, runs: labels.chunk_by(u16::eq).map(|run| (run[0], run.len() as u32)).collect() }
    }

    /// A map with a new label for each region.
    pub fn of_regions(map: &Partition, label: impl Fn(usize) -> u16) -> Self {
        let labels: Vec<u16> = (0..map.count()).map(label).collect();
        Self::new(map.width() as u32, map.height() as u32, map.ids().iter().map(|&id| labels[usize::from(id)]))
    }

    /// Sizes are checked before anything is allocated.
    pub fn into_mask(self) -> Result<LabelMask> {
        let Self { width, height, runs } = self;
        let length: u64 = runs.iter().map(|run| u64::from(run.1)).sum();
        if width.min(height) > WORKING_SIDE
            || width.max(height) > MOST_PARTS * WORKING_SIDE
            || length != u64::from(width * height)
        {
            let why = "the mask must have the size of the photo's region map, and its runs must cover it exactly";
            return Err(Failure::invalid(why));
        }
        let values = runs.into_iter().flat_map(|(label, length)| std::iter::repeat_n(label, length as usize));
        Ok(LabelMask { width, height, values: values.collect() })
    }
}

impl From<&Partition> for Runs {
    fn from(map: &Partition) -> Self {
        Self::of_regions(map, |region| region as u16)
    }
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
        let rest = list.get(self.offset.unwrap_or(0)..).unwrap_or_default();
        &rest[..rest.len().min(self.limit.unwrap_or(USUAL_LIMIT).min(GREATEST_LIMIT))]
    }
}
