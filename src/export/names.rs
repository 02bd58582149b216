//! The name of a photo's exports within the folder.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::folder;

/// What a photo's exports are called, less their endings.
#[derive(Clone, Default)]
pub(super) struct Name {
    pub stem: PathBuf,
    /// Whether the stem ends in the photo's extension.
    pub has_extension: bool,
    /// The photo's bare name, if its labelme file has that instead: `labelme --output` looks into no subfolder.
    pub flat: Option<PathBuf>,
}

impl Name {
    pub fn with(&self, extension: &str) -> PathBuf {
        self.stem.with_added_extension(extension)
    }

    pub fn labelme(&self) -> PathBuf {
        self.flat.as_ref().unwrap_or(&self.stem).with_added_extension("json")
    }

    pub(super) fn key(&self) -> u64 {
        folded(&self.stem)
    }

    pub fn keys(&self) -> impl Iterator<Item = u64> {
        [&self.stem].into_iter().chain(&self.flat).map(|stem| folded(stem))
    }
}

/// Equal for paths that Windows, macOS or a memory card would take for one.
pub(super) fn folded(path: &Path) -> u64 {
    folder::key(path.to_string_lossy().nfc().flat_map(char::to_lowercase).collect::<String>())
}
