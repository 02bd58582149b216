//! labelme: a JSON file for each photo. Each region is a mask shape, which keeps its pixels and its holes exactly.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use libjpeg_turbo_rs::{PixelFormat, Subsampling};
use png::{BitDepth, ColorType};
use serde_json::{Value, json};

use super::shapes::{self, Shape};
use super::{Error, Subject, masks};
use crate::photo::{self, ContentId, Fault};

/// The first labelme that has mask shapes.
const VERSION: &str = "5.4.0";
const COPY_QUALITY: u8 = 90;

/// The content of `file`, which lies in the folder of exports.
pub(super) fn json(subject: &Subject, file: &Path) -> Result<Vec<u8>, Error> {
    let annotation = subject.annotation;
    let pixels = subject.full_size()?;
    let shape = |Shape { id, region, bbox: [left, top, width, height], .. }: Shape| {
        let rows = pixels.chunks(annotation.width as usize).skip(top as usize).take(height as usize);
        let rows = rows.flat_map(|row| &row[left as usize..][..width as usize]);
        let inside: Vec<u8> = rows.map(|&pixel| u8::from(usize::from(pixel) == id)).collect();
        let mask = masks::png((width, height), ColorType::Grayscale, BitDepth::Eight, None, &inside);
        let taught = region.taught.is_some();
        json!({
            "label": subject.domain.name(region.concept),
            "points": [[left, top], [left + width - 1, top + height - 1]],
            "group_id": null,
            "description": if taught { "taught".to_owned() } else { format!("predicted, degree {:.2}", region.degree) },
            "shape_type": "mask",
            "flags": { "taught": taught },
            "mask": BASE64_STANDARD.encode(mask),
        })
    };
    let shapes: Vec<Value> = shapes::of(subject)?.into_iter().map(shape).collect();
    let mut file = json!({
        "version": VERSION,
        "flags": {},
        "shapes": shapes,
        "imagePath": subject.name_in_json(file)?,
        "imageData": copy(subject)?,
        "imageHeight": annotation.height,
        "imageWidth": annotation.width,
    });
    // labelme keeps the keys that it does not know.
    if let Some(names) = shapes::like_void(subject.domain) {
        file["ontopicConcepts"] = names.into();
    }
    Ok(format!("{file:#}\n").into_bytes())
}

/// The upright photo as a JPEG in Base64, if the file must hold it or a sidecar turns it. labelme knows no sidecars, and would show the file askew
/// under its shapes.
fn copy(subject: &Subject) -> Result<Option<String>, Error> {
    let annotation = subject.annotation;
    let path = &annotation.path;
    if !subject.is_self_contained && !photo::read(path).is_ok_and(|bytes| ContentId::former(path, &bytes).is_none()) {
        return Ok(None);
    }
    let pixels = annotation.pixels(u32::MAX)?;
    let width = pixels.width() as usize;
    let height = pixels.height() as usize;
    let jpeg = libjpeg_turbo_rs::compress(&pixels, width, height, PixelFormat::Rgb, COPY_QUALITY, Subsampling::S444);
    Ok(Some(BASE64_STANDARD.encode(jpeg.map_err(|error| Fault::from(error).at(path))?)))
}
