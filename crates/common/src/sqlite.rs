//! The one way to open, version and migrate a SQLite file.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::types::FromSql;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Row};

use crate::lock::{SILENCE, tell_of_wait};

/// How long another program may keep a file locked.
const PATIENCE: Duration = Duration::from_secs(600);

/// The result of a step within a transaction.
pub type Sql<T> = rusqlite::Result<T>;

/// A kind of file.
#[derive(Debug)]
pub struct Schema {
    /// What messages call it.
    pub noun: &'static str,
    /// What to do when it is damaged.
    pub remedy: &'static str,
    /// SQLite's application id, which tells it from other files.
    pub application: u32,
    /// Pragmas for each connection.
    pub tuning: &'static str,
    /// Step `n` turns format `n` into the next, and the first makes the tables. A released step never changes.
    pub migrations: &'static [&'static str],
}

/// Why a file cannot be read or changed. It is as it was.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("{} is not a {}, and was not changed. Name another file", path.display(), schema.noun)]
    Foreign { path: PathBuf, schema: &'static Schema },
    #[error("{} has format {found}, and this ontopic reads up to {supported}. Upgrade ontopic", path.display())]
    TooNew { path: PathBuf, found: usize, supported: usize },
    #[error("{} is damaged ({cause}). {}", path.display(), schema.remedy)]
    Damaged { path: PathBuf, schema: &'static Schema, cause: String },
    #[error("{}: {source}. Check that it is writable and that the disk is not full", path.display())]
    Failed { path: PathBuf, source: rusqlite::Error },
    #[error("{} stays locked by another program. End that, and try again", path.display())]
    Locked { path: PathBuf },
    #[error("cannot create {}: {source}. Name another place", path.display())]
    Create { path: PathBuf, source: std::io::Error },
}

impl Error {
    /// Whether the file may be sound, but its place cannot be written: it is read-only, or full.
    pub fn is_unwritable(&self) -> bool {
        use ErrorCode::*;
        let Self::Failed { source, .. } = self else { return matches!(self, Self::Create { .. }) };
        matches!(
            source.sqlite_error_code(),
            Some(ReadOnly | CannotOpen | PermissionDenied | DiskFull | SystemIoFailure)
        )
    }
}

/// What SQLite calls while a file is locked, with the number of earlier calls. It tells whether to try again.
fn waiter(path: PathBuf) -> impl FnMut(i32) -> bool + Send {
    let mut start = Instant::now();
    let mut told = false;
    move |calls| {
        if calls == 0 {
            start = Instant::now();
            told = false;
        }
        if start.elapsed() > SILENCE && !std::mem::replace(&mut told, true) {
            tell_of_wait(path.display());
        }
        std::thread::sleep(Duration::from_millis(calls.clamp(1, 50) as u64));
        start.elapsed() < PATIENCE
    }
}

/// The tables of a file with their columns, by which its format is known even without its header.
fn shape(connection: &Connection) -> Sql<Option<String>> {
    let sql = "SELECT group_concat(t.name || '.' || c.name ORDER BY t.name, c.cid)
               FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name NOT GLOB 'sqlite_*'";
    connection.query_row(sql, [], |row| row.get(0))
}

/// A connection to one file.
pub struct Database {
    path: PathBuf,
    schema: &'static Schema,
    connection: Connection,
    /// A migrated copy that stands in for the file, where an open file cannot be removed.
    _copy: Option<tempfile::TempPath>,
}

impl Schema {
    /// Opens a file and brings it to the current format. `None` if nothing was ever committed there. Where that cannot
    /// be written, a read-only copy in the current format stands in for it.
    pub fn open(&'static self, path: &Path) -> Result<Option<Database>, Error> {
        if !path.exists() {
            return Ok(None);
        }
        // Not read-only: after a crash, the first reader rolls the journal back.
        let database = self.connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        match database.format()? {
            (0, _) => Ok(None),
            (format, true) if format == self.migrations.len() => Ok(Some(database)),
            _ => match database.migrate() {
                Err(error) if error.is_unwritable() => database.migrated_copy().map(Some).map_err(|_| error),
                migrated => migrated.map(|()| Some(database)),
            },
        }
    }

    /// Connects to a file, which is made if need be. It has no tables before [`Database::begin_writing`].
    pub fn create(&'static self, path: &Path) -> Result<Database, Error> {
        let folder = path.parent().map(crate::files::create_private_folder).transpose();
        folder.map_err(|source| Error::Create { path: path.to_owned(), source })?;
        self.connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)
    }

    fn connect(&'static self, path: &Path, flags: OpenFlags) -> Result<Database, Error> {
        let connect = || {
            let flags = flags | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            // A path that starts with `./` is never taken for a URI or for `:memory:`.
            let mut connection = Connection::open_with_flags(Path::new(".").join(path), flags)?;
            connection.busy_handler(Some(waiter(path.to_owned())))?;
            connection.set_prepared_statement_cache_capacity(64);
            // Changes stay in memory until the commit, so readers are held up for that moment only.
            // A threshold, unlike `OFF`, can be lowered within a transaction.
            connection
                .execute_batch(&format!("{}; PRAGMA cache_spill = {}", self.tuning, i32::MAX))
                .map(|()| connection)
        };
        let connection = connect().map_err(|source| self.failure(path, source))?;
        Ok(Database { path: path.to_owned(), schema: self, connection, _copy: None })
    }

    /// The format that has the tables of a file. A restored SQL dump has nothing else to tell it by.
    fn recognise(&self, connection: &Connection) -> Sql<Option<usize>> {
        let found = shape(connection)?;
        let model = Connection::open_in_memory()?;
        for (format, step) in (1..).zip(self.migrations) {
            model.execute_batch(step)?;
            if shape(&model)? == found {
                return Ok(Some(format));
            }
        }
        Ok(None)
    }

    fn failure(&'static self, path: &Path, source: rusqlite::Error) -> Error {
        let path = path.to_owned();
        match (&source, source.sqlite_error_code()) {
            (_, Some(ErrorCode::NotADatabase)) => Error::Foreign { path, schema: self },
            (_, Some(ErrorCode::DatabaseBusy)) => Error::Locked { path },
            (rusqlite::Error::FromSqlConversionFailure(..), _) | (_, Some(ErrorCode::DatabaseCorrupt)) => {
                Error::Damaged { path, schema: self, cause: source.to_string() }
            }
            _ => Error::Failed { path, source },
        }
    }
}

impl Database {
    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its format, which is 0 while it is empty, and whether its header says so.
    fn format(&self) -> Result<(usize, bool), Error> {
        let sql = "SELECT * FROM pragma_application_id, pragma_user_version, pragma_schema_version";
        let header: Option<(i64, i64, i64)> = self.checked(self.row(sql, [], |row| row.try_into()))?;
        let path = self.path.clone();
        let schema = self.schema;
        let supported = self.schema.migrations.len();
        match header.unwrap_or_default() {
            (0, 0, 0) => Ok((0, false)),
            (0, 0, _) => match self.checked(schema.recognise(&self.connection))? {
                Some(format) => Ok((format, false)),
                None => Err(Error::Foreign { path, schema }),
            },
            (application, found, _) if application != schema.application.into() || found <= 0 => {
                Err(Error::Foreign { path, schema })
            }
            (_, found, _) if found as usize > supported => {
                Err(Error::TooNew { path, found: found as usize, supported })
            }
            (_, found, _) => Ok((found as usize, true)),
        }
    }

    fn migrate(&self) -> Result<(), Error> {
        let migrated = self.begin_writing().and_then(|_| self.execute("COMMIT"));
        // SQLite may have rolled back by itself.
        migrated.inspect_err(|_| drop(self.execute("ROLLBACK")))
    }

    fn migrated_copy(&self) -> Result<Self, Error> {
        let copy =
            tempfile::NamedTempFile::new().map_err(|source| Error::Create { path: self.path.clone(), source })?;
        let copy = copy.into_temp_path();
        self.checked(self.run("VACUUM INTO ?", [copy.to_string_lossy()]))?;
        self.schema.create(&copy)?.migrate()?;
        let opened = self.schema.connect(&copy, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        Ok(Self { path: self.path.clone(), _copy: (!cfg!(unix)).then_some(copy), ..opened })
    }

    /// Begins a transaction that keeps other writers out, and in which the file has the current format. Tells whether
    /// it was empty. Without a `COMMIT`, nothing changes.
    pub fn begin_writing(&self) -> Result<bool, Error> {
        self.execute("BEGIN IMMEDIATE")?;
        let Schema { application, migrations, .. } = self.schema;
        let (found, is_stamped) = self.format()?;
        for step in &migrations[found..] {
            self.execute(step)?;
        }
        if found < migrations.len() || !is_stamped {
            self.execute(&format!(
                "PRAGMA application_id = {application}; PRAGMA user_version = {}",
                migrations.len()
            ))?;
        }
        Ok(found == 0)
    }

    /// Lets the transaction at hand write to the file early, in bounded memory. Readers then wait for its end.
    pub fn spill(&self) -> Result<(), Error> {
        // SQLite also reads the low byte as "on" or "off".
        self.execute("PRAGMA cache_spill = 1023")
    }

    /// Runs statements that have no parameters.
    pub fn execute(&self, sql: &str) -> Result<(), Error> {
        self.checked(self.connection.execute_batch(sql))
    }

    /// Runs `steps` in one transaction, which is rolled back if they fail.
    pub fn transact<T>(
        &self,
        behavior: rusqlite::TransactionBehavior,
        steps: impl FnOnce() -> Sql<T>,
    ) -> Result<T, Error> {
        self.checked(rusqlite::Transaction::new_unchecked(&self.connection, behavior).and_then(|transaction| {
            let result = steps()?;
            transaction.commit().map(|()| result)
        }))
    }

    /// Names the file in an error, and tells damage from other failures.
    pub fn checked<T>(&self, result: Sql<T>) -> Result<T, Error> {
        result.map_err(|source| self.schema.failure(&self.path, source))
    }

    /// The error for a part that makes no sense.
    pub fn damaged(&self, part: impl std::fmt::Display) -> Error {
        Error::Damaged { path: self.path.clone(), schema: self.schema, cause: format!("{part} cannot be read") }
    }

    /// Runs a statement, and returns how many rows it changed.
    pub fn run(&self, sql: &str, parameters: impl Params) -> Sql<usize> {
        self.connection.prepare_cached(sql)?.execute(parameters)
    }

    /// The first row of a query, if it has one.
    pub fn row<T>(&self, sql: &str, parameters: impl Params, read: impl FnOnce(&Row) -> Sql<T>) -> Sql<Option<T>> {
        self.connection.prepare_cached(sql)?.query_row(parameters, read).optional()
    }

    /// All rows of a query.
    pub fn rows<T>(&self, sql: &str, parameters: impl Params, read: impl FnMut(&Row) -> Sql<T>) -> Sql<Vec<T>> {
        self.connection.prepare_cached(sql)?.query_map(parameters, read)?.collect()
    }

    /// The first value of the first row, unless there is none or it is null.
    pub fn value<T: FromSql>(&self, sql: &str, parameters: impl Params) -> Sql<Option<T>> {
        self.row(sql, parameters, |row| row.get(0)).map(Option::flatten)
    }
}
