//! Searching the library, and what leads to a search.

use std::collections::BTreeMap;

use axum::extract::{Path, Query as Parameters};
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::failure::{Failure, Result};
use super::photos::file_name;
use super::state::{App, Shared};
use super::wire::{self, Window};
use crate::annotate::{Annotation, RegionReport};
use crate::knowledge::Domain;
use crate::library::{Edition, Facet, Facets, PhotoId, Query, Reference, SavedSearch, SearchOptions, Word};

/// How many uncertain regions are offered at a time.
const QUEUE: u32 = 24;
const LONGEST_QUEUE: u32 = 500;
/// How many of the best results are compared, to stack them.
const STACKED: usize = 600;

#[derive(Deserialize)]
pub struct SearchParameters {
    #[serde(default)]
    pub q: String,
    like: Option<String>,
    /// Whether to stop where photos are no longer like that one.
    #[serde(default)]
    similar: bool,
    #[serde(default)]
    stacks: bool,
    #[serde(default)]
    nearest: bool,
}

impl SearchParameters {
    /// The text of the query, unless the box is blank.
    fn text(&self) -> Option<&str> {
        Some(self.q.as_str()).filter(|text| !text.trim().is_empty())
    }
}

impl App {
    /// The page stacks the results itself, for it shows what each stack holds.
    pub fn query(&self, wanted: &SearchParameters, edition: &Edition) -> Result<Query> {
        let like = wanted.like.as_ref().map(|id| self.photo(id)).transpose()?.map(Reference::Photo);
        let search = SearchOptions {
            text: wanted.text(),
            like,
            only_similar: wanted.similar,
            nearest: wanted.nearest,
            stacked: false,
        };
        Ok(self.library.query_with(search, edition)?)
    }

    /// A photo's id, the name of the file that matched, and whether it is offline.
    fn card(&self, photo: PhotoId, path: &std::path::Path) -> Result<Value> {
        let name = file_name(path);
        Ok(json!({ "id": self.library.content(photo)?.to_string(), "name": name, "offline": self.is_offline(photo)? }))
    }
}

/// The region that the library's record means, unless a lesson has changed it and the library has yet to follow.
fn same_region(annotation: &Annotation, domain: &Domain, stored: &RegionReport) -> Option<usize> {
    annotation.regions.iter().position(|now| now.bbox == stored.bbox && domain.name(now.concept) == stored.concept)
}

pub async fn search(
    Extension(app): Shared,
    Parameters(wanted): Parameters<SearchParameters>,
    Parameters(window): Parameters<Window>,
) -> Result<Json<Value>> {
    app.quick(move |app| {
        let edition = &app.snapshot().edition;
        let query = app.query(&wanted, edition)?;
        let results = app.library.search(&query)?;
        let card = |position: usize| app.card(results.hits[position].photo, &results.path(position));
        let stacks = app.library.stacks(&results, edition, if wanted.stacks { STACKED } else { 0 })?;
        let stack = |positions: &Vec<usize>| {
            let mut best = card(positions[0])?;
            if wanted.stacks {
                best["stack"] = positions[1..].iter().copied().map(card).collect::<Result<Value>>()?;
            }
            Ok(best)
        };
        let model = wanted.like.as_ref().map(|id| app.photo(id)).transpose()?;
        let model_paths = model.map(|photo| app.library.paths(photo)).transpose()?.unwrap_or_default();
        Ok(Json(json!({
            "total": stacks.len(),
            "matched": results.hits.len(),
            "like": model_paths.first().map(|path| file_name(path)),
            "outdated": results.outdated,
            "undescribed": results.undescribed,
            "undated": results.undated,
            "emptied": if results.hits.is_empty() { app.library.emptied_by(&query)? } else { None },
            "reading": query.to_string(),
            "plain": query.reading(),
            "respelt": query.respelt(),
            "phrase": query.as_phrase(),
            "expressible": query.class_expression().is_some(),
            "photos": window.of(&stacks).iter().map(stack).collect::<Result<Value>>()?,
        })))
    })
    .await
}

pub async fn matches(
    Extension(app): Shared,
    Path(id): Path<String>,
    Parameters(wanted): Parameters<SearchParameters>,
) -> Result<Json<Value>> {
    app.quick(move |app| {
        let snapshot = app.snapshot();
        let photo = app.photo(&id)?;
        let search = SearchOptions { text: wanted.text(), ..SearchOptions::default() };
        let found = app.library.explain(photo, &app.library.query_with(search, &snapshot.edition)?)?;
        let annotation = app.reason(photo, &snapshot)?.annotation;
        let domain = snapshot.edition.domain();
        let regions: Vec<_> = found.regions.iter().map(|stored| same_region(&annotation, domain, stored)).collect();
        let label =
            |region| regions.iter().position(|&matched| matched == Some(region)).map_or(0, |place| place as u16 + 1);
        let map = wire::relabelled(&annotation.map, label);
        Ok(Json(json!({ "regions": found.regions, "why": found.why, "map": map })))
    })
    .await
}

pub async fn words(Extension(app): Shared) -> Json<Vec<Word>> {
    Json(app.snapshot().edition.words())
}

pub async fn chips(Extension(app): Shared) -> Result<Json<Vec<Facet>>> {
    app.quick(|app| Ok(Json(app.library.concept_facets(&app.snapshot().edition)?))).await
}

pub async fn facets(Extension(app): Shared, Parameters(wanted): Parameters<SearchParameters>) -> Result<Json<Facets>> {
    app.quick(move |app| {
        let edition = &app.snapshot().edition;
        Ok(Json(app.library.facets(&app.library.search(&app.query(&wanted, edition)?)?, edition)?))
    })
    .await
}

pub async fn overview(Extension(app): Shared) -> Result<Json<Value>> {
    app.quick(|app| {
        let edition = &app.snapshot().edition;
        let counts = app.library.counts(edition)?.into_iter();
        let counts: BTreeMap<_, _> = counts.map(|(concept, count)| (edition.domain().name(concept), count)).collect();
        let current = |search: &SavedSearch| json!({ "name": search.name, "query": search.current(edition) });
        let searches: Value =
            app.library.saved_searches()?.iter().filter(|search| !search.is_scene(edition)).map(current).collect();
        Ok(Json(json!({ "counts": counts, "searches": searches })))
    })
    .await
}

#[derive(Deserialize)]
pub struct QueueParameters {
    concept: Option<String>,
    limit: Option<u32>,
}

pub async fn uncertain(
    Extension(app): Shared,
    Parameters(about): Parameters<QueueParameters>,
) -> Result<Json<Vec<Value>>> {
    app.quick(move |app| {
        let snapshot = app.snapshot();
        let mut queue = Vec::new();
        let edition = &snapshot.edition;
        let limit = about.limit.unwrap_or(QUEUE).min(LONGEST_QUEUE);
        let doubts = match &about.concept {
            Some(name) => app.library.doubts_about(edition.domain().require(name)?, edition, limit)?,
            None => app.library.doubts(edition, limit)?,
        };
        for doubt in doubts {
            // A photo that cannot be labelled is among the status's skipped ones.
            let Ok(annotation) = app.reason(doubt.photo, &snapshot).map(|reasoned| reasoned.annotation) else {
                continue;
            };
            let region = same_region(&annotation, snapshot.edition.domain(), &doubt.region);
            let Some(region) = region.filter(|&region| annotation.regions[region].taught.is_none()) else { continue };
            queue.push(json!({
                "photo": annotation.id.to_string(),
                "name": file_name(&annotation.path),
                "concept": doubt.region.concept,
                "degree": annotation.regions[region].degree,
                "mask": wire::relabelled(&annotation.map, |other| (other == region).into()),
            }));
        }
        Ok(Json(queue))
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Saved {
    name: String,
    query: String,
}

pub async fn save(Extension(app): Shared, Json(Saved { name, query }): Json<Saved>) -> Result<Json<Value>> {
    app.edit(move |app| {
        let is_scene = app.library.save(&app.base, &name, &query, &app.snapshot().edition)?;
        Ok(Json(json!({ "kind": if is_scene { "scene" } else { "search" } })))
    })
    .await
}

#[derive(Deserialize)]
pub struct Named {
    name: String,
}

pub async fn remove_scene(Extension(app): Shared, Parameters(named): Parameters<Named>) -> Result<StatusCode> {
    app.edit(move |app| {
        Ok(app
            .library
            .remove_scene(&app.base, &named.name, &app.snapshot().edition)
            .map(|()| StatusCode::NO_CONTENT)?)
    })
    .await
}

pub async fn remove_search(Extension(app): Shared, Parameters(named): Parameters<Named>) -> Result<StatusCode> {
    app.quick(move |app| {
        let removed = app.library.remove_name(&named.name, &app.snapshot().edition)?.then_some(StatusCode::NO_CONTENT);
        removed.ok_or_else(|| Failure::missing("there is no such saved search"))
    })
    .await
}
