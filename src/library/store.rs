//! The SQLite file, and every write of a photo to it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Row, ToSql, TransactionBehavior, params};

use super::block::{self, Block};
use super::summary::Summary;
use super::{Error, PhotoId, Result, paths};
use crate::knowledge::Setup;

/// The version of the tables. Analyses and summaries carry their own.
const FORMAT: u32 = 1;
/// "oPic", which tells a library from other SQLite files.
const APPLICATION: u32 = 0x6f50_6963;

const SCHEMA: &str = "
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

/// How many rows a long job reads at a time, for it must not keep others from writing.
pub(super) const PAGE: usize = 512;

/// A photo library. Threads share it, and several processes may use one file.
pub struct Library {
    path: PathBuf,
    connection: Mutex<Connection>,
}

/// The result of a step within a transaction.
pub(super) type Sql<T> = rusqlite::Result<T>;

/// One transaction.
pub(super) struct Tables<'a> {
    connection: &'a Connection,
    /// The blocks whose columns are behind their summaries.
    touched: BTreeSet<u32>,
}

impl Library {
    /// Opens the library in a file, which must be one.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let library = path.exists().then(|| Self::connect(path, OpenFlags::empty())).transpose()?;
        match library {
            Some(library) if library.is_set_up()? => Ok(library),
            _ => Err(Error::Missing(path.to_owned())),
        }
    }

    /// Opens the library in a file, and makes an empty one if there is none.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let folder = path.parent().map(std::fs::create_dir_all).transpose();
        folder.map_err(|source| Error::Create { path: path.to_owned(), source })?;
        let library = Self::connect(path, OpenFlags::SQLITE_OPEN_CREATE)?;
        if !library.is_set_up()? {
            library.write(|tables| match tables.header()? {
                // Unless another process came first.
                [0, 0, 0] => tables.connection.execute_batch(&format!(
                    "{SCHEMA} PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT}"
                )),
                _ => Ok(()),
            })?;
        }
        Ok(library)
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self> {
        let connect = || {
            let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            // A path that starts with `./` is never taken for a URI or for `:memory:`.
            let connection = Connection::open_with_flags(Path::new(".").join(path), flags)?;
            connection.busy_timeout(Duration::from_secs(600))?;
            connection.set_prepared_statement_cache_capacity(64);
            // A search reads most pages once, so a larger cache would only cost page faults. Changes stay in memory
            // until the commit, so readers are held up for that moment only.
            let tuning = "PRAGMA page_size = 8192; PRAGMA cache_size = 48; PRAGMA cache_spill = OFF";
            connection.execute_batch(tuning).map(|()| connection)
        };
        let connection = connect().map_err(|source| failure(path, source))?;
        Ok(Self { path: path.to_owned(), connection: Mutex::new(connection) })
    }

    /// Whether the file has its tables yet. One that has those of another program is an error.
    fn is_set_up(&self) -> Result<bool> {
        match self.read(|tables| tables.header())? {
            [0, 0, 0] => Ok(false),
            [application, ..] if application != i64::from(APPLICATION) => Err(Error::Foreign(self.path.clone())),
            [_, found, _] if found > FORMAT.into() => {
                Err(Error::TooNew { path: self.path.clone(), found: found as u32, supported: FORMAT })
            }
            _ => Ok(true),
        }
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
    pub(super) fn read<T>(&self, steps: impl FnOnce(&mut Tables) -> Sql<T>) -> Result<T> {
        self.transact(TransactionBehavior::Deferred, steps)
    }

    /// Commits all that `steps` do, with the columns that follow from it, or nothing.
    pub(super) fn write<T>(&self, steps: impl FnOnce(&mut Tables) -> Sql<T>) -> Result<T> {
        self.transact(TransactionBehavior::Immediate, steps)
    }

    fn transact<T>(&self, behavior: TransactionBehavior, steps: impl FnOnce(&mut Tables) -> Sql<T>) -> Result<T> {
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let transact = || {
            let transaction = connection.transaction_with_behavior(behavior)?;
            let mut tables = Tables { connection: &transaction, touched: BTreeSet::new() };
            let result = steps(&mut tables)?;
            tables.touched.iter().try_for_each(|&block| tables.rebuild(block))?;
            transaction.commit().map(|()| result)
        };
        transact().map_err(|source| failure(&self.path, source))
    }
}

fn failure(path: &Path, source: rusqlite::Error) -> Error {
    let path = path.to_owned();
    match (&source, source.sqlite_error_code()) {
        (_, Some(ErrorCode::NotADatabase)) => Error::Foreign(path),
        (rusqlite::Error::FromSqlConversionFailure(..), _) | (_, Some(ErrorCode::DatabaseCorrupt)) => {
            Error::Damaged { path, source }
        }
        _ => Error::Database { path, source },
    }
}

impl Tables<'_> {
    pub fn run(&self, sql: &str, parameters: impl Params) -> Sql<usize> {
        self.connection.prepare_cached(sql)?.execute(parameters)
    }

    pub fn row<T>(&self, sql: &str, parameters: impl Params, read: impl FnOnce(&Row) -> Sql<T>) -> Sql<Option<T>> {
        self.connection.prepare_cached(sql)?.query_row(parameters, read).optional()
    }

    pub fn rows<T>(&self, sql: &str, parameters: impl Params, read: impl FnMut(&Row) -> Sql<T>) -> Sql<Vec<T>> {
        self.connection.prepare_cached(sql)?.query_map(parameters, read)?.collect()
    }

    /// The first value of the first row, unless there is none or it is null.
    pub fn value<T: FromSql>(&self, sql: &str, parameters: impl Params) -> Sql<Option<T>> {
        self.row(sql, parameters, |row| row.get(0)).map(Option::flatten)
    }

    fn header(&self) -> Sql<[i64; 3]> {
        let number = |sql| self.value(sql, []).map(Option::unwrap_or_default);
        Ok([number("PRAGMA application_id")?, number("PRAGMA user_version")?, number("PRAGMA schema_version")?])
    }

    /// A photo's summary, unless it has none that this version reads.
    pub fn summary(&self, photo: PhotoId) -> Sql<Option<Summary>> {
        self.row("SELECT summary FROM labels WHERE photo = ?", [photo], |row| summary(row, 0)).map(Option::flatten)
    }

    /// Stores the labels of a photo, unless it has no file by now. Without any, it waits to be labelled.
    pub fn put_labels(&mut self, photo: PhotoId, labels: Option<(&str, &Summary)>) -> Sql<()> {
        let (stamp, summary) = labels.unzip();
        let doubt = summary.and_then(Summary::doubt).map(|(_, doubt)| doubt);
        let sql = "REPLACE INTO labels SELECT ?1, ?2, ?3, ?4 WHERE EXISTS (SELECT 1 FROM files WHERE photo = ?1)";
        self.touched.insert(photo.0 / block::PHOTOS);
        self.run(sql, params![photo, stamp.unwrap_or(""), doubt, summary.map(Summary::to_bytes)]).map(drop)
    }

    /// Forgets a path. A photo that is left without one is lost: no search finds it, but its analysis stays a while.
    pub fn remove_file(&mut self, path: &Path) -> Sql<()> {
        let photo: Option<PhotoId> =
            self.value("DELETE FROM files WHERE path = ? RETURNING photo", [paths::to_bytes(path)])?;
        let lose =
            "UPDATE photos SET lost = unixepoch() WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM files WHERE photo = ?1)";
        let Some(photo) = photo else { return Ok(()) };
        self.touched.insert(photo.0 / block::PHOTOS);
        if self.run(lose, [photo])? > 0 {
            self.run("DELETE FROM labels WHERE photo = ?", [photo])?;
        }
        Ok(())
    }

    fn rebuild(&self, block: u32) -> Sql<()> {
        let sql = "SELECT photo, stamp, summary FROM labels WHERE photo >= ?1 * ?2 AND photo < (?1 + 1) * ?2";
        let rows: Vec<(PhotoId, String, _)> =
            self.rows(sql, [block, block::PHOTOS], |row| Ok((row.get(0)?, row.get(1)?, summary(row, 2)?)))?;
        let mut photos = Vec::new();
        for (photo, stamp, summary) in &rows {
            match summary {
                Some(summary) => photos.push((*photo, stamp.as_str(), summary)),
                // It is made again from the analysis.
                None => drop(self.run("UPDATE labels SET stamp = '' WHERE photo = ?", [photo])?),
            }
        }
        self.run("DELETE FROM columns WHERE block = ?", [block])?;
        let columns = Block::of(&photos).0.into_iter().map(|(key, column)| (key.to_string(), block::encode(&column)));
        let mut columns: Vec<_> = columns.chain([(paths::COLUMN.to_owned(), self.paths_column(block)?)]).collect();
        // By name, so that the small columns that most queries read share a page.
        columns.sort_unstable();
        for (name, mut bytes) in columns {
            // Rows are used as indices, so damage must not go unnoticed.
            bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
            self.run("INSERT INTO columns VALUES (?, ?, ?)", params![block, name, bytes])?;
        }
        Ok(())
    }

    /// Reads one column of one block, if it has it.
    pub fn column<T>(&self, block: u32, name: &str, decode: impl FnOnce(&[u8]) -> Option<T>) -> Sql<Option<T>> {
        self.row("SELECT bytes FROM columns WHERE block = ? AND name = ?", params![block, name], |row| {
            let stored = row.get_ref(0)?.as_blob()?.split_last_chunk();
            let whole = stored.filter(|(bytes, sum)| crc32fast::hash(bytes).to_le_bytes() == **sum);
            let column = whole.and_then(|(bytes, _)| decode(bytes));
            Ok(column.ok_or_else(|| FromSqlError::Other("a column fails its checksum".into()))?)
        })
    }

    /// The numbers of all blocks.
    pub fn blocks(&self) -> Sql<std::ops::Range<u32>> {
        Ok(0..self.value("SELECT max(block) + 1 FROM columns", [])?.unwrap_or(0))
    }
}

/// Results that wait to be committed together, since each commit rewrites a block and syncs the disk.
pub(super) struct Batch<T> {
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

fn summary(row: &Row, column: usize) -> Sql<Option<Summary>> {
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
