//! Runs a query over every block, and ranks the photos.

use rustc_hash::FxHashSet;

use super::block::{self, Block, Key};
use super::store::{Sql, Tables};
use super::summary::Summary;
use super::{Edition, Library, PhotoId, Query, Result};

/// How many blocks one transaction reads.
const BLOCKS_AT_ONCE: usize = 8;

/// Each open photo's row of [`Key::Open`], and its summary.
type OpenPhotos = Vec<([u32; 2], Summary)>;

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
    /// include [`Key::Open`]. Scoring happens outside the transactions, so that writers never wait long.
    pub(super) fn rank(
        &self,
        edition: &Edition,
        keys: Vec<Key>,
        score: impl Fn(&mut Block, &OpenPhotos) -> Result<Vec<f32>>,
    ) -> Result<Results> {
        let stamp = Key::Stamp(edition.stamp.clone());
        let keys: FxHashSet<Key> = keys.into_iter().chain([Key::Ids, stamp.clone()]).collect();
        let named: Vec<(String, Key)> = keys.into_iter().map(|key| (key.to_string(), key)).collect();
        let (blocks, outdated) = self.read(|tables| Ok((tables.blocks()?, tables.outdated(&edition.stamp)?)))?;
        let mut hits = Vec::new();
        for numbers in blocks.collect::<Vec<_>>().chunks(BLOCKS_AT_ONCE) {
            let (loaded, all_current) = self.read(|tables| {
                let all_current = outdated == 0 && tables.outdated(&edition.stamp)? == 0;
                let wanted = || named.iter().filter(|(_, key)| !all_current || *key != stamp);
                Ok((
                    numbers.iter().map(|&number| load(tables, number, wanted())).collect::<Sql<Vec<_>>>()?,
                    all_current,
                ))
            })?;
            for (mut block, open) in loaded {
                let mut current = vec![all_current; block.photos()];
                block.rows(&stamp).iter().for_each(|&[photo]| current[photo as usize] = true);
                let scores = score(&mut block, &open)?;
                let photos = block.rows(&Key::Ids).iter().zip(scores).zip(current);
                let found = photos.filter(|((_, score), _)| *score > 0.0);
                hits.extend(found.map(|((&[id], score), current)| Hit { photo: PhotoId(id), score, current }));
            }
        }
        // Positive floats are ordered as their bits are.
        hits.sort_unstable_by_key(|hit| u64::from(!hit.score.to_bits()) << 32 | u64::from(hit.photo.0));
        Ok(Results { hits, outdated })
    }
}

fn load<'a>(
    tables: &Tables,
    number: u32,
    columns: impl Iterator<Item = &'a (String, Key)>,
) -> Sql<(Block, OpenPhotos)> {
    let (mut block, mut open) = (Block::default(), Vec::new());
    for (name, key) in columns {
        block.0.extend(tables.column(number, name, block::decode)?.map(|column| (key.clone(), column)));
    }
    for &nodes @ [photo, _] in block.rows(&Key::Open) {
        let [id] = block.rows(&Key::Ids)[photo as usize];
        open.extend(tables.summary(PhotoId(id))?.map(|summary| (nodes, summary)));
    }
    Ok((block, open))
}
