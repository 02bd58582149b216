//! Labels stored analyses again, with no pixels and no network.

use rusqlite::params;

use super::store::{Batch, Sql, Tables};
use super::summary::Summary;
use super::{Edition, Error, Library, PhotoId, Result, Stage, Watch};
use crate::analysis::{self, Analysis};
use crate::annotate::{self, Analysed};
use crate::parallel;
use crate::photo::ContentId;
use crate::vit::Space;

/// Two ranges, for an index cannot serve `<>`.
const OUTDATED: &str = "(stamp < ?1 OR stamp > ?1)";
const ANALYSED: &str = "EXISTS (SELECT 1 FROM analyses WHERE photo = labels.photo AND classic = ?2 AND version = ?3)";

/// What [`Library::relabel`] did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Relabelled {
    /// The photos that were labelled again.
    pub photos: usize,
    /// Those that could not be, and stay outdated.
    pub skipped: usize,
}

impl Library {
    /// How many photos were not labelled by this edition.
    pub fn outdated(&self, edition: &Edition) -> Result<usize> {
        self.read(|tables| tables.outdated(&edition.stamp))
    }

    /// Brings every outdated photo up to `edition`, on all cores.
    pub fn relabel(&self, edition: &Edition, watch: &Watch) -> Result<Relabelled> {
        let mut report = self.relabel_analysed(edition, watch)?;
        let sql = format!("SELECT count(*), min(photo) FROM labels WHERE {OUTDATED} AND NOT {ANALYSED}");
        let parameters = params![edition.stamp, edition.space.is_none(), analysis::VERSION];
        let unanalysed: Option<(u32, Option<PhotoId>)> =
            self.read(|tables| tables.row(&sql, parameters, |row| row.try_into()))?;
        if let Some((count, Some(first))) = unanalysed {
            report.skipped += count as usize;
            watch.skip(&self.unanalysed(count as usize, first, edition)?);
        }
        Ok(report)
    }

    /// Relabels the outdated photos that have an analysis of the edition's kind.
    fn relabel_analysed(&self, edition: &Edition, watch: &Watch) -> Result<Relabelled> {
        let sql = format!("SELECT photo FROM labels WHERE {OUTDATED} AND {ANALYSED}");
        let parameters = params![edition.stamp, edition.space.is_none(), analysis::VERSION];
        let mut photos: Vec<PhotoId> = self.read(|tables| tables.rows(&sql, parameters, |row| row.get(0)))?;
        photos.sort_unstable();
        let (mut report, mut batch) = (Relabelled::default(), Batch::new());
        if photos.is_empty() {
            return Ok(report);
        }
        edition.annotator()?;
        let put =
            |tables: &mut Tables, (photo, summary)| tables.put_labels(photo, Some((edition.stamp.as_str(), &summary)));
        let mut done = 0;
        parallel::in_order(
            photos.iter().take_while(|_| !watch.is_stopped()),
            |&photo| (photo, self.analysed(photo, edition).and_then(|stored| Summary::of(&stored, edition))),
            |(photo, summary)| {
                done += 1;
                watch.progress(Stage::Relabelling, done, photos.len());
                match summary {
                    Ok(summary) => {
                        report.photos += 1;
                        if batch.push((photo, summary)) {
                            batch.commit(self, put)?;
                        }
                    }
                    // Another process removed it.
                    Err(Error::NoSuchPhoto(_)) => {}
                    Err(error @ (Error::Annotate(annotate::Error::Inconsistent { .. }) | Error::Unanalysed { .. })) => {
                        if let Error::Unanalysed { .. } = error {
                            // It is damaged. Without it, indexing makes a new one.
                            self.write(|tables| tables.remove_analysis(photo, edition.space))?;
                        } else {
                            report.skipped += 1;
                            watch.skip(&error);
                        }
                    }
                    Err(error) => return Err(error),
                }
                Ok(())
            },
        )?;
        batch.commit(self, put).map(|()| report)
    }

    /// A photo's stored analysis, with its first path, for [`Annotator::reason`](crate::annotate::Annotator::reason).
    pub fn analysed(&self, photo: PhotoId, edition: &Edition) -> Result<Analysed> {
        let (paths, stored) = self.read(|tables| Ok((tables.paths(photo)?, tables.analysis(photo, edition.space)?)))?;
        let path = paths.into_iter().next().ok_or(Error::NoSuchPhoto(photo))?;
        match stored.and_then(|stored| stored.unpack(path)) {
            Some(analysed) => Ok(analysed),
            None => Err(self.unanalysed(1, photo, edition)?),
        }
    }

    fn unanalysed(&self, count: usize, first: PhotoId, edition: &Edition) -> Result<Error> {
        let example = self.paths(first)?.into_iter().next().unwrap_or_default();
        Ok(Error::Unanalysed { count, example, classic: edition.space.is_none() })
    }
}

/// An analysis as it is stored. It is unpacked outside the transaction, so that threads do not wait for each other.
pub(super) struct Packed {
    content: ContentId,
    taken: Option<String>,
    bytes: Vec<u8>,
    space: Option<Space>,
}

impl Packed {
    /// `None` if it is damaged.
    pub fn unpack(self, path: std::path::PathBuf) -> Option<Analysed> {
        Some(Analysed {
            path,
            id: self.content,
            aliases: Vec::new(),
            taken: self.taken,
            analysis: Analysis::from_bytes(&self.bytes, self.space)?,
        })
    }
}

impl Tables<'_> {
    pub(super) fn outdated(&self, stamp: &str) -> Sql<usize> {
        let count: Option<u32> = self.value(&format!("SELECT count(*) FROM labels WHERE {OUTDATED}"), [stamp])?;
        Ok(count.unwrap_or(0) as usize)
    }

    pub(super) fn analysis(&self, photo: PhotoId, space: Option<Space>) -> Sql<Option<Packed>> {
        let sql = "SELECT content, taken, bytes FROM analyses JOIN photos ON id = photo
                   WHERE photo = ? AND classic = ? AND version = ?";
        self.row(sql, params![photo, space.is_none(), analysis::VERSION], |row| {
            Ok(Packed { content: ContentId::from_bytes(row.get(0)?), taken: row.get(1)?, bytes: row.get(2)?, space })
        })
    }

    pub(super) fn remove_analysis(&self, photo: PhotoId, space: Option<Space>) -> Sql<()> {
        self.run("DELETE FROM analyses WHERE photo = ? AND classic = ?", params![photo, space.is_none()]).map(drop)
    }
}
