//! Writing files so that a crash leaves the old content or the new.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

/// How the name of a temporary file starts and ends.
const DRAFT_PREFIX: &str = ".ontopic-";
const DRAFT_SUFFIX: &str = ".part";
/// Where there are no locks, a temporary file counts as left behind when it has not been written for so long.
const DRAFT_LIFE: Duration = Duration::from_secs(24 * 60 * 60);

/// Replaces a file in one step, creating its folder if need be. An existing file keeps its permissions.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let mut file = beside(path.as_ref())?;
    file.write_all(bytes.as_ref())?;
    file.as_file().sync_data()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

/// A hidden, temporary file that can take the place of `path`. It is locked while open, which keeps [`sweep`] off.
pub fn beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    // Opened plainly, so that the umask decides who may read it, as for any new file.
    let create = |path: &Path| {
        let file = File::create_new(path)?;
        // Where there are no locks, its age protects it. If a sweep came before the lock, this error asks for a new name.
        _ = file.lock();
        if path.exists() { Ok(file) } else { Err(io::ErrorKind::AlreadyExists.into()) }
    };
    let file = tempfile::Builder::new().prefix(DRAFT_PREFIX).suffix(DRAFT_SUFFIX).make_in(folder, create)?;
    if let Ok(old) = std::fs::metadata(path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok(file)
}

/// Like [`std::fs::create_dir_all`], but only the user can enter the folders that it makes.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Removes the temporary files that interrupted runs left in a folder, as far as it may.
pub fn sweep(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(|name| name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX))
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::open(entry.path())
            && is_left_behind(&file)
        {
            _ = std::fs::remove_file(entry.path());
        }
    }
}

fn is_left_behind(draft: &File) -> bool {
    match draft.try_lock() {
        Ok(()) => true,
        Err(TryLockError::WouldBlock) => false,
        Err(TryLockError::Error(_)) => {
            let written = draft.metadata().and_then(|metadata| metadata.modified());
            written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > DRAFT_LIFE))
        }
    }
}

/// Removes a file, if it is there.
pub fn remove(path: &Path) -> io::Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// Makes the names in a folder survive a power cut, where a folder can be synced.
pub fn sync_folder(folder: &Path) {
    _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// The compact form in which analyses, masks and weights are stored.
pub fn pack(value: &impl serde::Serialize) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::new(3));
    let plain = postcard::to_stdvec(value).expect("our types serialise");
    encoder.write_all(&plain).and_then(|()| encoder.finish()).expect("memory can be written")
}

/// The inverse of [`pack`]; `None` if the bytes are damaged.
pub fn unpack<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    unpack_start(bytes, usize::MAX)
}

/// Like [`unpack`], for the first fields of a value, which lie within its first `length` bytes once those are unpacked.
pub fn unpack_start<T: serde::de::DeserializeOwned>(bytes: &[u8], length: usize) -> Option<T> {
    let mut plain = Vec::with_capacity(length.min(8 * bytes.len()));
    flate2::bufread::ZlibDecoder::new(bytes).take(length as u64).read_to_end(&mut plain).ok()?;
    postcard::from_bytes(&plain).ok()
}
