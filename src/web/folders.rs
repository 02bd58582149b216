//! The library's folders.

use std::path::{Path, PathBuf};

use axum::extract::Query;
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::activity::lock;
use super::failure::{Failure, Result};
use super::state::Shared;
use crate::photo::ledger::real;

#[derive(Deserialize)]
pub struct Listing {
    /// Whether to give each one's number of files too.
    #[serde(default)]
    counts: bool,
}

pub async fn list(Extension(app): Shared, Query(listing): Query<Listing>) -> Result<Json<Value>> {
    app.quick(move |app| {
        let describe = |folder: &PathBuf| {
            let path = folder.to_string_lossy();
            Ok(if listing.counts {
                json!({ "path": path, "files": app.library.files_in(folder)? })
            } else {
                path.into()
            })
        };
        Ok(Json(app.library.folders()?.iter().map(describe).collect::<Result<_>>()?))
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scan {
    /// A folder to add. Without one, those of the library are scanned again.
    path: Option<String>,
}

/// The folder that the user has typed or pasted.
fn typed_folder(typed: &str) -> Result<PathBuf> {
    // File managers copy a path with quotes around it.
    let path = Path::new(typed.trim().trim_matches(['"', '\'']));
    let at_home = path.strip_prefix("~").ok().zip(std::env::home_dir());
    let path = at_home.map_or_else(|| path.to_owned(), |(rest, home)| home.join(rest));
    if path.is_dir() {
        Ok(real(&path))
    } else {
        let shown = path.display();
        Err(Failure::invalid(format!("there is no folder \"{shown}\". Check the path, or plug in its drive")))
    }
}

pub async fn scan(Extension(app): Shared, Json(Scan { path }): Json<Scan>) -> Result<StatusCode> {
    app.quick(move |app| {
        let added = path.as_deref().map(typed_folder).transpose()?;
        let folders = added.clone().map_or_else(|| app.library.folders(), |folder| Ok(vec![folder]))?;
        let mut report = app.activity.report();
        match &added {
            Some(folder) => report.forget_skipped(folder),
            None => report.forget_all_skipped(),
        }
        for folder in folders {
            if !report.folders.contains(&folder) {
                report.folders.push(folder);
            }
        }
        // Under this lock, so that the job at hand cannot end and take the new folders for scanned.
        report.watch.stop();
        drop(report);
        app.activity.start_again();
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}

#[derive(Deserialize)]
pub struct Folder {
    path: PathBuf,
}

pub async fn remove(Extension(app): Shared, Query(Folder { path }): Query<Folder>) -> Result<Json<Value>> {
    app.quick(move |app| {
        // A scan that is under way would bring it back.
        let mut report = app.activity.report();
        report.folders.retain(|folder| !real(folder).starts_with(&path));
        report.watch.stop();
        drop(report);
        let _job = lock(&app.activity.job);
        app.activity.report().forget_skipped(&path);
        let removed = app.library.remove(&[path]);
        app.activity.start_again();
        Ok(Json(json!({ "removed": removed? })))
    })
    .await
}
