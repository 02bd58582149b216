//! One transaction on the SQLite file of a knowledge base: its settings, its examples, and what is derived from them.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rusqlite::{Params, Row, params};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::example::{Damaged, Example, Role};
use super::format::KNOWLEDGE_BASE;
use super::spool::Spool;
use crate::dataset::{LabelMask, Runs};
use crate::knowledge::learn::Weighing;
use crate::knowledge::{Error, Result};
use crate::photo::ContentId;
use crate::sqlite::{Database, Sql};
use crate::vit::Space;
use crate::{analysis, files};

/// In place of a checksum, it marks an example whose photo cannot be read.
pub const SET_ASIDE: i64 = -1;

/// The user's choices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The domain ontology that it began with, if it was made from scratch and so has no shipped layer.
    pub scratch: Option<String>,
    /// Whether it was last trained with `--classic`.
    pub classic: bool,
    pub weighing: Weighing,
    /// The IRIs of the shipped concepts that were forgotten.
    pub hidden: BTreeSet<String>,
    #[serde(default)]
    pub edits: crate::knowledge::ontology::edits::Edits,
    /// The release whose shipped ontology the domain ontology began as, counted from 0. All that it had was offered.
    #[serde(default)]
    pub origin: usize,
}

/// One transaction on the file. Dropped without [`Store::commit`], it changes nothing.
pub struct Store {
    database: Database,
    /// A snapshot keeps nothing that is derived.
    writes: bool,
    /// A new file, and the name that it gets once it is whole. So an empty `knowledge.db` is never a new one.
    draft: Option<(tempfile::TempPath, PathBuf)>,
    /// Large photos to take in at the commit.
    pub spool: OnceCell<Spool>,
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types serialise")
}

/// The name under which what was derived in a space is stored.
pub fn space_name(space: Option<Space>) -> String {
    space.map_or_else(|| "classic".to_owned(), |space| space.to_string())
}

fn checksum(parts: [&[u8]; 6]) -> i64 {
    let mut hasher = crc32fast::Hasher::new();
    for part in parts {
        hasher.update(part);
    }
    hasher.finalize().into()
}

/// The bytes of a column, whatever damage has made of its type.
fn bytes<'r>(row: &'r Row, column: usize) -> &'r [u8] {
    row.get_ref(column).ok().and_then(|value| value.as_bytes().ok()).unwrap_or_default()
}

/// A row of `examples`, followed by its photo's name.
fn read_example(row: &Row) -> Sql<std::result::Result<Example, Damaged>> {
    let parts @ [photo, role, terms, mask, text, context] = [1, 2, 3, 4, 5, 6].map(|column| bytes(row, column));
    let id = row.get(0)?;
    let name = String::from_utf8_lossy(bytes(row, 8)).into_owned();
    let photo = photo.try_into().ok().map(ContentId::from_bytes);
    let terms: Vec<_> = serde_json::from_slice(terms).unwrap_or_default();
    let Some(role) = serde_json::from_slice(role).ok().filter(|_| !terms.is_empty()) else {
        return Ok(Err(Damaged { id, photo, name, terms }));
    };
    let text = String::from_utf8_lossy(text).into_owned();
    let context = context.to_vec();
    let example =
        Example { id, photo, name, role, terms, text, context, aliases: Vec::new(), packed_mask: mask.into() };
    let is_whole = match row.get::<_, Option<i64>>(7).unwrap_or_default() {
        Some(stored) => stored == checksum(parts),
        None => role == Role::Described || example.drawn().is_some(),
    };
    let has_photo = role == Role::Described || row.get(9)?;
    Ok(if is_whole && has_photo { Ok(example) } else { Err(example.into()) })
}

impl Store {
    /// A snapshot, or `None` if nothing was ever committed.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let Some(database) = KNOWLEDGE_BASE.open(path)? else { return Ok(None) };
        database.execute("BEGIN")?;
        Ok(Some(Self { database, writes: false, draft: None, spool: OnceCell::new() }))
    }

    /// Ends a snapshot, and begins a transaction that writes.
    pub fn into_writing(self) -> Result<Self> {
        self.database.execute("COMMIT")?;
        self.database.begin_writing()?;
        Ok(Self { writes: true, ..self })
    }

    /// A transaction on a new file, which `make` connects to, and which takes the place of `path` at the commit.
    pub fn draft(path: &Path, make: impl FnOnce(&Path) -> Result<Database>) -> Result<Self> {
        let draft = files::beside(path).map_err(|source| Error::Write { path: path.to_owned(), source })?;
        let draft = draft.into_temp_path();
        let database = make(&draft)?;
        database.execute("PRAGMA journal_mode = MEMORY")?;
        database.begin_writing()?;
        Ok(Self { database, writes: true, draft: Some((draft, path.to_owned())), spool: OnceCell::new() })
    }

    /// Whether this transaction creates the file.
    pub fn is_new(&self) -> bool {
        self.draft.is_some()
    }

    pub fn run(&self, sql: &str, parameters: impl Params) -> Result<usize> {
        Ok(self.database.checked(self.database.run(sql, parameters))?)
    }

    pub fn one<T>(&self, sql: &str, parameters: impl Params, read: impl FnOnce(&Row) -> Sql<T>) -> Result<Option<T>> {
        Ok(self.database.checked(self.database.row(sql, parameters, read))?)
    }

    pub fn all<T>(&self, sql: &str, parameters: impl Params, read: impl FnMut(&Row) -> Sql<T>) -> Result<Vec<T>> {
        Ok(self.database.checked(self.database.rows(sql, parameters, read))?)
    }

    pub fn damaged(&self, part: impl std::fmt::Display) -> Error {
        self.database.damaged(part).into()
    }

    /// An example's mask as it was given, which must be whole.
    pub fn drawn(&self, example: &Example) -> Result<Runs> {
        example.drawn().ok_or(Error::DamagedExample(example.id))
    }

    /// Like [`Store::drawn`], at the working size.
    pub fn mask(&self, example: &Example) -> Result<LabelMask> {
        example.mask().ok_or(Error::DamagedExample(example.id))
    }

    pub fn commit(mut self) -> Result<()> {
        self.sweep()?;
        if let Some(spool) = self.spool.take() {
            self.database.spill()?;
            let sql = "INSERT OR IGNORE INTO large_photos SELECT id, ?2 FROM photos
                       WHERE id = coalesce((SELECT photo FROM aliases WHERE alias = ?1), ?1)";
            spool.drain(|id, jpeg| self.run(sql, params![id.as_bytes(), jpeg]).map(drop))?;
        }
        self.run("COMMIT", [])?;
        drop(self.database);
        let Some((draft, path)) = self.draft else { return Ok(()) };
        draft.persist(&path).map_err(|failed| Error::Write { path: path.clone(), source: failed.error })?;
        files::sync_folder(&path.with_file_name(""));
        Ok(())
    }

    /// Removes what neither an example nor the history refers to.
    pub fn sweep(&self) -> Result<()> {
        Ok(self.database.execute(
            "DELETE FROM photos WHERE id NOT IN (SELECT photo FROM examples WHERE photo NOT NULL
                 UNION SELECT photo FROM versions WHERE photo NOT NULL);
             DELETE FROM large_photos WHERE photo NOT IN (SELECT id FROM photos);
             DELETE FROM former_photos WHERE photo NOT IN (SELECT id FROM photos);
             DELETE FROM aliases WHERE photo NOT IN (SELECT id FROM photos);
             DELETE FROM places WHERE photo NOT IN (SELECT id FROM photos);
             DELETE FROM analyses WHERE example NOT IN (SELECT id FROM examples UNION SELECT id FROM versions)",
        )?)
    }

    pub fn settings(&self) -> Result<Settings> {
        let settings =
            self.one("SELECT json FROM settings", [], |row| Ok(serde_json::from_slice(bytes(row, 0)).ok()))?;
        settings.flatten().ok_or_else(|| self.damaged("its settings"))
    }

    pub fn set_settings(&self, settings: &Settings) -> Result<()> {
        self.run("REPLACE INTO settings (rowid, json) VALUES (1, ?)", [json(settings)]).map(drop)
    }

    /// The examples whose ids lie between two, and the damaged ones among them.
    pub fn examples_between(&self, first: i64, last: i64) -> Result<Vec<std::result::Result<Example, Damaged>>> {
        let sql = "SELECT examples.*, name, photos.id NOT NULL FROM examples LEFT JOIN photos ON photos.id = photo
                   WHERE examples.id BETWEEN ? AND ? ORDER BY examples.id";
        self.all(sql, [first, last], read_example)
    }

    /// The examples as the history keeps them.
    pub fn versions(&self) -> Result<Vec<std::result::Result<Example, Damaged>>> {
        let sql = "SELECT versions.id, photo, role, terms, mask, text, context, checksum, name, photos.id NOT NULL
                   FROM versions LEFT JOIN photos ON photos.id = photo WHERE role NOT NULL";
        self.all(sql, [], read_example)
    }

    /// Every example that is whole, oldest first, and the others.
    pub fn examples(&self) -> Result<(Vec<Example>, Vec<Damaged>)> {
        let one_by_one = |_| -> Result<Vec<_>> {
            let ids = self.all("SELECT id FROM examples ORDER BY id", [], |row| row.get(0))?.into_iter();
            let read = |id| self.examples_between(id, id).unwrap_or_else(|_| vec![Err(Damaged::unreadable(id))]);
            Ok(ids.flat_map(read).collect())
        };
        let mut aliases: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let pair = |row: &Row| Ok([row.get(0)?, row.get(1)?].map(ContentId::from_bytes));
        for [alias, photo] in self.all("SELECT alias, photo FROM aliases", [], pair)? {
            aliases.entry(Some(photo)).or_default().push(alias);
        }
        let mut whole = Vec::new();
        let mut damaged = Vec::new();
        for example in self.examples_between(0, i64::MAX).or_else(one_by_one)? {
            match example {
                Ok(one) => whole.push(Example { aliases: aliases.get(&one.photo).cloned().unwrap_or_default(), ..one }),
                Err(one) => damaged.push(one),
            }
        }
        Ok((whole, damaged))
    }

    /// Gives a checksum to the whole examples that format 1 left without, which spares unpacking their masks.
    pub fn seal(&self, examples: &[Example]) -> Result<()> {
        let unsealed: Vec<i64> =
            self.all("SELECT id FROM examples WHERE checksum IS NULL ORDER BY id", [], |row| row.get(0))?;
        for example in examples.iter().filter(|example| unsealed.binary_search(&example.id).is_ok()) {
            self.write_example(example)?;
        }
        Ok(())
    }

    /// Stores an example, under its own id unless that is 0, and returns the id.
    pub fn put_example(&self, example: &Example) -> Result<i64> {
        self.keep_version(example.id)?;
        let id = self.write_example(example)?;
        self.run("INSERT OR IGNORE INTO versions (change, id) VALUES (0, ?)", [id])?;
        Ok(id)
    }

    fn write_example(&self, example: &Example) -> Result<i64> {
        let Example { id, photo, role, terms, text, context, packed_mask, .. } = example;
        let photo = photo.as_ref().map(|id| &id.as_bytes()[..]);
        let role = json(role);
        let terms = json(terms);
        let sum = checksum([
            photo.unwrap_or_default(),
            role.as_bytes(),
            terms.as_bytes(),
            packed_mask,
            text.as_bytes(),
            context,
        ]);
        let sql = "REPLACE INTO examples VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?) RETURNING id";
        let id = self.one(sql, params![id, photo, role, terms, packed_mask, text, context, sum], |row| row.get(0))?;
        id.ok_or_else(|| self.damaged("a new example"))
    }

    pub fn remove_example(&self, id: i64) -> Result<()> {
        self.keep_version(id)?;
        self.run("DELETE FROM examples WHERE id = ?", [id]).map(drop)
    }

    /// Notes an example as it was before the change at hand, which has the number 0 until it is recorded.
    fn keep_version(&self, id: i64) -> Result<()> {
        self.run("INSERT OR IGNORE INTO versions SELECT 0, * FROM examples WHERE id = ?", [id]).map(drop)
    }

    pub fn set_aside(&self, id: i64) -> Result<()> {
        self.keep("UPDATE examples SET checksum = ? WHERE id = ?", [SET_ASIDE, id])
    }

    /// Stores what can be found again, unless this is a snapshot.
    fn keep(&self, sql: &str, parameters: impl Params) -> Result<()> {
        if self.writes { self.run(sql, parameters).map(drop) } else { Ok(()) }
    }

    /// What was derived. If it cannot be read, it is as good as absent.
    fn kept(&self, sql: &str, parameters: impl Params) -> Result<Option<Vec<u8>>> {
        match self.one(sql, parameters, |row| Ok(bytes(row, 0).to_vec())) {
            Err(Error::File(crate::sqlite::Error::Damaged { .. })) => Ok(None),
            found => found,
        }
    }

    pub fn analysis(&self, example: i64, space: Option<Space>) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT bytes FROM analyses WHERE example = ? AND space = ? AND version = ?";
        self.kept(sql, params![example, space_name(space), analysis::VERSION])
    }

    pub fn put_analysis(&self, example: i64, space: Option<Space>, bytes: &[u8]) -> Result<()> {
        let values = params![example, space_name(space), analysis::VERSION, bytes];
        self.keep("REPLACE INTO analyses VALUES (?, ?, ?, ?)", values)
    }

    /// A lesson's condensed measurements, which are kept like an analysis.
    pub fn measurements(&self, example: i64, space: Option<Space>) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT bytes FROM analyses WHERE example = ? AND space = 'study ' || ? AND version = ?";
        self.kept(sql, params![example, space_name(space), analysis::VERSION])
    }

    pub fn put_measurements(&self, example: i64, space: Option<Space>, bytes: &[u8]) -> Result<()> {
        let values = params![example, space_name(space), analysis::VERSION, bytes];
        self.keep("REPLACE INTO analyses VALUES (?, 'study ' || ?, ?, ?)", values)
    }

    /// The layer in a slot, if it was made from the input that `key` identifies.
    pub fn layer(&self, slot: &str, key: blake3::Hash) -> Result<Option<Vec<u8>>> {
        self.kept("SELECT bytes FROM layers WHERE slot = ? AND key = ?", params![slot, key.as_bytes()])
    }

    pub fn put_layer(&self, slot: &str, key: blake3::Hash, bytes: &[u8]) -> Result<()> {
        self.keep("REPLACE INTO layers VALUES (?, ?, ?)", params![slot, key.as_bytes(), bytes])
    }
}
