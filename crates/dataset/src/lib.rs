//! Labelled regions, read from other tools' files.
//!
//! Opening a dataset parses its annotations and finds its photos. Pixels are touched only by [`Dataset::load`].

mod error;
mod folder;
mod item;
mod label;
mod label_list;
mod locate;
mod mask;
mod mask_file;
mod polygon;
pub mod rle;
mod runs;
mod shape;
mod text;
mod tools;

use std::path::{Path, PathBuf};

pub use error::{Error, Fault};
pub use label::{is_void, label_forms, label_key};
pub use mask::LabelMask;
pub use mask_file::read_binary_mask;
pub use runs::{Runs, Stretch};

/// The text of a list, which is UTF-8 unless a byte order mark says otherwise.
pub fn read_text(path: &Path) -> Result<String, Error> {
    text::read(path).map_err(|fault| fault.at(path))
}

use item::Item;
use label::Labels;
use ontopic_photo::{self as photo, ContentId, Photo};

/// Photos with labelled regions: a folder of masks, or the files of labelme, COCO, CVAT or Label Studio.
#[derive(Debug, Default)]
pub struct Dataset {
    labels: Labels,
    items: Vec<Item>,
    notes: Vec<String>,
}

/// One photo of a dataset, with its labels.
#[derive(Clone, Debug)]
pub struct Labelled {
    /// The photo's file, or the labelme file that embeds it.
    pub path: PathBuf,
    /// The photo's identity.
    pub id: ContentId,
    /// The photo at the working size.
    pub photo: Photo,
    /// A label for each pixel of the upright, full-size photo. Its transparent pixels have none.
    pub mask: LabelMask,
    /// How many shapes cover no pixel, such as points and lines.
    pub empty_shapes: usize,
}

impl Dataset {
    /// Recognises a dataset from its folder or its annotation file. One without any labelled photo is an error.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let is_folder = path.metadata().map_err(|error| Fault::Io(error).at(path))?.is_dir();
        let dataset = match folder::Layout::recognise(path)? {
            Some(layout) => layout.read()?,
            None if is_folder => tools::read_folder(path)?,
            None => tools::read_file(path)?,
        };
        if dataset.is_empty() { Err(Fault::NothingLabelled.at(path)) } else { Ok(dataset) }
    }

    /// The number of photos.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there is no photo.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The labels, as first typed, with distinct [`label_key`]s. Mask value `n` stands for `labels()[n - 1]`.
    /// Names for unlabelled pixels, such as `void`, are not among them.
    pub fn labels(&self) -> &[String] {
        self.labels.names()
    }

    /// What was passed over while opening, a line each, for the user to see.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Reads photo `index`, with a longer side of at most `side`, and its mask.
    ///
    /// # Panics
    /// If `index` is not below [`Dataset::len`].
    pub fn load(&self, index: usize, side: u32) -> Result<Labelled, Error> {
        self.items[index].load(side)
    }
}
