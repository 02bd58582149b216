//! The ontologies in a knowledge base's folder: finding them, reading them, and writing those that are not there yet.
//!
//! A file cannot take part in SQLite's transaction. So a change that creates one commits its bytes as a *promise*, and
//! whoever opens the knowledge base next writes it. A file that exists is never replaced that way.

use std::path::{Path, PathBuf};

use rusqlite::params;

use super::rules;
use crate::knowledge::layers::shipped;
use crate::knowledge::storage::store::{Settings, Store};
use crate::knowledge::{Error, Result};
use crate::logic::Ontology;

/// The name that a new domain ontology gets.
pub const DOMAIN_FILE: &str = "domain.ofn";
/// The names that it may have. Its syntax is recognised by content.
pub(super) const DOMAIN_FILES: [&str; 6] =
    [DOMAIN_FILE, "domain.owl", "domain.owx", "domain.rdf", "domain.ttl", "domain.omn"];
/// Further axioms beside the domain ontology: scenes that were saved from a search.
pub const SCENES_FILE: &str = "scenes.ofn";

pub fn domain_file(folder: &Path) -> Result<Option<PathBuf>> {
    let mut found = DOMAIN_FILES.iter().map(|name| folder.join(name)).filter(|path| path.exists());
    match (found.next(), found.next()) {
        (Some(one), Some(other)) => Err(Error::TwoDomains(one, other)),
        (one, _) => Ok(one),
    }
}

pub fn scenes_file(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(SCENES_FILE)).filter(|path| path.exists())
}

/// The text of the domain ontology that a knowledge base began with.
pub fn first_domain(settings: &Settings) -> &str {
    settings.scratch.as_deref().unwrap_or(shipped::DOMAIN)
}

/// The domain ontology, which without a file is the first one, and then the saved scenes.
pub fn read(domain: Option<&Path>, scenes: Option<&Path>, settings: &Settings) -> Result<Vec<Ontology>> {
    let domain = match domain {
        Some(path) => Ontology::read(path)?,
        None => Ontology::parse(first_domain(settings), DOMAIN_FILE)?,
    };
    let mut ontologies = vec![rules::unfolded(domain)];
    ontologies.extend(scenes.map(Ontology::read).transpose()?);
    Ok(ontologies)
}

impl Store {
    /// Makes a file in the knowledge base's folder part of this transaction. The first promise for a name holds.
    pub fn promise(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.run("INSERT OR IGNORE INTO promised_files VALUES (?, ?)", params![name, bytes]).map(drop)
    }

    pub fn promised(&self) -> Result<Vec<(String, Vec<u8>)>> {
        self.all("SELECT name, bytes FROM promised_files ORDER BY rowid", [], |row| row.try_into())
    }
}
