//! Each pixel's choice among the patches around it.
#![allow(clippy::needless_range_loop, reason = "loops over constant ranges unroll, and keep the sums in registers")]

use rten_simd::Isa;
use rten_simd::ops::{BitOps, NumOps};

use super::planes::{Planes, places};
use crate::activation::zero;
use crate::machine::{Floats, Machine};
use crate::transpose::{empty, to_block, transposed};

/// The side of a patch in the picture that the network sees, in pixels.
pub const CELL: usize = 12;
/// The length of a query, and of a key.
pub const QUERY: usize = 16;
/// A pixel may choose among the patches that are at most so many rows and columns away.
const REACH: usize = 2;
const WINDOW: usize = 2 * REACH + 1;
/// The pixels of a patch. They fill whole vectors on any machine.
const PIXELS: usize = CELL * CELL;

/// For each pixel, the patch with the best score. `keys` has each patch's key and then its bias, and `nearness` a
/// row of scores for each pixel of a patch.
pub fn choose<M: Machine>(machine: M, queries: &Planes, keys: &Planes, nearness: &[f32]) -> Vec<u32> {
    let lanes = machine.lanes();
    let mut nearness_blocks = vec![[zero(machine); WINDOW * WINDOW]; PIXELS / lanes];
    for (rows, block) in nearness.chunks(lanes * WINDOW * WINDOW).zip(&mut nearness_blocks) {
        to_block(machine, rows, block);
    }
    let mut chosen = vec![0; queries.width * queries.height];
    machine.enable(
        #[inline(always)]
        || {
            let f = machine.isa().f32();
            let mut best = [0.0; PIXELS];
            let mut pixels = [[0.0; QUERY]; PIXELS];
            for (x, y) in places(keys) {
                for (row, pixels) in pixels.as_chunks_mut::<CELL>().0.iter_mut().enumerate() {
                    pixels.as_flattened_mut().copy_from_slice(queries.run(CELL * x, CELL * y + row, CELL));
                }
                for (first, nearness) in (0..PIXELS).step_by(f.len()).zip(&nearness_blocks) {
                    // A vector for each channel, with a lane for each pixel.
                    let mut block = [f.zero(); QUERY];
                    for channel in (0..QUERY).step_by(f.len()) {
                        let mut square = empty(machine);
                        for lane in 0..f.len() {
                            square[lane] = f.load(&pixels[first + lane][channel..]);
                        }
                        block[channel..][..f.len()].copy_from_slice(&transposed(machine, square)[..f.len()]);
                    }
                    f.store(best_patches(machine, &block, keys, (x, y), nearness), &mut best[first..]);
                }
                for (row, patches) in best.as_chunks::<CELL>().0.iter().enumerate() {
                    let start = (CELL * y + row) * queries.width + CELL * x;
                    chosen[start..][..CELL].copy_from_slice(&patches.map(|patch| patch as u32));
                }
            }
        },
    );
    chosen
}

/// The number of the best patch for each of a block of pixels, which lie in the patch at `x` and `y`.
#[inline(always)]
fn best_patches<M: Machine>(
    machine: M,
    queries: &[Floats<M>; QUERY],
    keys: &Planes,
    (x, y): (usize, usize),
    nearness: &[Floats<M>; WINDOW * WINDOW],
) -> Floats<M> {
    let f = machine.isa().f32();
    let mut best_score = f.splat(f32::MIN);
    let mut best_patch = f.splat((y * keys.width + x) as f32);
    for row in y.saturating_sub(REACH)..keys.height.min(y + REACH + 1) {
        for column in x.saturating_sub(REACH)..keys.width.min(x + REACH + 1) {
            let key = &keys.run(column, row, 1)[..QUERY + 1];
            // Two sums, so that a product need not wait for the one before it.
            let mut sums = [f.splat(key[QUERY]), nearness[(row + REACH - y) * WINDOW + column + REACH - x]];
            for channel in 0..QUERY {
                sums[channel % 2] = f.mul_add(queries[channel], f.splat(key[channel]), sums[channel % 2]);
            }
            let score = f.add(sums[0], sums[1]);
            best_patch = f.select(f.splat((row * keys.width + column) as f32), best_patch, f.gt(score, best_score));
            best_score = f.max(score, best_score);
        }
    }
    best_patch
}
