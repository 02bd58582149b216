//! Paths as they are stored, and the column that has those of a block.
//!
//! The `files` table has them too, but looking up thousands of results there takes longer than finding them. In the
//! column, each path is three little-endian 16-bit numbers and some bytes: its photo's position among the block's ids,
//! how many bytes it shares with the path before it, how many follow, and those.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::store::{Sql, Tables};
use super::{Library, PhotoId, Result, block};

/// The name of the column.
pub const COLUMN: &str = "paths";

/// The stored form of a path: its bytes, which need not be UTF-8.
pub fn to_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

fn from_bytes(bytes: &[u8]) -> PathBuf {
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
        Some(ancestor.canonicalize().ok()?.components().chain(rest.components()).collect())
    };
    absolute.ancestors().find_map(resolve).unwrap_or_else(|| absolute.clone())
}

/// The path in the first column of a row.
pub fn of_row(row: &rusqlite::Row) -> Sql<PathBuf> {
    Ok(from_bytes(row.get_ref(0)?.as_blob()?))
}

impl Tables<'_> {
    /// The paths of a photo's copies, in order.
    pub(super) fn paths(&self, photo: PhotoId) -> Sql<Vec<PathBuf>> {
        self.rows("SELECT path FROM files WHERE photo = ? ORDER BY path", [photo], of_row)
    }

    /// Makes the column of a block.
    pub(super) fn paths_column(&self, block: u32) -> Sql<Vec<u8>> {
        let sql =
            "SELECT path, photo % ?2 FROM files WHERE photo >= ?1 * ?2 AND photo < (?1 + 1) * ?2 ORDER BY photo, path";
        let files: Vec<(Vec<u8>, u16)> = self.rows(sql, [block, block::PHOTOS], |row| row.try_into())?;
        let (mut column, mut before) = (Vec::new(), &[][..]);
        for (path, position) in &files {
            let shared = before.iter().zip(path).take_while(|(a, b)| a == b).count();
            column
                .extend([*position, shared as u16, (path.len() - shared) as u16].map(u16::to_le_bytes).as_flattened());
            column.extend(&path[shared..]);
            before = path;
        }
        Ok(column)
    }
}

/// Hands each position and path of a column to `visit`. `None` if it is malformed.
fn read(mut column: &[u8], mut visit: impl FnMut(u32, &[u8])) -> Option<()> {
    let mut path = Vec::new();
    while let Some((head, rest)) = column.split_first_chunk::<6>() {
        let [position, shared, length] = [0, 2, 4].map(|at| u16::from_le_bytes([head[at], head[at + 1]]));
        let (own, rest) = rest.split_at_checked(length.into())?;
        path.truncate(shared.into());
        path.extend_from_slice(own);
        visit(position.into(), &path);
        column = rest;
    }
    Some(())
}

impl Library {
    /// The paths of a photo's copies, in order; none if there is no such photo.
    pub fn paths(&self, photo: PhotoId) -> Result<Vec<PathBuf>> {
        self.read(|tables| tables.paths(photo))
    }

    /// [`Library::paths`] of many photos, far faster than one by one.
    pub fn paths_of(&self, photos: impl IntoIterator<Item = PhotoId>) -> Result<Vec<Vec<PathBuf>>> {
        let mut wanted: Vec<(u32, usize)> = photos.into_iter().map(|photo| photo.0).zip(0..).collect();
        wanted.sort_unstable();
        let mut paths = vec![Vec::new(); wanted.len()];
        self.read(|tables| {
            for run in wanted.chunk_by(|a, b| a.0 / block::PHOTOS == b.0 / block::PHOTOS) {
                let mut take = |column: &[u8]| {
                    let mut run = run;
                    read(column, |position, path| {
                        run = &run[run.iter().take_while(|(id, _)| id % block::PHOTOS < position).count()..];
                        for &(_, index) in run.iter().take_while(|(id, _)| id % block::PHOTOS == position) {
                            paths[index].reserve_exact(1);
                            paths[index].push(from_bytes(path));
                        }
                    })
                };
                tables.with_columns(run[0].0 / block::PHOTOS, |columns| columns.read(COLUMN, &mut take))?;
            }
            Ok(())
        })?;
        Ok(paths)
    }
}
