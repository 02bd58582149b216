//! Regions and their neighbour graph.
//!
//! A photo starts as several hundred small pieces, from the learned pooling or from colour. They join by likeness into
//! a fixed number of regions, which bounds the cost of everything that follows.

mod colour;
mod frame;
mod graph;
mod map;
mod pool;
mod snap;
mod ward;

pub use colour::{Granularity, by_colour};
pub use frame::frame;
pub use graph::{Neighbours, neighbours};
pub use map::{Bounds, Partition};
pub use pool::{Grid, pool};
pub use snap::{matte, snap};
pub use ward::{by_likeness, by_likeness_anywhere};
