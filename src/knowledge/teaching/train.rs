//! `train`: datasets become examples.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::names;
use super::trained::Trained;
use crate::analysis::{WORKING_SIDE, working_size};
use crate::dataset::{Dataset, LabelMask, Runs, label_key};
use crate::knowledge::layers::derive::Sources;
use crate::knowledge::learn::Hints;
use crate::knowledge::storage::backup::Backup;
use crate::knowledge::storage::example::{self, Example, Role};
use crate::knowledge::storage::photos::{LARGE_SIDE, StoredPhoto};
use crate::knowledge::storage::spool::Spool;
use crate::knowledge::storage::store::Store;
use crate::knowledge::{Error, KnowledgeBase, Result, Setup, Term, Weighing};
use crate::photo::Photo;
use crate::segment::Partition;

/// Learn from a few regions of each concept only, as in the paper's experiment.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// How many connected regions of the true masks to take. Large ones are preferred.
    pub regions_per_concept: usize,
    /// Decides which.
    pub seed: u64,
}

/// A dataset's photo, with its mask.
struct Item {
    photo: StoredPhoto,
    mask: Runs,
    /// Where its dataset's labels start among all the labels.
    first_label: usize,
    empty_shapes: usize,
    hints: Vec<u8>,
}

impl KnowledgeBase {
    /// Adds the datasets' photos to the examples, and learns from all of them. A photo that is an example already gains
    /// the new labels. `weighing` stays as it was if it is `None`.
    pub fn train(
        &self,
        datasets: &[PathBuf],
        weighing: Option<Weighing>,
        sampling: Option<Sampling>,
        setup: &Setup,
    ) -> Result<Trained> {
        if weighing == Some(Weighing::Fixed) && self.snapshot()?.1.settings.scratch.is_none() {
            return Err(Error::FixedOnShipped);
        }
        let mut report = Trained::default();
        let mut backups = Vec::new();
        let mut others = Vec::new();
        for path in datasets {
            match Backup::open(path)? {
                Some(backup) => backups.push(backup),
                None => others.push(path),
            }
        }
        let restore = |store: &Store, sources: &mut Sources, report: &mut Trained| {
            backups.iter().try_for_each(|backup| backup.restore(self, store, sources, report))
        };
        if datasets.is_empty() {
            return Ok(report);
        } else if others.is_empty() {
            return self.change(setup, |store, sources| restore(store, sources, &mut report).map(|()| report));
        }
        let opened = others.iter().map(Dataset::open).collect::<std::result::Result<Vec<_>, _>>()?;
        if !setup.classic {
            // Before the long part, so that a missing model is reported at once.
            setup.network()?;
        }
        let mut firsts = Vec::new();
        let mut items = Vec::new();
        let mut labels = Vec::new();
        let spool = Spool::near(&self.folder)?;
        for (dataset, path) in opened.iter().zip(others) {
            firsts.push(labels.len());
            let loaded = load(dataset, labels.len(), &spool, setup)?;
            if loaded.iter().all(|item| item.mask.labelled() == 0) {
                return Err(Error::NoLabels(path.to_owned()));
            }
            items.extend(loaded);
            labels.extend_from_slice(dataset.labels());
        }
        self.change(setup, |store, sources| {
            restore(store, sources, &mut report)?;
            sources.settings.classic = setup.classic;
            sources.settings.weighing = weighing.unwrap_or(sources.settings.weighing);
            let domain = sources.domain(&sources.base_concepts())?;
            // Labels that differ only in case or spacing are one concept, named as it was first typed.
            let mut by_key: FxHashMap<String, Option<Term>> = FxHashMap::default();
            let mut terms = Vec::new();
            let values = |item: &Item| -> BTreeSet<usize> {
                let values = item.mask.runs.iter().filter_map(|&(value, _)| usize::from(value).checked_sub(1));
                values.map(|value| item.first_label + value).collect()
            };
            let used: BTreeSet<usize> = items.iter().flat_map(values).collect();
            for (index, label) in labels.iter().enumerate() {
                if !used.contains(&index) {
                    terms.push(None);
                    continue;
                }
                let term = match names::term_for(&domain, label) {
                    Err(Error::NotALabel { .. }) if label_key(label).is_empty() || label_key(label) == "unknown" => {
                        None
                    }
                    term => Some(term?),
                };
                terms.push(by_key.entry(label_key(label)).or_insert(term).clone());
            }
            report.empty_shapes = items.iter().map(|item| item.empty_shapes).sum();
            report.notes.extend(opened.iter().flat_map(Dataset::notes).cloned());
            for (dataset, first) in opened.iter().zip(firsts) {
                // A label stands for those of its subclasses too that the dataset has no label for.
                let known: Vec<_> = dataset.labels().iter().filter_map(|label| domain.find_any_form(label)).collect();
                let finer =
                    known.iter().filter(|&&one| known.iter().any(|&other| other != one && domain.is_a(one, other)));
                let finer: BTreeSet<String> = finer.map(|&concept| domain.concept(concept).iri.clone()).collect();
                let hints = if finer.is_empty() { Vec::new() } else { Hints { finer, ..Hints::default() }.to_bytes() };
                for item in items.iter_mut().filter(|item| item.first_label == first) {
                    item.hints.clone_from(&hints);
                }
            }
            let tidy = |item: &mut Item| example::tidy(&mut item.mask, &terms[item.first_label..]);
            let mut labelled: Vec<Vec<Term>> = items.par_iter_mut().map(tidy).collect();
            report.unlabelled = labelled.iter().filter(|terms| terms.is_empty()).count();
            if let Some(sampling) = sampling {
                keep_sample(&mut items, &mut labelled, sampling);
            }
            store_all(store, &sources.examples, items.into_iter().zip(labelled), &mut report)?;
            store.spool.get_or_init(|| spool);
            sources.doing = Some("training".to_owned());
            Ok(report)
        })
    }
}

fn load(dataset: &Dataset, first_label: usize, spool: &Spool, setup: &Setup) -> Result<Vec<Item>> {
    let tick = setup.counter(dataset.len());
    let load = |index| {
        let labelled = dataset.load(index, WORKING_SIDE)?;
        let mask = Runs::from(&labelled.mask);
        // Through the dataset only if the photo is inside an annotation file, for that reads its mask again.
        let enlarged = || match Photo::open(&labelled.path, LARGE_SIDE) {
            Ok(large) if (large.width, large.height) == (labelled.photo.width, labelled.photo.height) => Ok(large),
            _ => Ok(dataset.load(index, LARGE_SIDE)?.photo),
        };
        let mut photo = StoredPhoto::new(labelled.id, &labelled.path, &labelled.photo, enlarged)?;
        photo.large.take().map(|large| spool.put(photo.id, &large)).transpose()?;
        tick();
        Ok(Item { photo, mask, first_label, empty_shapes: labelled.empty_shapes, hints: Vec::new() })
    };
    (0..dataset.len()).into_par_iter().map(load).collect()
}

fn store_all(
    store: &Store,
    examples: &[Example],
    items: impl Iterator<Item = (Item, Vec<Term>)>,
    report: &mut Trained,
) -> Result<()> {
    let trained = examples.iter().filter(|example| example.role == Role::Trained);
    let mut known: FxHashMap<_, Example> = trained.map(|example| (example.photo, example.clone())).collect();
    for (Item { photo, mut mask, hints, .. }, mut terms) in items.filter(|(_, terms)| !terms.is_empty()) {
        report.concepts.extend(terms.iter().map(|term| term.name.clone()));
        let id = store.add_photo(&photo)?;
        let earlier = known.get(&Some(id));
        if let Some(earlier) = earlier {
            (mask, terms) = laid_over(&mask, terms, &store.drawn(earlier)?, &earlier.terms);
        }
        let mut example = Example::marked(Role::Trained, id, photo.name, terms, &mask);
        example.context = hints;
        if let Some(earlier) = earlier {
            let is_overlaid = |lesson: &Example| lesson.photo == earlier.photo && lesson.id > earlier.id;
            let finer = |example: &Example| Hints::from_bytes(&example.context).map(|hints| hints.finer);
            if earlier.repeats(&example) && finer(earlier) == finer(&example) {
                report.known += 1;
                continue;
            } else if examples.iter().any(is_overlaid) {
                // The later word holds on the photo, so the new mask must come after the lessons.
                store.remove_example(earlier.id)?;
            } else {
                example.id = earlier.id;
            }
        }
        example.id = store.put_example(&example)?;
        known.insert(Some(id), example);
        report.added += 1;
    }
    Ok(())
}

/// A new mask with its terms, which keeps an old one's labels where it has none.
fn laid_over(new: &Runs, terms: Vec<Term>, old: &Runs, old_terms: &[Term]) -> (Runs, Vec<Term>) {
    let mut both = new.to_mask();
    for (new, old) in both.values.iter_mut().zip(old.resized(new.width, new.height).values) {
        if *new == 0 && old != 0 {
            *new = old + terms.len() as u16;
        }
    }
    let mut both = Runs::from(&both);
    let terms = example::tidy(&mut both, &Vec::from_iter(terms.iter().chain(old_terms).cloned().map(Some)));
    (both, terms)
}

/// Clears the masks but for a few connected regions of each concept, drawn from its largest.
fn keep_sample(items: &mut [Item], labelled: &mut [Vec<Term>], sampling: Sampling) {
    let components = |item: &Item| -> (LabelMask, Partition) {
        let (width, height) = working_size((item.mask.width, item.mask.height));
        let mask = item.mask.resized(width, height);
        let map = Partition::components(width as usize, &mask.values);
        (mask, map)
    };
    let regions_of = |item: &Item| {
        let (mask, map) = components(item);
        map.sample(&mask.values)
            .into_iter()
            .zip(map.areas())
            .enumerate()
            .filter(|(_, (value, _))| *value != 0)
            .collect::<Vec<_>>()
    };
    let mut by_concept: BTreeMap<String, Vec<(u32, usize, usize)>> = BTreeMap::new();
    for (photo, regions) in items.par_iter().map(regions_of).collect::<Vec<_>>().into_iter().enumerate() {
        for (region, (value, area)) in regions {
            by_concept
                .entry(labelled[photo][usize::from(value) - 1].iri.clone())
                .or_default()
                .push((area, photo, region));
        }
    }
    let mut random = fastrand::Rng::with_seed(sampling.seed);
    let mut chosen = BTreeSet::new();
    for mut regions in by_concept.into_values() {
        let photos = regions.iter().map(|region| region.1).collect::<BTreeSet<_>>().len();
        regions.sort_by_key(|&region| std::cmp::Reverse(region));
        regions.truncate(sampling.regions_per_concept.max(photos / 3));
        random.shuffle(&mut regions);
        chosen.extend(regions.into_iter().take(sampling.regions_per_concept).map(|(_, photo, region)| (photo, region)));
    }
    for (photo, (item, terms)) in items.iter_mut().zip(labelled).enumerate() {
        if chosen.range((photo, 0)..(photo + 1, 0)).next().is_none() {
            terms.clear();
            continue;
        }
        let (mut mask, map) = components(item);
        let pixels = mask.values.iter_mut().zip(map.ids());
        for (value, _) in pixels.filter(|(_, id)| !chosen.contains(&(photo, usize::from(**id)))) {
            *value = 0;
        }
        item.mask = Runs::from(&mask);
        *terms = example::tidy(&mut item.mask, &terms.drain(..).map(Some).collect::<Vec<_>>());
    }
}
