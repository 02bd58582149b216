//! A gallery's file: one SQLite database, changed in one transaction.

use std::io::Read;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use crate::sia::folder::ClassRow;
use crate::sia::whitening::Whitening;
use crate::sia::{Descriptor, Descriptors, Document, Error, Metric, Roi};

const APPLICATION: i32 = i32::from_be_bytes(*b"oSIA");
/// Rises when the tables change, or what a descriptor measures.
const VERSION: i32 = 1;

const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS header (json TEXT NOT NULL, whitening BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS photo (
        is_reference INTEGER NOT NULL, folder TEXT NOT NULL, name TEXT NOT NULL, class TEXT NOT NULL,
        id TEXT NOT NULL, roi TEXT, descriptors BLOB NOT NULL, thumbnail BLOB NOT NULL);
    CREATE INDEX IF NOT EXISTS photo_by_id ON photo (id);
    DELETE FROM header;
    DELETE FROM photo;";

/// A class that has references.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredClass {
    pub name: String,
    pub iri: String,
    pub row: ClassRow,
}

pub struct Learned {
    pub classic: Metric,
    pub embedding: Option<Metric>,
    pub whitening: Whitening,
}

pub struct Header {
    pub classes: Vec<StoredClass>,
    pub hierarchy: Document,
    pub learned: Learned,
}

#[derive(Serialize, Deserialize)]
struct HeaderJson {
    classes: Vec<StoredClass>,
    hierarchy: Document,
    classic: Metric,
    embedding: Option<Metric>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Reference,
    /// Only for learning the metric.
    Pair,
}

/// All that follows from a file's content and a rectangle.
#[derive(Clone)]
pub struct Described {
    pub id: String,
    pub roi: Option<Roi>,
    pub descriptors: Descriptors,
    pub thumbnail: Vec<u8>,
}

pub struct Row {
    pub role: Role,
    pub folder: String,
    pub name: String,
    pub class: String,
    pub photo: Described,
}

/// In a folder, the gallery is a file of a fixed name.
fn file(path: &Path) -> PathBuf {
    if path.is_dir() { path.join("gallery.db") } else { path.into() }
}

/// Whether a path leads to a gallery, by the application id in SQLite's header.
pub fn is_gallery(path: &Path) -> bool {
    let mut header = [0; 72];
    std::fs::File::open(file(path)).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && header[68..] == APPLICATION.to_be_bytes()
}

pub struct Store {
    path: PathBuf,
    connection: Connection,
}

impl Store {
    /// Opens a snapshot for reading.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let path = file(path);
        if !path.exists() {
            return Err(Error::NoGallery(path));
        }
        // Not read-only: after a crash, the first reader rolls the journal back.
        Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE, "BEGIN")
    }

    /// Opens or creates the file, and keeps other writers out until [`Store::write`].
    pub fn lock(path: &Path) -> Result<Self, Error> {
        let is_folder = path.as_os_str().as_encoded_bytes().ends_with(b"/");
        let folder = if is_folder { path } else { path.parent().unwrap_or(path) };
        std::fs::create_dir_all(folder).map_err(Error::io(folder))?;
        Self::connect(file(path), OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE, "BEGIN IMMEDIATE")
    }

    fn connect(path: PathBuf, flags: OpenFlags, begin: &str) -> Result<Self, Error> {
        if !is_empty(&path) && !is_gallery(&path) {
            return Err(Error::NotAGallery(path));
        }
        // An absolute path cannot be taken for `:memory:` or a URI.
        let absolute = std::path::absolute(&path).map_err(Error::io(&path))?;
        let connection = Connection::open_with_flags(absolute, flags).map_err(|source| fault(&path, source))?;
        connection.execute_batch(begin).map_err(|source| fault(&path, source))?;
        Ok(Self { path, connection })
    }

    pub fn damaged(&self) -> Error {
        Error::Damaged(self.path.clone())
    }

    /// `None` if nothing has been written yet.
    pub fn read(&self, with_thumbnails: bool) -> Result<Option<(Header, Vec<Row>)>, Error> {
        let failed = |source| fault(&self.path, source);
        match self.connection.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(failed)? {
            0 => Ok(None),
            VERSION => self.contents(with_thumbnails).map_err(failed)?.map(Some).ok_or_else(|| self.damaged()),
            version => Err(Error::Version { path: self.path.clone(), version }),
        }
    }

    /// `None` if a value makes no sense.
    fn contents(&self, with_thumbnails: bool) -> rusqlite::Result<Option<(Header, Vec<Row>)>> {
        let (json, whitening): (String, Vec<u8>) =
            self.connection.query_row("SELECT json, whitening FROM header", [], |row| row.try_into())?;
        let Ok(HeaderJson { classes, hierarchy, classic, embedding }) = serde_json::from_str(&json) else {
            return Ok(None);
        };
        let count = Descriptor::CLASSIC + usize::from(embedding.is_some());
        let Some(whitening) = Whitening::from_values(floats(&whitening), count) else { return Ok(None) };
        let mut query = self.connection.prepare(
            "SELECT is_reference, folder, name, class, id, roi, descriptors, iif(?, thumbnail, x'') FROM photo ORDER BY rowid",
        )?;
        let rows = query.query_map([with_thumbnails], |row| {
            let (is_reference, folder, name, class, id, roi, descriptors, thumbnail): (
                _,
                _,
                _,
                _,
                _,
                Option<String>,
                Vec<u8>,
                _,
            ) = row.try_into()?;
            let role = if is_reference { Role::Reference } else { Role::Pair };
            let roi = roi.and_then(|roi| roi.parse().ok());
            let descriptors = Descriptors::from_values(floats(&descriptors), count);
            Ok(descriptors.map(|descriptors| Row {
                role,
                folder,
                name,
                class,
                photo: Described { id, roi, descriptors, thumbnail },
            }))
        })?;
        let header = Header { classes, hierarchy, learned: Learned { classic, embedding, whitening } };
        Ok(rows.collect::<rusqlite::Result<Option<_>>>()?.map(|rows| (header, rows)))
    }

    pub fn thumbnail(&self, id: &str) -> Result<Option<Vec<u8>>, Error> {
        let query = "SELECT thumbnail FROM photo WHERE id = ? AND is_reference";
        self.connection.query_row(query, [id], |row| row.get(0)).optional().map_err(|source| fault(&self.path, source))
    }

    /// Replaces all that the file holds.
    pub fn write(&self, header: Header, rows: &[Row]) -> Result<(), Error> {
        let Header { classes, hierarchy, learned: Learned { classic, embedding, whitening } } = header;
        let json =
            serde_json::to_string(&HeaderJson { classes, hierarchy, classic, embedding }).expect("all keys are text");
        let write = || {
            let connection = &self.connection;
            connection.execute_batch(TABLES)?;
            connection.pragma_update(None, "application_id", APPLICATION)?;
            connection.pragma_update(None, "user_version", VERSION)?;
            connection.execute("INSERT INTO header VALUES (?, ?)", params![json, bytes(whitening.values())])?;
            let mut insert = connection.prepare("INSERT INTO photo VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?;
            for Row { role, folder, name, class, photo } in rows {
                let (roi, descriptors) = (photo.roi.map(|roi| roi.to_string()), bytes(photo.descriptors.values()));
                insert.execute(params![
                    *role == Role::Reference,
                    folder,
                    name,
                    class,
                    photo.id,
                    roi,
                    descriptors,
                    photo.thumbnail
                ])?;
            }
            connection.execute_batch("COMMIT")
        };
        // A removed photo must not live on in the file's free pages.
        self.connection
            .pragma_update(None, "secure_delete", true)
            .and_then(|()| write())
            .map_err(|source| fault(&self.path, source))
    }

    /// Lets go of the lock, and of the file if nothing was ever written to it.
    pub fn close(self) {
        drop(self.connection);
        if is_empty(&self.path) {
            std::fs::remove_file(&self.path).ok();
        }
    }
}

fn is_empty(path: &Path) -> bool {
    path.metadata().map_or(true, |metadata| metadata.is_file() && metadata.len() == 0)
}

fn fault(path: &Path, source: rusqlite::Error) -> Error {
    match source.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Error::Damaged(path.into()),
        _ => Error::Database { path: path.into(), source },
    }
}

fn bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}
