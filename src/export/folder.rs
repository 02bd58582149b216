//! The folder that exports go to. It replaces only what ontopic wrote and nobody has changed since.
//!
//! A line is added to its [`Ledger`] before a file appears, so an interrupted run leaves nothing unaccounted for. Runs
//! take turns only to choose their names and to finish, so none waits for another's photos.

use std::fs::{self, File};
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use ontopic_common::lock::Lock;
use rustc_hash::FxHashSet;
use tempfile::NamedTempFile;

use super::{Error, Name};
use crate::files;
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
    /// Creates the folder if need be. `inputs` are real paths that must never be written. Other runs wait until the
    /// second value is dropped.
    pub fn open(path: &Path, inputs: impl Iterator<Item = impl AsRef<Path>>) -> Result<(Self, Option<Lock>), Error> {
        fs::create_dir_all(path).map_err(Error::io(path))?;
        let turn = take_turn(path)?;
        let list = path.join(LEDGER);
        let earlier = Ledger::read(path).map_err(Error::io(&list))?.ok_or_else(|| Error::Version(list.clone()))?;
        let open = || {
            let mut ledger = File::options().append(true).open(&list)?;
            if ledger.metadata()?.len() == 0 {
                ledger.write_all(HEADING.as_bytes())?;
            }
            Ok(ledger)
        };
        let ledger = open().map_err(Error::io(path))?;
        let inputs = inputs.map(|input| path_key(input.as_ref()));
        Ok((Self { path: path.to_owned(), real: real(path), earlier, ledger, inputs: inputs.collect() }, turn))
    }

    pub fn is_input(&self, name: &Path) -> bool {
        self.path.join(name).canonicalize().is_ok_and(|path| self.inputs.contains(&path_key(&path)))
    }

    /// Fails unless the file may be replaced. Returns the hash of what it holds, which may be that of the `new` content.
    pub fn check(&self, name: &Path, new: Option<u64>) -> Result<Option<u64>, Error> {
        let path = self.path.join(name);
        let is_recent = |content| Ledger::read(&self.path).ok().flatten().is_some_and(|now| now.has(name, content));
        match content_key(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::io(&path)(error)),
            Ok(_) if self.is_input(name) => Err(Error::Input(path)),
            // A power cut can leave a file empty.
            Ok(content) if content == key("") || Some(content) == new => Ok(Some(content)),
            Ok(content) if self.earlier.has(name, content) || is_recent(content) => Ok(Some(content)),
            Ok(_) => Err(Error::NotOurs(path)),
        }
    }

    /// Keeps a name that nobody has for the photo at this real path, without reading the photo.
    pub fn reserve(&self, name: u64, photo: &Path) -> Result<(), Error> {
        if self.earlier.owners.contains_key(&name) { Ok(()) } else { self.give(name, (path_key(photo), 0)) }
    }

    /// Records that names belong to the photo at this real path, wherever it moves.
    pub fn claim(&self, name: &Name, photo: &Path) -> Result<(), Error> {
        let owner = (path_key(photo), content_key(photo).map_err(Error::io(photo))?);
        name.keys().try_for_each(|name| self.give(name, owner))
    }

    fn give(&self, name: u64, (path, content): (u64, u64)) -> Result<(), Error> {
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
        let mut draft = self.draft(name, None)?;
        draft.write(bytes)?;
        self.persist(draft).map(drop)
    }

    /// Begins a file that [`Folder::finish`] puts in place. If it may not, that shows now and not after the work.
    pub fn begin(&self, name: &Path) -> Result<Draft, Error> {
        self.draft(name, self.check(name, None)?)
    }

    fn draft(&self, name: &Path, replaces: Option<u64>) -> Result<Draft, Error> {
        let path = self.path.join(name);
        let file = BufWriter::new(files::beside(&path).map_err(Error::io(&path))?);
        Ok(Draft { name: name.to_owned(), path, replaces, file, hasher: blake3::Hasher::new() })
    }

    /// If another run has written the file since it was begun, that stays, and this one becomes `cover.2.csv` or so.
    pub fn finish(&self, mut draft: Draft) -> Result<PathBuf, Error> {
        let _turn = take_turn(&self.path)?;
        let new = Some(draft.content());
        if ![None, draft.replaces, new].contains(&self.check(&draft.name, new)?) {
            let stem = draft.name.with_extension("");
            let extension = draft.name.extension().unwrap_or_default();
            let mut names = (2..).map(|number| stem.with_extension(number.to_string()).with_added_extension(extension));
            draft.name = names.find(|name| !self.path.join(name).exists()).expect("the numbers do not end");
        }
        self.persist(draft)
    }

    fn persist(&self, draft: Draft) -> Result<PathBuf, Error> {
        let content = draft.content();
        let path = self.path.join(&draft.name);
        let name = draft.name;
        let file = draft.file.into_inner().map_err(|error| Error::io(&path)(error.into_error()))?;
        if !self.earlier.has(&name, content) {
            self.note(format!("\n{:016x} {content:016x}", path_key(&name)))?;
        }
        if self.check(&name, Some(content))? != Some(content) {
            file.persist(&path).map_err(|error| Error::io(&path)(error.error))?;
        }
        Ok(path)
    }
}

/// Waits until no other run is choosing names in a folder.
fn take_turn(folder: &Path) -> Result<Option<Lock>, Error> {
    let ledger = folder.join(LEDGER);
    File::options().create(true).append(true).open(&ledger).map_err(Error::io(folder))?;
    // Windows' locks would keep us from reading the ledger.
    cfg!(unix).then(|| Lock::take(&ledger, folder.display())).transpose().map_err(Error::io(folder))
}

/// A file that is being written. Dropping it leaves what was there.
pub(super) struct Draft {
    name: PathBuf,
    path: PathBuf,
    /// The hash of what was there when it was begun.
    replaces: Option<u64>,
    file: BufWriter<NamedTempFile>,
    hasher: blake3::Hasher,
}

impl Draft {
    fn content(&self) -> u64 {
        shortened(self.hasher.finalize().as_bytes())
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
        self.hasher.update(bytes.as_ref());
        self.file.write_all(bytes.as_ref()).map_err(Error::io(&self.path))
    }
}
