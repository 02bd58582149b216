//! What any tool's file says of one photo.

use crate::Fault;
use crate::shape::Shape;

/// What a file says about one photo.
#[derive(Default)]
pub(super) struct Sheet {
    /// The photo's path as the file gives it, and then other names that its file may have.
    pub(super) names: Vec<String>,
    /// The folder that the photo may be in.
    pub(super) subset: Option<String>,
    pub(super) size: Option<(u32, u32)>,
    /// Whether the shapes lie on the upright photo even if `size` is that of the stored pixels.
    pub(super) is_upright: bool,
    pub(super) embeds_photo: bool,
    /// The names that mean concepts here, though they look like [`crate::is_void`] ones.
    pub(super) concepts: Vec<String>,
    /// From the bottom up.
    pub(super) annotations: Vec<Annotation>,
}

pub(super) struct Annotation {
    /// How the user can find it in the file, such as `annotation 17`.
    pub(super) name: String,
    pub(super) label: String,
    pub(super) shape: Result<Shape, Fault>,
}

/// A width and height as tools write them: perhaps as fractions, and as nothing or zero when unknown.
pub(super) fn stated_size(width: Option<f64>, height: Option<f64>) -> Option<(u32, u32)> {
    Some((width?.round() as u32, height?.round() as u32)).filter(|&(width, height)| width > 0 && height > 0)
}
