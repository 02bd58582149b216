//! A photo that has been measured, and is ready to be labelled.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::analysis::Analysis;
use crate::photo::{self, ContentId, Photo};
use crate::words::Description;

/// A photo that has been measured.
#[derive(Clone, Debug)]
pub struct Analysed {
    /// Its file.
    pub path: PathBuf,
    /// Its content, by which the user's corrections find it.
    pub id: ContentId,
    /// The ids by which corrections of earlier versions may know it.
    pub aliases: Vec<ContentId>,
    /// When it was taken, as `YYYY-MM-DDTHH:MM:SS`.
    pub taken: Option<String>,
    /// Where it was taken, in degrees north.
    pub(crate) latitude: Option<f64>,
    pub(crate) analysis: Analysis,
    pub(crate) description: Option<Description>,
    /// What was measured, unless it comes from a library.
    pub(crate) pixels: Option<Arc<image::RgbImage>>,
    /// Its bytes, if no file has them.
    pub(crate) content: Option<Arc<[u8]>>,
}

/// Decodes a photo with a longer side of at most `side`, from its `content` if no file has it.
pub(super) fn decode_again(path: &Path, content: Option<&[u8]>, side: u32) -> Result<image::RgbImage, photo::Error> {
    let photo = match content {
        Some(bytes) => Photo::decode_at(bytes, path, side),
        None => Photo::open(path, side),
    };
    Ok(photo?.pixels)
}
