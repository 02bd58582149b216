//! Looking photos up, counting them, and finding the doubtful ones.

use std::collections::HashMap;
use std::path::Path;

use rusqlite::params;

use crate::annotate::RegionReport;
use crate::knowledge::ConceptId;
use crate::library::storage::block::Key;
use crate::library::{Edition, Library, PhotoId, Result};
use crate::photo::ContentId;

/// So many photos of a concept are enough to find doubtful ones among.
const CONSIDERED: usize = 5000;

/// A region whose label is unsure.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Doubt {
    /// Its photo.
    pub photo: PhotoId,
    /// The region.
    pub region: RegionReport,
}

impl Library {
    /// How many photos it has. Copies of a file count once.
    pub fn photos(&self) -> Result<usize> {
        self.read(|tables| Ok(tables.value::<u32>("SELECT count(*) FROM labels", [])?.unwrap_or(0) as usize))
    }

    /// A photo's content: the inverse of [`Library::find`].
    pub fn content(&self, photo: PhotoId) -> Result<ContentId> {
        let hash = self.read(|tables| tables.value("SELECT content FROM photos WHERE id = ?", [photo]))?;
        hash.map(ContentId::from_bytes).ok_or(crate::library::Error::NoSuchPhoto(photo))
    }

    /// The photo that has or once had this id, if the library has a file of it.
    pub fn find(&self, content: ContentId) -> Result<Option<PhotoId>> {
        let sql = "SELECT id FROM photos WHERE content = ?1 AND lost IS NULL
                   UNION ALL SELECT id FROM aliases JOIN photos ON id = photo WHERE alias = ?1 AND lost IS NULL";
        self.read(|tables| tables.value(sql, [content.as_bytes()]))
    }

    /// The photo that the file at `path` holds, as its sidecar turns it, if the library has a file of it.
    pub(crate) fn find_at(&self, path: &Path, bytes: &[u8]) -> Result<Option<PhotoId>> {
        match self.find(ContentId::at(path, bytes))? {
            None if let Some(former) = ContentId::former(path, bytes) => self.find(former),
            found => Ok(found),
        }
    }

    /// For each concept and scene of the domain, how many photos show it or are one, by their stored labels.
    pub fn counts(&self, edition: &Edition) -> Result<Vec<(ConceptId, usize)>> {
        // Such a row has 8 bytes, and the checksum adds less than one.
        let sql = "SELECT name, length(bytes) / 8 FROM columns WHERE block = ?1 AND name > ?2 AND name < ?2 || '~'";
        let mut totals: HashMap<String, usize> = HashMap::new();
        self.read(|tables| {
            for block in tables.blocks()? {
                let rows: Vec<(String, u32)> = tables.rows(sql, params![block, Key::COUNTED], |row| row.try_into())?;
                for (name, count) in rows {
                    *totals.entry(name).or_default() += count as usize;
                }
            }
            Ok(())
        })?;
        let count = |concept| {
            let iri = &edition.domain().concept(concept).iri;
            let keys = [Key::Showing(iri.clone()), Key::Photos(iri.clone())];
            (concept, keys.iter().filter_map(|key| totals.get(&key.to_string())).copied().max().unwrap_or(0))
        };
        Ok(edition.domain().ids().map(count).collect())
    }

    /// The regions that most need confirming or correcting, one a photo: unsure, large, and not yet taught.
    pub fn doubts(&self, edition: &Edition, limit: u32) -> Result<Vec<Doubt>> {
        self.read(|tables| {
            let sql = "SELECT photo FROM labels WHERE doubt > 0 ORDER BY doubt DESC LIMIT ?";
            let mut doubts = Vec::new();
            for photo in tables.rows(sql, [limit], |row| row.get(0))? {
                let region = tables
                    .summary(photo)?
                    .and_then(|summary| summary.doubt().map(|(region, _)| summary.report(region, edition.domain())));
                doubts.extend(region.map(|region| Doubt { photo, region }));
            }
            Ok(doubts)
        })
    }

    /// The regions of one concept whose confirming or correcting would teach most about it, one a photo: the least sure
    /// of those that it has claimed, for its false matches are among them.
    pub fn doubts_about(&self, concept: ConceptId, edition: &Edition, limit: u32) -> Result<Vec<Doubt>> {
        let class = &edition.domain().concept(concept).iri;
        let mut doubts = Vec::new();
        let wanted = [Key::Ids, Key::Showing(class.clone())].map(|key| (key.to_string(), key));
        self.read(|tables| {
            for number in tables.blocks()? {
                let block = tables.with_columns(number, |columns| columns.load(wanted.iter()))?;
                for &[photo, _] in block.rows(&wanted[1].1).iter().take(CONSIDERED - doubts.len()) {
                    let photo = PhotoId(block.rows::<1>(&Key::Ids)[photo as usize][0]);
                    let Some(summary) = tables.summary(photo)? else {
                        continue;
                    };
                    let members = summary.region_types.get(class).into_iter().flatten().map(|&member| member as usize);
                    let members = members.filter(|&member| !summary.regions[member].taught);
                    let largest =
                        members.max_by(|&a, &b| summary.regions[a].cover.total_cmp(&summary.regions[b].cover));
                    doubts.extend(
                        largest.map(|region| Doubt { photo, region: summary.report(region, edition.domain()) }),
                    );
                }
            }
            Ok(())
        })?;
        // Evenly through the less sure half: answers on the very least sure would all say the same.
        doubts.sort_by(|a, b| a.region.degree.total_cmp(&b.region.degree));
        let step = (doubts.len() / 2 / limit.max(1) as usize).max(1);
        Ok(doubts.into_iter().step_by(step).take(limit as usize).collect())
    }
}
