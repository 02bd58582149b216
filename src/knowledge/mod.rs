//! The knowledge base: a folder with the domain ontology, the user's examples, and what was learned from them.
//!
//! Invariant: what people make (the ontology, the examples) is never changed by training, and all else can be made
//! again from it. Each change is one transaction, and writers take turns.

mod error;
mod layers;
mod learn;
mod ontology;
mod setup;
mod storage;
mod tbox;
mod teaching;
#[cfg(test)]
pub mod testing;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ontopic_common::lock::Lock;

pub use error::{Error, Result};
pub(crate) use layers::stamps::Stamps;
pub use learn::{GRADES, Weighing};
pub(crate) use learn::{LibraryPhoto, definitions};
pub use ontology::documents::SCENES_FILE;
pub(crate) use ontology::domain::OTHER;
pub use ontology::domain::{Concept, ConceptId, Domain, Kind, Term};
pub use ontology::vocabulary;
pub use setup::{Progress, Setup, home};
pub use storage::example::{Damaged, Example, Role};
pub use storage::history::History;
pub(crate) use storage::inbox::Answer;
#[cfg(feature = "cli")]
pub(crate) use storage::inbox::Refusal;
pub(crate) use storage::photos::Recogniser;
pub use storage::repair::{Loss, Repaired};
pub(crate) use storage::ticket::Ticket;
pub(crate) use tbox::{Correction, GradedFacts, InputHash, RegionABox, RegionAssertions, ResolvedLabel, Signature};
pub use tbox::{Knowledge, Resemblance, class_names};
pub use teaching::forget::Forgotten;
pub use teaching::names::Edit;
pub(crate) use teaching::selection;
pub use teaching::selection::Selection;
pub use teaching::teach::{Lesson, Taught};
pub use teaching::train::Sampling;
pub use teaching::trained::Trained;

use crate::logic::Ontology;
use crate::photo::{ContentId, Photo};
use crate::vit::Space;
use crate::{files, parallel, sqlite};
use layers::derive::Sources;
use ontology::documents::{self, DOMAIN_FILE, scenes_file};
use ontology::rules;
use storage::format;
use storage::store::{Settings, Store};
use storage::ticket::Answering;

const DATABASE: &str = "knowledge.db";
/// A copy of what was learned, for people and their tools to read.
const LEARNED_FILE: &str = "learned.ofn";

/// A knowledge base's folder. Until something is stored there, it stands for the shipped knowledge base.
#[derive(Clone, Debug)]
pub struct KnowledgeBase {
    folder: PathBuf,
    /// The domain ontology to begin with, if it is to be made from scratch.
    scratch: Option<String>,
    /// The answer from the inbox that this handle is to be taught.
    answering: Option<Arc<Answering>>,
}

/// The concepts of a knowledge base, and how many examples each has.
pub struct Inventory {
    /// The concepts.
    pub domain: Domain,
    /// For each concept, in how many photos of the shipped knowledge base it was learned.
    pub shipped: Vec<usize>,
    /// The user's examples, oldest first.
    pub examples: Vec<Example>,
    /// Those that are damaged, and set aside.
    pub damaged: Vec<Damaged>,
    /// The shipped concepts that were forgotten.
    pub hidden: Vec<ConceptId>,
}

impl Inventory {
    /// Whether the user has an example of a concept, or of one below it.
    fn is_shown(&self, concept: ConceptId) -> bool {
        self.domain.ids().any(|other| self.domain.is_a(other, concept) && self.examples_of(other).next().is_some())
    }

    /// The user's examples that show a concept.
    pub fn examples_of(&self, concept: ConceptId) -> impl Iterator<Item = &Example> {
        let shows =
            move |example: &&Example| example.terms.iter().any(|term| self.domain.resolve(term) == Some(concept));
        self.examples.iter().filter(|example| example.role != Role::Rejected).filter(shows)
    }
}

impl KnowledgeBase {
    /// The knowledge base in a folder. The first change creates it, on top of the shipped one.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), scratch: None, answering: None }
    }

    /// A knowledge base that knows nothing but `ontology`. The first change creates it. An existing one is refused.
    pub fn from_scratch(folder: impl Into<PathBuf>, ontology: Option<&Path>) -> Result<Self> {
        let mut base = Self::at(folder);
        if base.open()?.is_some() {
            return Err(Error::Exists(base.folder));
        }
        let existing = base.domain_file()?;
        if let Some(existing) = &existing
            && ontology.is_some_and(|given| given.canonicalize().ok() != existing.canonicalize().ok())
        {
            return Err(Error::Exists(base.folder));
        }
        base.scratch = Some(match ontology.or(existing.as_deref()) {
            Some(path) => self_contained(path)?,
            None => include_str!("../../tbox/empty.ofn").to_owned(),
        });
        Ok(base)
    }

    /// Its folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Creates it if need be, with a domain ontology to edit.
    pub fn init(&self, setup: &Setup) -> Result<()> {
        self.change(setup, |store, sources| self.provide_domain(store, &sources.settings))
    }

    /// Loads it for labelling. If what was learned is out of date, as after an upgrade, that is made again first,
    /// and stored if it can be.
    pub(crate) fn load(&self, setup: &Setup) -> Result<Knowledge> {
        let (store, sources) = self.snapshot()?;
        let space = sources.space(setup);
        let layer = sources.stored_layer(store.as_ref(), space)?;
        drop(store);
        if let Some(layer) = layer {
            return sources.into_knowledge(layer, space);
        }
        match self.transact(setup, |_, _| Ok(())) {
            Err(error @ (Error::Write { .. } | Error::File(_))) => parallel::apart(|| {
                let (Some(store), mut sources) = self.snapshot()? else { return Err(error) };
                if matches!(error, Error::File(sqlite::Error::Damaged { .. })) {
                    log::warn!("{error}");
                }
                let space = sources.space(setup);
                let layer = sources.layer(&store, space, setup)?;
                sources.into_knowledge(layer, space)
            }),
            stored => stored.map(|((), knowledge)| knowledge),
        }
    }

    /// What finds the lessons of format 1 for a photo.
    pub(crate) fn recogniser(&self) -> Result<Recogniser> {
        self.open()?
            .map_or_else(|| Ok(Recogniser::default()), |store| Recogniser::new(self.folder.join(DATABASE), &store))
    }

    /// What [`Knowledge::version`] would be if it were loaded now. This takes far less time than loading.
    pub fn version(&self, setup: &Setup) -> Result<String> {
        let (_, sources) = self.snapshot()?;
        Ok(sources.version(sources.space(setup)))
    }

    /// Its domain, its version, and its space, all of one moment: what a search needs.
    pub(crate) fn outline(&self, setup: &Setup) -> Result<(Domain, Stamps, Option<Space>)> {
        let (_, sources) = self.snapshot()?;
        let space = sources.space(setup);
        let domain = sources.domain(&sources.base_concepts())?;
        let stamps = sources.stamps(space, &domain);
        Ok((domain, stamps, space))
    }

    /// Its concepts and examples. This checks the domain ontology, and needs no network.
    pub fn inventory(&self) -> Result<Inventory> {
        let (_, sources) = self.snapshot()?;
        let base = sources.base_concepts();
        let domain = sources.domain(&base)?;
        let mut shipped = vec![0; domain.concepts().len()];
        for (id, learned) in base.resolve(&domain).into_iter().zip(&base.concepts) {
            shipped[id.index()] += learned.photos;
        }
        let hidden: Vec<ConceptId> = sources.settings.hidden.iter().filter_map(|iri| domain.by_iri(iri)).collect();
        let mut inventory =
            Inventory { domain, shipped, examples: sources.examples, damaged: sources.damaged, hidden: Vec::new() };
        inventory.hidden = hidden.into_iter().filter(|&id| !inventory.is_shown(id)).collect();
        Ok(inventory)
    }

    /// The stored photo of an example, at the working size.
    pub fn photo(&self, id: ContentId) -> Result<Photo> {
        let store = self.open()?.ok_or_else(|| Error::Missing(self.folder.clone()))?;
        store.photo(id)?.decode()
    }

    /// A snapshot of the file, or `None` if nothing was ever stored.
    fn open(&self) -> Result<Option<Store>> {
        let path = self.folder.join(DATABASE);
        // In the order in which a first change makes them, backwards.
        let has_learned = self.folder.join(LEARNED_FILE).exists();
        let exists = path.exists();
        match Store::read(&path)? {
            // A first change that failed under format 1 left an empty file too, but nothing beside it.
            None if exists && (has_learned || self.domain_file()?.is_some()) => Err(Error::Emptied(path)),
            None if has_learned => {
                log::warn!("{} is missing, and your examples with it. Restore it from a backup", path.display());
                Ok(None)
            }
            store => Ok(store),
        }
    }

    fn snapshot(&self) -> Result<(Option<Store>, Sources)> {
        let store = self.open()?;
        let sources = self.sources(store.as_ref())?;
        Ok((store, sources))
    }

    fn first_settings(&self) -> Settings {
        Settings { scratch: self.scratch.clone(), ..Settings::default() }
    }

    fn sources(&self, store: Option<&Store>) -> Result<Sources> {
        let settings = store.map_or_else(|| Ok(self.first_settings()), Store::settings)?;
        let (examples, damaged) = store.map(Store::examples).transpose()?.unwrap_or_default();
        store.map(|store| self.write_promised(store)).transpose()?;
        let domain = self.domain_file()?;
        if domain.is_none() && store.is_some_and(|store| !store.is_new()) {
            log::warn!("{}", self.missing_domain());
        }
        let ontologies = documents::read(domain.as_deref(), scenes_file(&self.folder).as_deref(), &settings)?;
        let sources = Sources::new(settings, examples, damaged, ontologies);
        sources.warn_of_damage();
        Ok(sources)
    }

    /// Like [`KnowledgeBase::transact`], as a step that can be undone.
    fn change<T: Send>(&self, setup: &Setup, edit: impl FnOnce(&Store, &mut Sources) -> Result<T> + Send) -> Result<T> {
        let changed = self.transact(setup, |store, sources| {
            let before = sources.settings.clone();
            let result = edit(store, sources)?;
            store.record(sources.doing.take(), &before, &sources.settings).map(|()| result)
        });
        changed.map(|(result, _)| result)
    }

    /// Lets `edit` change the store and the settings, learns from the result, and commits all of it or nothing.
    fn transact<T: Send>(
        &self,
        setup: &Setup,
        edit: impl FnOnce(&Store, &mut Sources) -> Result<T> + Send,
    ) -> Result<(T, Knowledge)> {
        parallel::apart(|| {
            let _turn = self.take_turn()?;
            let store = self.begin(setup)?;
            let mut sources = self.sources(Some(&store))?;
            if self.scratch.is_some() && sources.settings.scratch != self.scratch {
                return Err(Error::Exists(self.folder.clone()));
            }
            store.seal(&sources.examples)?;
            let result = edit(&store, &mut sources)?;
            if store.is_new() {
                self.provide_domain(&store, &sources.settings)?;
            }
            if let Some(answering) = &self.answering {
                store.note_learned(answering)?;
            }
            Ok((result, self.finish(store, sources, setup)?))
        })
    }

    /// Begins to write, and creates the file if there is none.
    fn begin(&self, setup: &Setup) -> Result<Store> {
        if let Some(store) = self.open()? {
            return store.into_writing();
        }
        files::sweep(&self.folder);
        let store = Store::draft(&self.folder.join(DATABASE), |draft| Ok(format::KNOWLEDGE_BASE.create(draft)?))?;
        store.set_settings(&Settings { classic: setup.classic && self.scratch.is_some(), ..self.first_settings() })?;
        Ok(store)
    }

    fn finish(&self, store: Store, mut sources: Sources, setup: &Setup) -> Result<Knowledge> {
        store.set_settings(&sources.settings)?;
        (sources.examples, sources.damaged) = store.examples()?;
        let space = sources.space(setup);
        let usual = sources.space(&Setup::default());
        let layer = sources.layer(&store, space, setup)?;
        let knowledge = sources.into_knowledge(layer, space)?;
        store.commit()?;
        // The change is made, and a promise stays until it can be kept.
        if let Err(error) = self.keep_promises() {
            log::warn!("{error}");
        }
        // Copies for people and their tools to read. They can wait for the next change if the disk is full now.
        if space == usual {
            let _ = self.write("core.ofn", &vocabulary::ontology().to_functional());
            let _ = self.write(LEARNED_FILE, &knowledge.learned_text());
        }
        Ok(knowledge)
    }

    /// Waits until no other command is changing the knowledge base.
    fn take_turn(&self) -> Result<Lock> {
        files::create_private_folder(&self.folder)
            .and_then(|()| Lock::take(&self.folder.join(".lock"), self.folder.display()))
            .map_err(|source| Error::Write { path: self.folder.clone(), source })
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.folder.join(name);
        files::write_atomically(&path, text).map_err(|source| Error::Write { path, source })?;
        files::sync_folder(&self.folder);
        Ok(())
    }
}

impl Sources {
    fn into_knowledge(self, layer: learn::Layer, space: Option<Space>) -> Result<Knowledge> {
        let domain = self.domain(&layer)?;
        let stamps = self.stamps(space, &domain);
        Knowledge::new(domain, layer, self.examples, stamps, space)
    }
}

/// An ontology's own text, comments and all, if that is in functional syntax and imports nothing. Otherwise its axioms
/// and those of its imports, in that syntax.
fn self_contained(path: &Path) -> Result<String> {
    let ontology = Ontology::read(path)?;
    Domain::new(&[rules::unfolded(ontology.clone())], [], &Default::default())?;
    let text_as_written = std::fs::read_to_string(path).ok().filter(|text| {
        path.extension().is_some_and(|extension| extension == "ofn") && Ontology::parse(text, DOMAIN_FILE).is_ok()
    });
    Ok(text_as_written.unwrap_or_else(|| ontology.to_functional()))
}
