//! Why a dataset cannot be read.

use std::path::{Path, PathBuf};

use super::label_list::ListError;
use super::rle::RleError;
use crate::limits::{MAX_COORDINATE, MAX_POINTS, MAX_TEXT_BYTES};
use crate::photo;

/// A file of a dataset that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {}{fault}", path.display(), annotation.as_ref().map_or(String::new(), |name| format!("{name}: ")))]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// The annotation in it, if the fault lies in one.
    pub annotation: Option<Box<str>>,
    /// What is wrong.
    pub fault: Fault,
}

/// What is wrong with a file of a dataset.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The system refused.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// A photo or mask cannot be decoded.
    #[error("{0}")]
    Image(#[from] photo::Fault),
    /// Nothing here is in a known format.
    #[error(
        "not a dataset; give a folder with images/, masks/ and labels.txt, or the annotations of labelme, COCO, \
         CVAT for images or Label Studio"
    )]
    NotADataset,
    /// The datasets lie one level down.
    #[error("not a dataset itself; name one of the datasets in it, such as {}", .0.display())]
    HoldsDatasets(PathBuf),
    /// A tool's export of a kind that holds no regions of photos, and what to do about it.
    #[error("{0}")]
    OtherExport(&'static str),
    /// The dataset has no photo with a mask or a shape.
    #[error("no photo in it has a mask or a labelled shape")]
    NothingLabelled,
    /// The file is not Unicode text.
    #[error("not UTF-8 text; save it as UTF-8")]
    NotText,
    /// The file, once unpacked, is too long.
    #[error("over the limit of {} GiB; split the dataset", MAX_TEXT_BYTES >> 30)]
    TextTooLarge,
    /// The parser's complaint, or the part that is wrong.
    #[error("malformed ({0}); correct it or export it again")]
    Malformed(String),
    /// A run-length encoding is wrong.
    #[error("{0}; export it again")]
    Rle(#[from] RleError),
    /// A polygon has too many points.
    #[error("{0} points is over the limit of {MAX_POINTS} for a polygon; simplify it")]
    TooManyPoints(usize),
    /// A coordinate is not a number, or is absurd.
    #[error("a coordinate is not a number within {MAX_COORDINATE} pixels of the photo's corner; correct it")]
    Coordinate,
    /// There are more labels than a mask can tell apart.
    #[error("over the limit of {} labels; merge some", u16::MAX)]
    TooManyLabels,
    /// Masks come without names for their values.
    #[error("the masks have no label list; add labels.txt, whose line N (from 0) names mask value N")]
    NoLabelList,
    /// The label list cannot be understood.
    #[error("{0}")]
    LabelList(#[from] ListError),
    /// A mask has values or colours that the label list lacks.
    #[error("{0}")]
    Unlisted(String),
    /// No file has the photo's name.
    #[error("the photo {0} is missing; put it beside this file, or in a folder images/ there")]
    MissingPhoto(String),
    /// No photo has the mask's name.
    #[error("this mask's photo is missing from {}; add it or remove the mask", .0.display())]
    MaskWithoutPhoto(PathBuf),
    /// Several files fit the photo's name.
    #[error("the photo could be {} or {}; remove or rename one", .0[0].display(), .0[1].display())]
    AmbiguousPhoto(Box<[PathBuf; 2]>),
    /// A labelme file names one photo, and has the name of another.
    #[error(
        "its imagePath is {}, but its own name is that of {}; correct imagePath, or rename the file",
        .0[0].display(), .0[1].display()
    )]
    StalePath(Box<[PathBuf; 2]>),
    /// The labels were drawn on an image of another size.
    #[error(
        "made for {} x {} pixels, but its photo has {} x {}; use the photo that it was drawn on",
        drawn.0, drawn.1, photo.0, photo.1
    )]
    WrongSize {
        /// The size of the mask, or the size that the annotation states.
        drawn: (u32, u32),
        /// The size of the upright photo.
        photo: (u32, u32),
    },
}

impl Fault {
    pub(super) fn at(self, path: &Path) -> Error {
        Error { path: path.to_owned(), annotation: None, fault: self }
    }

    pub(super) fn at_annotation(self, path: &Path, annotation: &str) -> Error {
        Error { annotation: Some(annotation.into()), ..self.at(path) }
    }

    pub(super) fn malformed(complaint: impl ToString) -> Self {
        Self::Malformed(complaint.to_string())
    }
}

impl From<photo::Error> for Error {
    fn from(error: photo::Error) -> Self {
        Self { path: error.path, annotation: None, fault: error.fault.into() }
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Self::malformed(error)
    }
}
