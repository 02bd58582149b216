//! The SQLite file, and every write of a photo to it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::types::{Assign, FromSql, FromSqlResult, ValueRef};
use rusqlite::{Row, ToSql, TransactionBehavior, params};

use super::block;
use super::summary::{Labels, Summary};
use crate::knowledge::Setup;
use crate::library::{Error, PhotoId, Result};
pub(crate) use crate::sqlite::Sql;
use crate::sqlite::{Database, Schema};
use crate::vit::Space;

/// Analyses and summaries carry versions of their own.
static LIBRARY: Schema = Schema {
    noun: "photo library",
    remedy: "Restore it from a backup, or move it away and index your photos again",
    application: u32::from_be_bytes(*b"oPic"),
    // A search reads most pages once, so a larger cache would only cost page faults.
    tuning: "PRAGMA page_size = 8192; PRAGMA cache_size = 48",
    migrations: &[FORMAT_1, FORMAT_2, FORMAT_3],
};

const FORMAT_1: &str = "
    CREATE TABLE settings (classic INTEGER NOT NULL);
    INSERT INTO settings VALUES (0);
    CREATE TABLE searches (name TEXT PRIMARY KEY, query TEXT NOT NULL);
    CREATE TABLE folders (path BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE photos (id INTEGER PRIMARY KEY AUTOINCREMENT, content BLOB NOT NULL UNIQUE, taken TEXT, lost INTEGER);
    CREATE INDEX lost_photos ON photos (lost) WHERE lost IS NOT NULL;
    CREATE TABLE files (path BLOB PRIMARY KEY, photo INTEGER NOT NULL, size INTEGER NOT NULL,
        modified INTEGER NOT NULL, volume INTEGER NOT NULL) WITHOUT ROWID;
    CREATE INDEX files_by_photo ON files (photo);
    CREATE TABLE analyses (photo INTEGER NOT NULL, classic INTEGER NOT NULL, version INTEGER NOT NULL,
        best INTEGER NOT NULL, bytes BLOB NOT NULL, UNIQUE (photo, classic, version, best));
    CREATE TABLE labels (photo INTEGER PRIMARY KEY, stamp TEXT NOT NULL, doubt REAL, summary BLOB);
    CREATE INDEX labels_by_stamp ON labels (stamp);
    CREATE INDEX labels_by_doubt ON labels (doubt);
    CREATE TABLE columns (block INTEGER NOT NULL, name TEXT NOT NULL, bytes BLOB NOT NULL, UNIQUE (block, name));
";

/// The analyses stay where they are, so this takes a moment however large they are.
const FORMAT_2: &str = "
    ALTER TABLE searches ADD COLUMN grammar INTEGER NOT NULL DEFAULT 1;
    ALTER TABLE folders ADD COLUMN exclusions TEXT;
    CREATE TABLE descriptions (photo INTEGER PRIMARY KEY, space TEXT NOT NULL, version INTEGER NOT NULL,
        bytes BLOB NOT NULL);
    CREATE TABLE spaces (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
    INSERT INTO spaces VALUES (0, 'facebook/dinov2-small whole 384'), (1, 'classic');
    ALTER TABLE analyses RENAME COLUMN classic TO space;
    CREATE TABLE aliases (photo INTEGER NOT NULL, alias BLOB NOT NULL, PRIMARY KEY (photo, alias)) WITHOUT ROWID;
    CREATE INDEX aliases_by_id ON aliases (alias);
    ALTER TABLE files RENAME TO old_files;
    CREATE TABLE files (path BLOB NOT NULL, photo INTEGER NOT NULL, size INTEGER NOT NULL, modified INTEGER NOT NULL,
        depth INTEGER NOT NULL, volume TEXT, mark INTEGER, away INTEGER NOT NULL DEFAULT 0, sidecars INTEGER,
        metadata TEXT, PRIMARY KEY (path, photo)) WITHOUT ROWID;
    INSERT INTO files (path, photo, size, modified, depth) SELECT path, photo, size, modified, volume FROM old_files;
    DROP TABLE old_files;
    CREATE INDEX files_by_photo ON files (photo);
";

/// Each file has its own date, and the marks of the folders above it. The column of paths is replaced when it is first
/// missed.
const FORMAT_3: &str = "
    ALTER TABLE folders ADD COLUMN mark INTEGER;
    ALTER TABLE files ADD COLUMN above BLOB NOT NULL DEFAULT x'';
    ALTER TABLE files ADD COLUMN taken TEXT;
    UPDATE files SET taken = iif(json_valid(metadata), metadata ->> 'taken', (SELECT taken FROM photos WHERE id = photo));
    ALTER TABLE photos DROP COLUMN taken;
    DROP INDEX files_by_photo;
    CREATE INDEX files_by_photo ON files (photo, taken);
    CREATE INDEX files_away ON files (away) WHERE away;
    DELETE FROM columns WHERE name = 'paths';
";

/// The name under which the analyses of a space are stored.
pub(crate) fn space_name(space: Option<Space>) -> String {
    space.map_or_else(|| "classic".to_owned(), |space| space.to_string())
}

/// How many rows a long job reads at a time, for it must not keep others from writing.
pub(crate) const PAGE: usize = 512;

/// A photo library. Clones share one connection, and several processes may use one file.
#[derive(Clone)]
pub struct Library {
    path: PathBuf,
    database: Arc<Mutex<Database>>,
}

/// One transaction.
pub(crate) struct Tables<'a> {
    database: &'a Database,
    /// The blocks whose columns are behind their summaries.
    touched: BTreeSet<u32>,
    /// The blocks with a column that fails its checksum.
    pub damaged: RefCell<BTreeSet<u32>>,
}

impl std::ops::Deref for Tables<'_> {
    type Target = Database;

    fn deref(&self) -> &Database {
        self.database
    }
}

impl Library {
    /// Opens the library in a file, which must be one.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let database = LIBRARY.open(&path)?.ok_or_else(|| Error::Missing(path.clone()))?;
        Ok(Self { path, database: Arc::new(database.into()) })
    }

    /// Opens the library in a file, and makes an empty one if there is none.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        if LIBRARY.open(path.as_ref())?.is_none() {
            let database = LIBRARY.create(path.as_ref())?;
            database.begin_writing()?;
            database.execute("COMMIT")?;
        }
        Self::open(path)
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// `setup`, made classic if the library was last indexed that way.
    pub fn setup(&self, setup: &Setup) -> Result<Setup> {
        let mut setup = setup.clone();
        setup.classic |= self.read(|tables| tables.value("SELECT classic FROM settings", []))? == Some(true);
        Ok(setup)
    }

    /// Runs `steps` on a snapshot. They may write to temporary tables.
    pub(crate) fn read<T>(&self, steps: impl FnOnce(&mut Tables) -> Sql<T>) -> Result<T> {
        self.transact(TransactionBehavior::Deferred, steps)
    }

    /// Commits all that `steps` do, with the columns that follow from it, or nothing.
    pub(crate) fn write<T>(&self, steps: impl FnOnce(&mut Tables) -> Sql<T>) -> Result<T> {
        self.transact(TransactionBehavior::Immediate, steps)
    }

    fn transact<T>(&self, behavior: TransactionBehavior, steps: impl FnOnce(&mut Tables) -> Sql<T>) -> Result<T> {
        let database = self.database.lock().unwrap_or_else(PoisonError::into_inner);
        let (result, damaged) = database.transact(behavior, || {
            let mut tables = Tables { database: &database, touched: BTreeSet::new(), damaged: RefCell::default() };
            let result = steps(&mut tables)?;
            tables.touched.iter().try_for_each(|&block| tables.rebuild(block))?;
            Ok((result, tables.damaged.into_inner()))
        })?;
        drop(database);
        if !damaged.is_empty() {
            self.mend(damaged);
        }
        Ok(result)
    }

    /// The answer is right already, so a library that cannot be written stays as it is.
    fn mend(&self, mut blocks: BTreeSet<u32>) {
        _ = self.write(|tables| {
            tables.touched.append(&mut blocks);
            Ok(())
        });
    }
}

impl Tables<'_> {
    /// A photo's summary, unless it has none that this version reads.
    pub fn summary(&self, photo: PhotoId) -> Sql<Option<Summary>> {
        self.row("SELECT summary FROM labels WHERE photo = ?", [photo], |row| summary(row, 0)).map(Option::flatten)
    }

    /// Stores the labels of a photo, unless it has no file by now. Without any, it waits to be labelled.
    pub fn put_labels(&mut self, photo: PhotoId, labels: Option<&Labels>) -> Sql<()> {
        let sql = "REPLACE INTO labels (photo, stamp, doubt, summary)
                   SELECT ?1, ?2, ?3, ?4 WHERE EXISTS (SELECT 1 FROM files WHERE photo = ?1)";
        let (stamp, doubt) = labels.map_or(("", None), |labels| (labels.stamp.as_str(), labels.doubt));
        self.touch(photo);
        self.run(sql, params![photo, stamp, doubt, labels.map(|labels| &labels.summary)]).map(drop)
    }

    /// Has the columns of a photo's block made again before the commit.
    pub fn touch(&mut self, photo: PhotoId) {
        self.touched.insert(photo.0 / block::PHOTOS);
    }

    /// Removes a photo's analysis in one space, and what was measured of its segments.
    pub fn remove_analysis(&self, photo: PhotoId, space: &str) -> Sql<()> {
        let sql = "DELETE FROM analyses WHERE photo = ? AND space = (SELECT id FROM spaces WHERE name = ?)";
        self.run(sql, params![photo, space])?;
        if space == space_name(None) { Ok(()) } else { self.remove_from(&["descriptions"], photo) }
    }

    /// Removes all that is stored of a photo without a file.
    pub fn remove_photo(&mut self, photo: PhotoId) -> Sql<()> {
        if self.run("DELETE FROM labels WHERE photo = ?", [photo])? > 0 {
            self.touch(photo);
        }
        self.run("DELETE FROM photos WHERE id = ?", [photo])?;
        self.remove_from(&["analyses", "aliases", "descriptions"], photo)
    }

    fn remove_from(&self, tables: &[&str], photo: PhotoId) -> Sql<()> {
        tables.iter().try_for_each(|table| self.run(&format!("DELETE FROM {table} WHERE photo = ?"), [photo]).map(drop))
    }

    /// The numbers of all blocks.
    pub fn blocks(&self) -> Sql<std::ops::Range<u32>> {
        Ok(0..self.value("SELECT max(photo) / ? + 1 FROM labels", [block::PHOTOS])?.unwrap_or(0))
    }
}

/// Results that wait to be committed together, since each commit rewrites a block and syncs the disk.
pub(crate) struct Batch<T> {
    items: Vec<T>,
    since: Instant,
}

impl<T> Batch<T> {
    /// The most work that a crash loses.
    const PATIENCE: Duration = Duration::from_secs(1);

    pub fn new() -> Self {
        Self { items: Vec::new(), since: Instant::now() }
    }

    /// Adds an item, and tells whether it is time to commit.
    pub fn push(&mut self, item: T) -> bool {
        self.items.push(item);
        self.items.len() >= PAGE || self.since.elapsed() >= Self::PATIENCE
    }

    pub fn commit(&mut self, library: &Library, mut put: impl FnMut(&mut Tables, T) -> Sql<()>) -> Result<()> {
        if !self.items.is_empty() {
            library.write(|tables| self.items.drain(..).try_for_each(|item| put(tables, item)))?;
        }
        self.since = Instant::now();
        Ok(())
    }
}

pub(crate) fn summary(row: &Row, column: usize) -> Sql<Option<Summary>> {
    Ok(row.get_ref(column)?.as_blob_or_null()?.and_then(Summary::from_bytes))
}

impl ToSql for PhotoId {
    fn to_sql(&self, target: Assign) -> Sql<()> {
        self.0.to_sql(target)
    }
}

impl FromSql for PhotoId {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        u32::column_result(value).map(Self)
    }
}
