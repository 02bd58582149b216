//! From a photo's pixels to its [`Analysis`].

use std::borrow::Cow;
use std::sync::Arc;

use image::{RgbImage, imageops};

use super::quality::{Quality, WORKING_SIDE, parts};
use super::view::View;
use super::{Analysis, Embedding, Measures};
use crate::photo::{self, Photo};
use crate::segment::{self, Partition};
use crate::vit::{Network, Space};
use crate::{features, vector};

/// Without the network, what the logarithm of contrast counts for beside colour.
const ROUGHNESS_WEIGHT: f32 = 20.0;
/// Colour alone joins pieces less surely, so more regions are kept.
const LEAST_CLASSIC_REGIONS: usize = 130;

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
        let mut views = Vec::new();
        if let Some(network) = &self.network {
            views.extend(
                self.quality.passes().iter().map(|&pass| View::new(network, &photo.pixels, pass, (width, height))),
            );
        }
        let pieces = match views.last() {
            Some(finest) => finest.pieces(),
            None => segment::by_colour(&pixels, width as usize, height as usize, self.quality.granularity()),
        };
        Superpixels { photo, pixels, space: self.network.as_deref().map(Network::space), views, pieces }
    }
}

/// A photo's pieces: the pixels that believe one patch, or without the network those of one colour.
pub struct Superpixels<'a> {
    photo: &'a Photo,
    pixels: Cow<'a, RgbImage>,
    space: Option<Space>,
    views: Vec<View>,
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
            |map: &Partition, mask: Option<&[bool]>| mask.map_or(vec![false; map.count()], |marks| map.sample(marks));
        let embeddings = self.embeddings(&pieces);
        let vectors = if self.space.is_some() { &embeddings } else { &self.colours_and_contrasts(&pieces) };
        let keys = segment::by_likeness(&pieces, &segment::neighbours(&pieces), vectors, count);
        let sides = within(&pieces, mask).into_iter().zip(within(&pieces, clear.as_deref()));
        let key =
            |(key, (inside, clear)): (usize, (bool, bool))| if clear { 0 } else { 2 * key + usize::from(inside) + 1 };
        let (map, segment_of) = pieces.joined(&Vec::from_iter(keys.into_iter().zip(sides).map(key)));

        let width = embeddings.len() / pieces.count();
        let mut sums = vec![vec![0.0; width]; map.count()];
        for (piece, (segment, area)) in segment_of.into_iter().zip(pieces.areas()).enumerate() {
            vector::add_scaled(&mut sums[segment], area as f32, &embeddings[piece * width..][..width]);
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

    /// Each piece's features, averaged over the passes; empty without the network.
    fn embeddings(&self, pieces: &Partition) -> Vec<f32> {
        let mut embeddings = vec![0.0; pieces.count() * self.space.map_or(0, |space| space.width)];
        for view in &self.views {
            vector::add_scaled(&mut embeddings, 1.0 / self.views.len() as f32, &view.pool(pieces));
        }
        embeddings
    }

    /// The vectors by which pieces join without the network.
    fn colours_and_contrasts(&self, pieces: &Partition) -> Vec<f32> {
        let colours = features::mean_colours(&self.pixels, pieces);
        let mut vectors = Vec::new();
        for (colour, gradients) in colours.into_iter().zip(features::gradients(&self.pixels, pieces)) {
            let [red, green, blue] = colour.map(f32::from);
            let roughness = ROUGHNESS_WEIGHT * gradients.contrast().ln_1p();
            vectors.extend([(red + green + blue) / 3.0, 2.0 * (red - green), 2.0 * (green - blue), roughness]);
        }
        vectors
    }
}
