//! Tests that need `../shared`, the model or an outside program, and fail without them.

#[path = "../common/mod.rs"]
mod common;

mod accuracy;
mod appearance;
mod browser;
mod camera_files;
mod cases;
mod exported_owl;
mod exports;
mod field_cameras;
mod geotiff;
mod keywords;
mod outlines;
mod places_and_people;
mod real_files;
mod reasoners;
mod released;
mod retrieval;
mod sentences;
mod sharing;
mod sia;
mod siglip;
mod words;
