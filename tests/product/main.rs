//! Tests that need nothing but this repository.

#[path = "../common/mod.rs"]
mod common;

mod another_domain;
mod answers;
mod backups;
mod beside_photos;
mod camera_files;
mod classes;
mod command_line;
mod constraints;
mod copies;
mod cover;
mod crashes;
mod descriptors;
mod drawn_masks;
mod everyday_queries;
mod exports;
mod facade;
mod field_cameras;
mod folders;
mod fresh_library;
mod frozen_formats;
mod gallery;
mod indexing;
mod keeping;
mod keywords;
mod mask_folders;
mod model;
mod names;
mod ontologies;
mod photo_files;
mod photo_metadata;
mod places_and_people;
mod query_laws;
mod reasoning;
mod records;
mod repairing;
mod searching;
mod serving;
mod sidecars;
mod teaching;
mod tool_files;
mod training;
mod volumes;
