//! A snapshot of a knowledge base, loaded no further than is needed.

use std::sync::{Arc, OnceLock};

use super::matching::model_check::ModelCheck;
use super::query::Lexicon;
use super::storage::summary;
use super::{Error, Result};
use crate::annotate::Annotator;
use crate::knowledge::{Domain, KnowledgeBase, Setup, Stamps};
use crate::vit::Space;

/// A snapshot of a knowledge base. A search needs only its domain and its version, which load in a few milliseconds;
/// the learned axioms follow when something has to be labelled. Clones share it. After a change, make a new one.
#[derive(Clone)]
pub struct Edition {
    /// What labels are stamped with.
    pub(super) stamp: String,
    pub(super) space: Option<Space>,
    pub(super) setup: Setup,
    parts: Arc<Parts>,
    /// What gives exports and explanations in the user's own classes. The library keeps all the labels.
    pub(super) in_classes: Option<Annotator>,
    /// The subjects that sidecars may get, in place of the shipped ones.
    pub(super) keywords: Option<Arc<[String]>>,
}

struct Parts {
    source: Source,
    lexicon: OnceLock<Lexicon>,
    model_check: OnceLock<ModelCheck>,
}

enum Source {
    Loaded(Annotator),
    Lazy { base: KnowledgeBase, domain: Box<Domain>, annotator: OnceLock<Annotator> },
}

/// What a photo's regions depend on, and after a dot what its scenes do too.
fn stamp(stamps: &Stamps) -> String {
    format!("{}/{}.{}", stamps.regions, summary::VERSION, stamps.scenes)
}

impl From<Annotator> for Edition {
    fn from(annotator: Annotator) -> Self {
        let knowledge = annotator.knowledge();
        Self::new(Source::Loaded(annotator.clone()), &knowledge.stamps, knowledge.space(), annotator.setup())
    }
}

impl Edition {
    /// The present state of `base`. To search, take the setup from [`Library::setup`](super::Library::setup).
    pub fn load(base: &KnowledgeBase, setup: &Setup) -> Result<Self> {
        let (domain, stamps, space) = base.outline(setup)?;
        let source = Source::Lazy { base: base.clone(), domain: Box::new(domain), annotator: OnceLock::new() };
        Ok(Self::new(source, &stamps, space, setup))
    }

    fn new(source: Source, stamps: &Stamps, space: Option<Space>, setup: &Setup) -> Self {
        let parts = Arc::new(Parts { source, lexicon: OnceLock::new(), model_check: OnceLock::new() });
        Self { stamp: stamp(stamps), space, setup: setup.clone(), parts, in_classes: None, keywords: None }
    }

    /// The same, but a search's exports and matched regions have only these classes: see [`Annotator::with_classes`].
    pub fn with_classes(&self, names: &[String]) -> Result<Self> {
        Ok(Self { in_classes: Some(self.annotator()?.with_classes(names)?), ..self.clone() })
    }

    /// The same, but a search's sidecars get their subjects from these phrases, and not from the shipped ones.
    /// [`read_keywords`](crate::read_keywords) reads them from a file.
    pub fn with_keywords(&self, keywords: &[String]) -> Self {
        let mut seen = rustc_hash::FxHashSet::default();
        let is_new = |keyword: &&str| !keyword.is_empty() && seen.insert(crate::dataset::label_key(keyword));
        let keywords = keywords.iter().map(|keyword| keyword.trim()).filter(is_new).map(String::from).collect();
        Self { keywords: Some(keywords), ..self.clone() }
    }

    /// Its concepts.
    pub fn domain(&self) -> &Domain {
        match &self.parts.source {
            Source::Loaded(annotator) => annotator.knowledge().domain(),
            Source::Lazy { domain, .. } => domain,
        }
    }

    /// Its annotator, which the first call may have to load.
    pub fn annotator(&self) -> Result<&Annotator> {
        let (base, slot) = match &self.parts.source {
            Source::Loaded(annotator) => return Ok(annotator),
            Source::Lazy { base, annotator, .. } => (base, annotator),
        };
        if let Some(annotator) = slot.get() {
            return Ok(annotator);
        }
        let annotator = Annotator::new(base, &self.setup)?;
        if stamp(&annotator.knowledge().stamps) != self.stamp {
            return Err(Error::Changed);
        }
        Ok(slot.get_or_init(|| annotator))
    }

    /// Whether photos are described, and phrases searched for.
    pub(super) fn has_words(&self) -> bool {
        self.space.is_some() && !self.setup.no_words
    }

    /// Itself, or where the model for words cannot be had, an edition that does without it.
    pub(super) fn as_far_as_possible(&self) -> Result<Self> {
        let Some(Err(error)) = self.has_words().then(|| self.setup.image_tower()) else { return Ok(self.clone()) };
        log::warn!("going on without search in any words, which the next `index` will add. {error}");
        Ok(self.annotator()?.without_words().into())
    }

    /// Whether labels with this stamp have the regions that it would give.
    pub(super) fn shares_regions(&self, stamp: &str) -> bool {
        stamp.split('.').next() == self.stamp.split('.').next()
    }

    /// Whether labels with this stamp have its form, and the scenes that it would give their regions.
    pub(super) fn shares_scenes(&self, stamp: &str) -> bool {
        stamp.split('/').nth(1) == self.stamp.split('/').nth(1)
    }

    pub(super) fn lexicon(&self) -> &Lexicon {
        self.parts.lexicon.get_or_init(|| Lexicon::new(self.domain()))
    }

    pub(super) fn model_check(&self) -> &ModelCheck {
        self.parts.model_check.get_or_init(|| ModelCheck::new(self.domain()))
    }
}
