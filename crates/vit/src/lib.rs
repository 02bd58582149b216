//! Patch features of a photo, from DINOv2-small (Oquab et al., 2023) with 8-bit matrix products.
//!
//! This module knows nothing of regions or concepts. It starts no thread, and its results depend only on the photo
//! and on the processor's [`Instructions`].

mod activation;
mod attention;
mod hub;
mod input;
mod machine;
mod matrix;
mod space;
mod transformer;
pub mod vector;
mod weights;

use std::io;
use std::path::{Path, PathBuf};

use image::RgbImage;

pub use hub::Hub;
pub use machine::Instructions;
pub use space::Space;

use input::Input;
use transformer::Forward;
use weights::Weights;

/// The length of a feature vector.
pub const WIDTH: usize = 384;
/// The number of transformer layers.
pub const LAYERS: usize = 12;

/// Is told the bytes received and the bytes in all, while the model downloads.
pub type Progress<'a> = &'a (dyn Fn(u64, u64) + Sync);

const WITHOUT_DOWNLOAD: &str =
    "pass --model FILE with a copy of facebook/dinov2-small's model.safetensors, or --classic to work without it";

/// Why the network could not be loaded.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error("cannot read the model {path}: {source}; give --model the path of model.safetensors")]
    Read { path: PathBuf, source: io::Error },
    #[error("{path} is not DINOv2-small: {cause}; get a new copy from {}", hub::url(hub::ENDPOINT))]
    WrongFile { path: PathBuf, cause: String },
    #[error("HF_HUB_OFFLINE is set, and {cache} has no intact copy of the model; unset it, {WITHOUT_DOWNLOAD}")]
    Offline { cache: PathBuf },
    #[error("cannot download the model from {url}: {cause}; try again, {WITHOUT_DOWNLOAD}")]
    Download { url: String, cause: String },
    #[error("cannot store the model in {cache}: {source}; set HF_HOME to a folder with 90 MB free, {WITHOUT_DOWNLOAD}")]
    Store { cache: PathBuf, source: io::Error },
}

/// The features of one photo, after the network's final norm.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoding {
    /// The height of the grid of patches, which covers the whole photo.
    pub rows: usize,
    /// The width of the grid.
    pub columns: usize,
    /// [`WIDTH`] values for each patch, row by row.
    pub patches: Vec<f32>,
    /// The class token: [`WIDTH`] values for the photo as a whole.
    pub class: Vec<f32>,
}

/// DINOv2-small, ready to be shared by any number of threads.
pub struct Network {
    weights: Weights,
    instructions: Instructions,
}

impl Network {
    /// Loads `model`, or else the copy in the Hugging Face cache, which is downloaded on first use.
    pub fn load(model: Option<&Path>, progress: Progress) -> Result<Self, Error> {
        match model {
            Some(path) => Self::open(path, Instructions::fastest()),
            None => Self::from_hub(&Hub::from_variables(|name| std::env::var_os(name)), progress),
        }
    }

    /// Loads the copy in `hub`'s cache, and downloads it first if it is missing or damaged.
    pub fn from_hub(hub: &Hub, progress: Progress) -> Result<Self, Error> {
        hub.fetch(progress, |path| Self::open(path, Instructions::fastest()))
    }

    /// Loads a copy of the published `model.safetensors`, to run on the given instructions.
    pub fn open(path: &Path, instructions: Instructions) -> Result<Self, Error> {
        Ok(Self { weights: Weights::read(path, instructions)?, instructions })
    }

    /// The space of its features.
    pub fn space(&self) -> Space {
        Space::DINOV2
    }

    /// Encodes `photo`, resized to about `patches` patches of its own aspect, on the calling thread.
    pub fn encode(&self, photo: &RgbImage, patches: usize) -> Encoding {
        let [encoding] = self.encode_at(photo, patches, [LAYERS]);
        encoding
    }

    /// Like [`encode`](Self::encode), with the features after each of `depths` layers. No later layer is run.
    ///
    /// # Panics
    /// Unless `depths` ascend and are at most [`LAYERS`].
    pub fn encode_at<const N: usize>(&self, photo: &RgbImage, patches: usize, depths: [usize; N]) -> [Encoding; N] {
        assert!(depths.is_sorted() && depths.iter().all(|&depth| depth <= LAYERS), "no such layers: {depths:?}");
        let input = Input::new(photo, patches, &self.weights.positions);
        let encodings = self.instructions.run(Forward { weights: &self.weights, input: &input, depths: &depths });
        encodings.try_into().expect("there is an encoding for each depth")
    }
}
