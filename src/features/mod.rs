//! A region to discrete facts: colour, texture, place in the frame, and relations to other regions.
//!
//! No source gives thresholds for the names. Ours are beside the code that applies them, and in docs/ontology.md.

mod calendar;
mod colour;
mod colour_names;
mod condition;
mod frame;
mod spatial;
mod texture;
mod texture_names;
mod vocabulary;

use image::RgbImage;
use serde::{Deserialize, Serialize};

pub use calendar::{all_times, times_of};
pub use colour::{colour_name, mean_colours};
pub use condition::{Condition, Swatch, Swatches};
pub use frame::frame;
pub use spatial::{Link, Relation, links, region_links};
pub use texture::gradients;
pub use vocabulary::{Evidence, Feature, Value};

use crate::segment::Partition;

/// What was measured of one region: a value for each [`Feature`], in the order of [`Feature::ALL`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facts(pub [Value; Feature::ALL.len()]);

impl Facts {
    /// The value of one feature.
    pub fn get(&self, feature: Feature) -> Value {
        self.0[feature as usize]
    }

    /// Replaces the value of that value's feature.
    pub fn set(&mut self, value: Value) {
        self.0[value.feature() as usize] = value;
    }
}

/// Each region's facts and mean colour, in a picture that has the map's size.
pub fn measure(pixels: &RgbImage, map: &Partition) -> Vec<(Facts, [u8; 3])> {
    let measured = mean_colours(pixels, map).into_iter().zip(gradients(pixels, map));
    (measured.zip(frame(map)))
        .map(|((colour, gradients), [background, height, top, bottom, size, shape])| {
            let [texture, contrast, grain, edges] = gradients.values();
            let facts = Facts([
                colour_name(colour),
                texture,
                contrast,
                grain,
                edges,
                background,
                height,
                top,
                bottom,
                size,
                shape,
            ]);
            (facts, colour)
        })
        .collect()
}
