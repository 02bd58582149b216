//! The results of a search as files.

use axum::extract::Query as Parameters;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::failure::{Failure, Result};
use super::search::Wanted;
use super::state::{App, Shared};
use crate::library::Found;
use crate::{Edition, Format, Request, Watch};

/// The exports that are one file.
#[derive(Clone, Copy, Deserialize)]
#[serde(tag = "format", rename_all = "lowercase")]
pub enum Download {
    Paths,
    Csv,
    Chart,
    Owl,
}

impl App {
    fn found(&self, wanted: &Wanted) -> Result<(Found, Edition)> {
        let edition = self.snapshot().edition.clone();
        Ok((self.library.search_files(&self.query(wanted, &edition)?, usize::MAX, &Watch::default())?, edition))
    }
}

pub async fn download(
    Extension(app): Shared,
    Parameters(wanted): Parameters<Wanted>,
    Parameters(download): Parameters<Download>,
) -> Result<impl IntoResponse> {
    app.decoding(move |app| {
        let (found, edition) = app.found(&wanted)?;
        let export = |format| {
            let out = tempfile::tempdir().map_err(Failure::internal)?;
            let request = Request { formats: vec![format], out: Some(out.path().into()), ..Request::default() };
            let files = app.library.export(&found, request, &edition, &Watch::default())?.files;
            std::fs::read(files.into_iter().next().unwrap_or_default()).map_err(Failure::internal)
        };
        let lines = found.files.iter().flat_map(|(_, path)| path.as_os_str().as_encoded_bytes().iter().chain(b"\n"));
        let (name, kind, bytes) = match download {
            Download::Paths => ("photos.txt", "text/plain", lines.copied().collect()),
            Download::Csv => ("cover.csv", "text/csv", export(Format::Csv)?),
            Download::Chart => ("cover.svg", "image/svg+xml", export(Format::Chart)?),
            Download::Owl => ("annotations.ofn", "text/plain", export(Format::Owl)?),
        };
        Ok(([(CONTENT_TYPE, kind.to_owned()), (CONTENT_DISPOSITION, format!("attachment; filename={name}"))], bytes))
    })
    .await
}

pub async fn write_sidecars(Extension(app): Shared, Json(wanted): Json<Wanted>) -> Result<Json<Value>> {
    app.decoding(move |app| {
        let ((found, edition), (sender, skipped)) = (app.found(&wanted)?, std::sync::mpsc::channel());
        let watch = Watch::default().on_skip(move |error| drop(sender.send(error.to_string())));
        let request = Request { formats: vec![Format::Xmp], ..Request::default() };
        let photos = app.library.export(&found, request, &edition, &watch)?.photos;
        Ok(Json(json!({ "photos": photos, "skipped": Vec::from_iter(skipped.try_iter()) })))
    })
    .await
}
