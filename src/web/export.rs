//! The results of a search as files.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;
use std::sync::mpsc;

use axum::body::Body;
use axum::extract::Query as Parameters;
use axum::http::HeaderName;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use clap::ValueEnum;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::io::ReaderStream;
use walkdir::WalkDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::failure::{Failure, Result};
use super::search::SearchParameters;
use super::state::{App, Shared};
use crate::library::Found;
use crate::{Edition, Format, Request, Watch, photo};

/// The header that says how many photos a download had to leave out.
const SKIPPED: HeaderName = HeaderName::from_static("ontopic-skipped");

#[derive(Deserialize)]
pub struct Download {
    /// `paths`, or a format of `--export`.
    format: String,
    /// A JSON list of names.
    classes: Option<String>,
}

/// A finished download.
struct Attachment {
    name: String,
    file: File,
    skipped: usize,
}

impl App {
    fn found(&self, wanted: &SearchParameters, edition: &Edition) -> Result<Found> {
        Ok(self.library.search_files(&self.query(wanted, edition)?, usize::MAX, &Watch::default())?)
    }

    fn attachment(&self, wanted: &SearchParameters, download: &Download) -> Result<Attachment> {
        let mut edition = self.snapshot().edition.clone();
        if let Some(classes) = &download.classes {
            let classes: Vec<String> = serde_json::from_str(classes).map_err(Failure::invalid)?;
            edition = edition.with_classes(&classes)?;
        }
        let found = self.found(wanted, &edition)?;
        if download.format == "paths" {
            let file = list_of_paths(&found).map_err(Failure::internal)?;
            return Ok(Attachment { name: "photos.txt".to_owned(), file, skipped: 0 });
        }
        let format = Format::from_str(&download.format, false).map_err(Failure::invalid)?;
        if format == Format::Mattes && download.classes.is_none() && wanted.q.trim().is_empty() {
            return Err(Failure::invalid("a matte is of one class, or of what a search matched. Choose some classes"));
        }
        let folder = tempfile::tempdir().map_err(Failure::internal)?;
        let title = if wanted.q.trim().is_empty() { "Photos" } else { &wanted.q };
        let request = Request {
            formats: vec![format],
            out: Some(folder.path().into()),
            title: title.to_owned(),
            self_contained: true,
            ..Request::default()
        };
        let exported = self.library.export(&found, request, &edition, &Watch::default())?;
        let mut file = tempfile::tempfile().map_err(Failure::internal)?;
        let (name, written) = match exported.files.first() {
            Some(whole) => {
                let copied = File::open(whole).and_then(|mut whole| io::copy(&mut whole, &mut file));
                (super::photos::file_name(whole), copied.map(drop))
            }
            None => (format!("{format}.zip"), zip(folder.path(), &mut file)),
        };
        written.map_err(Failure::internal)?;
        Ok(Attachment { name, file, skipped: exported.skipped })
    }
}

fn list_of_paths(found: &Found) -> io::Result<File> {
    let lines = found.files.iter().flat_map(|(_, path)| path.as_os_str().as_encoded_bytes().iter().chain(b"\n"));
    let mut file = tempfile::tempfile()?;
    io::Write::write_all(&mut file, &Vec::from_iter(lines.copied()))?;
    Ok(file)
}

/// Packs a folder of exports, without its hidden ledger. Its pictures are compressed already.
fn zip(folder: &Path, file: &mut File) -> io::Result<()> {
    let mut archive = ZipWriter::new(file);
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() && entry.file_name() != photo::ledger::LEDGER {
            let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            archive.start_file_from_path(name, SimpleFileOptions::default())?;
            io::copy(&mut File::open(entry.path())?, &mut archive)?;
        }
    }
    archive.finish()?;
    Ok(())
}

pub async fn download(
    Extension(app): Shared,
    Parameters(wanted): Parameters<SearchParameters>,
    Parameters(download): Parameters<Download>,
) -> Result<impl IntoResponse> {
    let Attachment { name, mut file, skipped } = app.decoding(move |app| app.attachment(&wanted, &download)).await?;
    file.rewind().map_err(Failure::internal)?;
    let kind = match name.rsplit('.').next() {
        Some("csv") => "text/csv",
        Some("svg") => "image/svg+xml",
        Some("txt" | "ofn") => "text/plain",
        Some("zip") => "application/zip",
        _ => "application/octet-stream",
    };
    let headers = [
        (CONTENT_TYPE, kind.to_owned()),
        (CONTENT_DISPOSITION, format!("attachment; filename={name}")),
        (SKIPPED, skipped.to_string()),
    ];
    Ok((headers, Body::from_stream(ReaderStream::new(tokio::fs::File::from_std(file)))))
}

pub async fn write_sidecars(Extension(app): Shared, Json(wanted): Json<SearchParameters>) -> Result<Json<Value>> {
    app.decoding(move |app| {
        let edition = &app.snapshot().edition;
        let (sender, skipped) = mpsc::channel();
        let watch = Watch::default().on_skip(move |error| drop(sender.send(error.to_string())));
        let request = Request { formats: vec![Format::Xmp], ..Request::default() };
        let photos = app.library.export(&app.found(&wanted, edition)?, request, edition, &watch)?.photos;
        Ok(Json(json!({ "photos": photos, "skipped": Vec::from_iter(skipped.try_iter()) })))
    })
    .await
}
