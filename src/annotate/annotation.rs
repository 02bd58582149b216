//! The result of labelling a photo.

use std::path::PathBuf;

use image::RgbImage;

use super::{Greenness, Share};
use crate::features::{Link, Value};
use crate::knowledge::ConceptId;
use crate::photo::{self, ContentId, Photo};
use crate::segment::{self, Partition};
use crate::words::Shares;

/// A segment of the analysis, before neighbours of one concept merge.
#[derive(Clone, Debug)]
pub struct Segment {
    /// Its label.
    pub concept: ConceptId,
    /// Its degree of membership, from 0 to 1.
    pub degree: f32,
    /// The label that appearance alone would give it; `None` without appearance.
    pub looks_like: Option<ConceptId>,
    /// The merged region that it is part of.
    pub region: usize,
    /// What the user taught that it is.
    pub taught: Option<ConceptId>,
}

/// Touching segments of one concept.
#[derive(Clone, Debug)]
pub struct Region {
    /// Its label.
    pub concept: ConceptId,
    /// The likeliest of the labels that were learned. `concept` is its superclass where that was too close to call.
    pub leaf: ConceptId,
    /// Every class of the domain that it is in: its concept, the superclasses, and logical concepts.
    pub types: Vec<ConceptId>,
    /// The mean degree of its pixels.
    pub degree: f32,
    /// Its share of the photo, or of the plot. It is 0 for what lies outside the plot.
    pub cover: f32,
    /// Left, top, width and height, in pixels of the upright, full-size photo.
    pub bbox: [u32; 4],
    /// Whether it is large enough to count for scenes and searches.
    pub counts: bool,
    /// What the user taught that most of it is.
    pub taught: Option<ConceptId>,
    /// Its place in the frame, and the colours and textures that cover a fifth of it or more.
    pub facts: Vec<Value>,
    /// How it lies in the zones of the photo's description.
    pub(crate) zones: Shares,
}

/// A label that a constraint took back.
#[derive(Clone, Debug)]
pub struct Withdrawal {
    /// The segment that had it.
    pub segment: usize,
    /// The label.
    pub concept: ConceptId,
    /// Its degree at the time.
    pub degree: f32,
    /// The non-concept that held.
    pub non_concept: ConceptId,
    /// Whether it held of the merged region, and not of the segment itself.
    pub(super) merged: bool,
    /// Every segment's label at the time, from which the proof can be made again.
    pub(super) labels: Vec<usize>,
}

/// A labelled photo.
#[derive(Clone, Debug)]
pub struct Annotation {
    /// Its file.
    pub path: PathBuf,
    /// Its content.
    pub id: ContentId,
    /// When it was taken, as `YYYY-MM-DDTHH:MM:SS`.
    pub taken: Option<String>,
    /// Width of the upright photo at full size.
    pub width: u32,
    /// Height of the upright photo at full size.
    pub height: u32,
    /// Each pixel's segment, at the working size.
    pub segment_map: Partition,
    /// The longer side at which the photo guides the edges of its full-size mask.
    pub(crate) guide_side: u32,
    /// The photo's bytes, if no file has them.
    pub(crate) content: Option<std::sync::Arc<[u8]>>,
    /// The segments.
    pub segments: Vec<Segment>,
    /// Each pixel's merged region, at the working size.
    pub map: Partition,
    /// The merged regions.
    pub regions: Vec<Region>,
    /// The relations between the regions that count.
    pub links: Vec<Link>,
    /// The classes of the domain that the photo is in, but for its conditions.
    pub scenes: Vec<ConceptId>,
    /// Those that tell of its light and weather.
    pub conditions: Vec<ConceptId>,
    /// Whether its cover can be trusted: it is not dark, burnt out, hazy or blurred.
    pub trusted: bool,
    /// The name of the plot, in a batch that has any.
    pub plot: Option<String>,
    /// Each label's share, the greatest first. They sum to 1 with Unknown, which is always there.
    pub shares: Vec<Share>,
    /// How green it is.
    pub greenness: Greenness,
    /// The labels that constraints took back, in order.
    pub withdrawals: Vec<Withdrawal>,
}

impl Annotation {
    /// [`Annotation::shares`], without their margins.
    pub fn cover(&self) -> Vec<(ConceptId, f32)> {
        self.shares.iter().map(|own| (own.concept, own.share)).collect()
    }

    /// The share of the pixels that have each label in its mask, the greatest first.
    pub fn areas(&self) -> Vec<(ConceptId, f32)> {
        let mut sums = std::collections::BTreeMap::from([(ConceptId::UNKNOWN, 0.0)]);
        self.regions.iter().for_each(|region| *sums.entry(region.concept).or_insert(0.0) += region.cover);
        let mut cover: Vec<(ConceptId, f32)> = sums.into_iter().collect();
        cover.sort_by(|a, b| b.1.total_cmp(&a.1));
        cover
    }

    /// The segment at a pixel of the full-size photo, if it is within the photo.
    pub fn segment_at(&self, x: u32, y: u32) -> Option<usize> {
        self.segment_map.at_scale((x, y), (self.width, self.height))
    }

    /// Each pixel's region at any size, row by row. `guide` is the photo at no more than that size: borders follow
    /// its edges.
    pub fn enlarged(&self, size: (u32, u32), guide: Option<&RgbImage>) -> Vec<u16> {
        segment::enlarge(&self.map, size, guide)
    }

    /// Whether the photo is larger than the working size, so that a full-size mask gains from a guide.
    pub fn needs_guide(&self) -> bool {
        self.map.ids().len() < self.width as usize * self.height as usize
    }

    /// Each pixel's region at full size, row by row. A large photo is read again, for its edges.
    pub fn full_size(&self) -> Result<Vec<u16>, photo::Error> {
        let guide = self.needs_guide().then(|| self.pixels(self.guide_side)).transpose()?;
        Ok(self.enlarged((self.width, self.height), guide.as_ref()))
    }

    /// Decodes the photo again, with a longer side of at most `side`.
    pub(crate) fn pixels(&self, side: u32) -> Result<RgbImage, photo::Error> {
        let photo = match &self.content {
            Some(bytes) => Photo::decode(bytes, &self.path, side),
            None => Photo::open(&self.path, side),
        };
        Ok(photo?.pixels)
    }
}
