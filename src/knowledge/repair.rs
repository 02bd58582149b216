//! `repair`: what can still be read of `knowledge.db` goes into a new one, row by row.

use std::path::PathBuf;

use rusqlite::types::Value;
use rusqlite::{Connection, OpenFlags, OptionalExtension, params_from_iter};

use super::store::Store;
use super::{DATABASE, Error, KnowledgeBase, Result, Setup, format};
use crate::parallel;

/// The user's tables, with their numbers of columns. The rest is derived, or is the history.
const TABLES: [(&str, usize); 7] = [
    ("settings", 1),
    ("photos", 5),
    ("large_photos", 2),
    ("former_photos", 4),
    ("aliases", 2),
    ("places", 2),
    ("examples", 8),
];
/// Where a table's end cannot be read, it is taken to come after so many missing rows.
const LONGEST_GAP: i64 = 20_000;

/// What [`KnowledgeBase::repair`] did.
#[derive(Clone, Debug)]
pub struct Repaired {
    /// How many examples are whole.
    pub examples: usize,
    /// The examples that are lost, as far as they can be named.
    pub lost: Vec<String>,
    /// Where the file now lies as it was.
    pub backup: PathBuf,
}

/// Each row is looked up by its number, so that a damaged page costs only its own rows.
fn rescue(old: &Connection, store: &Store, (table, width): (&str, usize)) -> Result<()> {
    let Ok(mut lookup) = old.prepare(&format!("SELECT * FROM {table} WHERE rowid = ?")) else { return Ok(()) };
    let last = old.query_row(&format!("SELECT coalesce(max(rowid), 0) FROM {table}"), [], |row| row.get(0)).ok();
    let insert = format!("INSERT OR IGNORE INTO {table} VALUES ({})", vec!["?"; width].join(", "));
    let (mut number, mut found) = (0, 0);
    while number < last.unwrap_or(found + LONGEST_GAP) {
        number += 1;
        let read =
            |row: &rusqlite::Row| Ok((0..width).map_while(|column| row.get(column).ok()).collect::<Vec<Value>>());
        let Ok(Some(mut values)) = lookup.query_row([number], read).optional() else { continue };
        // An example of format 1 ends after its mask.
        values.extend([Value::Text(String::new()), Value::Blob(Vec::new()), Value::Null]);
        _ = store.run(&insert, params_from_iter(&values[..width.min(values.len())]));
        found = number;
    }
    Ok(())
}

impl KnowledgeBase {
    /// Makes `knowledge.db` anew from the examples that are intact, and keeps the old file beside it.
    pub fn repair(&self, setup: &Setup) -> Result<Repaired> {
        let path = self.folder.join(DATABASE);
        if !path.exists() {
            return Err(Error::Missing(self.folder.clone()));
        }
        parallel::apart(|| {
            let _turn = self.take_turn()?;
            if let Err(error @ Error::File(crate::sqlite::Error::TooNew { .. })) = self.open() {
                return Err(error);
            }
            let mut names = (1..).map(|number| path.with_added_extension(format!("before-repair-{number}")));
            let backup = names.find(|name| !name.exists()).expect("the numbers do not end");
            std::fs::copy(&path, &backup).map_err(|source| Error::Write { path: backup.clone(), source })?;
            let store = Store::draft(&path, |draft| Ok(format::KNOWLEDGE_BASE.create(draft)?))?;
            if let Ok(old) = Connection::open_with_flags(&backup, OpenFlags::SQLITE_OPEN_READ_ONLY) {
                // With this, SQLite reads a file that is shorter than its header says.
                _ = old.execute_batch("PRAGMA writable_schema = ON");
                TABLES.into_iter().try_for_each(|table| rescue(&old, &store, table))?;
                if old.prepare("SELECT * FROM aliases").is_err() {
                    store.run("INSERT INTO former_photos SELECT id, width, height, length(jpeg) FROM photos", [])?;
                }
            }
            store.set_settings(&store.settings().unwrap_or_default())?;
            let (examples, mut damaged) = store.examples()?;
            let is_lost = |id| store.photo(id).and_then(|photo| photo.decode()).is_err();
            let (lost, whole): (Vec<_>, Vec<_>) =
                examples.into_iter().partition(|example| example.photo.is_some_and(is_lost));
            damaged.extend(lost.into_iter().map(Into::into));
            for example in &damaged {
                store.run("DELETE FROM examples WHERE id = ?", [example.id])?;
            }
            let sources = self.sources(Some(&store))?;
            self.finish(store, sources, setup)?;
            Ok(Repaired { examples: whole.len(), lost: damaged.iter().map(ToString::to_string).collect(), backup })
        })
    }
}
