//! The SQLite file of a knowledge base. Examples and settings are the user's; analyses and layers are derived.

use std::path::{Path, PathBuf};

use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use serde::{Deserialize, Serialize};

use super::example::Example;
use super::learn::Weighing;
use super::{Error, Result};
use crate::dataset::LabelMask;
use crate::photo::{ContentId, Photo};

/// The version of the tables that hold what users made.
const FORMAT: u32 = 1;

const SCHEMA: &str = "
    CREATE TABLE settings (json TEXT NOT NULL);
    CREATE TABLE photos (id BLOB PRIMARY KEY, name TEXT NOT NULL, width INTEGER NOT NULL, height INTEGER NOT NULL,
        jpeg BLOB NOT NULL);
    CREATE TABLE examples (id INTEGER PRIMARY KEY AUTOINCREMENT, photo BLOB NOT NULL REFERENCES photos,
        role TEXT NOT NULL, terms TEXT NOT NULL, mask BLOB NOT NULL);
    CREATE INDEX examples_by_photo ON examples (photo);
    CREATE TABLE analyses (example INTEGER NOT NULL REFERENCES examples ON DELETE CASCADE, classic INTEGER NOT NULL,
        version INTEGER NOT NULL, bytes BLOB NOT NULL, UNIQUE (example, classic));
    CREATE TABLE layers (slot TEXT PRIMARY KEY, key BLOB NOT NULL, bytes BLOB NOT NULL);
";

/// The user's choices.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Settings {
    /// The domain ontology that it began with, if it was made from scratch and so has no shipped layer.
    pub scratch: Option<String>,
    /// Whether it was last trained with `--classic`.
    pub classic: bool,
    pub weighing: Weighing,
    /// The IRIs of the shipped concepts that were forgotten.
    pub hidden: std::collections::BTreeSet<String>,
}

/// A photo at the working size, as it is stored.
pub struct StoredPhoto {
    pub id: ContentId,
    pub name: String,
    pub width: u32,
    pub height: u32,
    pub jpeg: Vec<u8>,
}

impl StoredPhoto {
    /// Only the pixels are kept: no place, time or camera.
    pub fn new(id: ContentId, path: &Path, photo: &Photo) -> Self {
        let mut jpeg = Vec::new();
        let encoded = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 97).encode_image(&photo.pixels);
        encoded.expect("a photo of the working size fits JPEG");
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { id, name, width: photo.width, height: photo.height, jpeg }
    }

    pub fn decode(&self) -> Result<Photo> {
        let mut photo = Photo::decode(&self.jpeg, Path::new(&self.name), u32::MAX)?;
        (photo.width, photo.height) = (self.width, self.height);
        Ok(photo)
    }
}

/// One transaction on the file. Dropped without [`Store::commit`], it changes nothing.
pub struct Store {
    connection: Connection,
    path: PathBuf,
}

fn parse<T: serde::de::DeserializeOwned>(text: &str) -> rusqlite::Result<T> {
    serde_json::from_str(text).map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into()))
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types serialise")
}

impl Store {
    /// A snapshot, or `None` if nothing was ever committed.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        if !path.exists() {
            return Ok(None);
        }
        let store = Self::open(path, "BEGIN")?;
        Ok((store.format()? > 0).then_some(store))
    }

    /// A transaction that writes. Also tells whether it is the first.
    pub fn write(path: &Path) -> Result<(Self, bool)> {
        // Changes stay in memory until the commit, so readers are held up for that moment only.
        let store = Self::open(
            path,
            "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA cache_spill = OFF; BEGIN IMMEDIATE",
        )?;
        let is_new = store.format()? == 0;
        if is_new {
            store.checked(store.connection.execute_batch(&format!("{SCHEMA} PRAGMA user_version = {FORMAT}")))?;
        }
        Ok((store, is_new))
    }

    fn open(path: &Path, begin: &str) -> Result<Self> {
        let open = || {
            let connection = Connection::open(path)?;
            connection.busy_timeout(std::time::Duration::from_secs(600))?;
            connection.execute_batch(begin).map(|()| connection)
        };
        let connection = open().map_err(|source| Error::Database { path: path.to_owned(), source })?;
        Ok(Self { connection, path: path.to_owned() })
    }

    fn format(&self) -> Result<u32> {
        match self.one("PRAGMA user_version", [], |row| row.get(0))?.unwrap_or(0) {
            found if found > FORMAT => Err(Error::TooNew { path: self.path.clone(), found, supported: FORMAT }),
            found => Ok(found),
        }
    }

    fn checked<T>(&self, result: rusqlite::Result<T>) -> Result<T> {
        result.map_err(|source| Error::Database { path: self.path.clone(), source })
    }

    fn run(&self, sql: &str, parameters: impl Params) -> Result<usize> {
        self.checked(self.connection.prepare_cached(sql).and_then(|mut statement| statement.execute(parameters)))
    }

    fn one<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        self.checked(
            self.connection
                .prepare_cached(sql)
                .and_then(|mut statement| statement.query_row(parameters, read))
                .optional(),
        )
    }

    pub fn damaged(&self, part: impl Into<String>) -> Error {
        Error::Damaged { path: self.path.clone(), part: part.into() }
    }

    /// An example's mask, which must be whole.
    pub fn mask(&self, example: &Example) -> Result<LabelMask> {
        example.mask().ok_or_else(|| self.damaged(format!("the mask of example {}", example.id)))
    }

    pub fn commit(self) -> Result<()> {
        self.run("DELETE FROM photos WHERE id NOT IN (SELECT photo FROM examples)", [])?;
        self.run("COMMIT", []).map(drop)
    }

    pub fn settings(&self) -> Result<Settings> {
        self.one("SELECT json FROM settings", [], |row| parse(&row.get::<_, String>(0)?))?
            .ok_or_else(|| self.damaged("its settings"))
    }

    pub fn set_settings(&self, settings: &Settings) -> Result<()> {
        self.run("REPLACE INTO settings (rowid, json) VALUES (1, ?)", [json(settings)]).map(drop)
    }

    /// Every example, oldest first.
    pub fn examples(&self) -> Result<Vec<Example>> {
        let sql = "SELECT examples.id, photo, name, role, terms, mask FROM examples JOIN photos ON photos.id = photo ORDER BY examples.id";
        let read = |row: &Row| {
            Ok(Example {
                id: row.get(0)?,
                photo: ContentId::from_bytes(row.get(1)?),
                name: row.get(2)?,
                role: parse(&row.get::<_, String>(3)?)?,
                terms: parse(&row.get::<_, String>(4)?)?,
                packed_mask: row.get(5)?,
            })
        };
        let examples: Vec<Example> =
            self.checked(self.connection.prepare(sql).and_then(|mut query| query.query_map([], read)?.collect()))?;
        match examples.iter().find(|example| example.terms.is_empty()) {
            Some(example) => Err(self.damaged(format!("example {}", example.id))),
            None => Ok(examples),
        }
    }

    pub fn add_photo(&self, photo: &StoredPhoto) -> Result<()> {
        let values = params![photo.id.as_bytes(), photo.name, photo.width, photo.height, photo.jpeg];
        self.run("INSERT OR IGNORE INTO photos VALUES (?, ?, ?, ?, ?)", values).map(drop)
    }

    pub fn photo(&self, id: ContentId) -> Result<StoredPhoto> {
        let read = |row: &Row| {
            Ok(StoredPhoto { id, name: row.get(0)?, width: row.get(1)?, height: row.get(2)?, jpeg: row.get(3)? })
        };
        let photo = self.one("SELECT name, width, height, jpeg FROM photos WHERE id = ?", [id.as_bytes()], read)?;
        photo.ok_or_else(|| self.damaged("the photo of an example"))
    }

    /// Stores an example, under its own id unless that is 0, and returns the id.
    pub fn put_example(&self, example: &Example) -> Result<i64> {
        let Example { id, photo, role, terms, packed_mask, .. } = example;
        let sql = "INSERT INTO examples VALUES (nullif(?1, 0), ?2, ?3, ?4, ?5)
                   ON CONFLICT DO UPDATE SET terms = ?4, mask = ?5 RETURNING id";
        let id =
            self.one(sql, params![id, photo.as_bytes(), json(role), json(terms), packed_mask], |row| row.get(0))?;
        id.ok_or_else(|| self.damaged("a new example"))
    }

    pub fn remove_example(&self, id: i64) -> Result<()> {
        self.run("DELETE FROM examples WHERE id = ?", [id]).map(drop)
    }

    pub fn analysis(&self, example: i64, classic: bool) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT bytes FROM analyses WHERE example = ? AND classic = ? AND version = ?";
        self.one(sql, params![example, classic, crate::analysis::VERSION], |row| row.get(0))
    }

    pub fn put_analysis(&self, example: i64, classic: bool, bytes: &[u8]) -> Result<()> {
        self.run(
            "REPLACE INTO analyses VALUES (?, ?, ?, ?)",
            params![example, classic, crate::analysis::VERSION, bytes],
        )
        .map(drop)
    }

    /// The layer in a slot, if it was made from the input that `key` identifies.
    pub fn layer(&self, slot: &str, key: blake3::Hash) -> Result<Option<Vec<u8>>> {
        self.one("SELECT bytes FROM layers WHERE slot = ? AND key = ?", params![slot, key.as_bytes()], |row| row.get(0))
    }

    pub fn put_layer(&self, slot: &str, key: blake3::Hash, bytes: &[u8]) -> Result<()> {
        self.run("REPLACE INTO layers VALUES (?, ?, ?)", params![slot, key.as_bytes(), bytes]).map(drop)
    }
}
