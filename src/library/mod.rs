//! The photo library: an index of folders in one SQLite file, and queries over it.
//!
//! The file has three layers. An *analysis* is costly, as is a *description*, and depends on a photo's content alone. A *summary* is what one
//! [`Edition`] of the knowledge base makes of it. *Columns* repeat the summaries of a block of photos class by class
//! and relation by relation, so that a query reads only what it names. Those belong to the picture. Each of its files has
//! its own path and metadata, and matches a query by itself. Saved searches and exclusions are the only data in it that
//! cannot be made again.
//!
//! Invariants: a summary and its columns change in one transaction, no transaction lasts longer than a moment, and
//! nothing is written anywhere but in the library's own file.
//!
//! `examples/search.rs` shows its use.

mod edition;
mod error;
mod indexing;
mod matching;
mod query;
mod search;
mod storage;
mod teaching;

pub use edition::Edition;
pub use error::{Error, Result};
pub use indexing::record::Record;
pub use indexing::relabel::Relabelled;
pub use query::{LENGTH_LIMIT, Query, QueryError, SavedSearch, Word, WordKind};
pub use search::browse::Doubt;
pub use search::explain::{Match, Reason};
pub use search::facets::{Facet, Facets};
pub use search::options::{Reference, SearchOptions};
pub use search::run::{Found, Results};
pub use storage::store::Library;

pub use crate::watch::{Stage, Watch};
pub use indexing::report::Indexed;
pub use search::matches::Hit;

/// A photo of one library. It stands for a content, so it stays the same when the file moves, and copies share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct PhotoId(pub u32);
