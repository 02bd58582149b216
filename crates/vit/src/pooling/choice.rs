//! Each pixel's choice among the patches around it.
#![allow(clippy::needless_range_loop, reason = "loops over constant ranges unroll, and keep the sums in registers")]

use rten_simd::Isa;
use rten_simd::ops::{BitOps, NumOps};

use super::planes::Planes;
use super::{CELL, QUERY, places};
use crate::activation::{transpose, zero};
use crate::machine::{Floats, Machine};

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
        transpose(machine, rows, block);
    }
    let mut chosen = vec![0; queries.width * queries.height];
    machine.enable(
        #[inline(always)]
        || {
            let f = machine.isa().f32();
            // A row for each channel, so that a vector holds one channel of many pixels.
            let mut channels = [[0.0; PIXELS]; QUERY];
            let mut best = [0.0; PIXELS];
            for (x, y) in places(keys) {
                for row in 0..CELL {
                    let run = &queries.run(CELL * x, CELL * y + row, CELL).as_chunks::<QUERY>().0[..CELL];
                    for channel in 0..QUERY {
                        for column in 0..CELL {
                            channels[channel][CELL * row + column] = run[column][channel];
                        }
                    }
                }
                for (first, nearness) in (0..PIXELS).step_by(f.len()).zip(&nearness_blocks) {
                    let mut block = [f.zero(); QUERY];
                    for channel in 0..QUERY {
                        block[channel] = f.load(&channels[channel][first..]);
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
