//! Labels the regions of landscape photos with a description-logic reasoner.

pub mod analysis;
pub mod annotate;
pub mod appearance;
pub mod dataset;
pub mod evaluate;
pub mod export;
pub mod features;
pub mod files;
pub mod knowledge;
pub mod library;
pub mod logic;
pub mod parallel;
pub mod photo;
pub mod segment;
pub mod sia;
mod vector;
mod xml;
