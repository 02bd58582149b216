//! The result of labelling a photo.

use std::path::PathBuf;
use std::sync::Arc;

use image::RgbImage;

use super::analysed::decode_again;
use super::drawing::{self, Drawing};
use super::mosaic::Mosaic;
use crate::features::{Link, Value};
use crate::knowledge::ConceptId;
use crate::photo::{self, ContentId};
use crate::segment::{self, Partition};
use crate::words::Shares;

/// The most at which a photo guides the borders of its full-size mask. Beyond it, they are interpolated.
pub(crate) const GUIDE_SIDE: u32 = 10_000;

/// How much of a photo or plot has a label.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    /// The label.
    pub concept: ConceptId,
    /// From 0 to 1.
    pub share: f32,
    /// Half the width of its 90 % interval.
    pub margin: f32,
}

/// The green chromatic coordinate, G / (R + G + B), of the mean sRGB values.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Greenness {
    /// Of the photo or plot; `None` if it is black, or the photo is grey.
    pub gcc: Option<f32>,
    /// Of its vegetation, if it has any.
    pub vegetation_gcc: Option<f32>,
}

/// A segment of the analysis, before neighbours of one concept merge.
#[derive(Clone, Debug)]
pub struct Segment {
    /// Its label.
    pub concept: ConceptId,
    /// Its degree of membership, from 0 to 1.
    pub degree: f32,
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
    /// Its share of the photo, or of the plot. It is 0 for what lies outside the plot, or has no content.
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
    /// A segment of which it held.
    pub(super) subject: usize,
    /// Whether that is of another region, to whose label this one yielded.
    pub(super) is_of_other: bool,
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
    /// Whether the segments come from the learned pooling, and not from colour.
    pub(crate) is_pooled: bool,
    /// Whether its labels are the user's own classes.
    pub(crate) has_own_classes: bool,
    /// The photo's bytes, if no file has them.
    pub(crate) content: Option<Arc<[u8]>>,
    /// The masks of the user's corrections, oldest first.
    pub(super) drawings: Vec<Arc<Drawing>>,
    /// Its mask, if it was labelled in tiles. It then has one region for each set of types, and its maps are overviews.
    pub(crate) mosaic: Option<Arc<Mosaic>>,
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
    /// Whether its cover can be trusted: it is not dark, burnt out, hazy, blurred or grey.
    pub trusted: bool,
    /// The name of the plot, in a batch that has any.
    pub plot: Option<String>,
    /// Each label's share, the greatest first. They sum to 1 with Unknown, which is always there.
    pub shares: Vec<Share>,
    /// The labels that lost everywhere. Each has a share of 0, and a margin for what it may truly cover.
    pub(crate) missed: Vec<Share>,
    /// How green it is.
    pub greenness: Greenness,
    /// The labels that constraints took back, in order.
    pub withdrawals: Vec<Withdrawal>,
}

impl Annotation {
    /// [`Annotation::shares`], without their margins.
    pub fn cover(&self) -> Vec<(ConceptId, f32)> {
        self.shares.iter().map(|entry| (entry.concept, entry.share)).collect()
    }

    /// The segment at a pixel of the full-size photo, if it is within the photo.
    pub fn segment_at(&self, x: u32, y: u32) -> Option<usize> {
        self.segment_map.at_scale((x, y), (self.width, self.height))
    }

    /// Each pixel's region at any size, row by row. `guide` is the photo at no more than that size: borders follow
    /// its edges, but for those that the user drew.
    pub fn enlarged(&self, size: (u32, u32), guide: Option<&RgbImage>) -> Vec<u16> {
        let mut regions = segment::snap(&self.map, size, guide, &|region| self.is_drawn(region));
        let drawings: Vec<&Drawing> =
            self.drawings.iter().map(Arc::as_ref).filter(|drawing| drawing.is_as_fine_as(size)).collect();
        if !drawings.is_empty() {
            drawing::restore(&drawings, &self.map, &mut regions, size);
        }
        regions
    }

    /// For each pixel at full size, from 0 to 255, how surely it lies in the regions that `is_in` picks.
    pub(crate) fn matte(&self, is_in: &dyn Fn(usize) -> bool, guide: Option<&RgbImage>) -> Vec<u8> {
        let size = (self.width, self.height);
        let soft = |picks: &dyn Fn(usize) -> bool| {
            segment::matte(&self.map, size, guide, &|region| self.is_drawn(region), picks)
        };
        if !self.drawings.iter().any(|drawing| drawing.is_as_fine_as(size)) {
            return soft(is_in);
        }
        // What the user drew is sure. The other regions share the rest between them.
        let inside = soft(&|region| is_in(region) && !self.is_drawn(region));
        let outside = soft(&|region| !is_in(region) && !self.is_drawn(region));
        let is_in: Vec<bool> = (0..self.regions.len()).map(is_in).collect();
        let level = |((inside, outside), region): ((u8, u8), u16)| {
            let region = usize::from(region);
            if self.is_drawn(region) || inside == outside || is_in[region] != (inside > outside) {
                return u8::MAX * u8::from(is_in[region]);
            }
            (u32::from(u8::MAX) * u32::from(inside) / (u32::from(inside) + u32::from(outside))) as u8
        };
        inside.into_iter().zip(outside).zip(self.enlarged(size, guide)).map(level).collect()
    }

    /// For each pixel at full size, row by row, how surely it is in a class, from 0 to 255. The photo is read again.
    pub fn matte_of(&self, class: ConceptId) -> Result<Vec<u8>, photo::Error> {
        Ok(self.matte(&|region| self.is_in(region, class), self.guide()?.as_ref()))
    }

    /// Whether a region is in a class's matte. The user's own classes share no pixel.
    pub(crate) fn is_in(&self, region: usize, class: ConceptId) -> bool {
        let region = &self.regions[region];
        region.cover > 0.0 && (region.concept == class || !self.has_own_classes && region.types.contains(&class))
    }

    /// Whether someone drew a region's border: around a correction, or a plot.
    fn is_drawn(&self, region: usize) -> bool {
        self.regions[region].taught.is_some() || self.regions[region].cover == 0.0
    }

    /// Whether a full-size mask gains from a guide. Only colour regions at the photo's own size follow it already.
    pub fn needs_guide(&self) -> bool {
        self.is_pooled || self.map.ids().len() < self.width as usize * self.height as usize
    }

    /// Each pixel's region at full size, row by row. The photo is read again, for its edges.
    pub fn full_size(&self) -> Result<Vec<u16>, photo::Error> {
        if let Some(mosaic) = &self.mosaic {
            let mut regions = Vec::new();
            mosaic.for_each_row(&mut |row| regions.extend_from_slice(row));
            return Ok(regions);
        }
        Ok(self.enlarged((self.width, self.height), self.guide()?.as_ref()))
    }

    /// The photo as it guides the borders of full-size masks, unless they need no guide.
    pub(crate) fn guide(&self) -> Result<Option<RgbImage>, photo::Error> {
        self.needs_guide().then(|| self.pixels(GUIDE_SIDE)).transpose()
    }

    /// Decodes the photo again, with a longer side of at most `side`.
    pub(crate) fn pixels(&self, side: u32) -> Result<RgbImage, photo::Error> {
        match &self.mosaic {
            Some(mosaic) => Ok(mosaic.overview(side)),
            None => decode_again(&self.path, self.content.as_deref(), side),
        }
    }
}
