//! From a photo's pixels to its [`Analysis`].

use std::borrow::Cow;
use std::sync::Arc;

use image::{RgbImage, imageops};
use serde::{Deserialize, Serialize};

use super::{Analysis, Embedding, Measures};
use crate::photo::{self, Photo};
use crate::segment::{self, Granularity, Grid, Neighbours, Partition};
use crate::vit::{Encoding, Network, Space};
use crate::{features, vector};

/// The longer side at which regions are found and measured.
pub const WORKING_SIDE: u32 = 320;
/// A panorama counts as up to so many photos, side by side.
pub const MOST_PARTS: u32 = 8;

/// What a step of colour counts for beside the network's features, when pieces join.
const COLOUR_WEIGHT: f32 = 0.2;
/// The squared colour distances at which a piece trusts a patch, and a neighbour, a quarter as much.
const TOLERANCES: (f32, f32) = (1000.0, 400.0);
/// How far a look spreads, in pixels, between pieces of one mean colour, and across a border that does not show.
const SPREADS: (f32, f32) = (16.0, 130.0);
/// The difference across a border, summed over the channels, at which it lets a quarter through.
const SEAM: f32 = 6.0;
/// Without the network, what the logarithm of contrast counts for beside colour.
const ROUGHNESS_WEIGHT: f32 = 20.0;
/// Colour alone joins pieces less surely, so more regions are kept.
const LEAST_CLASSIC_REGIONS: usize = 130;

/// How many photos of the shape 3:2 a picture amounts to.
fn parts((width, height): (u32, u32)) -> u32 {
    let (long, short) = (width.max(height), width.min(height));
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

    /// Lets `decode` decode a photo at a longer side. For a panorama, it is called again with more.
    pub(crate) fn decode<T, E>(self, decode: impl Fn(u32) -> Result<T, E>, photo: fn(&T) -> &Photo) -> Result<T, E> {
        let first = decode(self.side())?;
        match parts((photo(&first).width, photo(&first).height)) {
            1 => Ok(first),
            parts => decode(parts * self.side()),
        }
    }

    /// How many regions a photo is divided into.
    fn segments(self) -> usize {
        match self {
            Self::Fast => 100,
            Self::Best => 200,
        }
    }

    /// The number of patches of each pass, and whether it sees the photo mirrored.
    fn passes(self) -> &'static [(usize, bool)] {
        match self {
            Self::Fast => &[(256, false)],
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

/// Measures photos.
#[derive(Clone)]
pub struct Analyser {
    /// `None` leaves appearance out, as the paper does.
    pub network: Option<Arc<Network>>,
    /// How much time to take.
    pub quality: Quality,
}

impl Analyser {
    /// Analyses a photo from [`Quality::decode`].
    pub fn analyse(&self, photo: &Photo) -> Analysis {
        self.superpixels(photo).analysis(self.segments() * parts(photo.pixels.dimensions()) as usize, None)
    }

    /// How many regions it divides a photo into, at most.
    pub fn segments(&self) -> usize {
        self.quality.segments().max(if self.network.is_some() { 0 } else { LEAST_CLASSIC_REGIONS })
    }

    /// Does the costly part of an analysis, from which regions of any fineness follow quickly.
    pub fn superpixels<'p>(&self, photo: &'p Photo) -> Superpixels<'p> {
        let (width, height) = photo::fit(photo.width, photo.height, parts(photo.pixels.dimensions()) * WORKING_SIDE);
        let pixels = if photo.pixels.dimensions() == (width, height) {
            Cow::Borrowed(&photo.pixels)
        } else {
            Cow::Owned(photo::resize(&photo.pixels, width, height))
        };
        let passes = |network| self.quality.passes().iter().map(move |&pass| in_parts(network, &photo.pixels, pass));
        let encodings = self.network.as_deref().into_iter().flat_map(passes).collect();
        let pieces = segment::by_colour(&pixels, width as usize, height as usize, self.quality.granularity());
        Superpixels { photo, pixels, space: self.network.as_deref().map(Network::space), encodings, pieces }
    }
}

/// The network has never seen a panorama, so it gets one part at a time.
fn in_parts(network: &Network, pixels: &RgbImage, pass: (usize, bool)) -> Encoding {
    let (count, (width, height)) = (parts(pixels.dimensions()), pixels.dimensions());
    let (across, down) = if width > height { (count, 1) } else { (1, count) };
    let part = |at: u32| {
        let (left, top) = (at % across * width / across, at / across * height / down);
        encode(network, &imageops::crop_imm(pixels, left, top, width / across, height / down).to_image(), pass)
    };
    if count == 1 {
        return encode(network, pixels, pass);
    }
    let parts: Vec<Encoding> = (0..count).map(part).collect();
    let (rows, columns, mut patches) = (parts[0].rows, parts[0].columns, Vec::new());
    let length = columns * network.space().width;
    for beside in parts.chunks(across as usize) {
        patches.extend(
            (0..rows).flat_map(|row| beside.iter().flat_map(move |part| &part.patches[row * length..][..length])),
        );
    }
    Encoding { rows: rows * down as usize, columns: columns * across as usize, patches, class: Vec::new() }
}

fn encode(network: &Network, pixels: &RgbImage, (patches, mirrored): (usize, bool)) -> Encoding {
    if !mirrored {
        return network.encode(pixels, patches);
    }
    let mut encoding = network.encode(&imageops::flip_horizontal(pixels), patches);
    let width = network.space().width;
    for row in encoding.patches.chunks_exact_mut(encoding.columns * width) {
        row.reverse();
        row.chunks_exact_mut(width).for_each(<[_]>::reverse);
    }
    encoding
}

/// 1 for equal colours, and a quarter at a squared distance of `tolerance`.
fn affinity(one: &[u8; 3], other: &[u8; 3], tolerance: f32) -> f32 {
    let distance: f32 = one.iter().zip(other).map(|(&a, &b)| f32::from(a.abs_diff(b)).powi(2)).sum();
    segment::falloff(distance / tolerance)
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
        let clear = self.clear();
        let cut = |pieces: Partition, mask| pieces.cut(mask).0;
        let pieces = mask.into_iter().chain(clear.as_deref()).fold(self.pieces.clone(), cut);
        let within =
            |map: &Partition, mask: Option<&[bool]>| mask.map_or(vec![false; map.count()], |own| map.sample(own));
        let rgb: &[[u8; 3]] = self.pixels.as_chunks().0;
        let difference =
            |a: usize, b: usize| (0..3).map(|channel| u32::from(rgb[a][channel].abs_diff(rgb[b][channel]))).sum();
        let (colours, graph) =
            (features::mean_colours(&self.pixels, &pieces), segment::contrasting(&pieces, difference));
        let looks = self.looks(&pieces, &colours, &graph);

        let keys = segment::by_likeness(&pieces, &graph, &self.likenesses(&pieces, &colours, &looks), count);
        let sides = within(&pieces, mask).into_iter().zip(within(&pieces, clear.as_deref()));
        let key =
            |(key, (inside, clear)): (usize, (bool, bool))| if clear { 0 } else { 2 * key + usize::from(inside) + 1 };
        let (map, segment_of) = pieces.joined(&Vec::from_iter(keys.into_iter().zip(sides).map(key)));

        let width = looks.len() / pieces.count();
        let mut sums = vec![vec![0.0; width]; map.count()];
        for (piece, (segment, area)) in segment_of.into_iter().zip(pieces.areas()).enumerate() {
            vector::add_scaled(&mut sums[segment], area as f32, &looks[piece * width..][..width]);
        }
        let measured = features::measure(&self.pixels, &map).into_iter().zip(within(&map, clear.as_deref()));
        let measures = |(((facts, colour), transparent), sum): (_, Vec<f32>)| Measures {
            facts,
            colour,
            embedding: self.space.map(|_| Embedding::of(&sum)),
            transparent,
        };
        let segments = measured.zip(sums).map(measures).collect();
        Analysis { width: self.photo.width, height: self.photo.height, map, segments, space: self.space }
    }

    /// Whether each pixel is transparent, or part of a frame around the picture, if any is.
    fn clear(&self) -> Option<Vec<bool>> {
        let Some(alpha) = &self.photo.transparent else { return segment::frame(&self.pixels) };
        let (width, height) = self.pixels.dimensions();
        Some(imageops::resize(alpha, width, height, imageops::Nearest).iter().map(|&value| value != 0).collect())
    }

    /// Each piece's patch features, averaged over the passes; empty without the network.
    ///
    /// A thin piece lies in patches that show mostly its neighbours. So it trusts the patches of its own colour, and
    /// takes on the look of the neighbours from which no edge parts it.
    fn looks(&self, pieces: &Partition, colours: &[[u8; 3]], graph: &Neighbours) -> Vec<f32> {
        let Some(Space { width, .. }) = self.space else { return Vec::new() };
        let mut looks = vec![0.0; pieces.count() * width];
        for Encoding { rows, columns, patches, .. } in &self.encodings {
            let tints = photo::resize(&self.pixels, *columns as u32, *rows as u32);
            let trust =
                |piece: usize, patch: usize| affinity(&colours[piece], &tints.as_chunks().0[patch], TOLERANCES.0);
            let pooled = segment::pool(pieces, &Grid { rows: *rows, columns: *columns, values: patches }, trust);
            vector::add_scaled(&mut looks, 1.0 / self.encodings.len() as f32, &pooled);
        }
        let conductance = |a: usize, b: usize, contrast: f32| {
            SPREADS.0 * affinity(&colours[a], &colours[b], TOLERANCES.1)
                + SPREADS.1 * segment::falloff((contrast / SEAM).powi(2))
        };
        segment::diffuse(pieces, graph, &looks, conductance)
    }

    /// The vectors by which pieces join: colour, with appearance if there is any, and otherwise with contrast.
    fn likenesses(&self, pieces: &Partition, colours: &[[u8; 3]], looks: &[f32]) -> Vec<f32> {
        let (colours, mut vectors) = (colours.iter().map(|colour| colour.map(f32::from)), Vec::new());
        if let Some(space) = self.space {
            for (colour, look) in colours.zip(looks.chunks_exact(space.width)) {
                vectors.extend_from_slice(look);
                vectors.extend(colour.map(|channel| COLOUR_WEIGHT * channel));
            }
        } else {
            for ([red, green, blue], gradients) in colours.zip(features::gradients(&self.pixels, pieces)) {
                let roughness = ROUGHNESS_WEIGHT * gradients.contrast().ln_1p();
                vectors.extend([(red + green + blue) / 3.0, 2.0 * (red - green), 2.0 * (green - blue), roughness]);
            }
        }
        vectors
    }
}
