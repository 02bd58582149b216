//! SigLIP 2 (Tschannen et al., 2025): vectors of photos and of phrases, whose cosine says how well they match.

mod image;
mod model;
mod text;
mod tokenizer;

pub use image::ImageTower;
pub use text::TextTower;
