//! Ranks a photo that the browser sends against the gallery. The photo is not stored.

use std::path::Path as FilePath;

use axum::body::Bytes;
use axum::extract::{Path, Query};
use axum::{Extension, Json};
use base64::Engine;
use serde::Deserialize;
use serde_json::{Value, json};

use super::failure::{Failure, Result};
use super::state::{App, Shared};
use super::wire::Jpeg;
use crate::dataset::Runs;
use crate::photo::Photo;
use crate::sia::{self, Gallery};

/// The longer side of the picture on which the rectangle is drawn.
const PREVIEW_SIDE: u32 = 2048;
/// The longer side of the cut-out that is sent.
const CUTOUT_SIDE: u32 = 640;
/// What errors call the photo.
const NAME: &str = "the photo";

impl App {
    fn gallery(&self) -> Result<&Gallery> {
        self.gallery
            .as_ref()
            .ok_or_else(|| Failure::missing("there is no gallery. Start `ontopic serve --gallery PATH`"))
    }
}

pub async fn summary(Extension(app): Shared) -> Result<Json<Value>> {
    let gallery = app.gallery()?;
    Ok(Json(json!({ "classes": gallery.classes(), "references": gallery.references().len() })))
}

pub async fn reference(Extension(app): Shared, Path(id): Path<String>) -> Result<Jpeg> {
    app.quick(move |app| {
        app.gallery()?.thumbnail(&id)?.map(Jpeg).ok_or_else(|| Failure::missing("there is no such reference"))
    })
    .await
}

pub async fn preview(Extension(app): Shared, bytes: Bytes) -> Result<Json<Value>> {
    app.decoding(move |app| {
        app.gallery()?;
        let photo = Photo::decode(&bytes, FilePath::new(NAME), PREVIEW_SIDE)?;
        let image =
            format!("data:image/jpeg;base64,{}", base64::prelude::BASE64_STANDARD.encode(Jpeg::of(&photo.pixels)?.0));
        Ok(Json(json!({ "width": photo.width, "height": photo.height, "image": image })))
    })
    .await
}

#[derive(Deserialize)]
pub struct Choices {
    roi: Option<String>,
    method: Option<String>,
}

pub async fn rank(Extension(app): Shared, Query(choices): Query<Choices>, bytes: Bytes) -> Result<Json<Value>> {
    app.decoding(move |app| {
        let gallery = app.gallery()?;
        let roi = choices.roi.map(|roi| roi.parse()).transpose()?;
        let method = choices.method.map(|method| method.parse()).transpose()?.unwrap_or_default();
        let photo = Photo::decode(&bytes, FilePath::new(NAME), sia::photo_side(roi))?;
        let network = (!gallery.is_classic()).then(|| app.setup.network()).transpose()?;
        let ranking = gallery.rank(&photo, roi, method, network.as_deref())?;
        let (width, height) = crate::photo::fit(photo.pixels.width(), photo.pixels.height(), CUTOUT_SIDE);
        let mask = image::imageops::resize(&ranking.cutout.mask, width, height, image::imageops::Nearest);
        let mut answer = json!(ranking);
        answer["cutout"] =
            json!(Runs::new(width, height, &Vec::from_iter(mask.iter().map(|&value| u16::from(value != 0)))));
        answer["whole_rectangle"] = ranking.cutout.is_whole_rectangle.into();
        Ok(Json(answer))
    })
    .await
}
