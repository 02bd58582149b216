//! Why something cannot be exported.

use std::io;
use std::path::{Path, PathBuf};

use super::format::Format;
use crate::annotate::LEAST_TILE_SIDE;

/// Why something cannot be exported.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("a matte is of one class. Name the classes, as in --classes Sky")]
    NoClasses,
    #[error(transparent)]
    Photo(#[from] crate::photo::Error),
    #[error(transparent)]
    Annotate(#[from] crate::annotate::Error),
    #[error(transparent)]
    Plot(#[from] crate::dataset::Error),
    #[error("found no photo in {}", .0.display())]
    NoPhotos(PathBuf),
    #[error("the {0} export needs a folder; name one with --out")]
    NoFolder(Format),
    #[error("{}: cannot export: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("{}: left as it is, for it is an input. Export to another folder", .0.display())]
    Input(PathBuf),
    #[error(
        "{}: left as it is, for it was edited, or is not one of ontopic's exports. Delete it, or export to another folder",
        .0.display()
    )]
    NotOurs(PathBuf),
    #[error("{}: it lies in another program's folder, where nothing is written. Export with --out", .0.display())]
    Private(PathBuf),
    #[error(
        "the {0} export holds one plot. Export several as csv, long-csv, daily-csv or chart, or name one plot at a time"
    )]
    OnePlot(Format),
    #[error("the {0} export cannot hold a picture in tiles. Export masks or geotiff, or leave out --tile")]
    NotInTiles(Format),
    #[error("a picture in tiles has no plots. Leave out --within or --tile, or clip the geotiff export in a GIS")]
    PlotsInTiles,
    #[error("a tile of {0} pixels is too small. Give --tile {LEAST_TILE_SIDE} or more")]
    SmallTile(u32),
    #[error("a dry run is for sidecars beside their photos. Give it only --export xmp")]
    DryRun,
    #[error("{}: another version of ontopic wrote it. Export to another folder", .0.display())]
    Version(PathBuf),
    #[error("{}: its path is not Unicode, so a JSON file cannot name it. Rename it", .0.display())]
    NotUnicode(PathBuf),
    #[error("{}: its XMP cannot be read ({cause}), so no keywords were written. Repair it with ExifTool, or delete it", path.display())]
    Xmp { path: PathBuf, cause: String },
    #[error("{}: cannot read the list of keywords: {source}. Name a text file with one a line", path.display())]
    KeywordsUnread { path: PathBuf, source: io::Error },
    #[error("{}: the list of keywords is not plain text in a known encoding. Save it as UTF-8", .0.display())]
    KeywordsNotText(PathBuf),
    #[error("{}: it lists no keyword. Write one a line", .0.display())]
    NoKeywords(PathBuf),
    #[error("{}: `{line}` has several values. Write one keyword a line, in quotes if it has a comma", path.display())]
    SeveralKeywords { path: PathBuf, line: String },
}

impl Error {
    pub(super) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}
