//! Large photos on their way into the knowledge base. They wait on disk, for a dataset's would not fit in memory.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::knowledge::{Error, Result};
use crate::photo::ContentId;

/// A file without a name, and the id and length of each photo in it.
pub struct Spool {
    content: Mutex<(File, Vec<(ContentId, usize)>)>,
    folder: PathBuf,
}

impl Spool {
    /// On the disk of `folder` if it can be, for the system's temporary folder may be memory too.
    pub fn near(folder: &Path) -> Result<Self> {
        let nearest = folder.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
        let file = tempfile::tempfile_in(nearest).or_else(|_| tempfile::tempfile()).map_err(failure(folder))?;
        Ok(Self { content: Mutex::new((file, Vec::new())), folder: folder.to_owned() })
    }

    pub fn put(&self, id: ContentId, jpeg: &[u8]) -> Result<()> {
        let (file, entries) = &mut *self.content.lock().unwrap_or_else(PoisonError::into_inner);
        entries.push((id, jpeg.len()));
        file.write_all(jpeg).map_err(failure(&self.folder))
    }

    pub fn drain(self, mut take: impl FnMut(ContentId, &[u8]) -> Result<()>) -> Result<()> {
        let (mut file, entries) = self.content.into_inner().unwrap_or_else(PoisonError::into_inner);
        file.rewind().map_err(failure(&self.folder))?;
        for (id, length) in entries {
            let mut jpeg = vec![0; length];
            file.read_exact(&mut jpeg).map_err(failure(&self.folder))?;
            take(id, &jpeg)?;
        }
        Ok(())
    }
}

fn failure(folder: &Path) -> impl FnOnce(io::Error) -> Error {
    |source| Error::Write { path: folder.to_owned(), source }
}
