//! What one pass of the network sees: the patches' features, and the patch that each pixel believes.

use image::{RgbImage, imageops};

use super::quality::{Pass, parts};
use crate::segment::Partition;
use crate::vit::{CELL, Encoding, Network, WIDTH};
use crate::{photo, vector};

pub(super) struct View {
    /// The patches' features, one after another.
    patches: Vec<f32>,
    /// For each pixel of the working size, row by row, the patch that it believes.
    believed: Vec<u32>,
    size: (u32, u32),
}

impl View {
    /// Looks at `pixels`, for a working size of `size`.
    pub fn new(network: &Network, pixels: &RgbImage, pass: Pass, size: (u32, u32)) -> Self {
        if pass.is_mirrored {
            let mut view =
                Self::new(network, &imageops::flip_horizontal(pixels), Pass { is_mirrored: false, ..pass }, size);
            for row in view.believed.chunks_exact_mut(size.0 as usize) {
                row.reverse();
            }
            return view;
        }
        let encoding = encode_in_parts(network, pixels, pass);
        let picture = photo::resize(pixels, (CELL * encoding.columns) as u32, (CELL * encoding.rows) as u32);
        let believed = resampled(&network.believed_patches(&picture, &encoding), picture.dimensions(), size);
        Self { patches: encoding.patches, believed, size }
    }

    /// A piece for each patch that any pixel believes. It may be scattered, as the sky between branches is.
    pub fn pieces(&self) -> Partition {
        let keys = self.believed.iter().map(|&patch| patch as usize);
        Partition::from_keys(self.size.0 as usize, self.size.1 as usize, keys)
    }

    /// For each region of a map, one after another, the mean of the features that its pixels believe.
    pub fn pool(&self, map: &Partition) -> Vec<f32> {
        let mut tallies: Vec<Vec<(u32, usize)>> = vec![Vec::new(); map.count()];
        for run in map.runs() {
            let tally = &mut tallies[run.region];
            for part in self.believed[run.y * map.width()..][run.columns].chunk_by(|a, b| a == b) {
                match tally.iter_mut().rfind(|(patch, _)| *patch == part[0]) {
                    Some((_, pixels)) => *pixels += part.len(),
                    None => tally.push((part[0], part.len())),
                }
            }
        }
        let mut means = vec![0.0; map.count() * WIDTH];
        for ((mean, tally), area) in means.chunks_exact_mut(WIDTH).zip(tallies).zip(map.areas()) {
            for (patch, pixels) in tally {
                vector::add_scaled(mean, pixels as f32 / area as f32, &self.patches[patch as usize * WIDTH..][..WIDTH]);
            }
        }
        means
    }
}

/// The value that is nearest to each pixel of another size.
fn resampled(values: &[u32], from: (u32, u32), to: (u32, u32)) -> Vec<u32> {
    let nearest = |from: u32, to: u32| (0..to).map(move |pixel| ((2 * pixel + 1) * from / (2 * to)) as usize);
    let columns: Vec<usize> = nearest(from.0, to.0).collect();
    let mut resampled = Vec::with_capacity(columns.len() * to.1 as usize);
    for y in nearest(from.1, to.1) {
        let row = &values[y * from.0 as usize..][..from.0 as usize];
        resampled.extend(columns.iter().map(|&x| row[x]));
    }
    resampled
}

/// The network has never seen a panorama, so it gets one part at a time.
fn encode_in_parts(network: &Network, pixels: &RgbImage, pass: Pass) -> Encoding {
    let encode = |pixels: &RgbImage| {
        if pass.is_merged { network.encode_merged(pixels, pass.patches) } else { network.encode(pixels, pass.patches) }
    };
    let (width, height) = pixels.dimensions();
    let count = parts((width, height));
    if count == 1 {
        return encode(pixels);
    }
    let (across, down) = if width > height { (count, 1) } else { (1, count) };
    let encode_part = |at: u32| {
        let (left, top) = (at % across * width / across, at / across * height / down);
        encode(&imageops::crop_imm(pixels, left, top, width / across, height / down).to_image())
    };
    let parts: Vec<Encoding> = (0..count).map(encode_part).collect();
    let Encoding { rows, columns, .. } = parts[0];
    let mut patches = Vec::new();
    for side_by_side in parts.chunks(across as usize) {
        for row in 0..rows {
            for part in side_by_side {
                patches.extend_from_slice(&part.patches[row * columns * WIDTH..][..columns * WIDTH]);
            }
        }
    }
    Encoding { rows: rows * down as usize, columns: columns * across as usize, patches, class: Vec::new() }
}
