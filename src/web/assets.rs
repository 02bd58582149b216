//! The page's files, which are part of the binary.

use axum::http::Uri;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;

use super::failure::{Failure, Result};

macro_rules! embedded {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embedded![
    "api.js",
    "base.css",
    "chips.js",
    "combobox.js",
    "concepts.css",
    "concepts.js",
    "dom.js",
    "explanation.js",
    "folders.js",
    "gallery.js",
    "grid.js",
    "history.js",
    "index.html",
    "keeping.js",
    "logo.svg",
    "main.js",
    "outline.js",
    "overlay.js",
    "photo.css",
    "photo.js",
    "pixels.js",
    "results.js",
    "review.js",
    "router.js",
    "search-box.js",
    "search.css",
    "search.js",
    "selection.js",
    "stage.js",
    "store.js",
    "teacher.js",
];

/// The name and the content of the file at an address.
pub fn find(uri: &Uri) -> Option<&'static (&'static str, &'static str)> {
    let wanted = if uri.path() == "/" { "index.html" } else { uri.path().trim_start_matches('/') };
    FILES.iter().find(|(name, _)| *name == wanted)
}

pub async fn file(uri: Uri) -> Result<impl IntoResponse> {
    let (name, content) = find(&uri).ok_or_else(|| Failure::missing("there is nothing at this address"))?;
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Ok(([(CONTENT_TYPE, kind)], *content))
}
