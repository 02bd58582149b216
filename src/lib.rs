//! Labels the regions of landscape photos with a description-logic reasoner, learns new concepts from a few regions,
//! and finds photos by scene.
//!
//! | To | Call | Example |
//! |---|---|---|
//! | label photos, and export them | [`Annotator::annotate`], [`Annotator::annotate_all`] | `examples/annotate.rs` |
//! | ask why | [`Reasoned::explain_at`] | `examples/annotate.rs` |
//! | teach and train | [`KnowledgeBase::teach`], [`KnowledgeBase::train`] | `examples/teach.rs` |
//! | index and search | [`Library::index`], [`Library::search_files`] | `examples/search.rs` |
//! | analyse on one machine, and index on another | [`Record::of`], [`Library::take_in`] | |
//! | rank a subject against a gallery | [`sia`] | |
//! | classify an ontology | [`logic`] | |
//!
//! Each takes a [`Setup`], whose default downloads the models on first use. The handles own what they need, are cheap
//! to clone, and may be used from any thread.

mod analysis;
mod annotate;
mod answers;
#[cfg(feature = "cli")]
pub mod cli;
mod evaluate;
mod export;
mod features;
mod knowledge;
pub mod library;
mod rounding;
mod segment;
#[cfg(test)]
mod tests;
mod watch;
#[cfg(feature = "cli")]
mod web;
mod words;

use ontopic_common::{files, parallel, spelling, sqlite};
use ontopic_vit::{self as vit, vector};
pub use {ontopic_dataset as dataset, ontopic_logic as logic, ontopic_photo as photo, ontopic_sia as sia};

pub use analysis::Quality;
pub use annotate::{
    Analysed, Annotation, Annotator, Derived, Error as AnnotateError, Explanation, Greenness, Piece, Reasoned, Region,
    RegionReport, Report, Share, Standing, Withdrawn,
};
pub use evaluate::Evaluation;
pub use export::{Batch, Change, Error as ExportError, Exported, Format, Request, read_keywords};
pub use knowledge::{
    Concept, ConceptId, Damaged, Domain, Edit, Error as KnowledgeError, Example, Forgotten, History, Inventory, Kind,
    Knowledge, KnowledgeBase, Lesson, Loss, Progress, Repaired, Role, Sampling, Selection, Setup, Taught, Trained,
    Weighing, class_names, home,
};
pub use library::{Edition, Library, Query, Record, Watch};
pub use vit::{Error as ModelError, Space};
