//! A photo's identity, which survives moving and renaming.

use std::fmt;

/// The BLAKE3 hash of a file's content. It displays as 64 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContentId([u8; 32]);

impl ContentId {
    /// The identity of a file with this content.
    pub fn of(content: &[u8]) -> Self {
        Self(blake3::hash(content).into())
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
