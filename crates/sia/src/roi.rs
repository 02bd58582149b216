//! The rectangle that a user draws around a subject.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A region of interest, in pixels of the upright, full-size photo. It reads and prints as `X,Y,W,H`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Roi {
    /// The left edge.
    pub x: u32,
    /// The top edge.
    pub y: u32,
    /// The width.
    pub width: u32,
    /// The height.
    pub height: u32,
}

impl Roi {
    pub(super) fn between([left, top]: [u32; 2], [right, bottom]: [u32; 2]) -> Self {
        Self { x: left, y: top, width: right.saturating_sub(left), height: bottom.saturating_sub(top) }
    }

    /// The corner just beyond the bottom right pixel.
    pub(super) fn end(self) -> [u32; 2] {
        [self.x.saturating_add(self.width), self.y.saturating_add(self.height)]
    }

    pub(super) fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub(super) fn contains(self, x: u32, y: u32) -> bool {
        x.wrapping_sub(self.x) < self.width && y.wrapping_sub(self.y) < self.height
    }

    /// The part that lies in an image of this size, with `margin` more on each side.
    pub(super) fn within(self, (width, height): (u32, u32), margin: u32) -> Self {
        let [right, bottom] = self.end().map(|end| end.saturating_add(margin));
        Self::between(
            [self.x, self.y].map(|start| start.saturating_sub(margin)),
            [right.min(width), bottom.min(height)],
        )
    }

    /// The pixels that it covers once its image is resized. There is at least one.
    pub(super) fn scaled(self, from: (u32, u32), to: (u32, u32)) -> Self {
        let axis = |start: u32, end: u32, from: u32, to: u32| {
            let scale = |at: u32| (f64::from(at) * f64::from(to) / f64::from(from)).round() as u32;
            let start = scale(start).min(to - 1);
            (start, scale(end).max(start + 1))
        };
        let across = axis(self.x, self.end()[0], from.0, to.0);
        let down = axis(self.y, self.end()[1], from.1, to.1);
        Self::between([across.0, down.0], [across.1, down.1])
    }
}

impl fmt::Display for Roi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{},{}", self.x, self.y, self.width, self.height)
    }
}
