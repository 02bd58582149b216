//! Everything that is measured of a photo, and that no knowledge base changes: regions, facts and appearance.
//!
//! An [`Analysis`] is all that labelling needs. The library stores it, so relabelling takes no pixels and no network.

mod analyser;
mod close_up;
mod quality;
pub mod similarity;
mod view;

use serde::{Deserialize, Serialize};

pub use analyser::Analyser;
pub use close_up::{CloseUp, Window};
pub use quality::{MOST_PARTS, Quality, WORKING_SIDE, working_size};

use crate::features::{Facts, Swatch, Swatches};
use crate::segment::Partition;
use crate::vit::Space;
use crate::{files, vector};

/// Changes whenever the same photo would be measured differently, so that stored analyses are made again.
pub const VERSION: u32 = 6;

/// The earliest version that has the same stored form, so that a library can still label it.
pub const OLDEST_READ: u32 = 3;

/// What an embedding's largest number is scaled to. More levels add no accuracy, and make the library larger.
const LARGEST_VALUE: f32 = 23.0;

/// The direction of a segment's mean patch features, in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Embedding(Vec<i8>);

impl Embedding {
    /// Rounds a vector.
    pub fn of(vector: &[f32]) -> Self {
        let factor = LARGEST_VALUE / vector.iter().fold(1e-9f32, |top, value| top.max(value.abs()));
        Self(vector.iter().map(|value| (value * factor + 0.5f32.copysign(*value)) as i8).collect())
    }

    fn distance(&self, other: &Self) -> u32 {
        self.0.iter().zip(&other.0).map(|(a, b)| u32::from(a.abs_diff(*b))).sum()
    }

    /// The vector, with length 1.
    pub fn unit(&self) -> Vec<f32> {
        let mut unit: Vec<f32> = self.0.iter().map(|&value| f32::from(value)).collect();
        vector::normalise(&mut unit);
        unit
    }
}

/// What was measured of one segment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    /// Its discrete facts.
    pub facts: Facts,
    /// Its mean sRGB colour.
    pub colour: [u8; 3],
    /// Its appearance, unless it was analysed without the network.
    pub embedding: Option<Embedding>,
    /// Whether it is the transparent part of the picture, or a frame around it, which shows nothing.
    pub transparent: bool,
}

/// A photo's segments and what was measured of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    /// Width of the upright photo at full size.
    pub width: u32,
    /// Height of the upright photo at full size.
    pub height: u32,
    /// The segments, at the working size.
    pub map: Partition,
    /// One entry a segment.
    pub segments: Vec<Measures>,
    /// The space of the embeddings, if there are any. It is stored beside the analysis.
    #[serde(skip)]
    pub space: Option<Space>,
}

impl Analysis {
    /// The stored form, for this [`VERSION`].
    pub fn to_bytes(&self) -> Vec<u8> {
        // Each embedding is stored as its difference from the nearest earlier one, which deflates about a tenth better.
        let mut differences = self.clone();
        let mut sources = Vec::new();
        let embeddings: Vec<&Embedding> = self.segments.iter().filter_map(|region| region.embedding.as_ref()).collect();
        for (index, target) in
            differences.segments.iter_mut().filter_map(|region| region.embedding.as_mut()).enumerate().skip(1)
        {
            let source = (0..index).min_by_key(|&earlier| target.distance(embeddings[earlier])).unwrap_or(0);
            for (value, other) in target.0.iter_mut().zip(&embeddings[source].0) {
                *value = value.wrapping_sub(*other);
            }
            sources.push(source);
        }
        files::pack(&(differences, sources))
    }

    /// Reads the stored form; `None` if it is damaged, or its embeddings do not fit `space`.
    pub fn from_bytes(bytes: &[u8], space: Option<Space>) -> Option<Self> {
        let (mut analysis, sources): (Self, Vec<usize>) = files::unpack(bytes)?;
        analysis.space = space;
        let fits = |segment: &Measures| {
            segment.embedding.as_ref().map(|embedding| embedding.0.len()) == space.map(|space| space.width)
        };
        analysis.segments.iter().all(fits).then_some(())?;
        let mut embeddings: Vec<&mut Embedding> =
            analysis.segments.iter_mut().filter_map(|region| region.embedding.as_mut()).collect();
        for (index, source) in (1..embeddings.len()).zip(sources) {
            let [target, source] = embeddings.get_disjoint_mut([index, source]).ok()?;
            for (value, other) in target.0.iter_mut().zip(&source.0) {
                *value = value.wrapping_add(*other);
            }
        }
        (analysis.segments.len() == analysis.map.count()).then_some(analysis)
    }

    /// What its conditions follow from.
    pub fn swatches(&self) -> Swatches<'_> {
        let swatch = |segment: &Measures| {
            (!segment.transparent).then_some(Swatch { colour: segment.colour, facts: segment.facts })
        };
        Swatches { map: &self.map, segments: self.segments.iter().map(swatch).collect() }
    }

    /// Splits the regions along a mask of the map's size. All parts keep the measures of the whole, which is also
    /// returned for each.
    pub fn cut(&self, mask: &[u16]) -> (Self, Vec<usize>) {
        let (map, parents) = self.map.cut(mask);
        (
            Self { map, segments: parents.iter().map(|&parent| self.segments[parent].clone()).collect(), ..*self },
            parents,
        )
    }
}
