//! Runs a query over every block, and ranks the photos.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::block::{Block, Key};
use super::columns::Columns;
use super::notes::Field;
use super::phrases::Phrases;
use super::store::{Sql, Tables};
use super::summary::Summary;
use super::{Edition, Library, PhotoId, Query, Result, Stage, Watch};
use crate::export::{Exported, Exporter, Format, Request, Source};

/// How many blocks one transaction reads.
const BLOCKS_AT_ONCE: usize = 8;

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
    /// How many have no description, if the query has a phrase. They match neither it nor its negation.
    pub undescribed: usize,
    /// How many have no date, if the query asks for one.
    pub undated: usize,
}

/// The files that a search found.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// Each copy of each match, best first.
    pub files: Vec<(Hit, PathBuf)>,
    /// How many photos were judged by older labels, for the library has no analysis of them that the edition can label.
    pub outdated: usize,
    /// As in [`Results`].
    pub undescribed: usize,
    /// As in [`Results`].
    pub undated: usize,
    /// What was asked, which tells the regions that matched.
    query: Option<Query>,
}

impl Found {
    /// What the user should know of the photos that could not be judged.
    pub fn caveats(&self) -> Vec<String> {
        let told = [
            (self.undescribed, "left out ", " that cannot be searched in any words yet. Index their folders again"),
            (self.undated, "no date is known of ", ""),
        ];
        told.iter()
            .filter(|own| own.0 > 0)
            .map(|(count, before, after)| format!("{before}{}{after}", crate::spelling::counted(*count, "photo")))
            .collect()
    }
}

impl Library {
    /// Brings the labels up to the query's edition, and gives the files of the `limit` best matches.
    pub fn search_files(&self, query: &Query, limit: usize, watch: &Watch) -> Result<Found> {
        let (_, skipped) = self.relabel_naming(&query.edition, watch)?;
        let Results { hits, outdated, undescribed, undated } = self.search(query)?;
        let hits = hits.iter().filter(|hit| skipped.binary_search(&hit.photo).is_err()).take(limit);
        let copies = hits.clone().zip(self.paths_of(hits.map(|hit| hit.photo))?);
        let files = copies.flat_map(|(&hit, paths)| paths.into_iter().map(move |path| (hit, path)));
        Ok(Found {
            files: files.take(limit).collect(),
            outdated: outdated.saturating_sub(skipped.len()),
            undescribed,
            undated,
            query: Some(query.clone()),
        })
    }

    /// Exports what a search found, as if the indexed folders had been annotated.
    pub fn export(&self, found: &Found, request: Request, edition: &Edition, watch: &Watch) -> Result<Exported> {
        if request.formats.is_empty() {
            return Ok(Exported::default());
        }
        let annotator = edition.in_classes.as_ref().map_or_else(|| edition.annotator(), Ok)?;
        let folders = self.folders()?;
        let for_mattes = found.query.as_ref().filter(|_| request.formats.contains(&Format::Mattes));
        let source = |path: &Path| {
            let mut starts = folders.iter().map(PathBuf::as_path).chain(path.parent());
            let relative = starts.find_map(|start| path.strip_prefix(start).ok()).unwrap_or(path);
            Source { path: path.to_owned(), relative: relative.to_owned() }
        };
        let sources: Vec<Source> = found.files.iter().map(|(_, path)| source(path)).collect();
        let label = |position: usize| -> Result<_> {
            let (hit, path) = &found.files[position];
            let mut reasoned = annotator.reason(&self.analysed_at(hit.photo, path, edition)?, None)?;
            if let Some(query) = for_mattes {
                reasoned.matched = Some(self.explain(hit.photo, query)?.regions.iter().map(|own| own.id).collect());
            }
            Ok(vec![reasoned])
        };
        let exporter = Exporter::new(annotator.knowledge(), request, &sources)?;
        Ok(exporter.run(sources.len(), label, Stage::Exporting, watch, drop)?)
    }

    /// The photos that match a query, by the labels that they have now.
    pub fn search(&self, query: &Query) -> Result<Results> {
        self.check(query)?;
        let (phrases, edition) = (Phrases::new(query, self)?, &query.edition);
        let stamp = Key::Stamp(edition.stamp.clone());
        let named = query.columns([phrases.keys(false), vec![stamp.clone()]].concat());
        let (blocks, outdated) = self.read(|tables| Ok((tables.blocks()?, tables.outdated(&edition.stamp)?)))?;
        let mut results = Results { outdated, ..Results::default() };
        let lacking = |block: &Block, key, width| {
            let is_asked = named.iter().any(|(_, own)| *own == key);
            usize::from(is_asked) * (block.photos() - block.0.get(&key).map_or(0, Vec::len) / width)
        };
        for numbers in blocks.collect::<Vec<_>>().chunks(BLOCKS_AT_ONCE) {
            // Scoring happens outside the transactions, so that writers never wait long.
            let (loaded, all_current) = self.read(|tables| {
                let all_current = outdated == 0 && tables.outdated(&edition.stamp)? == 0;
                let load = |columns: &Columns| {
                    let mut block = columns.load(named.iter().filter(|(_, key)| !all_current || *key != stamp))?;
                    phrases.add(tables, columns, &mut block, false)?;
                    Ok((open_photos(tables, &block)?, block))
                };
                Ok((
                    numbers.iter().map(|&number| tables.with_columns(number, load)).collect::<Sql<Vec<_>>>()?,
                    all_current,
                ))
            })?;
            for (open, mut block) in loaded {
                for (nodes, summary) in open {
                    query.oracle()?.entail(&mut block, &summary, nodes);
                }
                let mut current = vec![all_current; block.photos()];
                block.rows(&stamp).iter().for_each(|&[photo]| current[photo as usize] = true);
                let photos = block.rows(&Key::Ids).iter().zip(query.scores(&block)).zip(current);
                let found = photos.filter(|((_, score), _)| *score > 0.0);
                results.hits.extend(found.map(|((&[id], score), current)| Hit { photo: PhotoId(id), score, current }));
                results.undated += lacking(&block, Key::Days, 2);
                results.undescribed += usize::from(query.needs_words()) * lacking(&block, Key::Described, 1);
            }
        }
        // Positive floats are ordered as their bits are.
        results.hits.sort_unstable_by_key(|hit| u64::from(!hit.score.to_bits()) << 32 | u64::from(hit.photo.0));
        Ok(results)
    }

    /// Refuses a query with a word that can mean nothing here: it is no name and no keyword, and phrases are off.
    pub fn check(&self, query: &Query) -> Result<()> {
        for (text, error) in query.unknown.iter().filter(|_| !query.edition.has_words()) {
            let key = Key::Noted(Field::Keyword, text.clone());
            let wanted = [(key.to_string(), key.clone())];
            let has = |columns: &Columns| Ok(!columns.load(wanted.iter())?.rows::<1>(&key).is_empty());
            let found: Vec<bool> =
                self.read(|tables| tables.blocks()?.map(|number| tables.with_columns(number, has)).collect())?;
            if !found.contains(&true) {
                return Err(error.clone().into());
            }
        }
        Ok(())
    }
}

impl Query {
    /// The columns that it reads and some `more`, each with its name.
    pub(super) fn columns(&self, mut more: Vec<Key>) -> Vec<(String, Key)> {
        self.plan.keys(&mut more);
        more.extend(self.needs_links().then_some(Key::Open));
        more.extend(self.like.iter().flat_map(|like| like.keys()));
        let keys: FxHashSet<Key> = more.into_iter().chain([Key::Ids]).collect();
        keys.into_iter().map(|key| (key.to_string(), key)).collect()
    }

    fn scores(&self, block: &Block) -> Vec<f32> {
        let scores = self.plan.scores(block, block.photos());
        let Some(like) = &self.like else { return scores };
        like.scores(block).into_iter().zip(scores).map(|(alike, score)| alike * f32::from(score > 0.0)).collect()
    }
}

/// Each open photo's row of [`Key::Open`], and its summary.
fn open_photos(tables: &Tables, block: &Block) -> Sql<Vec<([u32; 2], Summary)>> {
    let mut open = Vec::new();
    for &nodes @ [photo, _] in block.rows(&Key::Open) {
        let [id] = block.rows(&Key::Ids)[photo as usize];
        open.extend(tables.summary(PhotoId(id))?.map(|summary| (nodes, summary)));
    }
    Ok(open)
}
