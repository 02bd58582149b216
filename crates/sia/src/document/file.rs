//! Reads and writes a document in any of its formats.

use std::path::Path;

use super::{Document, Format, mpeg7_reader, mpeg7_writer, owl_writer};
use crate::gallery::is_gallery;
use crate::logic::Ontology;
use crate::{Error, Gallery, Notes};

impl Document {
    /// Reads MPEG-7, OWL in any syntax, or a gallery. What it cannot hold is named in `notes`.
    pub fn read(path: &Path, notes: &mut Notes) -> Result<Self, Error> {
        if is_gallery(path) {
            return Ok(Gallery::open(path, false)?.document());
        }
        let bytes = std::fs::read(path).map_err(Error::io(path))?;
        match mpeg7_reader::is_mpeg7(&bytes) {
            true => mpeg7_reader::read(&bytes, path, notes),
            false => Ok(Self::from_owl(&Ontology::read(path)?, notes)),
        }
    }

    /// The content of a file.
    pub fn to_bytes(&self, format: Format) -> Result<Vec<u8>, Error> {
        match format {
            Format::Mpeg7 => Ok(mpeg7_writer::write(self)),
            _ => owl_writer::write(self, format),
        }
    }
}
