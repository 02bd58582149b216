//! Vision and text transformers with 8-bit matrix products: DINOv2-small ([`Network`]) for what things look like, and
//! SigLIP 2 ([`ImageTower`], [`TextTower`]) for the words that describe them.
//!
//! This crate knows nothing of regions or concepts. It starts no thread, and its results depend only on the input and
//! on the processor's [`Instructions`].

mod activation;
mod attention;
mod converted;
mod description;
mod dinov2;
mod error;
mod hub;
mod input;
mod machine;
mod matrix;
mod merging;
mod pooling;
mod siglip;
mod space;
mod tensors;
mod transformer;
mod transpose;
pub mod vector;
pub mod ward;
mod weights;

pub use dinov2::{Network, WIDTH};
pub use error::Error;
pub use hub::{Hub, Progress};
pub use input::Encoding;
pub use machine::Instructions;
pub use pooling::CELL;
pub use siglip::{ImageTower, TextTower};
pub use space::Space;
