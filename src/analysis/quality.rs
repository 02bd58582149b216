//! How much of a photo is looked at: its working size, and the network's passes over it.

use serde::{Deserialize, Serialize};

use crate::photo::{self, Photo};
use crate::segment::Granularity;

/// The longer side at which regions are found and measured.
pub const WORKING_SIDE: u32 = 320;
/// A panorama counts as up to so many photos, side by side.
pub const MOST_PARTS: u32 = 8;

/// One run of the network over a photo.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub patches: usize,
    /// Whether neighbours that are alike share a token, which saves a third of the time.
    pub is_merged: bool,
    pub is_mirrored: bool,
}

/// How many photos of the shape 3:2 a picture amounts to.
pub(super) fn parts((width, height): (u32, u32)) -> u32 {
    let long = width.max(height);
    let short = width.min(height);
    ((long as f32 / short as f32 / 1.5).round() as u32).min(long.div_ceil(WORKING_SIDE)).clamp(1, MOST_PARTS)
}

/// The size of a photo's map of regions.
pub fn working_size(size: (u32, u32)) -> (u32, u32) {
    photo::fit(size.0, size.1, parts(size) * WORKING_SIDE)
}

/// How much time goes into a photo. Both qualities work with the same knowledge base.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Quality {
    /// One pass of the network, and 100 regions.
    #[default]
    Fast,
    /// Three passes at different scales, and 200 regions.
    Best,
}

impl Quality {
    /// The longer side at which to decode a photo.
    pub fn side(self) -> u32 {
        match self {
            Self::Fast => WORKING_SIDE,
            Self::Best => 2 * WORKING_SIDE,
        }
    }

    /// The longer side at which a picture of some size is analysed. A panorama gets more.
    pub(super) fn side_for(self, size: (u32, u32)) -> u32 {
        parts(size) * self.side()
    }

    /// Lets `decode` decode a photo at a longer side. For a panorama, it is called again with more.
    pub(crate) fn decode<T, E>(self, decode: impl Fn(u32) -> Result<T, E>, photo: fn(&T) -> &Photo) -> Result<T, E> {
        let first = decode(self.side())?;
        match parts((photo(&first).width, photo(&first).height)) {
            1 => Ok(first),
            parts => decode(parts * self.side()),
        }
    }

    /// How many regions a photo is divided into.
    pub(super) fn segments(self) -> usize {
        match self {
            Self::Fast => 100,
            Self::Best => 200,
        }
    }

    /// The network's passes, the finest last.
    pub(super) fn passes(self) -> &'static [Pass] {
        const QUICK: Pass = Pass { patches: 340, is_merged: true, is_mirrored: false };
        match self {
            Self::Fast => &[QUICK],
            Self::Best => &[
                QUICK,
                Pass { patches: 576, is_merged: false, is_mirrored: true },
                Pass { patches: 1000, is_merged: false, is_mirrored: false },
            ],
        }
    }

    /// How pixels join by colour, without the network.
    pub(super) fn granularity(self) -> Granularity {
        match self {
            Self::Fast => Granularity { scale: 200.0, least_area: 20, greatest_area: 3000 },
            Self::Best => Granularity { scale: 150.0, least_area: 10, greatest_area: 3000 },
        }
    }
}
