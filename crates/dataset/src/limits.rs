//! How large a dataset's files and shapes may be.

/// The most points that a polygon may have.
pub const MAX_POINTS: usize = 100_000;
/// The farthest that a point may lie from the photo's top left corner, in pixels.
pub const MAX_COORDINATE: f64 = 1e9;

/// The longest annotation file, once unpacked.
pub const MAX_TEXT_BYTES: u64 = 1 << 30;
