//! One model's folder in the Hugging Face cache.
//!
//! A file's bytes are a *blob*, named by their hash. A *snapshot* links the files of one revision to their blobs, and a
//! *ref* gives a revision a name.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ontopic_common::files;
use ontopic_common::lock::Lock;

use crate::description::{Model, Published};

/// The name of our ref. `main` is Python's, and may be a later revision.
const REF: &str = "ontopic";

pub struct Repository<'a> {
    model: &'a Model,
    folder: PathBuf,
    locks: PathBuf,
}

impl<'a> Repository<'a> {
    pub fn new(cache: &Path, model: &'a Model) -> Self {
        let name = format!("models--{}", model.repository.replace('/', "--"));
        Self { model, folder: cache.join(&name), locks: cache.join(".locks").join(name) }
    }

    /// Where a file of our revision is, once it has been installed.
    pub fn path(&self, file: &Published) -> PathBuf {
        self.folder.join("snapshots").join(self.model.revision).join(file.name)
    }

    fn blob(&self, file: &Published) -> PathBuf {
        self.folder.join("blobs").join(file.sha256)
    }

    /// Where a file is downloaded to.
    pub fn partial(&self, file: &Published) -> PathBuf {
        self.blob(file).with_extension("incomplete")
    }

    /// Waits until no other program is fetching a file.
    pub fn lock(&self, file: &Published) -> io::Result<Lock> {
        fs::create_dir_all(&self.locks)?;
        Lock::take(&self.locks.join(format!("{}.lock", file.sha256)), format!("the download of {}", self.model.name))
    }

    pub fn has(&self, file: &Published) -> bool {
        file.check(&self.path(file)).is_ok()
    }

    /// An intact copy that came with another revision. A cache without links has it in that revision's snapshot.
    pub fn other_copy(&self, file: &Published) -> Option<PathBuf> {
        let snapshots = self.folder.join("snapshots").read_dir().into_iter().flatten().flatten();
        let copies = snapshots.map(|snapshot| snapshot.path().join(file.name)).filter(|copy| *copy != self.path(file));
        std::iter::once(self.blob(file)).chain(copies).find(|copy| file.check(copy).is_ok())
    }

    /// Gives our revision the file that has been downloaded.
    pub fn install_download(&self, file: &Published) -> io::Result<()> {
        fs::rename(self.partial(file), self.blob(file))?;
        self.link(file).or_else(|_| fs::rename(self.blob(file), self.path(file)))?;
        self.pin()
    }

    /// Gives our revision the file that [`Repository::other_copy`] found, which stays where it is.
    pub fn install_copy(&self, file: &Published, copy: &Path) -> io::Result<()> {
        if copy != self.blob(file) || self.link(file).is_err() {
            let path = self.cleared_path(file)?;
            if fs::hard_link(copy.canonicalize()?, &path).is_err() {
                let mut draft = files::beside(&path)?;
                io::copy(&mut File::open(copy)?, &mut draft)?;
                draft.persist(&path)?;
            }
        }
        self.pin()
    }

    /// Names our revision with a ref, for `hf cache prune` deletes the revisions that have none.
    pub fn pin(&self) -> io::Result<()> {
        let refs = self.folder.join("refs");
        if fs::read(refs.join(REF)).is_ok_and(|named| named == self.model.revision.as_bytes()) {
            return Ok(());
        }
        fs::create_dir_all(&refs)?;
        // Not among the refs, where Python would take a draft that was left behind for a broken one.
        let mut draft = files::beside(&self.folder.join(REF))?;
        draft.write_all(self.model.revision.as_bytes())?;
        draft.as_file().sync_data()?;
        draft.persist(refs.join(REF))?;
        Ok(())
    }

    /// [`Repository::path`], with a folder to be in and nothing in its place.
    fn cleared_path(&self, file: &Published) -> io::Result<PathBuf> {
        let path = self.path(file);
        fs::create_dir_all(path.with_file_name(""))?;
        files::remove(&path)?;
        Ok(path)
    }

    fn link(&self, file: &Published) -> io::Result<()> {
        let path = self.cleared_path(file)?;
        #[cfg(unix)]
        return std::os::unix::fs::symlink(Path::new("../../blobs").join(file.sha256), path);
        // This needs privileges, and Python does without links too where it lacks them.
        #[cfg(windows)]
        return std::os::windows::fs::symlink_file(Path::new(r"..\..\blobs").join(file.sha256), path);
    }
}
