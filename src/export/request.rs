//! What is to be exported, and of which photos.

use std::path::PathBuf;

use super::format::Format;
use crate::annotate::{Annotation, Reasoned};

/// What to export, and where.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// With none, the exporter does nothing.
    pub formats: Vec<Format>,
    /// The folder. Only sidecars can do without: they then go beside their photos.
    pub out: Option<PathBuf>,
    /// Whether to write `IMG.xmp`. An `IMG.jpg.xmp` is then updated, but not created.
    pub short_sidecars: bool,
    /// The degree from which a label becomes a keyword, if it is not to be 0.8.
    pub least_degree: Option<f32>,
    /// Whether only to tell how the keywords of sidecars would change.
    pub dry_run: bool,
    /// The heading of the contact sheet, such as the query.
    pub title: String,
    /// Whether the files must not refer to where the photos lie, as for a download. labelme's then hold their photos.
    pub self_contained: bool,
    /// Inputs other than the photos, which must not be overwritten either.
    pub inputs: Vec<PathBuf>,
}

/// A photo to export.
#[derive(Clone, Debug)]
pub struct Source {
    /// Its file, as its annotation names it.
    pub path: PathBuf,
    /// The end of that path, which its exports mirror.
    pub relative: PathBuf,
}

/// A photo or plot that is ready to export.
pub enum Labelled {
    /// With its reasoning.
    Whole(Box<Reasoned>),
    /// Put together from tiles, whose reasoning is not kept.
    Tiled(Box<Annotation>),
}
