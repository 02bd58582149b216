//! `forget`: examples are taken back, and shipped concepts hidden.

use std::collections::BTreeSet;
use std::path::Path;

use crate::knowledge::storage::example::{self, Damaged, Example, Role};
use crate::knowledge::storage::photos::StoredPhoto;
use crate::knowledge::storage::store::Store;
use crate::knowledge::{Error, KnowledgeBase, Result, Setup, Term};
use crate::photo::ContentId;

/// What forgetting did.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Forgotten {
    /// The concept's name.
    pub concept: String,
    /// How many of the user's examples went. If none, the shipped concept was hidden.
    pub examples: usize,
    /// Whether the shipped knowledge base still labels regions with it.
    pub still_shipped: bool,
}

impl KnowledgeBase {
    /// Removes the user's examples of a concept, on one photo or on all. Where there are none, it hides the shipped
    /// concept, with all below it. A photo that is gone can be named by the file name that it had.
    pub fn forget(&self, name: &str, photo: Option<&Path>, setup: &Setup) -> Result<Forgotten> {
        self.change(setup, |store, sources| {
            let base = sources.base_concepts();
            let domain = sources.domain(&base)?;
            let concept = domain.require(name)?;
            let is_it = |term: &Term| domain.resolve(term) == Some(concept);
            let mut examples: Vec<&Example> =
                sources.examples.iter().filter(|example| example.terms.iter().any(is_it)).collect();
            let mut damaged: Vec<&Damaged> =
                sources.damaged.iter().filter(|damaged| matches!(&damaged.terms[..], [term] if is_it(term))).collect();
            if let Some(path) = photo {
                let named = examples.iter().map(|one| (one.photo, &one.name));
                let ids = identify(path, store, named.chain(damaged.iter().map(|one| (one.photo, &one.name))))?;
                examples.retain(|example| example.photo.is_some_and(|id| ids.contains(&id)));
                damaged.retain(|damaged| damaged.photo.is_some_and(|id| ids.contains(&id)));
            }
            for &example in &examples {
                relabel(store, example, |term| (!is_it(term)).then(|| term.clone()))?;
            }
            for damaged in &damaged {
                store.remove_example(damaged.id)?;
            }
            let examples = examples.len() + damaged.len();
            let is_below = |term: &&Term| domain.resolve(term).is_some_and(|id| domain.is_a(id, concept));
            let branch: Vec<String> = base.terms().skip(1).filter(is_below).map(|term| term.iri.clone()).collect();
            let is_shipped = base.terms().skip(1).any(is_it);
            let hidden = sources.settings.hidden.iter().filter_map(|iri| domain.by_iri(iri));
            let is_hidden = hidden.into_iter().any(|id| domain.is_a(id, concept));
            let concept = domain.name(concept).to_owned();
            if examples == 0 {
                if branch.is_empty() && is_hidden {
                    return Err(Error::AlreadyHidden(concept));
                } else if branch.is_empty() || photo.is_some() {
                    return Err(Error::NothingToForget { concept, photo: photo.map(Path::to_owned) });
                }
                sources.settings.hidden.extend(branch);
            }
            sources.doing = Some(format!("{} {concept}", if examples > 0 { "forgetting" } else { "hiding" }));
            Ok(Forgotten { concept, examples, still_shipped: is_shipped && examples > 0 })
        })
    }

    /// Removes one example.
    pub fn remove(&self, id: i64, setup: &Setup) -> Result<()> {
        self.change(setup, |store, sources| {
            sources.doing = Some(match sources.examples.iter().find(|example| example.id == id) {
                Some(example) if example.role == Role::Trained => format!("removing an example of {}", example.name),
                Some(example) => format!("removing an example of {}", example.terms[0].name),
                None if sources.damaged.iter().any(|damaged| damaged.id == id) => "removing a damaged example".into(),
                None => return Err(Error::NoSuchExample(id)),
            });
            store.remove_example(id)
        })
    }
}

/// Gives an example other terms. What has the term `None` becomes unlabelled, and an example without a label goes.
pub(crate) fn relabel(store: &Store, example: &Example, term: impl Fn(&Term) -> Option<Term>) -> Result<()> {
    let mut changed = example.clone();
    let terms = example.terms.iter().map(term).collect::<Vec<_>>();
    changed.terms = match example.drawn() {
        Some(mut mask) if terms.len() > 1 => {
            let terms = example::tidy(&mut mask, &terms);
            changed.packed_mask = Example::pack(&mask);
            terms
        }
        _ => terms.into_iter().flatten().collect(),
    };
    if changed.terms.is_empty() { store.remove_example(example.id) } else { store.put_example(&changed).map(drop) }
}

/// The ids of the photo that a path means. A file is known by its content alone. One that is gone is the only photo
/// among `named` that had this path, or this name if no folder is given.
fn identify<'a>(
    path: &Path,
    store: &Store,
    named: impl Iterator<Item = (Option<ContentId>, &'a String)>,
) -> Result<Vec<ContentId>> {
    let named =
        named.filter(|(_, name)| path.file_name().is_some_and(|file_name| file_name.to_string_lossy() == **name));
    let namesakes: BTreeSet<ContentId> = named.filter_map(|(id, _)| id).collect();
    let mut ids = Vec::new();
    if path.exists() {
        ids = store.known_as(&StoredPhoto::read(path)?.0)?;
    } else {
        for &id in &namesakes {
            ids.extend((path.file_name() == Some(path.as_os_str()) || store.may_have_been_at(id, path)?).then_some(id));
        }
        if ids.len() > 1 {
            return Err(Error::AmbiguousPhoto(path.to_owned()));
        }
    }
    if ids.is_empty() && !namesakes.is_empty() { Err(Error::Namesake(path.to_owned())) } else { Ok(ids) }
}
