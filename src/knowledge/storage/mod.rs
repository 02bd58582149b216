//! How the user's examples are kept on disk, and how they are brought back by undo, a backup or a repair.

pub(super) mod backup;
pub(super) mod example;
pub(super) mod format;
pub(super) mod history;
pub(super) mod inbox;
pub(super) mod photos;
pub(super) mod repair;
pub(super) mod spool;
pub(super) mod store;
pub(super) mod ticket;
