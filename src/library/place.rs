//! Where a file lies, which tells one that was deleted from one whose drive is away.

use std::hash::{Hash, Hasher};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::store::Sql;

/// The folder of a file, as it was when the file was last seen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// Where its file system begins, as the number of components of that ancestor. Unlike a device number, this is the
    /// same each time a drive is plugged in at its place. It is 0 if that is not known.
    pub depth: u32,
    /// The id of its file system, where the system tells it.
    pub volume: Option<String>,
    /// Tells the folder from another that has taken its path.
    pub mark: Option<i64>,
}

impl Place {
    /// The place that a folder is now.
    pub fn of(folder: &Path) -> Self {
        let Ok(data) = folder.metadata() else { return Self::default() };
        let mut mark = crc32fast::Hasher::new();
        data.created().ok().hash(&mut mark);
        #[cfg(unix)]
        let (depth, volume) = {
            use std::os::unix::fs::MetadataExt;
            data.ino().hash(&mut mark);
            let is_on_it = |ancestor: &&Path| ancestor.metadata().is_ok_and(|other| other.dev() == data.dev());
            let top = folder.ancestors().take_while(is_on_it).last();
            // Not `statfs`, whose id is that of the card reader on some file systems.
            let mut devices = std::fs::read_dir("/dev/disk/by-uuid").into_iter().flatten().flatten();
            let own = devices.find(|link| link.path().metadata().is_ok_and(|device| device.rdev() == data.dev()));
            (
                top.map_or(0, |top| top.components().count() as u32),
                own.map(|link| link.file_name().to_string_lossy().into_owned()),
            )
        };
        // A drive is the first component of its paths here, so an unplugged one leaves no ancestor.
        #[cfg(not(unix))]
        let (depth, volume) = (0, None);
        Self { depth, volume, mark: Some(mark.finish() as i64) }
    }

    /// The place in three columns of a row.
    pub fn in_row(row: &rusqlite::Row, first: usize) -> Sql<Self> {
        Ok(Self { depth: row.get(first)?, volume: row.get(first + 1)?, mark: row.get(first + 2)? })
    }

    /// Whether nothing says that `now` lies on another volume.
    pub fn shares_volume(&self, now: &Self) -> bool {
        self.depth == now.depth && (self.volume.is_none() || self.volume == now.volume)
    }

    /// Whether nothing says that `now` is another folder.
    pub fn is(&self, now: &Self) -> bool {
        self.shares_volume(now) && (self.mark.is_none() || self.mark == now.mark)
    }

    /// Whether a file of this place is gone while its volume is there. An empty mount point is not that volume, nor is
    /// a dangling link, and of an unreadable folder nothing is known.
    pub fn has_lost(&self, file: &Path) -> bool {
        let is_absent = |path: &Path| {
            path.symlink_metadata()
                .is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
        };
        let rest = file.ancestors().find(|ancestor| !is_absent(ancestor));
        let is_here = |rest: &Path| rest != file && rest.exists() && self.shares_volume(&Self::of(rest));
        file.is_absolute() && (file.is_dir() || rest.is_some_and(is_here))
    }
}

/// Remembers the last place, for files come folder by folder.
#[derive(Default)]
pub struct Places(PathBuf, Place);

impl Places {
    /// The place of a file.
    pub fn of(&mut self, file: &Path) -> &Place {
        let folder = file.parent().unwrap_or(file);
        if self.0 != folder {
            *self = Self(folder.to_owned(), Place::of(folder));
        }
        &self.1
    }
}

/// Whether a folder that was named for indexing looks like the place of an unplugged drive.
pub fn looks_unplugged(folder: &Path) -> bool {
    !folder.exists() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none())
}
