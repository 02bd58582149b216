//! Weights in the form that the kernels read. A copy on disk is mapped, so that a start costs only its checksum.
//!
//! A copy holds the arrays, then the parts that point into them, then the place of those parts, then a CRC-32.

use std::fs::File;
use std::io;
use std::path::Path;

use bytemuck::Pod;
use memmap2::{Mmap, MmapMut, MmapOptions};
use ontopic_common::files;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Is part of a copy's name. Raise it with any change to what is converted, or to how.
pub const LAYOUT: u32 = 2;

/// Where an array lies, in bytes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Span(usize, usize);

/// A copy in the making.
#[derive(Default)]
pub struct Builder(Vec<u8>);

impl Builder {
    pub fn push<T: Pod>(&mut self, array: &[T]) -> Span {
        let start = self.0.len().next_multiple_of(64);
        self.0.resize(start, 0);
        self.0.extend_from_slice(bytemuck::cast_slice(array));
        Span(start, self.0.len())
    }

    /// Ends the copy with `parts`, and saves it at `path` if it can: without that, the next start is only slower.
    pub fn finish(self, parts: &impl Serialize, path: Option<&Path>) -> io::Result<Arrays> {
        let place = self.0.len() as u64;
        let mut bytes = postcard::to_extend(parts, self.0).expect("our types serialise");
        bytes.extend(place.to_le_bytes());
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        if let Some(path) = path {
            files::sweep(&path.with_file_name(""));
            _ = files::write_atomically(path, &bytes);
        }
        // Unlike a vector of bytes, a map is aligned.
        let mut memory = MmapMut::map_anon(bytes.len())?;
        memory.copy_from_slice(&bytes);
        memory.make_read_only().map(Arrays)
    }
}

pub struct Arrays(Mmap);

impl Arrays {
    /// The copy at `path` and its parts, unless it is missing or damaged.
    pub fn open<T: DeserializeOwned>(path: &Path) -> Option<(Self, T)> {
        let bytes = map(&File::open(path).ok()?, MmapOptions::new().populate()).ok()?;
        let (checked, &checksum) = bytes.split_last_chunk()?;
        let (rest, &place) =
            checked.split_last_chunk().filter(|_| crc32fast::hash(checked).to_le_bytes() == checksum)?;
        let parts = postcard::from_bytes(rest.get(u64::from_le_bytes(place) as usize..)?).ok()?;
        Some((Self(bytes), parts))
    }

    pub fn get<T: Pod>(&self, Span(start, end): Span) -> &[T] {
        bytemuck::cast_slice(&self.0[start..end])
    }
}

/// Maps a file of the cache.
#[allow(unsafe_code, reason = "the compiler cannot know that a mapped file stays as it is")]
pub fn map(file: &File, options: &MmapOptions) -> io::Result<Mmap> {
    // SAFETY: the cache's files are replaced by renaming, here and in Python, and never changed in place.
    unsafe { options.map(file) }
}
