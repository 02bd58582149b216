//! The SQLite file of a knowledge base. Examples and settings are the user's; analyses and layers are derived.

use std::path::Path;

use rusqlite::types::Type;
use rusqlite::{Params, Row, params};
use serde::{Deserialize, Serialize};

use super::example::Example;
use super::learn::Weighing;
use super::{Error, Result};
use crate::dataset::LabelMask;
use crate::photo::{ContentId, Photo};
use crate::sqlite::{Database, Schema};
use crate::vit::Space;

static KNOWLEDGE_BASE: Schema = Schema {
    noun: "knowledge base",
    remedy: "Restore it from a backup",
    application: 0,
    tuning: "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON",
    migrations: &[FORMAT_1],
};

const FORMAT_1: &str = "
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
pub struct Store(Database);

fn parse<T: serde::de::DeserializeOwned>(text: &str) -> rusqlite::Result<T> {
    serde_json::from_str(text).map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into()))
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types serialise")
}

impl Store {
    /// A snapshot, or `None` if nothing was ever committed.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let Some(database) = KNOWLEDGE_BASE.open(path)? else { return Ok(None) };
        database.execute("BEGIN")?;
        Ok(Some(Self(database)))
    }

    /// A transaction that writes. Also tells whether it is the first.
    pub fn write(path: &Path) -> Result<(Self, bool)> {
        let database = KNOWLEDGE_BASE.create(path)?;
        let is_new = database.begin_writing()?;
        Ok((Self(database), is_new))
    }

    fn run(&self, sql: &str, parameters: impl Params) -> Result<usize> {
        Ok(self.0.checked(self.0.run(sql, parameters))?)
    }

    fn one<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.0.checked(self.0.row(sql, parameters, read))?)
    }

    pub fn damaged(&self, part: impl std::fmt::Display) -> Error {
        self.0.damaged(part).into()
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
        let examples = self.0.checked(self.0.rows(sql, [], read))?;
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

    pub fn analysis(&self, example: i64, space: Option<Space>) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT bytes FROM analyses WHERE example = ? AND classic = ? AND version = ?";
        self.one(sql, params![example, space.is_none(), crate::analysis::VERSION], |row| row.get(0))
    }

    pub fn put_analysis(&self, example: i64, space: Option<Space>, bytes: &[u8]) -> Result<()> {
        self.run(
            "REPLACE INTO analyses VALUES (?, ?, ?, ?)",
            params![example, space.is_none(), crate::analysis::VERSION, bytes],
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
