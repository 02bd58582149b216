//! The folder that exports go to. It replaces only what ontopic wrote and nobody has changed since.
//!
//! A line is added to its [`Ledger`] before a file appears, so an interrupted run leaves nothing unaccounted for.

use std::fs::{self, File};
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use tempfile::NamedTempFile;

use super::Error;
use crate::files;
use crate::photo::ContentId;
use crate::photo::ledger::{HEADING, LEDGER, Ledger, content_key, shortened};
pub(super) use crate::photo::ledger::{key, path_key, real};

pub(super) struct Folder {
    /// As the user gave it.
    pub path: PathBuf,
    pub real: PathBuf,
    pub earlier: Ledger,
    ledger: File,
    inputs: FxHashSet<u64>,
}

impl Folder {
    /// Creates the folder if need be. `inputs` are real paths that must never be written.
    pub fn open(path: &Path, inputs: impl Iterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        fs::create_dir_all(path).map_err(Error::io(path))?;
        let list = path.join(LEDGER);
        let earlier = Ledger::read(path).map_err(Error::io(&list))?.ok_or_else(|| Error::Version(list.clone()))?;
        let open = || {
            let mut ledger = File::options().create(true).append(true).open(&list)?;
            if ledger.metadata()?.len() == 0 {
                ledger.write_all(HEADING.as_bytes())?;
            }
            Ok(ledger)
        };
        let (ledger, inputs) = (open().map_err(Error::io(path))?, inputs.map(|input| path_key(input.as_ref())));
        Ok(Self { path: path.to_owned(), real: real(path), earlier, ledger, inputs: inputs.collect() })
    }

    pub fn is_input(&self, name: &Path) -> bool {
        self.path.join(name).canonicalize().is_ok_and(|path| self.inputs.contains(&path_key(&path)))
    }

    /// Fails unless the file may be replaced. Returns the hash of what it holds.
    pub fn check(&self, name: &Path) -> Result<Option<u64>, Error> {
        let path = self.path.join(name);
        match content_key(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::io(&path)(error)),
            Ok(_) if self.is_input(name) => Err(Error::Input(path)),
            // A power cut can leave a file empty.
            Ok(content) if content == key("") || self.earlier.has(name, content) => Ok(Some(content)),
            Ok(_) => Err(Error::NotOurs(path)),
        }
    }

    /// Records that a name belongs to the photo at this real path.
    pub fn claim(&self, name: u64, photo: &Path, id: ContentId) -> Result<(), Error> {
        let (path, content) = (path_key(photo), shortened(id.as_bytes()));
        if self.earlier.owners.get(&name) == Some(&(path, content)) {
            return Ok(());
        }
        self.note(format!("\n{name:016x} {path:016x} {content:016x}"))
    }

    fn note(&self, line: String) -> Result<(), Error> {
        (&self.ledger).write_all(line.as_bytes()).map_err(Error::io(&self.path))
    }

    /// Writes a file in one step. It does not wait for the disk, since an export can be made again.
    pub fn write(&self, name: &Path, bytes: &[u8]) -> Result<(), Error> {
        let mut draft = self.draft(name)?;
        draft.write(bytes)?;
        self.finish(draft).map(drop)
    }

    /// Begins a file that [`Folder::finish`] puts in place. If it may not, that shows now and not after the work.
    pub fn begin(&self, name: &Path) -> Result<Draft, Error> {
        self.check(name)?;
        self.draft(name)
    }

    fn draft(&self, name: &Path) -> Result<Draft, Error> {
        let path = self.path.join(name);
        let file = BufWriter::new(files::beside(&path).map_err(Error::io(&path))?);
        Ok(Draft { name: name.to_owned(), path, file, hasher: blake3::Hasher::new() })
    }

    pub fn finish(&self, Draft { name, path, file, hasher }: Draft) -> Result<PathBuf, Error> {
        let file = file.into_inner().map_err(|error| Error::io(&path)(error.into_error()))?;
        let entry = (path_key(&name), shortened(hasher.finalize().as_bytes()));
        if !self.earlier.has(&name, entry.1) {
            self.note(format!("\n{:016x} {:016x}", entry.0, entry.1))?;
        }
        if self.check(&name)? != Some(entry.1) {
            file.persist(&path).map_err(|error| Error::io(&path)(error.error))?;
        }
        Ok(path)
    }
}

/// A file that is being written. Dropping it leaves what was there.
pub(super) struct Draft {
    name: PathBuf,
    path: PathBuf,
    file: BufWriter<NamedTempFile>,
    hasher: blake3::Hasher,
}

impl Draft {
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
        self.hasher.update(bytes.as_ref());
        self.file.write_all(bytes.as_ref()).map_err(Error::io(&self.path))
    }
}
