//! Names a whole subject by ranking it against a gallery of references, after Koletsis and Petrakis,
//! "SIA: Semantic Image Annotation using Ontologies and Image Content Analysis" (2010).
//!
//! A [`Cutout`] parts the subject from its background, and [`Descriptors`] measure it. A [`Gallery`] holds the same of
//! each reference, with a learned [`Metric`]; [`Gallery::rank`] does all of it in one call. A [`Document`] is the
//! gallery's ontology or a result, as OWL or MPEG-7.

mod cutout;
mod descriptors;
mod document;
mod error;
mod evaluation;
mod folder;
mod gallery;
mod metric;
mod parse_roi;
mod plot;
mod ranking;
mod roi;
mod spread;
mod subject;
mod table;
mod tree;
mod whitening;
mod wordnet;

use {ontopic_logic as logic, ontopic_photo as photo, ontopic_vit as vit};

pub use cutout::{Cutout, Grid};
pub use descriptors::{Descriptor, Descriptors};
pub use document::{Document, Entity, Format, Kind, Statement};
pub use error::{Error, Notes, Warning};
pub use evaluation::{Accuracy, Evaluation, Retrieval};
pub use folder::Folder;
pub use gallery::{Association, Class, Gallery, Hierarchy, Reference, Sources};
pub use metric::{Metric, Training};
pub use ranking::{Method, RankedClass, RankedReference, Ranking};
pub use roi::Roi;
pub use subject::Subject;
pub use tree::{Pair, Tree};

/// The longer side to decode a photo at, for [`Gallery::rank`] and [`Cutout::new`].
/// A rectangle may be a small part of its photo, and then needs more pixels.
pub fn photo_side(roi: Option<Roi>) -> u32 {
    if roi.is_some() { 2048 } else { subject::SIDE }
}
