//! The files that match a query, in their order.

use std::cmp::Ordering;
use std::ops::Range;
use std::path::PathBuf;

use rustc_hash::FxHashSet;

use crate::library::PhotoId;
use crate::library::storage::paths;

/// A photo that matches.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Hit {
    /// The photo.
    pub photo: PhotoId,
    /// How well: the higher, the better. Scores of different queries do not compare.
    pub score: f32,
    /// Whether its labels are those of the query's edition.
    pub current: bool,
}

/// Each matching file, as its photo's hit with the file's own score. The paths share one buffer, for there may be a
/// million.
#[derive(Clone, Debug, Default)]
pub(crate) struct Matches {
    files: Vec<(Hit, Range<usize>)>,
    paths: Vec<u8>,
}

impl Matches {
    pub fn push(&mut self, hit: Hit, path: &[u8]) {
        self.files.push((hit, self.paths.len()..self.paths.len() + path.len()));
        self.paths.extend_from_slice(path);
    }

    /// Puts the best first. Paths decide among equals, so the order does not depend on the library's history.
    pub fn sort(&mut self) {
        let Self { files, paths } = self;
        files.sort_by(|(one, one_path), (other, other_path)| match other.score.total_cmp(&one.score) {
            Ordering::Equal => paths[one_path.clone()].cmp(&paths[other_path.clone()]),
            order => order,
        });
    }

    /// The position of each photo's first file.
    pub fn firsts(&self) -> Vec<usize> {
        let mut seen = FxHashSet::with_capacity_and_hasher(self.len(), Default::default());
        (0..self.len()).filter(|&position| seen.insert(self.hit(position).photo)).collect()
    }

    pub fn len(&self) -> usize {
        self.files.len()
    }

    pub fn hit(&self, position: usize) -> Hit {
        self.files[position].0
    }

    pub fn path(&self, position: usize) -> PathBuf {
        paths::from_bytes(&self.paths[self.files[position].1.clone()])
    }
}
