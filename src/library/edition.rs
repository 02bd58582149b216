//! One state of a knowledge base, loaded no further than is needed.

use std::sync::{Arc, OnceLock};

use super::openness::Obligations;
use super::query::Lexicon;
use super::{Error, Result, summary};
use crate::annotate::Annotator;
use crate::knowledge::{Domain, KnowledgeBase, Setup};

/// One state of a knowledge base. A search needs only its domain and its version, which load in a few milliseconds;
/// the learned axioms follow when something has to be labelled. Threads share it. After a change, make a new one.
pub struct Edition {
    source: Source,
    /// What labels are stamped with.
    pub(super) stamp: String,
    pub(super) classic: bool,
    pub(super) setup: Setup,
    lexicon: OnceLock<Lexicon>,
    obligations: OnceLock<Obligations>,
}

enum Source {
    Loaded(Arc<Annotator>),
    Lazy { base: KnowledgeBase, domain: Box<Domain>, annotator: OnceLock<Box<Annotator>> },
}

fn stamp(version: &str) -> String {
    format!("{version}/{}", summary::VERSION)
}

impl Edition {
    /// The present state of `base`. To search, take the setup from [`Library::setup`](super::Library::setup).
    pub fn load(base: &KnowledgeBase, setup: &Setup) -> Result<Self> {
        let (domain, version, classic) = base.outline(setup)?;
        let source = Source::Lazy { base: base.clone(), domain: Box::new(domain), annotator: OnceLock::new() };
        Ok(Self::new(source, &version, classic, setup))
    }

    /// The state that an annotator has loaded.
    pub fn of(annotator: Arc<Annotator>) -> Self {
        let knowledge = annotator.knowledge();
        Self::new(Source::Loaded(annotator.clone()), knowledge.version(), knowledge.is_classic(), annotator.setup())
    }

    fn new(source: Source, version: &str, classic: bool, setup: &Setup) -> Self {
        let (lexicon, obligations) = Default::default();
        Self { source, stamp: stamp(version), classic, setup: setup.clone(), lexicon, obligations }
    }

    /// Its concepts.
    pub fn domain(&self) -> &Domain {
        match &self.source {
            Source::Loaded(annotator) => annotator.knowledge().domain(),
            Source::Lazy { domain, .. } => domain,
        }
    }

    /// Its annotator, which the first call may have to load. Make that call from outside the thread pool.
    pub fn annotator(&self) -> Result<&Annotator> {
        let (base, slot) = match &self.source {
            Source::Loaded(annotator) => return Ok(annotator),
            Source::Lazy { base, annotator, .. } => (base, annotator),
        };
        if let Some(annotator) = slot.get() {
            return Ok(annotator);
        }
        let annotator = Annotator::new(base, &self.setup)?;
        if stamp(annotator.knowledge().version()) != self.stamp {
            return Err(Error::Changed);
        }
        Ok(slot.get_or_init(|| Box::new(annotator)))
    }

    pub(super) fn lexicon(&self) -> &Lexicon {
        self.lexicon.get_or_init(|| Lexicon::new(self.domain()))
    }

    pub(super) fn obligations(&self) -> &Obligations {
        self.obligations.get_or_init(|| Obligations::new(self.domain()))
    }
}
