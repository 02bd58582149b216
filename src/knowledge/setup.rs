//! How a run works: with appearance or without, at which quality, and whom it tells of its progress.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use crate::analysis::{Analyser, Quality};
use crate::vit::{self, Network, Space};

/// Told `(done, total)` as work goes on.
pub type Progress = Arc<dyn Fn(u64, u64) + Send + Sync>;

/// The choices that go with any use of a knowledge base. Clones share one network, which is loaded when first needed.
#[derive(Clone, Default)]
pub struct Setup {
    /// Leave appearance out, even if the knowledge base was trained with it.
    pub classic: bool,
    /// How much time goes into a photo that is annotated. Examples are always analysed at [`Quality::Fast`].
    pub quality: Quality,
    /// A local copy of the model, in place of the downloaded one.
    pub model: Option<PathBuf>,
    /// Told the bytes of the model's download.
    pub on_download: Option<Progress>,
    /// Told the examples that have been read or analysed.
    pub on_examples: Option<Progress>,
    network: Arc<Mutex<Option<Arc<Network>>>>,
}

impl Setup {
    /// A setup that needs no model.
    pub fn classic() -> Self {
        Self { classic: true, ..Self::default() }
    }

    /// The space in which it sees appearance, if it does.
    pub fn space(&self) -> Option<Space> {
        (!self.classic).then_some(Space::DINOV2)
    }

    /// What measures photos for a knowledge base of this space.
    pub(crate) fn analyser(&self, space: Option<Space>, quality: Quality) -> Result<Analyser, vit::Error> {
        Ok(Analyser { network: space.map(|_| self.network()).transpose()?, quality })
    }

    /// The network, loaded on the first call.
    pub(crate) fn network(&self) -> Result<Arc<Network>, vit::Error> {
        let slot = || self.network.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(network) = slot().clone() {
            return Ok(network);
        }
        // Not under the lock: loading may use the thread pool, whose other jobs may be waiting here.
        let network = Network::load(self.model.as_deref(), &|done, total| {
            self.on_download.iter().for_each(|tell| tell(done, total))
        })?;
        Ok(slot().get_or_insert(Arc::new(network)).clone())
    }

    /// Returns a function to call as each of `total` examples is done.
    pub(super) fn counter(&self, total: usize) -> impl Fn() + Sync {
        let done = Mutex::new(0);
        move || {
            let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
            *done += 1;
            self.on_examples.iter().for_each(|tell| tell(*done, total as u64));
        }
    }
}

/// The folder of the default knowledge base and library: `$ONTOPIC_HOME`, or `ontopic` in the user's data folder.
pub fn home() -> PathBuf {
    let chosen = std::env::var_os("ONTOPIC_HOME").filter(|home| !home.is_empty());
    chosen.map_or_else(|| dirs::data_dir().unwrap_or_default().join("ontopic"), PathBuf::from)
}
