//! Labelled regions, read from other tools' files.
//!
//! Opening a dataset parses its annotations and finds its photos. Pixels are touched only by [`Dataset::load`].

mod dataset;
mod error;
mod folder;
mod item;
mod label;
mod label_list;
mod limits;
mod locate;
mod mask;
mod mask_file;
mod polygon;
pub mod rle;
mod runs;
mod shape;
mod text;
mod tools;

use std::path::Path;

use ontopic_photo as photo;

pub use dataset::Dataset;
pub use error::{Error, Fault};
pub use item::Labelled;
pub use label::{is_void, label_forms, label_key};
pub use mask::LabelMask;
pub use mask_file::read_binary_mask;
pub use runs::{Runs, Stretch};

/// The text of a list, which is UTF-8 unless a byte order mark says otherwise.
pub fn read_text(path: &Path) -> Result<String, Error> {
    text::read(path).map_err(|fault| fault.at(path))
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
}
