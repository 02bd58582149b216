//! Labels the regions of landscape photos with a description-logic reasoner.

pub mod dataset;
pub mod logic;
pub mod photo;
pub mod appearance;
