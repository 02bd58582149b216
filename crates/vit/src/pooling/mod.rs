//! Learned pooling: which of the 5 x 5 patches around it each pixel believes.
//!
//! A patch beside a ridge or a tower takes on its look, so patches alone make every thing too large. This small network
//! sees both the pixels and the patches' features. It gives each pixel a query and each patch a key, and a pixel
//! believes the patch whose key is nearest. It knows no class, so whatever is learned later gains by it.
//!
//! `training/pooling` trains it, and `network.py` there has the same layers under the same names.

mod choice;
mod planes;

use std::sync::LazyLock;

use image::RgbImage;
use safetensors::SafeTensors;

use crate::input::Encoding;
use crate::machine::{Instructions, Machine, Task};
use crate::space::Space;
use crate::vector;
pub use choice::CELL;
use choice::QUERY;
use planes::Activation::{Linear, Rectified};
use planes::{Convolution, Planes, places};

/// The length of a patch's features.
const WIDTH: usize = Space::DINOV2.width;
/// A patch is compared with the neighbours in eight directions, at these distances.
const NEIGHBOUR_DISTANCES: [isize; 2] = [1, 2];

static LAYERS: LazyLock<Layers> = LazyLock::new(Layers::shipped);

struct Layers {
    project: Convolution,
    context: Convolution,
    layout: Convolution,
    to_half: Convolution,
    to_quarter: Convolution,
    near: Convolution,
    far: Convolution,
    from_quarter: Convolution,
    refine: Convolution,
    detail: Convolution,
    summary: Convolution,
    key: Convolution,
    /// What a patch scores with every pixel: weights on its summary, and a bias.
    appeal: Convolution,
    /// For each pixel of a cell, what each choice scores by its place alone.
    nearness: Vec<f32>,
}

/// For each pixel of `picture`, row by row, the patch of `encoding` that it believes.
///
/// # Panics
/// Unless the picture has [`CELL`] x [`CELL`] pixels for each patch of DINOv2.
pub fn believed_patches(instructions: Instructions, picture: &RgbImage, encoding: &Encoding) -> Vec<u32> {
    let size = ((CELL * encoding.columns) as u32, (CELL * encoding.rows) as u32);
    assert_eq!(picture.dimensions(), size, "the picture must fit the grid of patches");
    instructions.run(Pooling { picture, encoding })
}

struct Pooling<'a> {
    picture: &'a RgbImage,
    encoding: &'a Encoding,
}

impl Task for Pooling<'_> {
    type Output = Vec<u32>;

    fn run<M: Machine>(self, machine: M) -> Vec<u32> {
        let layers = &*LAYERS;
        let context = layers.context(machine, self.encoding);
        let picture = centred(self.picture);

        // Down to a quarter of the size, where the patches' word comes in, and up again.
        let mut half = layers.to_half.of(machine, &picture, Rectified);
        let mut quarter = layers.to_quarter.of(machine, &half, Linear);
        layers.layout.add_to(machine, &context, &mut quarter, Rectified);
        layers.near.add_to(machine, &quarter.copy(), &mut quarter, Rectified);
        layers.far.add_to(machine, &quarter.copy(), &mut quarter, Rectified);
        half.add_doubled(machine, &layers.from_quarter.of(machine, &quarter, Linear));
        let mut queries = layers.detail.of(machine, &picture, Linear);
        queries.add_doubled(machine, &layers.refine.of(machine, &half, Linear));

        let keys = layers.keys(machine, &queries, &quarter, &context);
        choice::choose(machine, &queries, &keys, &layers.nearness)
    }
}

/// The picture with values from -2 to 2.
fn centred(picture: &RgbImage) -> Planes {
    let width = picture.width() as usize;
    let mut planes = Planes::zeros(width, picture.height() as usize, 3);
    for (y, row) in picture.chunks_exact(3 * width).enumerate() {
        for (value, &byte) in planes.run_mut(0, y, width).iter_mut().zip(row) {
            *value = f32::from(byte) * (4.0 / 255.0) - 2.0;
        }
    }
    planes
}

impl Layers {
    fn shipped() -> Self {
        let file = SafeTensors::deserialize(include_bytes!("weights.safetensors")).expect("the built-in file is whole");
        let tensor = |name: &str| file.tensor(name).expect("the built-in file has every layer");
        let floats = |name: &str| tensor(name).data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        let layer = |name: &str| Convolution {
            weights: floats(&format!("{name}.weight")),
            biases: floats(&format!("{name}.bias")),
            side: tensor(&format!("{name}.weight")).shape()[0],
            stride: 1,
            dilation: 1,
        };
        Self {
            project: layer("project"),
            context: layer("context"),
            layout: layer("layout"),
            to_half: Convolution { stride: 2, ..layer("to_half") },
            to_quarter: Convolution { stride: 2, ..layer("to_quarter") },
            near: layer("near"),
            far: Convolution { dilation: 2, ..layer("far") },
            from_quarter: layer("from_quarter"),
            refine: layer("refine"),
            detail: layer("detail"),
            summary: layer("summary"),
            key: layer("key"),
            appeal: layer("appeal"),
            nearness: floats("nearness"),
        }
    }

    /// What each patch and its neighbours look like, and how alike they are.
    fn context<M: Machine>(&self, machine: M, encoding: &Encoding) -> Planes {
        let &Encoding { rows, columns, .. } = encoding;
        let mut features = Planes::zeros(columns, rows, WIDTH);
        for ((x, y), patch) in places(&features).zip(encoding.patches.chunks_exact(WIDTH)) {
            let scaled = features.run_mut(x, y, 1);
            scaled.copy_from_slice(patch);
            vector::normalise(scaled);
            vector::scale(scaled, (WIDTH as f32).sqrt());
        }
        let projected = self.project.of(machine, &features, Linear);

        let directions = [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];
        let offsets = NEIGHBOUR_DISTANCES.map(|distance| directions.map(|(x, y)| (x * distance, y * distance)));
        let offsets = offsets.as_flattened();
        let mut joined = Planes::zeros(columns, rows, projected.channels + offsets.len());
        machine.enable(
            #[inline(always)]
            || {
                for (x, y) in places(&features) {
                    let (projection, cosines) = joined.run_mut(x, y, 1).split_at_mut(projected.channels);
                    projection.copy_from_slice(projected.run(x, y, 1));
                    for (cosine, &offset) in cosines.iter_mut().zip(offsets) {
                        let product = vector::dot(features.run(x, y, 1), features.beside(x, y, offset));
                        *cosine = 4.0 * product / WIDTH as f32 - 3.0;
                    }
                }
            },
        );
        self.context.of(machine, &joined, Rectified)
    }

    /// Each patch's key, and after it what the patch scores whatever the query.
    fn keys<M: Machine>(&self, machine: M, queries: &Planes, quarter: &Planes, context: &Planes) -> Planes {
        let mut joined = Planes::zeros(context.width, context.height, 2 * QUERY + quarter.channels + context.channels);
        let mut keys = Planes::zeros(context.width, context.height, QUERY);
        for (x, y) in places(context) {
            let (means, rest) = joined.run_mut(x, y, 1).split_at_mut(2 * QUERY);
            let (coarse, surroundings) = rest.split_at_mut(quarter.channels);
            let [plain, gated] = machine.enable(
                #[inline(always)]
                || mean_queries(queries, x, y),
            );
            means.copy_from_slice([plain, gated].as_flattened());
            keys.run_mut(x, y, 1).copy_from_slice(&gated);
            const SIDE: usize = CELL / 4;
            for row in SIDE * y..SIDE * (y + 1) {
                for place in quarter.run(SIDE * x, row, SIDE).chunks_exact(quarter.channels) {
                    vector::add_scaled(coarse, 1.0 / (SIDE * SIDE) as f32, place);
                }
            }
            surroundings.copy_from_slice(context.run(x, y, 1));
        }
        let summary = self.summary.of(machine, &joined, Rectified);
        self.key.add_to(machine, &summary, &mut keys, Linear);

        let mut scored = Planes::zeros(keys.width, keys.height, QUERY + 1);
        for (x, y) in places(&keys) {
            let key = keys.run(x, y, 1);
            let appeal = vector::dot(summary.run(x, y, 1), &self.appeal.weights) + self.appeal.biases[0];
            let place = scored.run_mut(x, y, 1);
            place[..QUERY].copy_from_slice(key);
            // With this term, the greatest product with a query is that of the nearest key.
            place[QUERY] = appeal - vector::dot(key, key) / 2.0;
        }
        scored
    }
}

/// The mean query of a patch's pixels, and the mean by their first channel. A patch may stand for a small thing in it,
/// and that channel says which of its pixels matter.
#[inline(always)]
fn mean_queries(queries: &Planes, x: usize, y: usize) -> [[f32; QUERY]; 2] {
    const LEAST_GATE: f32 = 0.01;
    let mut plain = [0.0; QUERY];
    let mut gated = [0.0; QUERY];
    for row in CELL * y..CELL * (y + 1) {
        for query in queries.run(CELL * x, row, CELL).as_chunks::<QUERY>().0 {
            vector::add_scaled(&mut plain, 1.0, query);
            vector::add_scaled(&mut gated, query[0] + LEAST_GATE, query);
        }
    }
    let pixels = (CELL * CELL) as f32;
    vector::scale(&mut gated, (plain[0] + LEAST_GATE * pixels).recip());
    vector::scale(&mut plain, pixels.recip());
    [plain, gated]
}
