//! Tests that need nothing but this repository.

#[path = "../common/mod.rs"]
mod common;

mod constraints;
mod descriptors;
mod features;
mod gallery;
mod mask_folders;
mod model;
mod ontologies;
mod photo_files;
mod reasoning;
mod teaching;
mod tool_files;
mod training;
