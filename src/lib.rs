//! Labels the regions of landscape photos with a description-logic reasoner, learns new concepts from a few regions,
//! and finds photos by scene.
//!
//! | To | Start at | Example |
//! |---|---|---|
//! | label a photo, and ask why | [`Annotator`] | `examples/annotate.rs` |
//! | teach, train and forget | [`KnowledgeBase`] | `examples/teach.rs` |
//! | index and search | [`Library`] | `examples/search.rs` |
//! | write results for other tools | [`export`] | |
//! | rank a subject against a gallery | [`sia`] | |
//!
//! Each takes a [`Setup`], whose default uses the appearance model and downloads it on first use.
//! The other modules are their parts; ARCHITECTURE.md tells how they fit.

pub mod analysis;
pub mod annotate;
pub mod appearance;
pub mod dataset;
pub mod evaluate;
pub mod export;
pub mod features;
pub mod files;
pub mod knowledge;
mod ledger;
pub mod library;
pub mod logic;
pub mod parallel;
pub mod photo;
pub mod segment;
pub mod sia;
mod vector;
pub mod web;
mod xml;

pub use annotate::{Annotation, Annotator};
pub use knowledge::{KnowledgeBase, Lesson, Selection, Setup};
pub use library::{Edition, Library, Query};
