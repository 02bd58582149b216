//! Tells a file that was deleted from one whose drive is unplugged.

use std::io::ErrorKind;
use std::path::Path;

/// Where the file system that holds `folder` begins, as the number of components of that ancestor. Unlike a device
/// number, this is the same each time a drive is plugged in at its place.
#[cfg(unix)]
pub fn volume(folder: &Path) -> u32 {
    let device = |path: &Path| path.metadata().ok().map(|data| std::os::unix::fs::MetadataExt::dev(&data));
    let own = device(folder);
    let top = folder.ancestors().take_while(|ancestor| device(ancestor) == own).last();
    top.map_or(0, |top| top.components().count() as u32)
}

/// A drive is the first component of its paths here, so an unplugged one leaves no ancestor.
#[cfg(not(unix))]
pub fn volume(_: &Path) -> u32 {
    0
}

/// Whether a file is certainly gone: what is left of its path lies on the same volume as the file did. An empty mount
/// point does not, nor does a dangling link, and of an unreadable folder nothing is known.
pub fn is_deleted(file: &Path, was_on: u32) -> bool {
    let is_absent = |path: &Path| {
        path.symlink_metadata()
            .is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
    };
    let rest = file.ancestors().find(|ancestor| !is_absent(ancestor));
    file.is_dir() || rest.is_some_and(|rest| rest != file && rest.exists() && volume(rest) == was_on)
}

/// Whether a folder that was named for indexing looks like the place of an unplugged drive.
pub fn looks_unplugged(folder: &Path) -> bool {
    !folder.exists() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none())
}
