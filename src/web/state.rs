//! What requests and background work share.

use std::sync::{Arc, Mutex};

use axum::Extension;
use tokio::sync::Semaphore;

use super::activity::{Activity, lock};
use super::failure::{Failure, Result};
use crate::annotate::{self, Annotator};
use crate::knowledge::{Inventory, KnowledgeBase, Setup};
use crate::library::{Edition, Library};
use crate::sia::Gallery;

pub type Shared = Extension<Arc<App>>;

/// One state of the knowledge base. A request keeps the one that it began with.
pub struct Snapshot {
    pub annotator: Annotator,
    pub edition: Edition,
    pub inventory: Inventory,
}

impl Snapshot {
    fn load(base: &KnowledgeBase, setup: &Setup) -> std::result::Result<Self, annotate::Error> {
        let annotator = Annotator::new(base, setup)?;
        Ok(Self { edition: annotator.clone().into(), annotator, inventory: base.inventory()? })
    }

    pub fn version(&self) -> &str {
        self.annotator.knowledge().version()
    }
}

pub struct App {
    pub base: KnowledgeBase,
    pub setup: Setup,
    pub library: Library,
    pub gallery: Option<Gallery>,
    pub activity: Arc<Activity>,
    snapshot: Mutex<Arc<Snapshot>>,
    /// Held for the whole of a change or a reload, so that an older snapshot never replaces a newer one.
    pub turn: Mutex<()>,
    /// Held while a request takes its place in the queue, which for an answer includes writing it.
    pub intake: tokio::sync::Mutex<()>,
    /// Makes changes in the order of their requests.
    pub queue: tokio::sync::Mutex<()>,
    /// Bounds the photos that are in memory at once.
    decoders: Arc<Semaphore>,
}

impl App {
    pub fn new(
        base: KnowledgeBase,
        setup: Setup,
        library: Library,
        gallery: Option<Gallery>,
    ) -> std::result::Result<Self, annotate::Error> {
        let activity = Arc::<Activity>::default();
        let setup = activity.following_download(setup);
        let snapshot = Mutex::new(Arc::new(Snapshot::load(&base, &setup)?));
        let decoders = Arc::new(Semaphore::new(rayon::current_num_threads().max(2)));
        Ok(Self {
            base,
            setup,
            library,
            gallery,
            activity,
            snapshot,
            turn: Mutex::default(),
            intake: Default::default(),
            queue: Default::default(),
            decoders,
        })
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        lock(&self.snapshot).clone()
    }

    /// Takes up what another command or an editor has changed.
    pub fn follow_knowledge(&self) {
        let _turn = lock(&self.turn);
        match self.base.version(&self.setup) {
            Ok(version) if version == self.snapshot().version() => self.report_knowledge(None),
            _ => self.reload(),
        }
    }

    /// While the knowledge base cannot be read, as in the middle of an edit, the last good state serves.
    pub fn reload(&self) {
        let loaded = Snapshot::load(&self.base, &self.setup).map(|snapshot| {
            // Under the lock, so that nobody sees the new snapshot while the library still counts as settled.
            let mut current = lock(&self.snapshot);
            *current = Arc::new(snapshot);
            self.activity.start_again();
        });
        self.report_knowledge(loaded.err().map(|error| error.to_string()));
    }

    fn report_knowledge(&self, problem: Option<String>) {
        let problem = problem.or_else(|| self.base.require_domain().err().map(|error| error.to_string()));
        self.activity.report().knowledge_problem = problem;
    }

    /// Runs a request's work on a thread that may wait.
    pub async fn quick<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        tokio::task::spawn_blocking(move || work(&self)).await.map_err(Failure::internal)?
    }

    /// Like [`App::quick`], for work that decodes a photo. A request that is dropped while it queues costs nothing.
    pub async fn decoding<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit = self.decoders.clone().acquire_owned().await.map_err(Failure::internal)?;
        self.quick(move |app| {
            let _permit = permit;
            work(app)
        })
        .await
    }
}
