//! Which regions of a photo made a match, and why.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;

use crate::annotate::RegionReport;
use crate::knowledge::{Domain, Kind};
use crate::library::matching::phrases::Phrases;
use crate::library::matching::plan::{self, Plan};
use crate::library::storage::block::{Block, Key};
use crate::library::storage::columns::Columns;
use crate::library::storage::metadata::FileMetadata;
use crate::library::storage::summary::{Region, Summary};
use crate::library::{Error, Library, PhotoId, Query, Result};
use crate::rounding::rounded;

/// A part of the query that holds.
#[derive(Clone, Debug, Serialize)]
pub struct Reason {
    /// That part, with class expressions in Manchester syntax.
    pub condition: String,
    /// The regions that make it hold.
    pub regions: Vec<usize>,
    /// The ontology's definitions of the scenes and logical concepts in it.
    pub axioms: Vec<String>,
    /// For each phrase in it, how much the photo looks like that, from 0 to 1.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub grades: BTreeMap<String, f32>,
}

/// Why a photo was found.
#[derive(Clone, Debug, Serialize)]
pub struct Match {
    /// When it was taken, as `YYYY-MM-DDTHH:MM:SS`.
    pub taken: Option<String>,
    /// All its scenes.
    pub scenes: Vec<String>,
    /// The regions that matched, the largest first.
    pub regions: Vec<RegionReport>,
    /// The parts of the query that hold.
    pub why: Vec<Reason>,
}

/// The names of those classes that results show, in the domain's order.
fn names<'a>(domain: &Domain, classes: impl Iterator<Item = &'a String>) -> Vec<String> {
    let concepts: BTreeSet<_> = classes.filter_map(|class| domain.by_iri(class)).collect();
    let shown = concepts
        .into_iter()
        .map(|id| domain.concept(id))
        .filter(|concept| !matches!(concept.kind, Kind::NonConcept(_)));
    shown.map(|concept| concept.name.clone()).collect()
}

impl Summary {
    /// A region as `annotate --json` gives it.
    pub(crate) fn report(&self, id: usize, domain: &Domain) -> RegionReport {
        let Region { ref concept, degree, bbox, cover, taught, .. } = self.regions[id];
        let classes = self.region_types.iter().filter(|(_, members)| members.contains(&(id as u32)));
        let types = names(domain, classes.map(|(class, _)| class));
        let degree = rounded(degree, 4);
        RegionReport { id, concept: concept.clone(), types, degree, bbox, cover, taught }
    }
}

impl Library {
    /// Why a photo matches a query. If it does not, there are no regions and no reasons. Where its files
    /// differ, the first that matches speaks.
    pub fn explain(&self, photo: PhotoId, query: &Query) -> Result<Match> {
        let mut first = None;
        for path in self.paths(photo)? {
            let found = self.explain_file(photo, &path, query)?;
            if !found.why.is_empty() {
                return Ok(found);
            }
            first.get_or_insert(found);
        }
        first.ok_or(Error::NoSuchPhoto(photo))
    }

    /// [`Library::explain`] for one of a photo's files.
    pub fn explain_file(&self, photo: PhotoId, path: &Path, query: &Query) -> Result<Match> {
        let phrases = Phrases::new(query, self)?;
        let domain = query.edition.domain();
        let keys = query.columns(phrases.keys(true));
        let loaded = self.read(|tables| {
            let Some(summary) = tables.summary(photo)? else { return Ok(None) };
            let Some(metadata) = tables.metadata_at(photo, path)? else { return Ok(None) };
            let taken = metadata.taken.clone();
            let file = FileMetadata { photo: 0, path: path.to_owned(), metadata };
            let columns = Columns::InMemory(tables.columns_of(&[(photo, "", &summary)], &[file])?);
            let mut block = Block::single(&summary);
            block.0.extend(columns.load(keys.iter())?.0);
            phrases.add(tables, &columns, &mut block, true)?;
            Ok(Some((summary, block, taken)))
        })?;
        let (mut summary, mut block, taken) = loaded.ok_or(Error::NoSuchPhoto(photo))?;
        let mut why = Vec::new();
        for wanted in &query.phrases {
            let phrase = &wanted.phrase;
            let named = wanted.phrase.iri();
            let regions = block.rows(&Key::Regions(named.clone())).iter().map(|[node]| node - 1);
            summary.photo_types.insert(named, regions.filter(|_| !phrase.is_name).collect());
        }
        if summary.open && query.needs_links() {
            query.reasoner()?.entail(&mut block, &summary, [0, 1]);
        }
        Tracer { block: &block, summary: &summary }.reasons(&query.plan, &mut why);
        if query.like.is_some() {
            let regions = (0..summary.regions.len()).filter(|&region| summary.regions[region].counts).collect();
            why.push(Reason {
                condition: "similar make-up".to_owned(),
                regions,
                axioms: Vec::new(),
                grades: BTreeMap::new(),
            });
        }
        let ids: BTreeSet<usize> = why.iter().flat_map(|reason| &reason.regions).copied().collect();
        let mut regions: Vec<_> = ids.into_iter().map(|id| summary.report(id, domain)).collect();
        if let Some(annotator) = &query.edition.in_classes {
            for region in &mut regions {
                region.restrict(annotator.knowledge());
            }
        }
        regions.sort_by(|a, b| b.cover.total_cmp(&a.cover));
        let is_listed = |iri: &&String| domain.by_iri(iri).is_some_and(|class| !domain.concept(class).is_heading());
        Ok(Match { taken, scenes: names(domain, summary.photo_types.keys().filter(is_listed)), regions, why })
    }
}

/// Follows a plan down through the block of one photo and one file, which both have the number 0.
struct Tracer<'a> {
    block: &'a Block,
    summary: &'a Summary,
}

impl Tracer<'_> {
    fn members(&self, plan: &Plan) -> BTreeSet<usize> {
        let scores = plan.scores(self.block, self.block.size());
        (0..scores.len()).filter(|&node| scores[node] > 0.0).collect()
    }

    fn reasons(&self, plan: &Plan, reasons: &mut Vec<Reason>) {
        match plan {
            _ if plan.scores(self.block, 1)[0] == 0.0 => {}
            Plan::And(parts) | Plan::Or(parts) => {
                for part in parts {
                    self.reasons(part, reasons);
                }
            }
            Plan::Tiers(tiers) => {
                if let Some(tier) = tiers.iter().find(|tier| tier.scores(self.block, 1)[0] > 0.0) {
                    self.reasons(tier, reasons);
                }
            }
            Plan::Explained { condition, axioms, phrases, plan } => {
                let mut nodes = BTreeSet::new();
                self.witnesses(plan, &BTreeSet::from([0]), &mut nodes);
                let regions = nodes.into_iter().filter_map(|node| node.checked_sub(1)).collect();
                let grade = |text: &String| {
                    let &[_, margin] = self.block.rows(&Key::Margins(text.clone())).first()?;
                    Some((text.clone(), rounded(crate::vector::sigmoid(f32::from_bits(margin)), 3)))
                };
                let grades = phrases.iter().filter_map(grade).collect();
                reasons.push(Reason { condition: condition.clone(), regions, axioms: axioms.clone(), grades });
            }
            _ => {}
        }
    }

    /// Adds the nodes through which `plan` holds of `nodes`.
    fn witnesses(&self, plan: &Plan, nodes: &BTreeSet<usize>, found: &mut BTreeSet<usize>) {
        let (inner, next) = match plan {
            Plan::And(parts) | Plan::Or(parts) | Plan::Tiers(parts) => {
                for part in parts {
                    self.witnesses(part, &(nodes & &self.members(part)), found);
                }
                return;
            }
            Plan::Stored(_, plan) | Plan::OfPhoto(plan) => return self.witnesses(plan, nodes, found),
            Plan::Listed(keys) if nodes.contains(&0) => {
                let support =
                    |key: &Key| if let Key::Photos(class) = key { self.summary.photo_types.get(class) } else { None };
                return found.extend(keys.iter().filter_map(support).flatten().map(|&region| region as usize + 1));
            }
            Plan::Linked { links, inverse, filler, .. } => {
                let linked = plan::pairs(self.block, links, *inverse).filter(|link| nodes.contains(&link.0));
                (filler, linked.map(|link| link.1).collect())
            }
            Plan::Cover { regions, .. } => (regions, (1..self.block.size()).collect::<BTreeSet<_>>()),
            _ => return,
        };
        let next = &next & &self.members(inner);
        self.witnesses(inner, &next, found);
        found.extend(next);
    }
}
