//! One photo of the library. It is named by its content, never by a path.

use std::path::PathBuf;

use axum::extract::{Path, Query};
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::examples::described;
use super::failure::{Failure, Result};
use super::state::{App, Shared, Snapshot};
use super::wire::{self, Jpeg};
use crate::annotate::{Explanation, Reasoned};
use crate::dataset::Runs;
use crate::knowledge::Role;
use crate::library::PhotoId;
use crate::photo::{self, ContentId, Photo};

const THUMBNAIL_SIDE: u32 = 560;
const GREATEST_SIDE: u32 = 5120;
const MOST_PIECES: usize = 1000;

/// A photo's file, with the content that was indexed.
pub struct File {
    pub path: PathBuf,
    bytes: Vec<u8>,
}

impl File {
    fn decode(&self, side: u32) -> Result<Photo> {
        Ok(Photo::decode_at(&self.bytes, &self.path, side)?)
    }
}

pub fn file_name(path: &std::path::Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl App {
    pub fn photo(&self, id: &str) -> Result<PhotoId> {
        let found = ContentId::from_hex(id).map(|content| self.library.find(content)).transpose()?;
        found.flatten().ok_or_else(|| Failure::missing("the library has no such photo. Index the folder that it is in"))
    }

    /// Whatever else has taken the file's place since it was indexed is neither served nor learned from.
    pub fn file(&self, id: &str) -> Result<File> {
        let photo = self.photo(id)?;
        let paths = self.library.paths(photo)?;
        let read = |path: &PathBuf| Some(File { bytes: photo::read(path).ok()?, path: path.clone() });
        let is_it = |file: &File| self.library.find_at(&file.path, &file.bytes).is_ok_and(|found| found == Some(photo));
        paths.iter().filter(|path| path.is_file()).filter_map(read).find(is_it).ok_or_else(|| {
            let path = paths.first().cloned().unwrap_or_default();
            Failure::missing(format!("{} has moved or changed. Plug in its drive, or index it again", path.display()))
        })
    }

    /// Whether none of a photo's files can be reached.
    pub fn is_offline(&self, photo: PhotoId) -> Result<bool> {
        for path in self.library.paths(photo)? {
            if !self.library.is_offline(photo, &path)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Labels a photo's stored analysis now, so that a lesson shows before the library has followed.
    pub fn reason(&self, photo: PhotoId, snapshot: &Snapshot) -> Result<Reasoned> {
        Ok(snapshot.annotator.reason(&self.library.analysed(photo, &snapshot.edition)?, None)?)
    }
}

pub async fn details(Extension(app): Shared, Path(id): Path<String>) -> Result<Json<Value>> {
    app.quick(move |app| {
        let snapshot = app.snapshot();
        let photo = app.photo(&id)?;
        let analysed = app.library.analysed(photo, &snapshot.edition)?;
        let reasoned = snapshot.annotator.reason(&analysed, None)?;
        let annotation = &reasoned.annotation;
        let domain = snapshot.edition.domain();
        let examples = snapshot.inventory.examples.iter();
        let corrections =
            examples.filter(|example| example.is_on(annotation.id, &analysed.aliases) && example.role != Role::Trained);
        let mut answer = json!(annotation.report(domain));
        answer["id"] = annotation.id.to_string().into();
        answer["name"] = file_name(&annotation.path).into();
        answer["taken"] = json!(annotation.taken);
        answer["offline"] = app.is_offline(photo)?.into();
        answer["metadata"] = json!(app.library.metadata(photo)?);
        answer["reasons"] = json!(reasoned.explain_scenes());
        answer["corrections"] = corrections.map(|example| described(domain, example, 0)).collect();
        answer["region_map"] = json!(wire::runs(&annotation.map));
        answer["segment_map"] = json!(wire::runs(&annotation.segment_map));
        Ok(Json(answer))
    })
    .await
}

#[derive(Deserialize)]
pub struct Size {
    side: Option<u32>,
}

pub async fn image(Extension(app): Shared, Path(id): Path<String>, Query(size): Query<Size>) -> Result<Jpeg> {
    let side = size.side.unwrap_or(THUMBNAIL_SIDE).clamp(1, GREATEST_SIDE);
    app.decoding(move |app| Jpeg::of(&app.file(&id)?.decode(side)?.pixels)).await
}

#[derive(Deserialize)]
pub struct Place {
    x: u32,
    y: u32,
}

pub async fn explanation(
    Extension(app): Shared,
    Path(id): Path<String>,
    Query(Place { x, y }): Query<Place>,
) -> Result<Json<Explanation>> {
    app.quick(move |app| Ok(Json(app.reason(app.photo(&id)?, &app.snapshot())?.explain_at(x, y)?))).await
}

#[derive(Deserialize)]
pub struct Fineness {
    count: usize,
}

pub async fn pieces(
    Extension(app): Shared,
    Path(id): Path<String>,
    Query(fineness): Query<Fineness>,
) -> Result<Json<Runs>> {
    app.decoding(move |app| {
        let file = app.file(&id)?;
        let photo = app.setup.quality.decode(|side| file.decode(side), |photo| photo)?;
        let superpixels = app.snapshot().annotator.analyser()?.superpixels(&photo);
        Ok(Json(wire::runs(&superpixels.analysis(fineness.count.clamp(1, MOST_PIECES), None).map)))
    })
    .await
}

#[derive(Deserialize)]
pub struct Class {
    concept: String,
}

pub async fn matte(
    Extension(app): Shared,
    Path(id): Path<String>,
    Query(class): Query<Class>,
) -> Result<impl IntoResponse> {
    app.decoding(move |app| {
        let snapshot = app.snapshot();
        let domain = snapshot.edition.domain();
        let mut annotation = app.reason(app.photo(&id)?, &snapshot)?.annotation;
        let file = app.file(&id)?;
        annotation.path = file.path;
        annotation.content = Some(file.bytes.into());
        let png = annotation.matte_png(domain.require(&class.concept)?, domain).map_err(Failure::internal)?;
        Ok(([(CONTENT_TYPE, "image/png")], png))
    })
    .await
}

/// What the user points at, in pixels of the photo.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Gesture {
    At((u32, u32)),
    /// Left, top, right and bottom.
    Box([u32; 4]),
    Remove {
        at: (u32, u32),
        kept: Vec<(u32, u32)>,
    },
}

pub async fn selection(
    Extension(app): Shared,
    Path(id): Path<String>,
    Json(gesture): Json<Gesture>,
) -> Result<Json<Runs>> {
    app.quick(move |app| {
        let reasoned = app.reason(app.photo(&id)?, &app.snapshot())?;
        let marked = match gesture {
            Gesture::At(pixel) => reasoned.thing_at(pixel),
            Gesture::Box(edges) => reasoned.thing_in(edges),
            Gesture::Remove { at, kept } => reasoned.part_to_remove(at, &kept),
        };
        let marked = marked.ok_or_else(|| Failure::invalid("that is outside the photo"))?;
        let values: Vec<u16> = marked.into_iter().map(u16::from).collect();
        let map = &reasoned.annotation.map;
        Ok(Json(Runs::new(map.width() as u32, map.height() as u32, &values)))
    })
    .await
}
