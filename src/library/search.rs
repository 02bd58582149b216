//! Runs a query over every block, and ranks the photos.

use rustc_hash::FxHashSet;

use super::block::{Block, Key};
use super::summary::Summary;
use super::{Edition, Library, PhotoId, Query, Result};

/// A photo that matches.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Hit {
    /// The photo.
    pub photo: PhotoId,
    /// How well: the higher, the better. Scores of different queries do not compare.
    pub score: f32,
    /// Whether its labels are those of the query's edition.
    pub current: bool,
}

/// The answer to a search.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// Every match, best first, and among equals in the order of indexing. A page is a slice of it.
    pub hits: Vec<Hit>,
    /// How many photos of the library were judged by older labels, or have none. Relabel first, or tell the user.
    pub outdated: usize,
}

impl Library {
    /// The photos that match a query.
    pub fn search(&self, query: &Query) -> Result<Results> {
        let mut keys = Vec::new();
        query.plan.keys(&mut keys);
        keys.extend(query.needs_links().then_some(Key::Open));
        self.rank(query.edition, keys, |block, open| {
            for (nodes, summary) in open {
                query.oracle()?.entail(block, summary, *nodes);
            }
            Ok(query.plan.scores(block, block.photos()))
        })
    }

    /// Scores the photos of each block, which has the columns that `keys` name, and comes with its open photos if those
    /// include [`Key::Open`]. Each block is read in a transaction of its own, so that writers never wait long.
    pub(super) fn rank(
        &self,
        edition: &Edition,
        keys: Vec<Key>,
        score: impl Fn(&mut Block, &[([u32; 2], Summary)]) -> Result<Vec<f32>>,
    ) -> Result<Results> {
        let stamp = Key::Stamp(edition.stamp.clone());
        let keys: FxHashSet<Key> = keys.into_iter().chain([Key::Size, Key::Ids, stamp.clone()]).collect();
        let named: Vec<(String, Key)> = keys.into_iter().map(|key| (key.to_string(), key)).collect();
        let (blocks, outdated) = self.read(|tables| Ok((tables.blocks()?, tables.outdated(&edition.stamp)?)))?;
        let mut hits = Vec::new();
        for number in blocks {
            let (mut block, mut open) = (Block::default(), Vec::new());
            self.read(|tables| {
                for (name, key) in &named {
                    block.0.extend(tables.column(number, name)?.map(|column| (key.clone(), column)));
                }
                for &nodes @ [photo, _] in block.rows(&Key::Open) {
                    let [id] = block.rows(&Key::Ids)[photo as usize];
                    open.extend(tables.summary(PhotoId(id))?.map(|summary| (nodes, summary)));
                }
                Ok(())
            })?;
            let scores = score(&mut block, &open)?;
            let mut current = vec![false; block.photos()];
            block.rows(&stamp).iter().for_each(|&[photo]| current[photo as usize] = true);
            let photos = block.rows(&Key::Ids).iter().zip(scores).zip(current);
            hits.extend(
                photos
                    .map(|((&[id], score), current)| Hit { photo: PhotoId(id), score, current })
                    .filter(|hit| hit.score > 0.0),
            );
        }
        // Positive floats are ordered as their bits are.
        hits.sort_unstable_by_key(|hit| u64::from(!hit.score.to_bits()) << 32 | u64::from(hit.photo.0));
        Ok(Results { hits, outdated })
    }
}
