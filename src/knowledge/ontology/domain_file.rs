//! The file of a knowledge base's domain ontology: requiring it, providing it, and writing what was promised.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::documents::{DOMAIN_FILE, DOMAIN_FILES, domain_file, first_domain};
use crate::files;
use crate::knowledge::storage::store::{Settings, Store};
use crate::knowledge::{Error, KnowledgeBase, Result};

impl KnowledgeBase {
    pub(crate) fn domain_file(&self) -> Result<Option<PathBuf>> {
        domain_file(&self.folder)
    }

    /// Fails if it has been in use, and its domain ontology is gone.
    pub(crate) fn require_domain(&self) -> Result<()> {
        if self.domain_file()?.is_none()
            && let Some(store) = self.open()?
        {
            self.write_promised(&store)?;
            self.domain_file()?.ok_or_else(|| self.missing_domain())?;
        }
        Ok(())
    }

    pub(crate) fn missing_domain(&self) -> Error {
        Error::MissingDomain(self.folder.join(DOMAIN_FILE))
    }

    /// Unless there is a domain ontology, or one is promised, this transaction writes the first one.
    pub(crate) fn provide_domain(&self, store: &Store, settings: &Settings) -> Result<()> {
        let is_promised = store.promised()?.iter().any(|(name, _)| DOMAIN_FILES.contains(&name.as_str()));
        if is_promised || self.domain_file()?.is_some() {
            return Ok(());
        }
        store.promise(DOMAIN_FILE, first_domain(settings).as_bytes())
    }

    /// Writes the promised files that are not there.
    pub(crate) fn write_promised(&self, store: &Store) -> Result<()> {
        for (name, bytes) in store.promised()? {
            let path = self.folder.join(&name);
            let is_there = path.exists() || DOMAIN_FILES.contains(&name.as_str()) && self.domain_file()?.is_some();
            if !is_there {
                write_new(&path, &bytes).map_err(|source| Error::Write { path, source })?;
            }
        }
        Ok(())
    }

    /// Writes the promised files and drops the promises, so that a file which the user removes does not come back.
    pub(crate) fn keep_promises(&self) -> Result<()> {
        let Some(store) = self.open()? else { return Ok(()) };
        if store.promised()?.is_empty() {
            return Ok(());
        }
        self.write_promised(&store)?;
        let store = store.into_writing()?;
        store.run("DELETE FROM promised_files", [])?;
        store.commit()
    }
}

/// Readers hold no lock, so another may have been faster.
fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = files::beside(path)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_data()?;
    if !path.exists() {
        draft.persist(path)?;
    }
    files::sync_folder(&path.with_file_name(""));
    Ok(())
}
