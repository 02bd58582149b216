//! Regions and their neighbour graph.
//!
//! Colour finds the edges, in several hundred small pieces. The pieces then join by likeness into a fixed number of
//! regions, which bounds the cost of everything that follows.

mod colour;
mod enlarge;
mod frame;
mod graph;
mod map;
mod pool;
mod ward;

pub use colour::{Granularity, by_colour};
pub use enlarge::enlarge;
pub use frame::frame;
pub use graph::{Neighbours, contrasting, neighbours};
pub use map::{Bounds, Partition};
pub use pool::{Grid, diffuse, pool};
pub use ward::{by_likeness, by_likeness_anywhere};

/// How much a difference still counts as alike, given its square over the tolerance: 1 for none, and a quarter at 1.
#[inline]
pub fn falloff(relative: f32) -> f32 {
    (1.0 + relative).powi(-2)
}
