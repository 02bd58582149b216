//! How a run works: with appearance or without, at which quality, and whom it tells of its progress.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use crate::analysis::{Analyser, Quality};
use crate::vit::{self, ImageTower, Network, Space, TextTower};
use crate::words::{self, TextEmbedding};

/// Told `(done, total)` as work goes on.
pub type Progress = Arc<dyn Fn(u64, u64) + Send + Sync>;

/// The choices that go with any use of a knowledge base. Clones share the networks, which load when first needed.
#[derive(Clone, Default)]
pub struct Setup {
    /// Leave appearance out, even if the knowledge base was trained with it.
    pub classic: bool,
    /// Leave SigLIP 2 out, and so search in any words.
    pub no_words: bool,
    /// How much time goes into a photo that is annotated. Examples are always analysed at [`Quality::Fast`].
    pub quality: Quality,
    /// A local copy of the model, in place of the downloaded one.
    pub model: Option<PathBuf>,
    /// Told the bytes of the model's download.
    pub on_download: Option<Progress>,
    /// Told the examples that have been read or analysed.
    pub on_examples: Option<Progress>,
    models: Arc<Models>,
}

/// How many phrases keep their vectors.
const CACHED_EMBEDDINGS: usize = 4096;

#[derive(Default)]
struct Models {
    network: Slot<Network>,
    image_tower: Slot<ImageTower>,
    text_tower: Slot<TextTower>,
    text_embeddings: Mutex<HashMap<String, Arc<TextEmbedding>>>,
}

type Slot<T> = Mutex<Option<Arc<T>>>;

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

    fn loaded<T>(
        &self,
        slot: &Slot<T>,
        load: impl FnOnce(vit::Progress) -> Result<T, vit::Error>,
    ) -> Result<Arc<T>, vit::Error> {
        let slot = || slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(model) = slot().clone() {
            return Ok(model);
        }
        // Not under the lock: loading may use the thread pool, whose other jobs may be waiting here.
        let model = load(&|done, total| {
            if let Some(tell) = &self.on_download {
                tell(done, total);
            }
        })?;
        Ok(slot().get_or_insert(Arc::new(model)).clone())
    }

    /// The small network, as a gallery takes it.
    pub fn network(&self) -> Result<Arc<Network>, vit::Error> {
        self.loaded(&self.models.network, |progress| Network::load(self.model.as_deref(), progress))
    }

    pub(crate) fn image_tower(&self) -> Result<Arc<ImageTower>, vit::Error> {
        self.loaded(&self.models.image_tower, ImageTower::load)
    }

    /// The vector of a phrase. One that is not built in takes the text model.
    pub(crate) fn text_embedding(&self, text: &str) -> Result<Arc<TextEmbedding>, vit::Error> {
        let text_embeddings = || self.models.text_embeddings.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(text_embedding) = text_embeddings().get(text) {
            return Ok(text_embedding.clone());
        }
        let text_embedding = Arc::new(match words::shipped(text) {
            Some(text_embedding) => text_embedding.clone(),
            None => TextEmbedding::of(&self.loaded(&self.models.text_tower, TextTower::load)?.embed(text)),
        });
        let mut text_embeddings = text_embeddings();
        if text_embeddings.len() >= CACHED_EMBEDDINGS {
            text_embeddings.clear();
        }
        text_embeddings.insert(text.to_owned(), text_embedding.clone());
        Ok(text_embedding)
    }

    /// Returns a function to call as each of `total` examples is done.
    pub(super) fn counter(&self, total: usize) -> impl Fn() + Sync {
        let done = Mutex::new(0);
        move || {
            let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
            *done += 1;
            if let Some(tell) = &self.on_examples {
                tell(*done, total as u64);
            }
        }
    }
}

/// The folder of the default knowledge base and library: `$ONTOPIC_HOME`, or `ontopic` in the user's data folder.
pub fn home() -> PathBuf {
    let chosen = std::env::var_os("ONTOPIC_HOME").filter(|home| !home.is_empty());
    chosen.map_or_else(|| dirs::data_dir().unwrap_or_default().join("ontopic"), PathBuf::from)
}
