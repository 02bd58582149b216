//! Brings the library in line with folders: first a scan that only looks at sizes and times, then the new files.
//!
//! The scan's lists go in temporary tables, so memory does not grow with the folder.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::time::SystemTime;

use rusqlite::params;

use super::store::{self, Batch, PAGE, Sql, Tables};
use super::summary::Summary;
use super::{Edition, Error, Library, PhotoId, Result, Stage, Watch, missing};
use crate::analysis::{self, Quality};
use crate::photo::{self, ContentId, Entry, Fault, FoundPhoto};
use crate::{annotate, parallel};

/// How long the analysis of a photo without a file is kept, in case it turns up in another folder.
const GRACE_SECONDS: u32 = 30 * 24 * 3600;

/// What [`Library::index`] did, in files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Indexed {
    /// New or changed, and analysed.
    pub analysed: usize,
    /// Moved, copied or touched: their content was known.
    pub recognised: usize,
    /// As they were.
    pub unchanged: usize,
    /// No longer there.
    pub removed: usize,
    /// Photos that were labelled again, for the knowledge base had changed.
    pub relabelled: usize,
    /// Camera RAW files, which are passed over.
    pub raw: usize,
    /// Files and folders of which [`Watch::on_skip`] was told.
    pub skipped: usize,
}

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

struct Indexer<'a> {
    /// A connection of its own, with the temporary tables.
    library: &'a Library,
    edition: &'a Edition,
}

impl Library {
    /// Indexes photos and folders on all cores, and relabels whatever else is outdated. It commits every second, so an
    /// interrupted run resumes. Call it from outside the thread pool.
    pub fn index(&self, inputs: &[PathBuf], edition: &Edition, watch: &Watch) -> Result<Indexed> {
        let (library, mut report) = (&Self::open(self.path())?, Indexed::default());
        let indexer = Indexer { library, edition };
        let mut roots = Vec::new();
        for input in inputs {
            let root = root(input);
            if missing::looks_unplugged(&root)
                && !library.read(|tables| tables.files_below(&root, Path::new("")))?.is_empty()
            {
                report.skipped += 1;
                (watch.on_skip)(&Error::Unplugged(input.clone()));
            } else {
                roots.push(root);
            }
        }
        library.write(|tables| {
            let add =
                |root: &PathBuf| tables.run("INSERT OR IGNORE INTO folders VALUES (?)", [store::bytes(root)]).map(drop);
            roots.iter().filter(|root| root.is_dir()).try_for_each(add)
        })?;
        let pending = indexer.scan(&roots, watch, &mut report)?;
        if pending > 0 && !watch.is_stopped() {
            indexer.analyse(pending, watch, &mut report)?;
        }
        if watch.is_stopped() {
            return Ok(report);
        }
        for root in &roots {
            report.removed += library.remove_below(root, |tables, path, volume| {
                let seen = tables.value::<bool>("SELECT 1 FROM seen WHERE path = ?", [store::bytes(path)])?;
                Ok(seen.is_none() && missing::is_deleted(path, volume))
            })?;
        }
        library.purge(GRACE_SECONDS)?;
        if report.analysed + report.recognised + report.unchanged > 0 {
            library.write(|tables| indexer.remember_kind(tables))?;
            let relabelled = library.relabel(edition, watch)?;
            report.relabelled = relabelled.photos;
            report.skipped += relabelled.skipped;
        }
        Ok(report)
    }

    /// Forgets the files below `inputs` that are not there, whatever the reason, and all that is stored of photos
    /// without a file. Returns the number of files.
    pub fn prune(&self, inputs: &[PathBuf]) -> Result<usize> {
        let gone = |input| self.remove_below(&root(input), |_, path, _| Ok(!path.is_file()));
        let removed = inputs.iter().map(PathBuf::as_path).map(gone).sum();
        self.purge(0).and(removed)
    }

    fn remove_below(&self, root: &Path, is_gone: impl Fn(&Tables, &Path, u32) -> Sql<bool>) -> Result<usize> {
        let (mut after, mut removed) = (PathBuf::new(), 0);
        loop {
            let mut gone = Vec::new();
            let last = self.read(|tables| {
                let mut page = tables.files_below(root, &after)?;
                for (path, volume) in &page {
                    gone.extend(is_gone(tables, path, *volume)?.then(|| path.clone()));
                }
                Ok(page.pop())
            })?;
            if !gone.is_empty() {
                self.write(|tables| gone.iter().try_for_each(|path| tables.remove_file(path)))?;
            }
            removed += gone.len();
            let Some((last, _)) = last else { return Ok(removed) };
            after = last;
        }
    }

    fn purge(&self, seconds: u32) -> Result<()> {
        const LOST: &str = "FROM photos WHERE lost <= unixepoch() - ?";
        self.write(|tables| {
            tables.run(&format!("DELETE FROM analyses WHERE photo IN (SELECT id {LOST})"), [seconds])?;
            tables.run(&format!("DELETE {LOST}"), [seconds]).map(drop)
        })
    }
}

/// The one spelling of an input's path. Of a path that is missing, the part that exists is resolved.
fn root(input: &Path) -> PathBuf {
    let absolute = std::path::absolute(input).unwrap_or_else(|_| input.to_owned());
    let resolve = |ancestor: &Path| {
        Some(
            ancestor
                .canonicalize()
                .ok()?
                .components()
                .chain(absolute.strip_prefix(ancestor).ok()?.components())
                .collect(),
        )
    };
    absolute.ancestors().find_map(resolve).unwrap_or_else(|| absolute.clone())
}

impl From<FoundPhoto> for File {
    fn from(FoundPhoto { path, size, modified, .. }: FoundPhoto) -> Self {
        let since = modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_else(|earlier| earlier.duration());
        Self { path, size: size as i64, modified: since.as_nanos() as i64 }
    }
}

impl Tables<'_> {
    /// A page of the files that are `root` or lie below it, with their volumes, from `after` on.
    fn files_below(&self, root: &Path, after: &Path) -> Sql<Vec<(PathBuf, u32)>> {
        let start = store::bytes(&root.join("")).to_vec();
        let end = [&start[..start.len().saturating_sub(1)], &[MAIN_SEPARATOR as u8 + 1]].concat();
        let sql = "SELECT path, volume FROM files WHERE path = ?1 AND path > ?4
                   UNION ALL SELECT path, volume FROM files WHERE path > max(?2, ?4) AND path < ?3 ORDER BY 1 LIMIT ?5";
        let parameters = params![store::bytes(root), start, end, store::bytes(after), PAGE as u32];
        self.rows(sql, parameters, |row| Ok((store::path(row, 0)?, row.get(1)?)))
    }
}

impl Indexer<'_> {
    /// Lists every file in `seen`, and returns how many of them need reading.
    fn scan(&self, roots: &[PathBuf], watch: &Watch, report: &mut Indexed) -> Result<usize> {
        let table = "CREATE TEMP TABLE seen (path BLOB PRIMARY KEY, size, modified, pending) WITHOUT ROWID";
        self.library.read(|tables| tables.run(table, []))?;
        let (mut entries, mut pending) = (photo::walk(roots).peekable(), 0);
        while entries.peek().is_some() && !watch.is_stopped() {
            let mut files: Vec<File> = Vec::new();
            for entry in entries.by_ref().take(PAGE) {
                match entry {
                    Entry::Photo(found) => files.push(found.into()),
                    Entry::Raw(_) => report.raw += 1,
                    Entry::Error(error) => {
                        report.skipped += 1;
                        (watch.on_skip)(&error.into());
                    }
                }
            }
            self.library.read(|tables| {
                for File { path, size, modified } in &files {
                    let known = "SELECT photo FROM files WHERE path = ? AND size = ? AND modified = ?";
                    let is_done = match tables.value(known, params![store::bytes(path), size, modified])? {
                        Some(photo) => self.is_analysed(tables, photo)?,
                        None => false,
                    };
                    let row = params![store::bytes(path), size, modified, !is_done];
                    let first_sight = tables.run("INSERT OR IGNORE INTO seen VALUES (?, ?, ?, ?)", row)?;
                    *if is_done { &mut report.unchanged } else { &mut pending } += first_sight;
                }
                Ok(())
            })?;
            (watch.on_progress)(Stage::Scanning, report.unchanged + pending, 0);
        }
        Ok(pending)
    }

    fn is_best(&self) -> bool {
        self.edition.setup.quality == Quality::Best
    }

    /// Whether a photo has an analysis of the wanted kind, at the wanted quality or a better one.
    fn is_analysed(&self, tables: &Tables, photo: PhotoId) -> Sql<bool> {
        let sql = "SELECT 1 FROM analyses WHERE photo = ? AND classic = ? AND version = ? AND best >= ?";
        let found = tables.value(sql, params![photo, self.edition.classic, analysis::VERSION, self.is_best()])?;
        Ok(found == Some(true))
    }

    fn remember_kind(&self, tables: &Tables) -> Sql<()> {
        tables.run("UPDATE settings SET classic = ?1 WHERE classic <> ?1", [self.edition.setup.classic]).map(drop)
    }

    fn analyse(&self, total: usize, watch: &Watch, report: &mut Indexed) -> Result<()> {
        self.edition.annotator()?.warm_up()?;
        let (mut after, mut done, mut batch) = (PathBuf::new(), 0, Batch::new());
        let put = |tables: &mut Tables, (file, outcome)| self.put(tables, &file, outcome);
        while !watch.is_stopped() {
            let sql = "SELECT path, size, modified FROM seen WHERE pending AND path > ? ORDER BY path LIMIT ?";
            let read =
                |row: &rusqlite::Row| Ok(File { path: store::path(row, 0)?, size: row.get(1)?, modified: row.get(2)? });
            let page =
                self.library.read(|tables| tables.rows(sql, params![store::bytes(&after), PAGE as u32], read))?;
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
                            (watch.on_skip)(error);
                        }
                    }
                    done += 1;
                    (watch.on_progress)(Stage::Analysing, done, total);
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
            Some(photo) if self.is_analysed(tables, photo)? => tables.analysis(photo, self.edition.classic),
            _ => Ok(None),
        })?;
        let (analysed, fresh) = match stored.and_then(|stored| stored.unpack(file.path.clone())) {
            Some(analysed) => (analysed, None),
            None => match self.edition.annotator()?.analyse_bytes(&file.path, content, &bytes) {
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
        let copies: Vec<(PathBuf, u32)> =
            tables.rows("SELECT path, volume FROM files WHERE photo = ? LIMIT 16", [photo], |row| {
                Ok((store::path(row, 0)?, row.get(1)?))
            })?;
        let row = params![store::bytes(&file.path), photo, file.size, file.modified, volume];
        tables.run("INSERT INTO files VALUES (?, ?, ?, ?, ?)", row)?;
        // It may have moved here from a folder that will never be indexed again.
        for (path, _) in copies.iter().filter(|(path, volume)| missing::is_deleted(path, *volume)) {
            tables.remove_file(path)?;
        }
        if let Some((taken, bytes)) = fresh {
            tables.run("UPDATE photos SET taken = ? WHERE id = ?", params![taken, photo])?;
            tables.remove_analysis(photo, self.edition.classic)?;
            let row = params![photo, self.edition.classic, analysis::VERSION, self.is_best(), bytes];
            tables.run("INSERT INTO analyses VALUES (?, ?, ?, ?, ?)", row)?;
        }
        // One that could not be labelled stays outdated, and relabelling tells why.
        tables.put_labels(photo, summary.as_ref().ok().map(|summary| (self.edition.stamp.as_str(), summary)))
    }
}
