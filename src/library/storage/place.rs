//! Where a file lies, which tells one that was deleted from one whose drive is away.

use std::hash::{Hash, Hasher};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::store::Sql;

/// FAT gives its top folder no time of creation, which then reads as 1970 or 1980.
const EARLIEST_CREATION: Duration = Duration::from_secs(11 * 366 * 24 * 3600);

/// The folder of a file, as it was when the file was last seen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// Where its file system begins, as the number of components of that ancestor. Unlike a device number, this is the
    /// same each time a drive is plugged in at its place. It is 0 if that is not known.
    pub depth: u32,
    /// The id of its file system, where the system tells it.
    pub volume: Option<String>,
    /// See [`mark_of`].
    pub mark: Option<i64>,
    /// The marks of the folders above it on its file system, the nearest first, as little-endian 32-bit numbers.
    pub above: Vec<u8>,
}

/// Tells a directory from another that has taken its path, and stays the same when it is renamed.
pub fn mark_of(folder: &Path) -> Option<i64> {
    let data = folder.metadata().ok()?;
    let mut mark = crc32fast::Hasher::new();
    data.created().ok().hash(&mut mark);
    #[cfg(unix)]
    std::os::unix::fs::MetadataExt::ino(&data).hash(&mut mark);
    Some(mark.finish() as i64)
}

/// The nearest of a path and its ancestors that is not known to be absent.
pub fn nearest_present(path: &Path) -> Option<&Path> {
    let is_absent = |path: &Path| {
        path.symlink_metadata()
            .is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
    };
    path.ancestors().find(|ancestor| !is_absent(ancestor))
}

/// The depth and the id of a folder's file system.
#[cfg(unix)]
fn file_system(folder: &Path) -> Option<(u32, Option<String>)> {
    use std::os::unix::fs::MetadataExt;
    let device = folder.metadata().ok()?.dev();
    let is_on_it = |ancestor: &&Path| ancestor.metadata().is_ok_and(|other| other.dev() == device);
    let top = folder.ancestors().take_while(is_on_it).last()?;
    // Not `statfs`, whose id is that of the card reader on some file systems.
    let mut links = std::fs::read_dir("/dev/disk/by-uuid").into_iter().flatten().flatten();
    let device_link = links.find(|link| link.path().metadata().is_ok_and(|target| target.rdev() == device));
    Some((top.components().count() as u32, device_link.map(|link| link.file_name().to_string_lossy().into_owned())))
}

/// A drive is the first component of its paths here, so an unplugged one leaves no ancestor.
#[cfg(not(unix))]
fn file_system(_: &Path) -> Option<(u32, Option<String>)> {
    None
}

impl Place {
    /// The place that a folder is now.
    pub fn of(folder: &Path) -> Self {
        let (depth, volume) = file_system(folder).unwrap_or_default();
        let on_it = folder.ancestors().skip(1).take_while(|above| above.components().count() >= depth as usize);
        let above = on_it.map_while(mark_of).flat_map(|mark| (mark as u32).to_le_bytes()).collect();
        Self { depth, volume, mark: mark_of(folder), above }
    }

    /// The place in four columns of a row.
    pub fn in_row(row: &rusqlite::Row, first: usize) -> Sql<Self> {
        Ok(Self {
            depth: row.get(first)?,
            volume: row.get(first + 1)?,
            mark: row.get(first + 2)?,
            above: row.get(first + 3)?,
        })
    }

    /// Whether nothing says that `now` lies on another volume.
    pub fn shares_volume(&self, now: &Self) -> bool {
        self.depth == now.depth && (self.volume.is_none() || self.volume == now.volume)
    }

    /// Whether nothing says that `now` is another folder.
    pub fn is(&self, now: &Self) -> bool {
        self.shares_volume(now) && (self.mark.is_none() || self.mark == now.mark)
    }

    /// Whether a file of this place is gone while a volume like its own is there. An empty mount point is not that
    /// volume, nor is a dangling link, and of an unreadable folder nothing is known.
    pub fn has_lost(&self, file: &Path) -> bool {
        let is_here = |rest: &Path| rest != file && rest.exists() && self.shares_volume(&Self::of(rest));
        file.is_absolute() && (file.is_dir() || nearest_present(file).is_some_and(is_here))
    }

    /// Whether `ancestor`, which lies above a file of this place, is the very directory that it was.
    pub fn still_has(&self, ancestor: &Path, file: &Path) -> bool {
        let Some(level) = file.ancestors().skip(1).position(|above| above == ancestor) else { return false };
        let marks = self.above.as_chunks().0.iter().map(|&mark| i64::from(u32::from_le_bytes(mark)));
        let then = self.mark.and_then(|folder_mark| [folder_mark].into_iter().chain(marks).nth(level));
        // The top folders of all volumes of one kind have the same number, so only their creation tells them apart.
        let created = ancestor.metadata().and_then(|data| data.created());
        let is_distinct = ancestor.components().count() > self.depth as usize
            || self.volume.is_some()
            || created.is_ok_and(|time| time > SystemTime::UNIX_EPOCH + EARLIEST_CREATION);
        is_distinct && then.is_some() && then == mark_of(ancestor)
    }

    /// Whether a file of this place is one that now lies at `path`, for its drive or folder has another name.
    pub fn is_renamed(&self, file: &Path, path: &Path, now: &Self) -> bool {
        let on_volume = |path: &Path, depth: u32| PathBuf::from_iter(path.components().skip(depth as usize));
        let is_same_folder = self.mark.is_some() && self.mark == now.mark && file.file_name() == path.file_name();
        let is_same_volume = self.volume.is_some() && self.volume == now.volume;
        let is_same = is_same_folder || is_same_volume && on_volume(file, self.depth) == on_volume(path, now.depth);
        is_same && !file.exists()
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

/// Whether a folder that was named for indexing has nothing in it, or is missing.
pub fn is_bare(folder: &Path) -> bool {
    !folder.exists() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none())
}
