//! Brings the library in line with folders: what is new goes in, and what was deleted goes out.

use std::path::{Path, PathBuf};

use super::indexer::Indexer;
use super::report::Indexed;
use crate::library::storage::files::{self, Row};
use crate::library::storage::store::{PAGE, Tables};
use crate::library::storage::{paths, place};
use crate::library::{Edition, Error, Library, Result, Watch};

/// How long the analysis of a photo without a file is kept, in case it turns up in another folder.
const GRACE_SECONDS: u32 = 30 * 24 * 3600;

impl Library {
    /// Indexes photos and folders on all cores, and relabels whatever else is outdated. It commits every second, so an
    /// interrupted run resumes.
    pub fn index(&self, inputs: &[PathBuf], edition: &Edition, watch: &Watch) -> Result<Indexed> {
        let library = &Self::open(self.path())?;
        let mut report = Indexed::default();
        let edition = &edition.as_far_as_possible()?;
        // The roots that have something to scan, and those that have nothing left.
        let mut roots = Vec::new();
        let mut bare = Vec::new();
        for input in inputs {
            let root = paths::resolved(input);
            let known = library.read(|tables| tables.files_below(&root, None))?;
            if known.is_empty() || !place::is_bare(&root) {
                roots.push(root);
                continue;
            }
            if !known.iter().any(Row::is_deleted) {
                report.skipped += 1;
                watch.skip(&Error::Unplugged(input.clone()));
            }
            bare.push(root);
        }
        library.follow_renamed(&roots)?;
        library
            .write(|tables| roots.iter().filter(|root| root.is_dir()).try_for_each(|root| tables.admit_folder(root)))?;
        let indexer = Indexer { library, edition, exclusions: library.exclusions()? };
        let pending = indexer.scan(&roots, watch, &mut report)?;
        if watch.is_stopped() {
            return Ok(report);
        }
        roots.append(&mut bare);
        for root in outermost(&roots) {
            indexer.judge(root)?;
        }
        if pending > 0 {
            indexer.read(pending, watch, &mut report)?;
        }
        if watch.is_stopped() {
            return Ok(report);
        }
        for root in outermost(&roots) {
            let is_deleted = |tables: &Tables, row: &Row| {
                let is_lost = !row.away && tables.sighting(row)?.is_none() && row.place.has_lost(&row.file.path);
                Ok(is_lost || indexer.exclusions.covers(&row.file.path))
            };
            report.removed += library.change_below(root, is_deleted, |tables, row| tables.remove_file(row))?;
            let sql = "SELECT count(*) FROM files WHERE path > ? AND path < ? AND away";
            report.offline +=
                library.read(|tables| tables.value::<u32>(sql, files::bounds(root)))?.unwrap_or(0) as usize;
        }
        library.purge_lost()?;
        if report.analysed + report.recognised + report.updated + report.unchanged > 0 {
            library.write(|tables| tables.remember_kind(edition))?;
            let relabelled = library.relabel(edition, watch)?;
            report.relabelled = relabelled.photos;
            report.outdated = relabelled.unanalysed;
            report.skipped += relabelled.skipped;
        }
        Ok(report)
    }

    /// Forgets the files below `inputs` that are not there, whatever the reason, and all that is stored of photos
    /// without a file. Returns the number of files.
    pub fn prune(&self, inputs: &[PathBuf]) -> Result<usize> {
        let mut removed = 0;
        for root in inputs.iter().map(|input| paths::resolved(input)) {
            removed +=
                self.change_below(&root, |_, row| Ok(row.is_offline()), |tables, row| tables.remove_file(row))?;
        }
        self.purge(0).map(|()| removed)
    }

    /// Forgets the photos that have had no file for a while.
    pub(crate) fn purge_lost(&self) -> Result<()> {
        self.purge(GRACE_SECONDS)
    }

    fn purge(&self, seconds: u32) -> Result<()> {
        let sql = "SELECT id FROM photos WHERE lost <= unixepoch() - ? LIMIT ?";
        let purge_page = |tables: &mut Tables| {
            let lost = tables.rows(sql, [seconds, PAGE as u32], |row| row.get(0))?;
            lost.iter().try_for_each(|&photo| tables.remove_photo(photo)).map(|()| lost.len())
        };
        while self.write(purge_page)? == PAGE {}
        Ok(())
    }
}

/// The roots that lie within no other, each once.
fn outermost(roots: &[PathBuf]) -> Vec<&Path> {
    let mut roots: Vec<&Path> = roots.iter().map(PathBuf::as_path).collect();
    roots.sort_unstable();
    roots.dedup_by(|inner, outer| inner.starts_with(outer));
    roots
}
