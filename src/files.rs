//! Writing files so that a crash leaves the old content or the new, and where ontopic keeps its own.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Replaces a file in one step, creating its folder if need be. An existing file keeps its permissions.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let mut file = beside(path.as_ref())?;
    file.write_all(bytes.as_ref())?;
    file.as_file().sync_data()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

/// A hidden, temporary file that can take the place of `path`.
pub(crate) fn beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    // Opened plainly, so that the umask decides who may read it, as for any new file.
    let create = |path: &Path| std::fs::File::create_new(path);
    let file = tempfile::Builder::new().prefix(".ontopic").make_in(folder, create)?;
    if let Ok(old) = std::fs::metadata(path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok(file)
}

/// The folder of the default knowledge base and library: `$ONTOPIC_HOME`, or `ontopic` in the user's data folder.
pub fn home() -> PathBuf {
    let chosen = std::env::var_os("ONTOPIC_HOME").filter(|home| !home.is_empty());
    chosen.map_or_else(|| dirs::data_dir().unwrap_or_default().join("ontopic"), PathBuf::from)
}

/// The compact form in which analyses, masks and weights are stored.
pub(crate) fn pack(value: &impl serde::Serialize) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::new(3));
    let plain = postcard::to_stdvec(value).expect("our types serialise");
    encoder.write_all(&plain).and_then(|()| encoder.finish()).expect("memory can be written")
}

/// The inverse of [`pack`]; `None` if the bytes are damaged.
pub(crate) fn unpack<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let mut plain = Vec::with_capacity(8 * bytes.len());
    io::Read::read_to_end(&mut flate2::bufread::ZlibDecoder::new(bytes), &mut plain).ok()?;
    postcard::from_bytes(&plain).ok()
}
