//! Labels the regions of landscape photos with a description-logic reasoner.

pub mod analysis;
pub mod appearance;
pub mod dataset;
pub mod features;
pub mod files;
pub mod logic;
pub mod photo;
pub mod segment;
mod vector;
pub mod sia;
