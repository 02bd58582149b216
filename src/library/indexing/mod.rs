//! How photos get into the library, and how their labels are kept up to date.

pub(super) mod index;
pub(super) mod indexer;
pub(super) mod intake;
pub(super) mod record;
pub(super) mod relabel;
pub(super) mod report;
pub(super) mod summarise;
