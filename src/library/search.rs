//! Runs a query over every block, and ranks the photos.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::block::{self, Block, Key};
use super::store::{Sql, Tables};
use super::summary::Summary;
use super::{Edition, Library, PhotoId, Query, Result, Stage, Watch};
use crate::export::{Exported, Exporter, Request, Source};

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

/// The files that a search found.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// Each copy of each match, best first.
    pub files: Vec<(Hit, PathBuf)>,
    /// How many photos were judged by older labels, for the library has no analysis of them that the edition can label.
    pub outdated: usize,
}

impl Library {
    /// Brings the labels up to the query's edition, and gives the files of the `limit` best matches.
    pub fn search_files(&self, query: &Query, limit: usize, watch: &Watch) -> Result<Found> {
        let (_, skipped) = self.relabel_naming(&query.edition, watch)?;
        let Results { hits, outdated } = self.search(query)?;
        let hits = hits.iter().filter(|hit| skipped.binary_search(&hit.photo).is_err()).take(limit);
        let copies = hits.clone().zip(self.paths_of(hits.map(|hit| hit.photo))?);
        let files = copies.flat_map(|(&hit, paths)| paths.into_iter().map(move |path| (hit, path)));
        Ok(Found { files: files.take(limit).collect(), outdated: outdated.saturating_sub(skipped.len()) })
    }

    /// Exports what a search found, as if the indexed folders had been annotated.
    pub fn export(&self, found: &Found, request: Request, edition: &Edition, watch: &Watch) -> Result<Exported> {
        if request.formats.is_empty() {
            return Ok(Exported::default());
        }
        let (annotator, folders) = (edition.annotator()?, self.folders()?);
        let source = |path: &Path| {
            let mut starts = folders.iter().map(PathBuf::as_path).chain(path.parent());
            let relative = starts.find_map(|start| path.strip_prefix(start).ok()).unwrap_or(path);
            Source { path: path.to_owned(), relative: relative.to_owned() }
        };
        let sources: Vec<Source> = found.files.iter().map(|(_, path)| source(path)).collect();
        let label = |position: usize| -> Result<_> {
            let (hit, path) = &found.files[position];
            Ok(annotator.reason(&self.analysed_at(hit.photo, path, edition)?, None)?)
        };
        let exporter = Exporter::new(annotator.knowledge(), request, &sources)?;
        Ok(exporter.run(sources.len(), label, Stage::Exporting, watch, drop)?)
    }

    /// The photos that match a query, by the labels that they have now.
    pub fn search(&self, query: &Query) -> Result<Results> {
        let mut keys = Vec::new();
        query.plan.keys(&mut keys);
        keys.extend(query.needs_links().then_some(Key::Open));
        keys.extend(query.like.iter().flat_map(|like| like.keys()));
        self.rank(&query.edition, keys, |block, open| {
            for (nodes, summary) in open {
                query.oracle()?.entail(block, summary, *nodes);
            }
            let scores = query.plan.scores(block, block.photos());
            Ok(match &query.like {
                Some(like) => {
                    like.scores(block).zip(scores).map(|(alike, score)| alike * f32::from(score > 0.0)).collect()
                }
                None => scores,
            })
        })
    }

    /// Scores the photos of each block, which has the columns that `keys` name, and comes with its open photos if those
    /// include [`Key::Open`]. Scoring happens outside the transactions, so that writers never wait long.
    fn rank(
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
