//! Everything that is measured of a photo, and that no knowledge base changes: regions, facts and appearance.
//!
//! An [`Analysis`] is all that labelling needs. The library stores it, so relabelling takes no pixels and no network.

use std::borrow::Cow;
use std::sync::Arc;

use image::RgbImage;
use serde::{Deserialize, Serialize};

use crate::features::{self, Facts};
use crate::photo::{self, Photo};
use crate::segment::{self, Granularity, Grid, Partition};
use crate::vit::{Encoding, Network, Space};
use crate::{files, vector};

/// Changes whenever the same photo would be measured differently, so that stored analyses are made again.
pub const VERSION: u32 = 4;

/// The earliest version that has the same stored form, so that a library can still label it.
pub const OLDEST_READ: u32 = 3;

/// The longer side at which regions are found and measured.
pub const WORKING_SIDE: u32 = 320;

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

    /// How many regions a photo is divided into.
    pub(crate) fn segments(self) -> usize {
        match self {
            Self::Fast => 100,
            Self::Best => 200,
        }
    }

    /// The number of patches of each pass, and whether it sees the photo mirrored.
    fn passes(self) -> &'static [(usize, bool)] {
        match self {
            Self::Fast => &[(360, false)],
            Self::Best => &[(256, false), (576, true), (1000, false)],
        }
    }

    fn granularity(self) -> Granularity {
        match self {
            Self::Fast => Granularity { scale: 200.0, least_area: 20, greatest_area: 3000 },
            Self::Best => Granularity { scale: 150.0, least_area: 10, greatest_area: 3000 },
        }
    }
}

/// The direction of a segment's mean patch features, in 6 bits a number: that costs no accuracy, and fits the library.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Embedding(Vec<i8>);

impl Embedding {
    /// Rounds a vector.
    pub fn of(vector: &[f32]) -> Self {
        let factor = 31.0 / vector.iter().fold(1e-9f32, |top, value| top.max(value.abs()));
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
        // Each look is stored as its difference from the nearest earlier one, which deflates about a tenth better.
        let (mut differences, mut sources) = (self.clone(), Vec::new());
        let looks: Vec<&Embedding> = self.segments.iter().filter_map(|region| region.embedding.as_ref()).collect();
        for (index, look) in
            differences.segments.iter_mut().filter_map(|region| region.embedding.as_mut()).enumerate().skip(1)
        {
            let source = (0..index).min_by_key(|&earlier| look.distance(looks[earlier])).unwrap_or(0);
            look.0.iter_mut().zip(&looks[source].0).for_each(|(value, other)| *value = value.wrapping_sub(*other));
            sources.push(source);
        }
        files::pack(&(differences, sources))
    }

    /// Reads the stored form; `None` if it is damaged, or its embeddings do not fit `space`.
    pub fn from_bytes(bytes: &[u8], space: Option<Space>) -> Option<Self> {
        let (mut analysis, sources): (Self, Vec<usize>) = files::unpack(bytes)?;
        analysis.space = space;
        let fits =
            |segment: &Measures| segment.embedding.as_ref().map(|own| own.0.len()) == space.map(|space| space.width);
        analysis.segments.iter().all(fits).then_some(())?;
        let mut looks: Vec<&mut Embedding> =
            analysis.segments.iter_mut().filter_map(|region| region.embedding.as_mut()).collect();
        for (index, source) in (1..looks.len()).zip(sources) {
            let [look, source] = looks.get_disjoint_mut([index, source]).ok()?;
            look.0.iter_mut().zip(&source.0).for_each(|(value, other)| *value = value.wrapping_add(*other));
        }
        (analysis.segments.len() == analysis.map.count()).then_some(analysis)
    }

    /// Splits the regions along a mask of the map's size. Both parts keep the measures of the whole, which is also
    /// returned for each.
    pub fn cut(&self, inside: &[bool]) -> (Self, Vec<usize>) {
        let (map, parents) = self.map.cut(inside);
        (
            Self { map, segments: parents.iter().map(|&parent| self.segments[parent].clone()).collect(), ..*self },
            parents,
        )
    }
}

/// Measures photos.
#[derive(Clone)]
pub struct Analyser {
    /// `None` leaves appearance out, as the paper does.
    pub network: Option<Arc<Network>>,
    /// How much time to take.
    pub quality: Quality,
}

/// What a step of colour counts for beside the network's features, when pieces join.
const COLOUR_WEIGHT: f32 = 0.3;
/// The squared colour distance at which a segment trusts a patch a quarter as much.
const PATCH_TOLERANCE: f32 = 1000.0;
/// Without the network, what the logarithm of contrast counts for beside colour.
const ROUGHNESS_WEIGHT: f32 = 20.0;
/// Colour alone joins pieces less surely, so more regions are kept.
const LEAST_CLASSIC_REGIONS: usize = 130;

impl Analyser {
    /// Analyses a photo that was decoded at [`Quality::side`].
    pub fn analyse(&self, photo: &Photo) -> Analysis {
        self.superpixels(photo).analysis(self.segments(), None)
    }

    /// How many regions it divides a photo into, at most.
    pub fn segments(&self) -> usize {
        self.quality.segments().max(if self.network.is_some() { 0 } else { LEAST_CLASSIC_REGIONS })
    }

    /// Does the costly part of an analysis, from which regions of any fineness follow quickly.
    pub fn superpixels<'p>(&self, photo: &'p Photo) -> Superpixels<'p> {
        let (width, height) = photo::fit(photo.width, photo.height, WORKING_SIDE);
        let pixels = if photo.pixels.dimensions() == (width, height) {
            Cow::Borrowed(&photo.pixels)
        } else {
            Cow::Owned(photo::resize(&photo.pixels, width, height))
        };
        let passes = |network| self.quality.passes().iter().map(move |&pass| encode(network, &photo.pixels, pass));
        let encodings = self.network.as_deref().into_iter().flat_map(passes).collect();
        let pieces = segment::by_colour(&pixels, width as usize, height as usize, self.quality.granularity());
        Superpixels { photo, pixels, space: self.network.as_deref().map(Network::space), encodings, pieces }
    }
}

fn encode(network: &Network, pixels: &RgbImage, (patches, mirrored): (usize, bool)) -> Encoding {
    if !mirrored {
        return network.encode(pixels, patches);
    }
    let mut encoding = network.encode(&image::imageops::flip_horizontal(pixels), patches);
    let width = network.space().width;
    for row in encoding.patches.chunks_exact_mut(encoding.columns * width) {
        row.reverse();
        row.chunks_exact_mut(width).for_each(<[_]>::reverse);
    }
    encoding
}

/// A photo's pieces of one colour, and the network's view of it.
pub struct Superpixels<'a> {
    photo: &'a Photo,
    pixels: Cow<'a, RgbImage>,
    space: Option<Space>,
    encodings: Vec<Encoding>,
    pieces: Partition,
}

impl Superpixels<'_> {
    /// The pieces, at the working size.
    pub fn pieces(&self) -> &Partition {
        &self.pieces
    }

    /// Joins the pieces into at most `count` regions, splits those along `mask` (of the working size), and measures them.
    pub fn analysis(&self, count: usize, mask: Option<&[bool]>) -> Analysis {
        let mut map = self.pieces.joined(&segment::by_likeness(&self.pieces, &self.likenesses(), count)).0;
        if let Some(mask) = mask {
            map = map.cut(mask).0;
        }
        let mut transparent = vec![false; map.count()];
        let alpha = self.photo.transparent.as_ref().map(|alpha| {
            let alpha =
                image::imageops::resize(alpha, map.width() as u32, map.height() as u32, image::imageops::Nearest);
            alpha.iter().map(|&value| value != 0).collect()
        });
        if let Some(clear) = alpha.or_else(|| segment::frame(&self.pixels)) {
            let keys = map.ids().iter().zip(&clear).map(|(&id, &clear)| if clear { 0 } else { usize::from(id) + 1 });
            map = Partition::from_keys(map.width(), map.height(), keys);
            transparent = map.sample(&clear);
        }
        let pooled = self.pooled(&map);
        let mut looks = pooled.chunks_exact(self.width()).map(Embedding::of);
        let measured = features::measure(&self.pixels, &map).into_iter();
        let segments = measured
            .zip(transparent)
            .map(|((facts, colour), transparent)| Measures { facts, colour, embedding: looks.next(), transparent })
            .collect();
        Analysis { width: self.photo.width, height: self.photo.height, map, segments, space: self.space }
    }

    fn width(&self) -> usize {
        self.space.map_or(1, |space| space.width)
    }

    /// Each region's patch features, averaged over the passes; empty without the network.
    fn pooled(&self, map: &Partition) -> Vec<f32> {
        let colours = features::mean_colours(&self.pixels, map);
        let pool = |pass: &Encoding| {
            // A thin segment lies in patches that show mostly its neighbours, so it trusts those of its own colour.
            let patches = photo::resize(&self.pixels, pass.columns as u32, pass.rows as u32);
            let affinity = |segment: usize, patch: usize| {
                let pairs = colours[segment].iter().zip(&patches.as_raw()[3 * patch..]);
                let distance: f32 = pairs.map(|(&a, &b)| f32::from(a.abs_diff(b)).powi(2)).sum();
                (1.0 + distance / PATCH_TOLERANCE).powi(-2)
            };
            segment::pool(map, &Grid { rows: pass.rows, columns: pass.columns, values: &pass.patches }, affinity)
        };
        let add = |mut sum: Vec<f32>, term: Vec<f32>| {
            vector::add_scaled(&mut sum, 1.0, &term);
            sum
        };
        let mut mean = self.encodings.iter().map(pool).reduce(add).unwrap_or_default();
        vector::scale(&mut mean, 1.0 / self.encodings.len() as f32);
        mean
    }

    /// The vectors by which pieces join: colour, with appearance if there is any, and otherwise with contrast.
    fn likenesses(&self) -> Vec<f32> {
        let colours =
            features::mean_colours(&self.pixels, &self.pieces).into_iter().map(|colour| colour.map(f32::from));
        let mut vectors = Vec::new();

        if self.encodings.is_empty() {
            for ([red, green, blue], gradients) in colours.zip(features::gradients(&self.pixels, &self.pieces)) {
                let roughness = ROUGHNESS_WEIGHT * gradients.contrast().ln_1p();
                vectors.extend([(red + green + blue) / 3.0, 2.0 * (red - green), 2.0 * (green - blue), roughness]);
            }
        } else {
            for (colour, look) in colours.zip(self.pooled(&self.pieces).chunks_exact(self.width())) {
                vectors.extend_from_slice(look);
                vectors.extend(colour.map(|channel| COLOUR_WEIGHT * channel));
            }
        }
        vectors
    }
}
