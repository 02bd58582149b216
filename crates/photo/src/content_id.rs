//! A photo's identity, which survives moving, renaming and edits of its metadata.

use std::fmt;
use std::io::{BufWriter, Write};
use std::path::Path;

use image::metadata::Orientation;

use crate::container::Contents;
use crate::turn;

/// A BLAKE3 hash of the picture in a file. It displays as 64 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContentId([u8; 32]);

impl ContentId {
    /// The identity of the picture in a file: its coded pixels, its colour profile and its orientation. No pixel is
    /// decoded. Where these cannot be told from the metadata, it is [`ContentId::of_file`].
    pub fn of(content: &[u8]) -> Self {
        Self::turned(content, None)
    }

    /// Like [`ContentId::of`], for the file at `path`. A turn in its sidecar counts as if it were in the file.
    pub fn at(path: &Path, content: &[u8]) -> Self {
        Self::turned(content, turn::in_sidecar(path, content))
    }

    /// The id by which format 1 knew the file at `path`. A photo that its sidecar turns has none, for what was stored
    /// of it then does not fit it.
    pub fn former(path: &Path, content: &[u8]) -> Option<Self> {
        turn::in_sidecar(path, content).is_none().then(|| Self::of_file(content))
    }

    fn turned(content: &[u8], turn: Option<Orientation>) -> Self {
        let mut contents = Contents::of(content);
        if contents.picture.is_empty() {
            if turn.is_none() {
                return Self::of_file(content);
            }
            contents.picture.push(content.into());
        }
        let mut hasher = blake3::Hasher::new_derive_key("ontopic picture 2");
        hasher.update(&[turn.unwrap_or_else(|| contents.orientation()).to_exif()]);
        // BLAKE3 is fast only on long inputs, and PNG's chunks and TIFF's strips are short.
        let mut buffer = BufWriter::with_capacity(1 << 18, &mut hasher);
        contents.picture.iter().try_for_each(|part| buffer.write_all(part)).expect("hashing cannot fail");
        drop(buffer);
        Self(hasher.finalize().into())
    }

    /// The hash of a whole file, by which format 1 of the knowledge base and of the library knows a photo.
    pub fn of_file(content: &[u8]) -> Self {
        Self(blake3::hash(content).into())
    }

    /// The hash, for storing.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// The inverse of [`ContentId::as_bytes`].
    pub fn from_bytes(hash: [u8; 32]) -> Self {
        Self(hash)
    }

    /// The inverse of displaying.
    pub fn from_hex(digits: &str) -> Option<Self> {
        blake3::Hash::from_hex(digits).ok().map(|hash| Self(hash.into()))
    }
}

impl fmt::Display for ContentId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&blake3::Hash::from(self.0).to_hex())
    }
}

impl fmt::Debug for ContentId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "ContentId({self})")
    }
}
