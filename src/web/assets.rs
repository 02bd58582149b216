//! The page's files, which are part of the binary.

use axum::http::Uri;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use rust_embed::Embed;

use super::failure::{Failure, Result};

#[derive(Embed)]
#[folder = "src/web/page/"]
struct Page;

fn name_at(uri: &Uri) -> &str {
    if uri.path() == "/" { "index.html" } else { uri.path().trim_start_matches('/') }
}

/// Whether an address is that of one of the files.
pub fn has(uri: &Uri) -> bool {
    Page::get(name_at(uri)).is_some()
}

pub async fn file(uri: Uri) -> Result<impl IntoResponse> {
    let name = name_at(&uri);
    let file = Page::get(name).ok_or_else(|| Failure::missing("there is nothing at this address"))?;
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Ok(([(CONTENT_TYPE, kind)], file.data))
}
