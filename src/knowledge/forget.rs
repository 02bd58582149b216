//! `forget`: examples are taken back, and shipped concepts hidden.

use std::collections::BTreeSet;
use std::path::Path;

use super::example::{self, Example};
use super::store::StoredPhoto;
use super::{Error, KnowledgeBase, Result, Setup, Term};
use crate::photo::{self, ContentId};

/// What forgetting did.
#[derive(Clone, Debug)]
pub struct Forgotten {
    /// The concept's name.
    pub concept: String,
    /// How many of the user's examples went. If none, the shipped concept was hidden.
    pub examples: usize,
    /// Whether the shipped knowledge base still labels regions with it.
    pub still_shipped: bool,
}

/// An example that was taken out, with all that is needed to put it back.
pub struct Removed {
    example: Example,
    photo: StoredPhoto,
}

impl KnowledgeBase {
    /// Removes the user's examples of a concept, on one photo or on all. Where there are none, it hides the shipped
    /// concept. A photo that is gone can be named by the file name that it had.
    pub fn forget(&self, name: &str, photo: Option<&Path>, setup: &Setup) -> Result<Forgotten> {
        self.change(setup, |store, sources| {
            let base = sources.base(None);
            let domain = sources.domain(&base)?;
            let concept = domain.require(name)?;
            let is_it = |term: &Term| domain.resolve(term) == Some(concept);
            let mut examples: Vec<&Example> =
                sources.examples.iter().filter(|example| example.terms.iter().any(is_it)).collect();
            if let Some(path) = photo {
                let id = identify(path, &examples)?;
                examples.retain(|example| Some(example.photo) == id);
            }
            for &example in &examples {
                let mut mask = store.mask(example)?;
                let others: Vec<Option<Term>> =
                    example.terms.iter().map(|term| (!is_it(term)).then(|| term.clone())).collect();
                match example::tidy(&mut mask, &others) {
                    terms if terms.is_empty() => store.remove_example(example.id)?,
                    terms => drop(store.put_example(&Example {
                        terms,
                        packed_mask: Example::pack(&mask),
                        ..example.clone()
                    })?),
                }
            }
            let (concept, shipped) = (domain.name(concept).to_owned(), base.terms().skip(1).find(|term| is_it(term)));
            match shipped.filter(|_| photo.is_none()) {
                _ if !examples.is_empty() => {}
                Some(term) => drop(sources.settings.hidden.insert(term.iri.clone())),
                None => return Err(Error::NothingToForget { concept, photo: photo.map(Path::to_owned) }),
            }
            Ok(Forgotten {
                concept,
                examples: examples.len(),
                still_shipped: shipped.is_some() && !examples.is_empty(),
            })
        })
    }

    /// Removes one example.
    pub fn remove(&self, id: i64, setup: &Setup) -> Result<Removed> {
        self.change(setup, |store, sources| {
            let example = sources.examples.iter().find(|example| example.id == id).ok_or(Error::NoSuchExample(id))?;
            store.remove_example(id)?;
            Ok(Removed { example: example.clone(), photo: store.photo(example.photo)? })
        })
    }

    /// Puts an example back under its old id, and so in its old place among the others.
    pub fn restore(&self, removed: &Removed, setup: &Setup) -> Result<()> {
        self.change(setup, |store, _| {
            store.add_photo(&removed.photo)?;
            store.put_example(&removed.example).map(drop)
        })
    }
}

/// The photo that a path means: its content, or else, as it may be gone or edited, the one example photo of that name.
fn identify(path: &Path, examples: &[&Example]) -> Result<Option<ContentId>> {
    let content = path.exists().then(|| photo::read(path)).transpose()?.map(|bytes| ContentId::of(&bytes));
    if examples.iter().any(|example| Some(example.photo) == content) {
        return Ok(content);
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let named: BTreeSet<ContentId> =
        examples.iter().filter(|example| example.name == name).map(|example| example.photo).collect();
    if named.len() > 1 { Err(Error::AmbiguousPhoto(path.to_owned())) } else { Ok(named.first().copied()) }
}
