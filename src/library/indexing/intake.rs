//! Takes records into the library.

use std::path::Path;
use std::time::SystemTime;

use rusqlite::params;

use super::record::{Body, File, Part};
use crate::library::storage::files::{Row, TimeAndPlace};
use crate::library::storage::paths;
use crate::library::storage::place::{Place, Places};
use crate::library::storage::store::{Batch, Sql, Tables, space_name};
use crate::library::{Edition, Error, Indexed, Library, PhotoId, Record, Result, Stage, Watch};

/// Records on their way in. They are committed a second's worth or a page at a time, so memory does not grow.
pub(crate) struct Intake<'a> {
    library: &'a Library,
    edition: &'a Edition,
    batch: Batch<Record>,
}

impl<'a> Intake<'a> {
    pub fn new(library: &'a Library, edition: &'a Edition) -> Self {
        Self { library, edition, batch: Batch::new() }
    }

    pub fn push(&mut self, record: Record) -> Result<()> {
        if self.batch.push(record) { self.commit() } else { Ok(()) }
    }

    pub fn commit(&mut self) -> Result<()> {
        let mut places = Places::default();
        self.batch.commit(self.library, |tables, Record(body)| {
            tables.remember_kind(self.edition)?;
            tables.take(&body, places.of(&body.file.path))
        })
    }
}

impl Library {
    /// Stores records, each in place of what its path held. One that another state of the knowledge base labelled
    /// waits for [`Library::relabel`]. One of another feature space than the edition's is skipped.
    pub fn take_in(
        &self,
        records: impl IntoIterator<Item = Record>,
        edition: &Edition,
        watch: &Watch,
    ) -> Result<Indexed> {
        let mut intake = Intake::new(self, edition);
        let mut report = Indexed::default();
        let mut records = records.into_iter();
        let wanted = space_name(edition.space);
        let total = records.size_hint().0;
        while !watch.is_stopped()
            && let Some(record) = records.next()
        {
            if let Some(part) = record.0.analysis.as_ref().filter(|part| part.space != wanted) {
                report.skipped += 1;
                let path = record.path().to_owned();
                let found = part.space.clone();
                let wanted = wanted.clone();
                watch.skip(&Error::OtherSpace { path, found, wanted });
            } else {
                report.analysed += 1;
                record.tell_of_sidecars(watch);
                intake.push(record)?;
            }
            watch.progress(Stage::Analysing, report.analysed + report.skipped, total);
        }
        intake.commit().map(|()| report)
    }

    /// Whether it has a file as it is now, with all that `edition` needs of it, so that a record would add nothing.
    pub fn has(&self, path: impl AsRef<Path>, size: u64, modified: SystemTime, edition: &Edition) -> Result<bool> {
        let file = File::named(path.as_ref(), size, modified);
        self.read(|tables| match tables.files_at(&file.path)?.iter().find(|row| row.is(&file)) {
            Some(row) => tables.is_complete(row, &file, edition),
            None => Ok(false),
        })
    }
}

impl Tables<'_> {
    /// Whether reading a file that has not changed would add nothing.
    pub(super) fn is_complete(&self, row: &Row, file: &File, edition: &Edition) -> Sql<bool> {
        Ok(row.file.sidecars == file.sidecars && self.lacks(row.photo, edition)?.nothing())
    }

    /// Notes whether the library is classic, for later searches.
    pub(super) fn remember_kind(&self, edition: &Edition) -> Sql<()> {
        self.run("UPDATE settings SET classic = ?1 WHERE classic <> ?1", [edition.setup.classic]).map(drop)
    }

    fn take(&mut self, body: &Body, place: &Place) -> Sql<()> {
        let photo = self.identify(body)?;
        let File { path, size, modified, sidecars } = &body.file;
        // A photo that is away keeps its path, though a second card has a file of that name.
        let replaced = self.files_at(path)?.into_iter().filter(|row| row.photo != photo);
        let replaced = replaced.filter(|row| !row.away || (row.place.mark.is_some() && row.place.is(place)));
        // It may have moved here from a folder that will never be indexed again, or with its drive.
        let has_moved = |row: &Row| row.is_deleted() || row.place.is_renamed(&row.file.path, path, place);
        let moved: Vec<Row> = self.some_files(photo)?.into_iter().filter(has_moved).collect();
        let mut metadata = body.metadata.clone();
        let mut sidecars = *sidecars;
        if !body.broken_sidecars.is_empty() {
            // The last good values stay, and each scan tries again.
            sidecars = None;
            for earlier in moved.iter().map(|row| &row.file.path).chain([path]) {
                metadata = self.metadata_at(photo, earlier)?.unwrap_or(metadata);
            }
        }
        for row in replaced.chain(moved) {
            self.remove_file(&row)?;
        }
        let sql =
            "REPLACE INTO files (path, photo, size, modified, depth, volume, mark, above, sidecars, metadata, taken)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let Place { depth, volume, mark, above } = place;
        let said = serde_json::to_string(&metadata).expect("our types serialise");
        let path = paths::to_bytes(path);
        self.run(
            sql,
            params![path, photo, size, modified, depth, volume, mark, above, sidecars, said, metadata.taken],
        )?;
        self.run("UPDATE photos SET lost = NULL WHERE id = ?", [photo])?;
        if let Some(Part { space, version, best, bytes }) = &body.analysis {
            self.run("INSERT OR IGNORE INTO spaces (name) VALUES (?)", [space])?;
            self.remove_analysis(photo, space)?;
            let sql = "INSERT INTO analyses SELECT ?, id, ?, ?, ? FROM spaces WHERE name = ?";
            self.run(sql, params![photo, version, best, bytes, space])?;
        }
        body.description.iter().try_for_each(|bytes| self.put_description(photo, bytes))?;
        self.put_labels(photo, body.labels.as_ref())?;
        self.check_occasion(
            photo,
            &TimeAndPlace { taken: body.metadata.taken.clone(), latitude: body.metadata.latitude },
        )
    }

    /// The photo of a record, which is added if need be. Format 1 knew photos by the hash of a whole file: such a photo
    /// takes the record's id, or joins the photo that has it, and its old id becomes an alias.
    fn identify(&mut self, body: &Body) -> Sql<PhotoId> {
        let by = "SELECT id FROM photos WHERE content = ?";
        let mut known: Option<PhotoId> = self.value(by, [&body.id])?;
        for alias in &body.aliases {
            let Some(old) = self.value::<PhotoId>(by, [alias])? else { continue };
            match known {
                Some(photo) if photo == old => {}
                Some(photo) => self.join(old, photo)?,
                None => {
                    self.run("UPDATE photos SET content = ? WHERE id = ?", params![&body.id, old])?;
                    known = Some(old);
                }
            }
        }
        let photo = match known {
            Some(photo) => photo,
            None => (self.value("INSERT INTO photos (content) VALUES (?) RETURNING id", [&body.id])?)
                .ok_or(rusqlite::Error::QueryReturnedNoRows)?,
        };
        for alias in &body.aliases {
            self.run("INSERT OR IGNORE INTO aliases VALUES (?, ?)", params![photo, alias])?;
        }
        Ok(photo)
    }

    fn join(&mut self, old: PhotoId, photo: PhotoId) -> Sql<()> {
        self.run("UPDATE OR REPLACE files SET photo = ? WHERE photo = ?", [photo, old])?;
        self.run("UPDATE OR REPLACE aliases SET photo = ? WHERE photo = ?", [photo, old])?;
        self.remove_photo(old)
    }
}
