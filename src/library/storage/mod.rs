//! What the library keeps of each photo and file, and how that lies in SQLite.

pub(super) mod block;
pub(super) mod columns;
pub(super) mod field;
pub(super) mod files;
pub(super) mod folders;
pub(super) mod metadata;
pub(super) mod paths;
pub(super) mod place;
pub(super) mod store;
pub(super) mod summary;
