//! Takes files in: first a scan that looks only at sizes and times, then the reading of those that are new.
//!
//! The scan's list goes in a temporary table, so memory does not grow with the folder.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rusqlite::params;

use super::store::{Batch, PAGE, Sql, Tables};
use super::summary::Summary;
use super::{Edition, Error, Indexed, Library, PhotoId, Result, Stage, Watch, missing, paths};
use crate::analysis::{self, Quality};
use crate::annotate::{self, Analysed};
use crate::parallel;
use crate::photo::{self, ContentId, Entry, Fault, FoundPhoto};

/// A file as the scan saw it.
struct File {
    path: PathBuf,
    size: i64,
    modified: i64,
}

/// What is to be stored of a file.
enum Outcome {
    Photo {
        content: ContentId,
        /// When it was taken and its packed analysis, unless the library has them.
        fresh: Option<(Option<String>, Vec<u8>)>,
        summary: Result<Summary>,
        volume: u32,
    },
    Unreadable(Error),
}

/// One run over some folders.
pub struct Indexer<'a> {
    /// A connection of its own, with the temporary tables.
    pub library: &'a Library,
    pub edition: &'a Edition,
}

impl From<FoundPhoto> for File {
    fn from(FoundPhoto { path, size, modified, .. }: FoundPhoto) -> Self {
        let since = modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_else(|earlier| earlier.duration());
        Self { path, size: size as i64, modified: since.as_nanos() as i64 }
    }
}

impl Tables<'_> {
    /// The photo in a file, if that is as it was when it was indexed.
    fn unchanged(&self, File { path, size, modified }: &File) -> Sql<Option<PhotoId>> {
        let sql = "SELECT photo FROM files WHERE path = ? AND size = ? AND modified = ?";
        self.value(sql, params![paths::to_bytes(path), size, modified])
    }
}

impl Library {
    /// [`Library::analysed`] for one of a photo's paths. It is an error if another content has taken that path since,
    /// so that nothing is said of the wrong picture.
    pub(super) fn analysed_at(&self, photo: PhotoId, path: &Path, edition: &Edition) -> Result<Analysed> {
        let analysed = Analysed { path: path.to_owned(), ..self.analysed(photo, edition)? };
        if let Some(file) = photo::find(&[path.to_owned()]).photos.pop().map(File::from)
            && self.read(|tables| tables.unchanged(&file))? != Some(photo)
            && ContentId::of(&photo::read(path)?) != analysed.id
        {
            return Err(Error::Edited(path.to_owned()));
        }
        Ok(analysed)
    }
}

impl Indexer<'_> {
    /// Lists every file in `seen`, and returns how many of them need reading.
    pub fn scan(&self, roots: &[PathBuf], watch: &Watch, report: &mut Indexed) -> Result<usize> {
        let table = "CREATE TEMP TABLE seen (path BLOB PRIMARY KEY, size, modified, pending) WITHOUT ROWID";
        self.library.read(|tables| tables.run(table, []))?;
        let (mut entries, mut pending) = (photo::walk(roots, &photo::Exclusions::default()).peekable(), 0);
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
                for file @ File { path, size, modified } in &files {
                    let is_done = match tables.unchanged(file)? {
                        Some(photo) => self.is_analysed(tables, photo)?,
                        None => false,
                    };
                    let row = params![paths::to_bytes(path), size, modified, !is_done];
                    let first_sight = tables.run("INSERT OR IGNORE INTO seen VALUES (?, ?, ?, ?)", row)?;
                    *if is_done { &mut report.unchanged } else { &mut pending } += first_sight;
                }
                Ok(())
            })?;
            watch.progress(Stage::Scanning, report.unchanged + pending, 0);
        }
        Ok(pending)
    }

    fn is_best(&self) -> bool {
        self.edition.setup.quality == Quality::Best
    }

    /// Whether a photo has an analysis of the wanted kind, at the wanted quality or a better one.
    fn is_analysed(&self, tables: &Tables, photo: PhotoId) -> Sql<bool> {
        let sql = "SELECT 1 FROM analyses WHERE photo = ? AND classic = ? AND version = ? AND best >= ?";
        let found =
            tables.value(sql, params![photo, self.edition.space.is_none(), analysis::VERSION, self.is_best()])?;
        Ok(found == Some(true))
    }

    /// Notes whether the library is classic, for later searches.
    pub fn remember_kind(&self, tables: &Tables) -> Sql<()> {
        tables.run("UPDATE settings SET classic = ?1 WHERE classic <> ?1", [self.edition.setup.classic]).map(drop)
    }

    /// Reads, labels and stores the files that the scan left pending.
    pub fn analyse(&self, total: usize, watch: &Watch, report: &mut Indexed) -> Result<()> {
        self.edition.annotator()?.warm_up()?;
        let (mut after, mut done, mut batch) = (PathBuf::new(), 0, Batch::new());
        let put = |tables: &mut Tables, (file, outcome)| self.put(tables, &file, outcome);
        while !watch.is_stopped() {
            let sql = "SELECT path, size, modified FROM seen WHERE pending AND path > ? ORDER BY path LIMIT ?";
            let read =
                |row: &rusqlite::Row| Ok(File { path: paths::of_row(row)?, size: row.get(1)?, modified: row.get(2)? });
            let page =
                self.library.read(|tables| tables.rows(sql, params![paths::to_bytes(&after), PAGE as u32], read))?;
            let Some(last) = page.last() else { break };
            after.clone_from(&last.path);
            let files = page.into_iter().take_while(|_| !watch.is_stopped());
            parallel::in_order(
                files,
                |file| self.examine(&file).map(|outcome| (file, outcome)),
                |examined| {
                    let (file, outcome) = examined?;
                    match &outcome {
                        Outcome::Photo { fresh: Some(_), .. } => report.analysed += 1,
                        Outcome::Photo { fresh: None, .. } => report.recognised += 1,
                        Outcome::Unreadable(error) => {
                            report.skipped += 1;
                            watch.skip(error);
                        }
                    }
                    done += 1;
                    watch.progress(Stage::Analysing, done, total);
                    if batch.push((file, outcome)) { batch.commit(self.library, put) } else { Ok(()) }
                },
            )?;
        }
        batch.commit(self.library, put)
    }

    /// Reads a file and labels it, from the stored analysis if its content is known.
    fn examine(&self, file: &File) -> Result<Outcome> {
        let bytes = match photo::read(&file.path) {
            Ok(bytes) => bytes,
            Err(error) => return Ok(Outcome::Unreadable(error.into())),
        };
        let content = ContentId::of(&bytes);
        let stored = self.library.read(|tables| match tables.photo(content)? {
            Some(photo) if self.is_analysed(tables, photo)? => tables.analysis(photo, self.edition.space),
            _ => Ok(None),
        })?;
        let (analysed, fresh) = match stored.and_then(|stored| stored.unpack(file.path.clone())) {
            Some(analysed) => (analysed, None),
            None => match self.edition.annotator()?.analyse_known(&file.path, content, &bytes) {
                Ok(analysed) => {
                    let fresh = (analysed.taken.clone(), analysed.analysis.to_bytes());
                    (analysed, Some(fresh))
                }
                Err(annotate::Error::Photo(error)) => return Ok(Outcome::Unreadable(error.into())),
                Err(error) => return Err(error.into()),
            },
        };
        let volume = file.path.parent().map_or(0, missing::volume);
        Ok(Outcome::Photo { content, fresh, summary: Summary::of(&analysed, self.edition), volume })
    }

    fn put(&self, tables: &mut Tables, file: &File, outcome: Outcome) -> Sql<()> {
        let Outcome::Photo { content, fresh, summary, volume } = outcome else {
            // A file that merely cannot be read now may still hold the photo that it did.
            let may_pass = matches!(
                outcome,
                Outcome::Unreadable(Error::Photo(photo::Error {
                    fault: Fault::Io(_) | Fault::OutOfMemory | Fault::MissingLibheif,
                    ..
                }))
            );
            return if may_pass { Ok(()) } else { tables.remove_file(&file.path) };
        };
        self.remember_kind(tables)?;
        tables.remove_file(&file.path)?;
        let sql = "INSERT INTO photos (content) VALUES (?) ON CONFLICT DO UPDATE SET lost = NULL RETURNING id";
        let photo: PhotoId = tables.value(sql, [content.as_bytes()])?.ok_or(rusqlite::Error::QueryReturnedNoRows)?;
        // A few are enough to notice a move, and a file may have thousands of copies.
        let copies: Vec<(PathBuf, u32)> =
            tables.rows("SELECT path, volume FROM files WHERE photo = ? LIMIT 16", [photo], |row| {
                Ok((paths::of_row(row)?, row.get(1)?))
            })?;
        let row = params![paths::to_bytes(&file.path), photo, file.size, file.modified, volume];
        tables.run("INSERT INTO files VALUES (?, ?, ?, ?, ?)", row)?;
        // It may have moved here from a folder that will never be indexed again.
        for (path, _) in copies.iter().filter(|(path, volume)| missing::is_deleted(path, *volume)) {
            tables.remove_file(path)?;
        }
        if let Some((taken, bytes)) = fresh {
            tables.run("UPDATE photos SET taken = ? WHERE id = ?", params![taken, photo])?;
            tables.remove_analysis(photo, self.edition.space)?;
            let row = params![photo, self.edition.space.is_none(), analysis::VERSION, self.is_best(), bytes];
            tables.run("INSERT INTO analyses VALUES (?, ?, ?, ?, ?)", row)?;
        }
        // One that could not be labelled stays outdated, and relabelling tells why.
        tables.put_labels(photo, summary.as_ref().ok().map(|summary| (self.edition.stamp.as_str(), summary)))
    }
}
