//! A gallery's file: one SQLite database, changed in one transaction.

use std::io::Read;
use std::path::{Path, PathBuf};

use ontopic_common::sqlite::{Database, Schema};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use crate::folder::ClassRow;
use crate::whitening::Whitening;
use crate::{Descriptor, Descriptors, Document, Error, Metric, Roi};

/// A change in what a descriptor measures needs a new format too.
static GALLERY: Schema = Schema {
    noun: "gallery",
    remedy: "Build a new gallery at another path",
    application: u32::from_be_bytes(*b"oSIA"),
    // A removed photo must not live on in the file's free pages.
    tuning: "PRAGMA secure_delete = ON",
    migrations: &["
        CREATE TABLE header (json TEXT NOT NULL, whitening BLOB NOT NULL);
        CREATE TABLE photo (
            is_reference INTEGER NOT NULL, folder TEXT NOT NULL, name TEXT NOT NULL, class TEXT NOT NULL,
            id TEXT NOT NULL, roi TEXT, descriptors BLOB NOT NULL, thumbnail BLOB NOT NULL);
        CREATE INDEX photo_by_id ON photo (id)"],
};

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
        && header[68..] == GALLERY.application.to_be_bytes()
}

pub struct Store {
    database: Database,
    is_new: bool,
}

impl Store {
    /// Opens a snapshot for reading.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let database = GALLERY.open(&file(path))?.ok_or_else(|| Error::NoGallery(file(path)))?;
        database.execute("BEGIN")?;
        Ok(Self { database, is_new: false })
    }

    /// Opens or creates the file, and keeps other writers out until [`Store::write`].
    pub fn lock(path: &Path) -> Result<Self, Error> {
        if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            std::fs::create_dir_all(path).map_err(Error::io(path))?;
        }
        let database = GALLERY.create(&file(path))?;
        Ok(Self { is_new: database.begin_writing()?, database })
    }

    pub fn damaged(&self) -> Error {
        self.database.damaged("a part of it").into()
    }

    /// `None` if nothing has been written yet.
    pub fn read(&self, with_thumbnails: bool) -> Result<Option<(Header, Vec<Row>)>, Error> {
        if self.is_new {
            return Ok(None);
        }
        self.database.checked(self.contents(with_thumbnails))?.map(Some).ok_or_else(|| self.damaged())
    }

    /// `None` if a value makes no sense.
    fn contents(&self, with_thumbnails: bool) -> rusqlite::Result<Option<(Header, Vec<Row>)>> {
        let header = self.database.row("SELECT json, whitening FROM header", [], |row| row.try_into())?;
        let (json, whitening): (String, Vec<u8>) = header.unwrap_or_default();
        let Ok(HeaderJson { classes, hierarchy, classic, embedding }) = serde_json::from_str(&json) else {
            return Ok(None);
        };
        let count = Descriptor::CLASSIC + usize::from(embedding.is_some());
        let Some(whitening) = Whitening::from_values(floats(&whitening), count) else { return Ok(None) };
        let sql = "SELECT is_reference, folder, name, class, id, roi, descriptors, iif(?, thumbnail, x'')
                   FROM photo ORDER BY rowid";
        let rows = self.database.rows(sql, [with_thumbnails], |row| {
            let (is_reference, folder, name, class, id, roi, descriptors, thumbnail) = row.try_into()?;
            let roi: Option<String> = roi;
            let descriptors: Vec<u8> = descriptors;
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
        Ok(rows.into_iter().collect::<Option<_>>().map(|rows| (header, rows)))
    }

    pub fn thumbnail(&self, id: &str) -> Result<Option<Vec<u8>>, Error> {
        let query = "SELECT thumbnail FROM photo WHERE id = ? AND is_reference";
        Ok(self.database.checked(self.database.value(query, [id]))?)
    }

    /// Replaces all that the file holds.
    pub fn write(&self, header: Header, rows: &[Row]) -> Result<(), Error> {
        let Header { classes, hierarchy, learned: Learned { classic, embedding, whitening } } = header;
        let json =
            serde_json::to_string(&HeaderJson { classes, hierarchy, classic, embedding }).expect("all keys are text");
        let database = &self.database;
        database.execute("DELETE FROM header; DELETE FROM photo")?;
        database.checked(database.run("INSERT INTO header VALUES (?, ?)", params![json, bytes(whitening.values())]))?;
        for Row { role, folder, name, class, photo } in rows {
            let roi = photo.roi.map(|roi| roi.to_string());
            let descriptors = bytes(photo.descriptors.values());
            let row =
                params![*role == Role::Reference, folder, name, class, photo.id, roi, descriptors, photo.thumbnail];
            database.checked(database.run("INSERT INTO photo VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row))?;
        }
        Ok(database.execute("COMMIT")?)
    }

    /// Lets go of the lock, and of the file if nothing was ever written to it.
    pub fn close(self) {
        let path = self.database.path().to_owned();
        drop(self);
        if path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() == 0) {
            std::fs::remove_file(&path).ok();
        }
    }
}

fn bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}
