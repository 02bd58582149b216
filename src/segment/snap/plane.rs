//! Labels at one size, and the blocks in which they are enlarged.

/// The side of a block of coarse pixels, which share what is known of the colours around them.
pub const BLOCK: usize = 4;
/// How far a border can move in one step, in coarse pixels.
pub const BAND: usize = 4;

/// Labels, row by row.
pub struct Plane {
    pub width: usize,
    pub height: usize,
    pub labels: Vec<u16>,
}

impl Plane {
    pub fn size(&self) -> (u32, u32) {
        (self.width as u32, self.height as u32)
    }

    /// A row's labels. Beyond the plane, the nearest row repeats.
    pub fn row(&self, y: isize) -> &[u16] {
        &self.labels[y.clamp(0, self.height as isize - 1) as usize * self.width..][..self.width]
    }
}
