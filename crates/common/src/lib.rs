//! Plumbing that ontopic's crates share. It knows nothing of photos or concepts.

pub mod files;
pub mod lock;
pub mod parallel;
pub mod resize;
pub mod spelling;
pub mod sqlite;
pub mod xml;
