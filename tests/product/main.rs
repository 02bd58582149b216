//! Tests that need nothing but this repository.

#[path = "../common/mod.rs"]
mod common;

mod model;
mod ontologies;
mod reasoning;
