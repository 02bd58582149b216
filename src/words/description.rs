//! What SigLIP sees of a photo, and which of its regions look like a phrase.

use image::RgbImage;

use super::zones::{self, ZONES, Zone, divide, embeddings};
use super::{ImageEmbedding, Phrase, TextEmbedding, background};
use crate::analysis::Analysis;
use crate::logic::{ABox, ClassId, IndividualId};
use crate::segment::{self, Grid};
use crate::vit::ImageTower;
use crate::{files, vector};

/// The finest quantisation step of the whole photo's embedding.
const PHOTO_STEP: f32 = 0.002;
/// The same for a zone's. Rounding to it moves a margin by about 0.25.
const ZONE_STEP: f32 = 0.009;
/// In a photo of a phrase, the zones within this margin of the best one show it.
const NEAR_BEST: f32 = 1.5;
/// A thing may show in one zone without being the photo's subject. Zones are tested for it if the whole photo's margin
/// is within this of the threshold.
const ASIDE_SHORTFALL: f32 = 3.0;
/// A region looks like a phrase if this share of it does, as for colours.
const FACT_SHARE: f32 = 0.2;

/// How much of a region lies in each zone, in 255ths.
pub type Shares = [u8; ZONES];

/// A photo's vector, and those of its zones.
#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    /// In their stored form: the whole photo's, and then each zone's.
    image_embeddings: Vec<u8>,
    /// Each segment's zone.
    zone_of: Vec<u8>,
}

/// What is needed of a region to match it with a phrase.
#[derive(Clone, Copy)]
pub struct Part {
    pub shares: Shares,
    pub cover: f32,
    pub counts: bool,
}

/// How well a photo matches a phrase, and which of its zones show it.
#[derive(Clone, Copy, Debug)]
pub struct PhraseMatch {
    /// From 0 to 1, for the whole photo.
    pub grade: f32,
    /// Whether the photo is in the phrase's class.
    pub holds: bool,
    zones: [bool; ZONES],
}

impl Description {
    /// Changes whenever the same photo would be described differently, so that stored descriptions are made again.
    pub const VERSION: u32 = 2;
    /// The earliest version that has the same stored form, so that a library can still be searched by it.
    pub const OLDEST_READ: u32 = 1;

    /// Describes a photo that was analysed with appearance.
    pub fn new(tower: &ImageTower, pixels: &RgbImage, analysis: &Analysis) -> Self {
        let raw = Self::raw(tower, pixels, analysis);
        let mut image_embeddings = raw.whole().bytes().to_vec();
        for parts in zones::similar_zones(analysis, raw.zone_of(), &Vec::from_iter(raw.zones())) {
            ImageEmbedding::append_mean(&mut image_embeddings, &parts, ZONE_STEP);
        }
        Self { image_embeddings, zone_of: raw.zone_of }
    }

    /// What SigLIP alone makes of a photo. Each zone's vector then has much of the photo's subject in it.
    pub fn raw(tower: &ImageTower, pixels: &RgbImage, analysis: &Analysis) -> Self {
        let patches = tower.patches(pixels);
        let (zones, zone_of) = zones::divide(analysis);
        let means =
            segment::pool(&zones, &Grid { rows: patches.rows, columns: patches.columns, values: &patches.patches });
        let mut image_embeddings = Vec::new();
        ImageEmbedding::append(&mut image_embeddings, &tower.pool(&patches), PHOTO_STEP, background());
        for zone in tower.pool_regions(&means) {
            ImageEmbedding::append(&mut image_embeddings, &zone, ZONE_STEP, background());
        }
        Self { image_embeddings, zone_of: zone_of.into_iter().map(|zone| zone as u8).collect() }
    }

    pub fn whole(&self) -> ImageEmbedding<'_> {
        ImageEmbedding::all(&self.image_embeddings).next().expect("it has the photo's own")
    }

    pub fn zones(&self) -> impl ExactSizeIterator<Item = ImageEmbedding<'_>> {
        ImageEmbedding::all(&self.image_embeddings[ImageEmbedding::BYTES..])
    }

    /// Each segment's position among [`Description::zones`].
    pub fn zone_of(&self) -> &[u8] {
        &self.zone_of
    }

    /// The same for parts of the segments, given the segment of each.
    pub fn of_parts(&self, parents: &[usize]) -> Self {
        Self {
            image_embeddings: self.image_embeddings.clone(),
            zone_of: parents.iter().map(|&parent| self.zone_of[parent]).collect(),
        }
    }

    /// The stored form, for this [`Description::VERSION`]. The whole photo's embedding leads it, unpacked.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (whole, zones) = self.image_embeddings.split_at(ImageEmbedding::BYTES);
        [whole, &files::pack(&(zones, &self.zone_of))].concat()
    }

    /// Reads the stored form; `None` if it is damaged.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (whole, packed) = bytes.split_at_checked(ImageEmbedding::BYTES)?;
        let (zones, zone_of): (Vec<u8>, Vec<u8>) = files::unpack(packed)?;
        let count = zones.len() / ImageEmbedding::BYTES;
        let is_whole = count <= ZONES && zone_of.iter().all(|&zone| usize::from(zone) < count);
        is_whole.then(|| Self { image_embeddings: [whole, &zones].concat(), zone_of })
    }

    /// The shares of a region, given each of its segments with its own share.
    pub fn shares(&self, members: impl Iterator<Item = (usize, f32)>) -> Shares {
        let mut shares = [0.0; ZONES];
        for (segment, share) in members {
            shares[usize::from(self.zone_of[segment])] += share;
        }
        shares.map(|share| (255.0 * share).round() as u8)
    }

    /// Whether a photo with this margin can have a region that looks like the phrase.
    pub fn may_show(phrase: &Phrase, margin: f32) -> bool {
        margin - phrase.least_margin() >= -ASIDE_SHORTFALL
    }

    pub fn match_phrase(&self, phrase: &Phrase, text_embedding: &TextEmbedding) -> PhraseMatch {
        let margin = self.whole().margin(text_embedding);
        let holds = margin >= phrase.least_margin();
        let mut zones = [false; ZONES];
        if !phrase.is_name && Self::may_show(phrase, margin) {
            let margins: Vec<f32> = self.zones().map(|zone| zone.margin(text_embedding)).collect();
            let best = margins.iter().copied().fold(f32::MIN, f32::max);
            let is_there = holds || best >= phrase.least_margin();
            for (shows, margin) in zones.iter_mut().zip(margins) {
                *shows = is_there && margin >= best - NEAR_BEST;
            }
        }
        PhraseMatch { grade: vector::sigmoid(margin), holds, zones }
    }
}

impl PhraseMatch {
    pub fn shows_in(&self, zone: u8) -> bool {
        self.zones[usize::from(zone)]
    }

    /// The regions that look like the phrase, each with the share of it that does. A small thing may lie within a
    /// large region, so the counting one that has most of it is always among them.
    pub fn regions(&self, parts: &[Part]) -> Vec<(usize, f32)> {
        let share = |part: &Part| {
            let shown = part.shares.iter().zip(self.zones).map(|(&share, shows)| u32::from(share) * u32::from(shows));
            (shown.sum::<u32>() as f32 / 255.0).min(1.0)
        };
        let most = vector::argmax(parts.iter().map(|part| share(part) * part.cover * f32::from(part.counts)));
        let is_in = |&(index, share): &(usize, f32)| share >= FACT_SHARE || share > 0.0 && Some(index) == most;
        parts.iter().map(share).enumerate().filter(is_in).collect()
    }
}

/// Tells the reasoner which phrases a photo looks like, and which its regions do.
pub fn assert_phrase_matches(
    abox: &mut ABox,
    phrase_matches: &[(ClassId, PhraseMatch)],
    photo: IndividualId,
    regions: &[IndividualId],
    parts: &[Part],
) {
    for (class, phrase_match) in phrase_matches {
        let shown = phrase_match.regions(parts).into_iter().map(|(region, _)| regions[region]);
        for individual in shown.chain(phrase_match.holds.then_some(photo)) {
            abox.assert_type(individual, *class);
        }
    }
}

/// A smaller share of a photo is no sample of anything.
const LEAST_SHARE: f32 = 0.02;

impl Zone {
    /// The zones of a photo that are large enough to learn from.
    pub fn all(analysis: &Analysis, description: Option<&Description>) -> Vec<Self> {
        let zone_of: Vec<u8> = match description {
            Some(description) => description.zone_of().to_vec(),
            None => divide(analysis).1.into_iter().map(|zone| zone as u8).collect(),
        };
        let mut image_embeddings = description.into_iter().flat_map(Description::zones);
        let mut zones = Vec::new();
        for (embedding, share) in embeddings(analysis, &zone_of) {
            let image_embedding =
                image_embeddings.next().map(|image_embedding| image_embedding.bytes().to_vec()).unwrap_or_default();
            if share >= LEAST_SHARE {
                zones.push(Self { embedding, image_embedding });
            }
        }
        zones
    }
}
