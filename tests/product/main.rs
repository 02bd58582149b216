//! Tests that need nothing but this repository.

#[path = "../common/mod.rs"]
mod common;

mod mask_folders;
mod model;
mod ontologies;
mod photo_files;
mod reasoning;
mod tool_files;
mod descriptors;
mod gallery;
