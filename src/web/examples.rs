//! Concepts, their examples, and teaching.

use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::failure::{Failure, Result};
use super::state::{App, Shared, Snapshot};
use super::wire::{self, Jpeg, Window};
use crate::dataset::Runs;
use crate::knowledge::{self, Answer, ConceptId, Domain, Edit, Example, Kind, Lesson, Selection};

impl Snapshot {
    fn example(&self, id: i64) -> Result<&Example> {
        Ok(self
            .inventory
            .examples
            .iter()
            .find(|example| example.id == id)
            .ok_or(knowledge::Error::NoSuchExample(id))?)
    }
}

/// What an example says of the concept that is its `term`-th label.
pub fn described(domain: &Domain, example: &Example, term: usize) -> Value {
    let stored_term = &example.terms[term];
    let marked = |mask: crate::dataset::LabelMask| {
        let mut runs = Runs::from(&mask);
        runs.relabel(|value| (usize::from(value) == term + 1).into());
        runs
    };
    json!({
        "id": example.id,
        "concept": domain.resolve(stored_term).map_or(stored_term.name.as_str(), |concept| domain.name(concept)),
        "role": example.role,
        "photo": example.photo.map(|id| id.to_string()),
        "text": example.text,
        "name": example.name,
        "mask": example.mask().map_or_else(|| Runs::new(1, 1, &[0]), marked),
    })
}

pub async fn concepts(Extension(app): Shared) -> Json<Vec<Value>> {
    let snapshot = app.snapshot();
    let inventory = &snapshot.inventory;
    let domain = &snapshot.inventory.domain;
    let describe = |id: ConceptId| {
        let concept = domain.concept(id);
        let kind = match concept.kind {
            Kind::Base => "base",
            Kind::Logical => "logical",
            Kind::Scene => "scene",
            Kind::General => "general",
            Kind::NonConcept(_) => return None,
        };
        let [red, green, blue] = concept.colour;
        Some(json!({
            "name": concept.name,
            "iri": concept.iri,
            "title": concept.title(),
            "kind": kind,
            "condition": concept.is_condition,
            "colour": format!("#{red:02x}{green:02x}{blue:02x}"),
            "synonyms": concept.synonyms,
            "parents": concept.parents.iter().map(|&parent| domain.name(parent)).collect::<Vec<_>>(),
            "examples": inventory.examples_of(id).count(),
            "shipped": inventory.shipped[id.index()],
            "hidden": inventory.hidden.contains(&id) || concept.is_evidence,
            "saved": concept.is_saved_scene(),
        }))
    };
    Json(domain.ids().skip(1).filter_map(describe).collect())
}

#[derive(Deserialize)]
pub struct ConceptName {
    concept: String,
}

pub async fn list(
    Extension(app): Shared,
    Query(of): Query<ConceptName>,
    Query(window): Query<Window>,
) -> Result<Json<Value>> {
    app.quick(move |app| {
        let snapshot = app.snapshot();
        let domain = &snapshot.inventory.domain;
        let concept = domain.require(&of.concept)?;
        let term = |example: &Example| example.terms.iter().position(|term| domain.resolve(term) == Some(concept));
        let all: Vec<_> =
            snapshot.inventory.examples.iter().rev().filter_map(|example| Some((example, term(example)?))).collect();
        let examples: Vec<_> =
            window.of(&all).iter().map(|&(example, term)| described(domain, example, term)).collect();
        Ok(Json(json!({ "total": all.len(), "examples": examples })))
    })
    .await
}

/// The browser must not keep it, for another knowledge base gives the same number to another photo.
pub async fn image(Extension(app): Shared, Path(id): Path<i64>) -> Result<impl axum::response::IntoResponse> {
    app.quick(move |app| {
        let photo = app.snapshot().example(id)?.photo.ok_or_else(|| Failure::missing("a description has no photo"))?;
        let jpeg = Jpeg::of(&app.base.photo(photo)?.pixels)?;
        Ok(([(axum::http::header::CACHE_CONTROL, "no-store")], jpeg))
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewLesson {
    photo: String,
    concept: String,
    parent: Option<String>,
    #[serde(default)]
    rejected: bool,
    mask: Runs,
    /// Whether to answer as soon as it is on disk, and learn it in its turn.
    #[serde(default)]
    later: bool,
}

/// The command that learns an answer may run in another folder.
fn absolute(path: &std::path::Path) -> std::ffi::OsString {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).into()
}

pub async fn teach(Extension(app): Shared, Json(new): Json<NewLesson>) -> Result<(StatusCode, Json<Value>)> {
    let NewLesson { photo, concept, parent, rejected, mask, later } = new;
    let selection = Selection::Mask(wire::mask(&mask)?);
    if later {
        let accept = move |app: &App| {
            let path = app.file(&photo)?.path;
            let answer = Answer {
                concept,
                parent,
                rejected,
                mask,
                photo: absolute(&path),
                library: absolute(app.library.path()),
                classic: app.setup.classic,
                no_words: app.setup.no_words,
                model: app.setup.model.as_deref().map(absolute),
            };
            Ok(app.base.inbox().accept(&answer, &crate::photo::read(&path)?)?)
        };
        app.answer(accept).await?;
        return Ok((StatusCode::ACCEPTED, Json(json!({}))));
    }
    let learn = move |app: &App| {
        let lesson = Lesson { concept, parent, photo: app.file(&photo)?.path, selection, rejected };
        Ok(app.base.teach_with(Some(&app.library), &lesson, &app.setup)?)
    };
    Ok((StatusCode::OK, Json(app.edit_as_step(learn).await?)))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    concept: String,
    text: String,
    parent: Option<String>,
}

pub async fn describe(Extension(app): Shared, Json(new): Json<Description>) -> Result<Json<Value>> {
    let describe = move |app: &App| {
        Ok(app.base.describe_with(Some(&app.library), &new.concept, &new.text, new.parent.as_deref(), &app.setup)?)
    };
    Ok(Json(app.edit_as_step(describe).await?))
}

#[derive(Deserialize)]
pub struct Change {
    concept: String,
    #[serde(flatten)]
    edit: Edit,
}

pub async fn edit(Extension(app): Shared, Json(Change { concept, edit }): Json<Change>) -> Result<Json<Value>> {
    let change = move |app: &App| Ok(json!({ "change": app.base.edit(&concept, &edit, &app.setup)? }));
    Ok(Json(app.edit_as_step(change).await?))
}

pub async fn remove(Extension(app): Shared, Path(id): Path<i64>) -> Result<StatusCode> {
    app.edit(move |app| Ok(app.base.remove(id, &app.setup).map(|()| StatusCode::NO_CONTENT)?)).await
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Undo,
    Redo,
}

pub async fn step(Extension(app): Shared, Path(direction): Path<Direction>) -> Result<Json<Value>> {
    app.edit(move |app| {
        let change = match direction {
            Direction::Undo => app.base.undo(&app.setup)?,
            Direction::Redo => app.base.redo(&app.setup)?,
        };
        let none = || Failure::new(StatusCode::CONFLICT, "there is no further step in that direction");
        Ok(Json(json!({ "change": change.ok_or_else(none)? })))
    })
    .await
}
