//! All that the user made, as a folder of ordinary files that `train` reads back. `docs/teaching.md` has the format.

mod restore;
mod settings;
mod write;

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::example::Role;
use super::store::Settings;
use crate::knowledge::Term;
use crate::photo::ContentId;
pub use restore::Backup;

const LIST: &str = "ontopic-examples.json";
/// The domain ontology with its imports merged in. It is there if some of those lie outside the knowledge base.
const MERGED_FILE: &str = "domain-with-imports.ofn";
const FORMAT: u32 = 2;

#[derive(Serialize, Deserialize)]
struct List {
    format: u32,
    /// Left out of a backup of one concept.
    settings: Option<Settings>,
    examples: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// Names its mask.
    number: i64,
    role: Role,
    labels: Vec<Term>,
    text: String,
    photo: Option<PhotoEntry>,
    /// What the learner took from the library and from the words.
    hints: String,
}

#[derive(Serialize, Deserialize)]
struct PhotoEntry {
    /// The first names its files.
    ids: Vec<String>,
    name: String,
    width: u32,
    height: u32,
}

fn mask_file(folder: &Path, number: i64) -> PathBuf {
    folder.join(format!("masks/{number}.png"))
}

/// The files of a photo at the working size, and as large as it was kept.
fn photo_files(folder: &Path, id: ContentId) -> [PathBuf; 2] {
    ["small", "large"].map(|size| folder.join(format!("{size}/{id}.jpg")))
}

/// A file's path from a folder, unless it leads out of that.
pub(super) fn name_within<'p>(folder: &Path, file: &'p Path) -> Option<&'p str> {
    let name = file.strip_prefix(folder).ok()?;
    name.to_str().filter(|_| name.components().all(|part| matches!(part, Component::Normal(_))))
}
