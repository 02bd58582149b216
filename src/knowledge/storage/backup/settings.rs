//! Lays a backup's renames, moves and hidden concepts over those of a knowledge base.

use std::collections::BTreeMap;

use crate::dataset::label_key;
use crate::knowledge::Result;
use crate::knowledge::layers::derive::Sources;
use crate::knowledge::storage::store::Settings;

/// Where both have changed one concept, the backup wins. Returns a sentence for each change that cannot be made here.
pub fn restore(sources: &mut Sources, saved: &Settings) -> Result<Vec<String>> {
    let before = sources.settings.edits.clone();
    sources.settings.hidden.extend(saved.hidden.iter().cloned());
    let edits = &mut sources.settings.edits;
    for (name, iri) in &saved.edits.synonyms {
        edits.synonyms.entry(name.clone()).or_insert_with(|| iri.clone());
    }
    for (iri, name) in &saved.edits.names {
        // As with `rename`, the name that it had here remains as a synonym.
        if let Some(former) = edits.names.insert(iri.clone(), name.clone()).filter(|former| former != name) {
            edits.synonyms.insert(former, iri.clone());
        }
    }
    edits.parents.extend(saved.edits.parents.clone());

    // Checked only now, for two concepts may have exchanged their names or their places.
    let domain = sources.domain(&sources.base_concepts())?;
    let edits = &mut sources.settings.edits;
    let mut notes = Vec::new();
    for (iri, name) in saved.edits.names.iter().filter(|(iri, name)| before.names.get(*iri) != Some(name)) {
        if domain.concepts().iter().any(|other| other.iri != *iri && label_key(&other.name) == label_key(name)) {
            revert(&mut edits.names, &before.names, iri);
            notes.push(format!(
                "the backup's name \"{name}\" was left out, for another concept has it here. `ontopic merge` joins the two"
            ));
        }
    }
    for (name, iri) in saved.edits.synonyms.iter().filter(|(name, _)| !before.synonyms.contains_key(*name)) {
        if let Some(meant) = domain.by_iri(iri)
            && domain.find(name).is_some_and(|found| found != meant)
        {
            edits.synonyms.remove(name);
            notes.push(format!(
                "\"{name}\" means {} in the backup, and stays another concept here. `ontopic merge` joins the two",
                domain.name(meant)
            ));
        }
    }
    for (iri, parent) in &saved.edits.parents {
        if let Some(child) = domain.by_iri(iri)
            && let Some(parent) = parent.as_ref().and_then(|parent| domain.resolve(parent))
            && domain.is_a(parent, child)
        {
            revert(&mut edits.parents, &before.parents, iri);
            notes.push(format!(
                "{} was not put under {}, which lies below it here. `ontopic move` changes that",
                domain.name(child),
                domain.name(parent)
            ));
        }
    }
    Ok(notes)
}

fn revert<T: Clone>(now: &mut BTreeMap<String, T>, before: &BTreeMap<String, T>, iri: &str) {
    match before.get(iri) {
        Some(value) => now.insert(iri.to_owned(), value.clone()),
        None => now.remove(iri),
    };
}
