//! The one way to open, version and migrate a SQLite file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::types::FromSql;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Row};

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
    #[error("cannot create {}: {source}. Name another place", path.display())]
    Create { path: PathBuf, source: std::io::Error },
}

/// A connection to one file.
pub struct Database {
    path: PathBuf,
    schema: &'static Schema,
    connection: Connection,
}

impl Schema {
    /// Opens a file and brings it to the current format. `None` if nothing was ever committed there.
    pub fn open(&'static self, path: &Path) -> Result<Option<Database>, Error> {
        if !path.exists() {
            return Ok(None);
        }
        // Not read-only: after a crash, the first reader rolls the journal back.
        let database = self.connect(path, OpenFlags::empty())?;
        match database.format()? {
            0 => return Ok(None),
            format if format < self.migrations.len() => {
                database.begin_writing()?;
                database.execute("COMMIT")?;
            }
            _ => {}
        }
        Ok(Some(database))
    }

    /// Connects to a file, which is made if need be. It has no tables before [`Database::begin_writing`].
    pub fn create(&'static self, path: &Path) -> Result<Database, Error> {
        let folder = path.parent().map(crate::files::create_private_folder).transpose();
        folder.map_err(|source| Error::Create { path: path.to_owned(), source })?;
        self.connect(path, OpenFlags::SQLITE_OPEN_CREATE)
    }

    fn connect(&'static self, path: &Path, flags: OpenFlags) -> Result<Database, Error> {
        let connect = || {
            let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            // A path that starts with `./` is never taken for a URI or for `:memory:`.
            let connection = Connection::open_with_flags(Path::new(".").join(path), flags)?;
            connection.busy_timeout(Duration::from_secs(600))?;
            connection.set_prepared_statement_cache_capacity(64);
            // Changes stay in memory until the commit, so readers are held up for that moment only.
            connection.execute_batch(&format!("{}; PRAGMA cache_spill = OFF", self.tuning)).map(|()| connection)
        };
        let connection = connect().map_err(|source| self.failure(path, source))?;
        Ok(Database { path: path.to_owned(), schema: self, connection })
    }

    fn failure(&'static self, path: &Path, source: rusqlite::Error) -> Error {
        let path = path.to_owned();
        match (&source, source.sqlite_error_code()) {
            (_, Some(ErrorCode::NotADatabase)) => Error::Foreign { path, schema: self },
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

    /// Its format, which is 0 while it is empty.
    fn format(&self) -> Result<usize, Error> {
        let sql = "SELECT * FROM pragma_application_id, pragma_user_version, pragma_schema_version";
        let header: Option<(i64, i64, i64)> = self.checked(self.row(sql, [], |row| row.try_into()))?;
        let (path, schema, supported) = (self.path.clone(), self.schema, self.schema.migrations.len());
        match header.unwrap_or_default() {
            (0, 0, 0) => Ok(0),
            (application, found, _) if application != schema.application.into() || found <= 0 => {
                Err(Error::Foreign { path, schema })
            }
            (_, found, _) if found as usize > supported => {
                Err(Error::TooNew { path, found: found as usize, supported })
            }
            (_, found, _) => Ok(found as usize),
        }
    }

    /// Begins a transaction that keeps other writers out, and in which the file has the current format. Tells whether
    /// it was empty. Without a `COMMIT`, nothing changes.
    pub fn begin_writing(&self) -> Result<bool, Error> {
        self.execute("BEGIN IMMEDIATE")?;
        let (Schema { application, migrations, .. }, found) = (self.schema, self.format()?);
        for (format, step) in (1..).zip(*migrations).skip(found) {
            self.execute(&format!("{step}; PRAGMA application_id = {application}; PRAGMA user_version = {format}"))?;
        }
        Ok(found == 0)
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
