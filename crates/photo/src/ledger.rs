//! The hidden list of what was exported to a folder.
//!
//! It holds hashes: of each file that was written, and of the photo that each name was given to.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::ContentId;
pub use crate::hash::{key, shortened};

/// The name of the file.
pub const LEDGER: &str = ".ontopic-exports";
/// Its first line.
pub const HEADING: &str = "ontopic exports, format 1";

/// The short hash of a path.
pub fn path_key(path: &Path) -> u64 {
    key(path.as_os_str().as_encoded_bytes())
}

/// The short hash of a file's bytes.
pub fn content_key(path: &Path) -> io::Result<u64> {
    Ok(shortened(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().as_bytes()))
}

/// A path without links, or as near to that as a missing file allows.
pub fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

/// What earlier runs wrote into a folder.
#[derive(Default)]
pub struct Ledger {
    /// For each file's path, the contents that it was given.
    files: FxHashMap<u64, Vec<u64>>,
    /// For each name, the path and the content of its photo.
    pub owners: FxHashMap<u64, (u64, u64)>,
}

impl Ledger {
    /// A folder's ledger, which is empty if there is no file, and `None` if that has another format.
    pub fn read(folder: &Path) -> io::Result<Option<Self>> {
        let mut ledger = Self::default();
        let text = match fs::read_to_string(folder.join(LEDGER)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Some(ledger)),
            read => read?,
        };
        if text.lines().next().is_some_and(|line| line != HEADING) {
            return Ok(None);
        }
        // A line that a full disk cut short matches no file.
        for line in text.lines().skip(1) {
            match line.split(' ').map_while(|word| u64::from_str_radix(word, 16).ok()).collect::<Vec<_>>()[..] {
                [file, content] => ledger.files.entry(file).or_default().push(content),
                [name, photo, content] => _ = ledger.owners.insert(name, (photo, content)),
                _ => {}
            }
        }
        Ok(Some(ledger))
    }

    /// Whether this content was written under this name.
    pub fn has(&self, name: &Path, content: u64) -> bool {
        self.files.get(&path_key(name)).is_some_and(|contents| contents.contains(&content))
    }

    /// Whether the file at `path`, called `name` in its folder, is as it was written. Others' files are not read.
    fn lists(&self, name: &Path, path: &Path) -> bool {
        self.files.contains_key(&path_key(name)) && content_key(path).is_ok_and(|content| self.has(name, content))
    }

    /// Whether a name was given to the photo at this real path. `None` if it was given to none.
    pub fn is_owner(&self, name: u64, photo: &Path) -> Option<bool> {
        let &(path, content) = self.owners.get(&name)?;
        // Version 0.1 recorded the hash of the whole file.
        let ids = |bytes: Vec<u8>| {
            [ContentId::at(photo, &bytes), ContentId::of_file(&bytes)].map(|id| shortened(id.as_bytes()))
        };
        Some(path == path_key(photo) || crate::read(photo).is_ok_and(|bytes| ids(bytes).contains(&content)))
    }
}

/// Tells exports from other files during a walk, by the ledgers of the folders above them.
#[derive(Default)]
pub struct Exports {
    /// The folder of the last file, as it was given and without links.
    folder: (PathBuf, PathBuf),
    /// The ledgers of that real folder and its ancestors, outermost first.
    ledgers: Vec<(PathBuf, Ledger)>,
}

impl Exports {
    /// Whether ontopic exported this file, and nobody has changed it since.
    pub fn contains(&mut self, path: &Path) -> bool {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return false };
        if self.folder.0 != folder {
            let real = real(folder);
            self.ledgers.retain(|(above, _)| real.starts_with(above));
            for above in Vec::from_iter(real.ancestors()).into_iter().rev().skip(self.ledgers.len()) {
                // A ledger that cannot be read hides nothing.
                self.ledgers.push((above.to_owned(), Ledger::read(above).ok().flatten().unwrap_or_default()));
            }
            self.folder = (folder.to_owned(), real);
        }
        self.ledgers.iter().filter(|(_, ledger)| !ledger.files.is_empty()).any(|(above, ledger)| {
            self.folder.1.strip_prefix(above).is_ok_and(|below| ledger.lists(&below.join(name), path))
        })
    }
}
