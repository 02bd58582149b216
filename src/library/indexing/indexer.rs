//! One run over some folders: a scan that looks only at sizes and times, a decision on the files that it missed, and
//! the reading of those that would add something.
//!
//! The scan's list goes in a temporary table, so memory does not grow with the folder.

use std::path::{Path, PathBuf};

use rusqlite::params;

use super::intake::Intake;
use super::record::{File, MissingParts};
use crate::annotate::{self, Analysed};
use crate::library::storage::files::{self, Row};
use crate::library::storage::paths;
use crate::library::storage::place::{self, Places};
use crate::library::storage::store::{PAGE, Sql, Tables};
use crate::library::{Edition, Error, Indexed, Library, PhotoId, Record, Result, Stage, Watch};
use crate::parallel;
use crate::photo::{self, ContentId, Entry, Exclusions, Fault};

/// `photo` is that of the row which the file matches. A file is a *survivor* if the library had it, edited or not, and
/// `was_away` is null for all others.
const SEEN: &str = "CREATE TEMP TABLE seen (path BLOB PRIMARY KEY, size, modified, pending, photo, was_away, mark,
    sidecars) WITHOUT ROWID";

pub struct Indexer<'a> {
    /// A connection of its own, with the temporary table.
    pub library: &'a Library,
    pub edition: &'a Edition,
    pub exclusions: Exclusions,
}

impl Library {
    /// [`Library::analysed`] for one of a photo's paths. It is an error if another content has taken that path since,
    /// so that nothing is said of the wrong picture.
    pub(crate) fn analysed_at(&self, photo: PhotoId, path: &Path, edition: &Edition) -> Result<Analysed> {
        let analysed = Analysed { path: path.to_owned(), ..self.analysed(photo, edition)? };
        let row = self.read(|tables| tables.files_at(path))?.into_iter().find(|row| row.photo == photo);
        if path.is_file()
            && !row.is_some_and(|row| row.now().is_some_and(|now| row.is(&now)))
            && self.find_at(path, &photo::read(path)?)? != Some(photo)
        {
            return Err(Error::Edited(path.to_owned()));
        }
        Ok(analysed)
    }
}

impl Tables<'_> {
    /// Whether the scan met a file at a row's path, and whether that is the row's.
    pub(super) fn sighting(&self, row: &Row) -> Sql<Option<bool>> {
        let sql = "SELECT photo IS ? FROM seen WHERE path = ?";
        self.value(sql, params![row.photo, paths::to_bytes(&row.file.path)])
    }

    /// Whether a file below `folder` is still there, or else has come back from where `row` has been.
    fn has_survivor(&self, folder: &Path, row: &Row) -> Sql<bool> {
        let sql = "SELECT 1 FROM seen WHERE path > ? AND path < ? AND was_away = ?3 AND (NOT ?3 OR mark IS ?4) LIMIT 1";
        let [start, end] = files::bounds(folder);
        Ok(self.value::<bool>(sql, params![start, end, row.away, row.place.mark])?.is_some())
    }
}

impl Indexer<'_> {
    /// Lists every file in `seen`, and returns how many of them need reading.
    pub fn scan(&self, roots: &[PathBuf], watch: &Watch, report: &mut Indexed) -> Result<usize> {
        self.library.read(|tables| tables.run(SEEN, []))?;
        let mut entries = photo::walk(roots, &self.exclusions).peekable();
        let mut pending = 0;
        let mut places = Places::default();
        while entries.peek().is_some() && !watch.is_stopped() {
            let mut files: Vec<File> = Vec::new();
            for entry in entries.by_ref().take(PAGE) {
                match entry {
                    Entry::Photo(found) => files.push(found.into()),
                    Entry::Unread(path) => report.unread.add(&path),
                    Entry::Error(error) => {
                        report.skipped += 1;
                        watch.skip(&error);
                    }
                }
            }
            self.library.read(|tables| {
                for file @ File { path, size, modified, sidecars } in &files {
                    let rows = tables.files_at(path)?;
                    let same = rows.iter().find(|row| row.is(file));
                    let survivor = same.or_else(|| rows.iter().find(|row| row.place.is(places.of(path))));
                    let is_done = same.map_or(Ok(false), |row| tables.is_complete(row, file, self.edition))?;
                    let (was_away, mark) = survivor.map(|row| (row.away, row.place.mark)).unzip();
                    let path = paths::to_bytes(path);
                    let photo = same.map(|row| row.photo);
                    let row = params![path, size, modified, !is_done, photo, was_away, mark.flatten(), sidecars];
                    let newly_seen = tables.run("INSERT OR IGNORE INTO seen VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)?;
                    *if is_done { &mut report.unchanged } else { &mut pending } += newly_seen;
                }
                Ok(())
            })?;
            watch.progress(Stage::Scanning, report.unchanged + pending, 0);
        }
        Ok(pending)
    }

    /// Marks the files below `root` that are away, and those that are back. It comes before any reading, so that the
    /// photos of a second card never pass for survivors of the first.
    pub fn judge(&self, root: &Path) -> Result<()> {
        let mut places = Places::default();
        let mut last = None;
        // A file that is missed was deleted if the nearest folder above it is the same as before. That shows by its mark,
        // or where marks do not last, as on FAT, by a file below it that has survived.
        let mut is_deleted = |tables: &Tables, row: &Row| -> Sql<bool> {
            let path = &row.file.path;
            let parent = path.parent().unwrap_or(root);
            let asked = (parent.to_owned(), row.away, row.place.clone());
            if let Some((_, is_reachable)) = last.as_ref().filter(|(other, _)| *other == asked) {
                return Ok(*is_reachable);
            }
            let folder = place::nearest_present(parent).unwrap_or(root);
            let is_reachable = row.place.still_has(folder, path) || tables.has_survivor(folder, row)?;
            last = Some((asked, is_reachable));
            Ok(is_reachable)
        };
        let changes = |tables: &Tables, row: &Row| {
            let path = &row.file.path;
            let is_on_its_volume = match tables.sighting(row)? {
                Some(true) => return Ok(row.away || row.place != *places.of(path)),
                Some(false) => row.place.shares_volume(places.of(path)),
                // The scan passes over it, but it was once named.
                None if path.is_file() => return Ok(false),
                None => row.place.has_lost(path),
            };
            Ok(row.away == (is_on_its_volume && is_deleted(tables, row)?))
        };
        let places = std::cell::RefCell::new(Places::default());
        let change = |tables: &mut Tables, row: &Row| {
            let (away, place) = match tables.sighting(row)? {
                Some(true) => (false, places.borrow_mut().of(&row.file.path).clone()),
                _ => (!row.away, row.place.clone()),
            };
            let sql =
                "UPDATE files SET away = ?, depth = ?, volume = ?, mark = ?, above = ? WHERE path = ? AND photo = ?";
            let path = paths::to_bytes(&row.file.path);
            tables
                .run(sql, params![away, place.depth, place.volume, place.mark, place.above, path, row.photo])
                .map(drop)
        };
        self.library.change_below(root, changes, change).map(drop)
    }

    /// Makes a record of each file that the scan left pending, and takes it in.
    pub fn read(&self, total: usize, watch: &Watch, report: &mut Indexed) -> Result<()> {
        let mut after = PathBuf::new();
        let mut done = 0;
        let mut intake = Intake::new(self.library, self.edition);
        self.edition.annotator()?.warm_up()?;
        while !watch.is_stopped() {
            let sql =
                "SELECT path, size, modified, sidecars FROM seen WHERE pending AND path > ? ORDER BY path LIMIT ?";
            let read = |row: &rusqlite::Row| {
                Ok(File { path: paths::of_row(row)?, size: row.get(1)?, modified: row.get(2)?, sidecars: row.get(3)? })
            };
            let page =
                self.library.read(|tables| tables.rows(sql, params![paths::to_bytes(&after), PAGE as u32], read))?;
            let Some(last) = page.last() else { break };
            after.clone_from(&last.path);
            parallel::in_order(
                page.iter().take_while(|_| !watch.is_stopped()),
                |file| (file, self.record(file)),
                |(file, record)| {
                    done += 1;
                    watch.progress(Stage::Analysing, done, total);
                    match record {
                        Ok((record, is_in_place)) => {
                            *match (&record.0.analysis, is_in_place) {
                                (Some(_), _) => &mut report.analysed,
                                (None, true) => &mut report.updated,
                                (None, false) => &mut report.recognised,
                            } += 1;
                            report.skipped += record.tell_of_sidecars(watch);
                            intake.push(record)
                        }
                        Err(Error::Photo(error) | Error::Annotate(annotate::Error::Photo(error))) => {
                            report.skipped += 1;
                            self.skip(file, error, watch)
                        }
                        Err(error) => Err(error),
                    }
                },
            )?;
        }
        intake.commit()
    }

    /// Reads a file, and makes no more of it than the library lacks. Also tells whether it had this photo at this path.
    fn record(&self, file: &File) -> Result<(Record, bool)> {
        let bytes = photo::read(&file.path)?;
        let edition = self.edition;
        let id = ContentId::at(&file.path, &bytes);
        let mut is_in_place = false;
        let (lacks, stored) = self.library.read(|tables| {
            let by = "SELECT id FROM photos WHERE content = ?";
            let known = match tables.value(by, [id.as_bytes()])? {
                None if let Some(former) = ContentId::former(&file.path, &bytes) => {
                    tables.value(by, [former.as_bytes()])?
                }
                known => known,
            };
            let Some(photo) = known else { return Ok((MissingParts::everything(edition), None)) };
            is_in_place = tables.files_at(&file.path)?.iter().any(|row| row.photo == photo);
            let lacks = tables.lacks(photo, edition)?;
            Ok((lacks, if lacks.analysis { None } else { tables.analysis(photo, edition.space)? }))
        })?;
        let stored = stored.and_then(|stored| stored.unpack(file.path.clone()));
        let lacks = if stored.is_some() { lacks } else { MissingParts::everything(edition) };
        Ok((Record::make(file.clone(), &bytes, id, stored, lacks, edition)?, is_in_place))
    }

    fn skip(&self, file: &File, error: photo::Error, watch: &Watch) -> Result<()> {
        // A file that merely cannot be read now may still hold the photo that it did.
        let may_pass = matches!(error.fault, Fault::Io(_) | Fault::OutOfMemory | Fault::MissingLibheif);
        watch.skip(&Error::Photo(error));
        let is_replaced = |_: &Tables, row: &Row| Ok(!may_pass && !row.away && !row.is(file));
        self.library.change_below(&file.path, is_replaced, |tables, row| tables.remove_file(row)).map(drop)
    }
}
