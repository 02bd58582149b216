//! Terms to search for or to narrow a search by, each with the number of photos that it finds.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::library::{Edition, Library, PhotoId, Result, Results};
use crate::photo::Metadata;

/// The terms come from so many photos, spread evenly over the results.
const SAMPLE: usize = 1000;
/// How many terms of each kind are offered.
const TERMS: usize = 12;

/// A term of the query language.
#[derive(Clone, Debug, Serialize)]
pub struct Facet {
    /// A concept's name, a place, a year or a camera.
    pub name: String,
    /// As it is typed.
    pub query: String,
    /// How many photos it finds.
    pub count: usize,
}

/// The commonest places, years and cameras of some results. A term that all of them have is left out.
#[derive(Clone, Debug, Serialize)]
pub struct Facets {
    /// The commonest first.
    pub places: Vec<Facet>,
    /// The latest first.
    pub years: Vec<Facet>,
    /// The commonest first.
    pub cameras: Vec<Facet>,
}

impl Library {
    /// The concepts and scenes that any photo has, and the saved scenes. A name also finds keywords and what resembles
    /// it, so its count may be higher than in [`Library::counts`].
    pub fn concept_facets(&self, edition: &Edition) -> Result<Vec<Facet>> {
        let mut facets = Vec::new();
        for (id, labelled) in self.counts(edition)? {
            let concept = edition.domain().concept(id);
            let query = crate::library::query::as_typed(&concept.name);
            if (labelled > 0 || concept.is_saved_scene())
                && let Ok(read) = self.query(&query, edition)
            {
                facets.push(Facet { name: concept.name.clone(), query, count: self.search(&read)?.hits.len() });
            }
        }
        Ok(facets)
    }

    /// What some results can be narrowed by.
    pub fn facets(&self, results: &Results, edition: &Edition) -> Result<Facets> {
        let photos: FxHashSet<PhotoId> = results.hits.iter().map(|hit| hit.photo).collect();
        let sample = results.hits.iter().step_by(results.hits.len().div_ceil(SAMPLE).max(1)).map(|hit| hit.photo);
        let files = self.read(|tables| tables.files_with_metadata(sample.clone()))?;
        let commonest = |names_of: fn(&Metadata) -> Vec<&str>, query_for: fn(&str) -> String| -> Result<Vec<Facet>> {
            let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
            for name in files.iter().flat_map(|file| names_of(&file.metadata)) {
                *counts.entry(name).or_default() += 1;
            }
            let mut counts = Vec::from_iter(counts);
            counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            let mut facets = Vec::new();
            for (name, _) in counts.into_iter().take(TERMS) {
                let query = query_for(&name.replace(['"', '“', '”'], " "));
                let Ok(read) = self.query(&query, edition) else { continue };
                let count = self.search(&read)?.hits.iter().filter(|hit| photos.contains(&hit.photo)).count();
                facets.extend((1..photos.len()).contains(&count).then(|| Facet {
                    name: name.to_owned(),
                    query,
                    count,
                }));
            }
            Ok(facets)
        };
        let mut years = commonest(
            |file| Vec::from_iter(file.taken.as_ref().and_then(|day| day.get(..4))),
            |year| format!("in {year}"),
        )?;
        years.sort_by(|a, b| b.name.cmp(&a.name));
        Ok(Facets {
            places: commonest(
                |file| file.places.iter().map(String::as_str).collect(),
                |name| format!("place:\"{name}\""),
            )?,
            years,
            cameras: commonest(|file| Vec::from_iter(file.camera.as_deref()), |name| format!("camera:\"{name}\""))?,
        })
    }
}
