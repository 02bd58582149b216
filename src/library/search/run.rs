//! Runs a query over every block, and ranks the photos.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::matches::{Hit, Matches};
use super::stacks::Stacks;
use crate::library::indexing::report::outdated_caveat;
use crate::library::matching::phrases::Phrases;
use crate::library::storage::block::{Block, Key};
use crate::library::storage::columns::Columns;
use crate::library::storage::field::Field;
use crate::library::storage::paths;
use crate::library::storage::store::{Sql, Tables};
use crate::library::storage::summary::Summary;
use crate::library::{Edition, Library, PhotoId, Query, Result, Watch};

/// How many blocks one transaction reads.
const BLOCKS_AT_ONCE: usize = 8;

/// The answer to a search.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// Every photo of which a file matches, best first, and among equals by path. A page is a slice of it.
    pub hits: Vec<Hit>,
    /// How many photos of the library were judged by older labels, or have none. Relabel first, or tell the user.
    pub outdated: usize,
    /// How many have no description, if the query has a phrase. They match neither it nor its negation.
    pub undescribed: usize,
    /// How many files have no date, if the query asks for one.
    pub undated: usize,
    files: Matches,
    /// For each hit, the position of its best file.
    firsts: Vec<usize>,
}

impl Results {
    /// The best matching file of the hit at a position.
    pub fn path(&self, position: usize) -> PathBuf {
        self.files.path(self.firsts[position])
    }
}

/// The files that a search found.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// Each file that matches, best first.
    pub files: Vec<(Hit, PathBuf)>,
    /// How many photos were judged by older labels, for the library has no analysis of them that the edition can label.
    pub outdated: usize,
    /// As in [`Results`].
    pub undescribed: usize,
    /// As in [`Results`].
    pub undated: usize,
    /// How many of the files cannot be reached now.
    pub offline: usize,
    /// What was asked, which tells the regions that matched.
    pub(crate) query: Option<Query>,
}

impl Found {
    /// What the user should know of the photos that could not be judged, or cannot be reached.
    pub fn caveats(&self) -> Vec<String> {
        let told = [
            (self.undescribed, "left out ", " that cannot be searched in any words yet. Index their folders again"),
            (self.undated, "no date is known of ", ""),
            (
                self.offline,
                "offline: ",
                " of these results. Plug in their drive, or if they are deleted, index their folder",
            ),
        ];
        told.iter()
            .filter(|caveat| caveat.0 > 0)
            .map(|(count, before, after)| format!("{before}{}{after}", crate::spelling::counted(*count, "photo")))
            .chain(outdated_caveat(self.outdated))
            .collect()
    }
}

impl Library {
    /// Brings the labels up to the query's edition, and gives the files of the `limit` best matches.
    pub fn search_files(&self, query: &Query, limit: usize, watch: &Watch) -> Result<Found> {
        let (_, skipped) = self.relabel_naming(&query.edition, watch)?;
        let Results { files, outdated, undescribed, undated, .. } = self.matching_files(query)?;
        let shown = (0..files.len()).filter(|&position| skipped.binary_search(&files.hit(position).photo).is_err());
        let mut stacks = query.is_stacked.then(|| Stacks::new(self, &query.edition)).transpose()?;
        let mut kept = Vec::new();
        for position in shown {
            let hit = files.hit(position);
            if kept.len() == limit {
                break;
            } else if stacks.as_mut().map_or(Ok(true), |stacks| stacks.is_first(hit.photo))? {
                kept.push((hit, files.path(position)));
            }
        }
        let files = kept;
        Ok(Found {
            offline: self.count_offline(&files)?,
            files,
            outdated: outdated.saturating_sub(skipped.len()),
            undescribed,
            undated,
            query: Some(query.clone()),
        })
    }

    /// The photos that match a query, by the labels that they have now.
    pub fn search(&self, query: &Query) -> Result<Results> {
        let mut results = self.matching_files(query)?;
        results.firsts = results.files.firsts();
        results.hits = results.firsts.iter().map(|&position| results.files.hit(position)).collect();
        Ok(results)
    }

    /// The results, but for their hits.
    fn matching_files(&self, query: &Query) -> Result<Results> {
        self.check(query)?;
        let phrases = Phrases::new(query, self)?;
        let edition = &query.edition;
        let stamp = Key::Stamp(edition.stamp.clone());
        let named = query.columns([phrases.keys(false), vec![stamp.clone()]].concat());
        let (blocks, outdated) = self.read(|tables| Ok((tables.blocks()?, tables.outdated(&edition.stamp)?)))?;
        let mut results = Results { outdated, ..Results::default() };
        let asks_for_dates = named.iter().any(|(_, key)| *key == Key::Days);
        for numbers in blocks.collect::<Vec<_>>().chunks(BLOCKS_AT_ONCE) {
            // Scoring happens outside the transactions, so that writers never wait long.
            let (loaded, all_current) = self.read(|tables| {
                let all_current = outdated == 0 && tables.outdated(&edition.stamp)? == 0;
                let load = |columns: &Columns| {
                    let paths = columns.paths()?;
                    let mut block = columns.load(named.iter().filter(|(_, key)| !all_current || *key != stamp))?;
                    phrases.add(tables, columns, &mut block, false)?;
                    Ok((open_photos(tables, &block)?, block, paths))
                };
                Ok((
                    numbers.iter().map(|&number| tables.with_columns(number, load)).collect::<Sql<Vec<_>>>()?,
                    all_current,
                ))
            })?;
            for (open, mut block, paths) in loaded {
                for (nodes, summary) in open {
                    query.reasoner()?.entail(&mut block, &summary, nodes);
                }
                let mut current = vec![all_current; block.photos()];
                for &[photo] in block.rows(&stamp) {
                    current[photo as usize] = true;
                }
                let scores = query.scores(&block);
                let ids = block.rows::<1>(&Key::Ids);
                let photo_of = block.rows::<1>(&Key::Files);
                paths::read(&paths, |file, path| {
                    if scores[file] > 0.0 {
                        let photo = photo_of[file][0] as usize;
                        let hit = Hit { photo: PhotoId(ids[photo][0]), score: scores[file], current: current[photo] };
                        results.files.push(hit, path);
                    }
                });
                if asks_for_dates {
                    results.undated += block.files() - block.rows::<2>(&Key::Days).len();
                }
                if query.needs_words() {
                    results.undescribed += block.photos() - block.rows::<1>(&Key::Described).len();
                }
            }
        }
        results.files.sort();
        Ok(results)
    }

    /// For a query that finds nothing, a sentence that says which of its conditions left no photo, if it has several.
    pub fn emptied_by(&self, query: &Query) -> Result<Option<String>> {
        let mut before = None;
        for (condition, so_far) in query.steps() {
            match (self.search(&so_far)?.hits.len(), before) {
                (0, None) => return Ok(Some(format!("No photo meets the condition `{condition}`"))),
                (0, Some(count)) => {
                    let photos = crate::spelling::counted(count, "photo");
                    return Ok(Some(format!(
                        "The condition `{condition}` leaves none of the {photos} that got so far"
                    )));
                }
                (count, _) => before = Some(count),
            }
        }
        Ok(None)
    }

    /// Refuses a query with a word that can mean nothing here: it is no name, no file has it, and phrases are off.
    pub fn check(&self, query: &Query) -> Result<()> {
        for (text, error) in query.unknown.iter().filter(|_| !query.edition.has_words()) {
            if !self.is_in_metadata(&Field::OF_BARE_WORDS, text)? {
                return Err(error.clone().into());
            }
        }
        Ok(())
    }
}

impl Query {
    /// The columns that it reads and some `more`, each with its name.
    pub(crate) fn columns(&self, mut more: Vec<Key>) -> Vec<(String, Key)> {
        self.plan.keys(&mut more);
        if more.contains(&Key::DaysOfYear) || more.contains(&Key::Seasons) {
            more.push(Key::Days);
        }
        more.extend(self.needs_links().then_some(Key::Open));
        more.extend(self.like.iter().flat_map(|like| like.keys()));
        let keys: FxHashSet<Key> = more.into_iter().chain([Key::Ids, Key::Files]).collect();
        keys.into_iter().map(|key| (key.to_string(), key)).collect()
    }

    /// The score of each file.
    fn scores(&self, block: &Block) -> Vec<f32> {
        let scores = self.plan.scores(block, block.files());
        let Some(like) = &self.like else { return scores };
        block
            .of_files(&like.scores(block))
            .into_iter()
            .zip(scores)
            .map(|(alike, score)| alike * f32::from(score > 0.0))
            .collect()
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

impl Library {
    /// The positions of the hits in each stack, the best first. Past the first `most` stacks, hits only join those, or
    /// stand alone, for each comparison reads an analysis.
    pub fn stacks(&self, results: &Results, edition: &Edition, most: usize) -> Result<Vec<Vec<usize>>> {
        if most == 0 {
            return Ok((0..results.hits.len()).map(|position| vec![position]).collect());
        }
        let mut stacks = Stacks::new(self, edition)?;
        let mut positions: Vec<Vec<usize>> = Vec::new();
        let mut stack_of: FxHashMap<PhotoId, usize> = FxHashMap::default();
        for (position, hit) in results.hits.iter().enumerate() {
            if positions.len() < most && stacks.is_first(hit.photo)? {
                stack_of.insert(hit.photo, positions.len());
                positions.push(vec![position]);
            } else if let Some(first) = stacks.firsts.get(&hit.photo) {
                positions[stack_of[first]].push(position);
            } else {
                positions.push(vec![position]);
            }
        }
        Ok(positions)
    }
}
