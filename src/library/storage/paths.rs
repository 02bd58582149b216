//! Paths as they are stored, and the column that has those of a block.
//!
//! The `files` table has them too, but looking up thousands of results there takes longer than finding them. In the
//! column, each path is two little-endian 16-bit numbers and some bytes: how many bytes it shares with the path before
//! it, how many follow, and those. They are in the order of [`Key::Files`](super::block::Key::Files).

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::store::{Sql, Tables};
use crate::library::{Library, PhotoId, Result};

/// The name of the column.
pub const COLUMN: &str = "file paths";

/// The stored form of a path: its bytes, which need not be UTF-8.
pub fn to_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

pub fn from_bytes(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// For `#[serde(with)]`, since a path need not be UTF-8.
pub fn serialize<S: Serializer>(path: &Path, out: S) -> std::result::Result<S::Ok, S::Error> {
    to_bytes(path).serialize(out)
}

/// The inverse of [`serialize`].
pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<PathBuf, D::Error> {
    Vec::deserialize(from).map(|bytes| from_bytes(&bytes))
}

/// Whether a path is a URI, such as `s3://bucket/a.jpg`. The library keeps those as they are, and never opens them.
pub fn is_uri(path: &Path) -> bool {
    let scheme = path.to_str().and_then(|text| Some(text.split_once("://")?.0)).unwrap_or_default();
    scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
}

/// The one spelling of a path. Of one that is missing, the part that exists is resolved.
pub fn resolved(path: &Path) -> PathBuf {
    let Some(absolute) = std::path::absolute(path).ok().filter(|_| !is_uri(path)) else { return path.to_owned() };
    let resolve = |ancestor: &Path| {
        let rest = absolute.strip_prefix(ancestor).ok()?;
        Some(dunce::canonicalize(ancestor).ok()?.components().chain(rest.components()).collect())
    };
    absolute.ancestors().find_map(resolve).unwrap_or_else(|| absolute.clone())
}

/// The path in the first column of a row.
pub fn of_row(row: &rusqlite::Row) -> Sql<PathBuf> {
    Ok(from_bytes(row.get_ref(0)?.as_blob()?))
}

impl Tables<'_> {
    /// The paths of a photo's copies, in order.
    pub(crate) fn paths(&self, photo: PhotoId) -> Sql<Vec<PathBuf>> {
        self.rows("SELECT path FROM files WHERE photo = ? ORDER BY path", [photo], of_row)
    }
}

/// Makes the column.
pub fn column<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Vec<u8> {
    let mut column = Vec::new();
    let mut before: &[u8] = &[];
    for path in paths.into_iter().map(to_bytes) {
        let shared = before.iter().zip(path).take_while(|(a, b)| a == b).count();
        column.extend([shared as u16, (path.len() - shared) as u16].map(u16::to_le_bytes).as_flattened());
        column.extend(&path[shared..]);
        before = path;
    }
    column
}

/// Hands each path of a column to `visit`, with its position.
pub fn read(mut column: &[u8], mut visit: impl FnMut(usize, &[u8])) {
    let mut path = Vec::new();
    let mut position = 0;
    while let Some((head, rest)) = column.split_first_chunk::<4>() {
        let [shared, length] = [0, 2].map(|at| usize::from(u16::from_le_bytes([head[at], head[at + 1]])));
        let Some((suffix, rest)) = rest.split_at_checked(length) else { break };
        path.truncate(shared);
        path.extend_from_slice(suffix);
        visit(position, &path);
        position += 1;
        column = rest;
    }
}

impl Library {
    /// The paths of a photo's copies, in order; none if there is no such photo.
    pub fn paths(&self, photo: PhotoId) -> Result<Vec<PathBuf>> {
        self.read(|tables| tables.paths(photo))
    }
}
