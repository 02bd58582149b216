//! Brings the library in line with folders: what is new goes in, and what was deleted goes out.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use rusqlite::params;

use super::indexer::Indexer;
use super::store::{PAGE, Sql, Tables};
use super::{Edition, Error, Library, Result, Watch, missing, paths};

/// How long the analysis of a photo without a file is kept, in case it turns up in another folder.
const GRACE_SECONDS: u32 = 30 * 24 * 3600;

/// What [`Library::index`] did, in files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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
    /// The pictures in formats that are not read.
    pub unread: crate::photo::Unread,
    /// Files and folders of which [`Watch::on_skip`] was told.
    pub skipped: usize,
}

impl Library {
    /// Indexes photos and folders on all cores, and relabels whatever else is outdated. It commits every second, so an
    /// interrupted run resumes.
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
                watch.skip(&Error::Unplugged(input.clone()));
            } else {
                roots.push(root);
            }
        }
        library.write(|tables| {
            let add = |root: &PathBuf| {
                tables.run("INSERT OR IGNORE INTO folders VALUES (?)", [paths::to_bytes(root)]).map(drop)
            };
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
                let seen = tables.value::<bool>("SELECT 1 FROM seen WHERE path = ?", [paths::to_bytes(path)])?;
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

impl Tables<'_> {
    /// A page of the files that are `root` or lie below it, with their volumes, from `after` on.
    fn files_below(&self, root: &Path, after: &Path) -> Sql<Vec<(PathBuf, u32)>> {
        let start = paths::to_bytes(&root.join("")).to_vec();
        let end = [&start[..start.len().saturating_sub(1)], &[MAIN_SEPARATOR as u8 + 1]].concat();
        let sql = "SELECT path, volume FROM files WHERE path = ?1 AND path > ?4
                   UNION ALL SELECT path, volume FROM files WHERE path > max(?2, ?4) AND path < ?3 ORDER BY 1 LIMIT ?5";
        let parameters = params![paths::to_bytes(root), start, end, paths::to_bytes(after), PAGE as u32];
        self.rows(sql, parameters, |row| Ok((paths::of_row(row)?, row.get(1)?)))
    }
}
