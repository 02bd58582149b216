//! Labels stored analyses again, with no pixels and no network.

use rusqlite::params;

use crate::analysis::{self, Analysis};
use crate::annotate::{self, Analysed};
use crate::library::storage::files::TimeAndPlace;
use crate::library::storage::store::{Batch, Sql, Tables, space_name};
use crate::library::storage::summary::Summary;
use crate::library::{Edition, Error, Library, PhotoId, Result, Stage, Watch};
use crate::parallel;
use crate::photo::ContentId;
use crate::vit::Space;
use crate::words::Description;

/// Two ranges, for an index cannot serve `<>`.
const OUTDATED: &str = "(stamp < ?1 OR stamp > ?1)";
const ANALYSED: &str = "EXISTS (SELECT 1 FROM analyses JOIN spaces ON spaces.id = space
                        WHERE photo = labels.photo AND name = ?2 AND version >= ?3)";

/// What [`Library::relabel`] did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Relabelled {
    /// The photos that were labelled again.
    pub photos: usize,
    /// Those whose labels would contradict the ontology.
    pub skipped: usize,
    /// Those that keep older labels, for they have no analysis that the edition can label.
    pub unanalysed: usize,
}

impl Library {
    /// How many photos were not labelled by this edition.
    pub fn outdated(&self, edition: &Edition) -> Result<usize> {
        self.read(|tables| tables.outdated(&edition.stamp))
    }

    /// Brings every outdated photo up to `edition`, on all cores.
    pub fn relabel(&self, edition: &Edition, watch: &Watch) -> Result<Relabelled> {
        self.relabel_naming(edition, watch).map(|(report, _)| report)
    }

    /// [`Library::relabel`], which also gives the skipped photos, in order.
    pub(crate) fn relabel_naming(&self, edition: &Edition, watch: &Watch) -> Result<(Relabelled, Vec<PhotoId>)> {
        let sql = format!("SELECT photo, {ANALYSED} FROM labels WHERE {OUTDATED}");
        let parameters = params![edition.stamp, space_name(edition.space), analysis::OLDEST_READ];
        let outdated: Vec<(PhotoId, bool)> = self.read(|tables| tables.rows(&sql, parameters, |row| row.try_into()))?;
        let mut photos: Vec<PhotoId> = outdated.iter().filter(|row| row.1).map(|row| row.0).collect();
        photos.sort_unstable();
        let mut report = Relabelled { unanalysed: outdated.len() - photos.len(), ..Relabelled::default() };
        let mut batch = Batch::new();
        let mut skipped = Vec::new();
        let mut done = 0;
        if photos.is_empty() {
            return Ok((report, skipped));
        }
        edition.annotator()?;
        let put = |tables: &mut Tables, (photo, labels)| tables.put_labels(photo, Some(&labels));
        let label = |photo| self.labelled_again(photo, edition).map(|summary| summary.labels(edition));
        parallel::in_order(
            photos.iter().take_while(|_| !watch.is_stopped()),
            |&photo| (photo, label(photo)),
            |(photo, labels)| {
                done += 1;
                watch.progress(Stage::Relabelling, done, photos.len());
                match labels {
                    Ok(labels) => {
                        report.photos += 1;
                        if batch.push((photo, labels)) {
                            batch.commit(self, put)?;
                        }
                    }
                    // Another process removed it.
                    Err(Error::NoSuchPhoto(_)) => {}
                    // It is damaged. Without it, indexing makes a new one.
                    Err(Error::Unanalysed { .. }) => {
                        report.unanalysed += 1;
                        self.write(|tables| tables.remove_analysis(photo, &space_name(edition.space)))?;
                    }
                    Err(error @ Error::Annotate(annotate::Error::Inconsistent { .. })) => {
                        skipped.push(photo);
                        watch.skip(&error);
                    }
                    Err(error) => return Err(error),
                }
                Ok(())
            },
        )?;
        batch.commit(self, put)?;
        Ok((Relabelled { skipped: skipped.len(), ..report }, skipped))
    }

    /// Where only scenes have changed, the regions stay. Where a lesson does not reach the photo, all stays.
    fn labelled_again(&self, photo: PhotoId, edition: &Edition) -> Result<Summary> {
        let annotator = edition.annotator()?;
        let knowledge = annotator.knowledge();
        let has_phrases = !knowledge.phrases.is_empty() && edition.space.is_some();
        let (stamp, summary, description) = self.read(|tables| {
            let stamp: String = tables.value("SELECT stamp FROM labels WHERE photo = ?", [photo])?.unwrap_or_default();
            let description = (has_phrases && edition.shares_regions(&stamp)).then(|| tables.description(photo));
            Ok((stamp, tables.summary(photo)?, description.transpose()?.flatten()))
        })?;
        if edition.shares_regions(&stamp) {
            let kept =
                summary.map(|summary| summary.with_new_scenes(description.as_ref(), edition)).transpose()?.flatten();
            return kept.map_or_else(|| Summary::of(&self.analysed(photo, edition)?, edition), Ok);
        }
        let analysed = self.analysed(photo, edition)?;
        let stays = |old: &Summary| {
            edition.shares_scenes(&stamp)
                && !old.is_corrected
                && !annotator.is_corrected(&analysed)
                && old.input_hash == knowledge.input_hash(&knowledge.graded_facts(&analysed.analysis, &[]))
        };
        summary.filter(stays).map_or_else(|| Summary::of(&analysed, edition), Ok)
    }

    /// A photo's stored analysis, with its first path, for [`Annotator::reason`](crate::annotate::Annotator::reason).
    pub fn analysed(&self, photo: PhotoId, edition: &Edition) -> Result<Analysed> {
        let (paths, stored) = self.read(|tables| Ok((tables.paths(photo)?, tables.analysis(photo, edition.space)?)))?;
        let path = paths.into_iter().next().ok_or(Error::NoSuchPhoto(photo))?;
        let analysed = stored.and_then(|stored| stored.unpack(path.clone()));
        analysed.ok_or(Error::Unanalysed { path, classic: edition.space.is_none() })
    }
}

/// An analysis as it is stored. It is unpacked outside the transaction, so that threads do not wait for each other.
pub(crate) struct Packed {
    content: ContentId,
    aliases: Vec<ContentId>,
    taken: Option<String>,
    latitude: Option<f64>,
    bytes: Vec<u8>,
    space: Option<Space>,
    description: Option<Description>,
}

impl Packed {
    /// `None` if it is damaged.
    pub fn unpack(self, path: std::path::PathBuf) -> Option<Analysed> {
        let Self { content: id, aliases, taken, latitude, bytes, space, description } = self;
        let analysis = Analysis::from_bytes(&bytes, space)?;
        let description = description.filter(|description| description.zone_of().len() == analysis.segments.len());
        Some(Analysed { path, id, aliases, taken, latitude, analysis, description, pixels: None, content: None })
    }
}

impl Tables<'_> {
    pub(crate) fn outdated(&self, stamp: &str) -> Sql<usize> {
        let count: Option<u32> = self.value(&format!("SELECT count(*) FROM labels WHERE {OUTDATED}"), [stamp])?;
        Ok(count.unwrap_or(0) as usize)
    }

    pub(crate) fn analysis(&self, photo: PhotoId, space: Option<Space>) -> Sql<Option<Packed>> {
        let sql = "SELECT content, bytes FROM analyses JOIN photos ON photos.id = photo
                   JOIN spaces ON spaces.id = space WHERE photo = ? AND name = ? AND version >= ?";
        let id = |row: &rusqlite::Row| row.get(0).map(ContentId::from_bytes);
        let aliases = self.rows("SELECT alias FROM aliases WHERE photo = ?", [photo], id)?;
        let TimeAndPlace { taken, latitude } = self.time_and_place(photo)?;
        let description = if space.is_some() { self.description(photo)? } else { None };
        self.row(sql, params![photo, space_name(space), analysis::OLDEST_READ], |row| {
            Ok(Packed { content: id(row)?, aliases, taken, latitude, bytes: row.get(1)?, space, description })
        })
    }
}
