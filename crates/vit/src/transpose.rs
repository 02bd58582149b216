//! From rows to blocks and back. A row has one token's channels, and a block has a vector for each channel.
#![allow(clippy::needless_range_loop, reason = "loops over constant ranges unroll, and keep the values in registers")]

use rten_simd::ops::BitOps;
use rten_simd::{Isa, Simd};

use super::machine::{Floats, Machine};

/// The lanes of the widest machine.
const MOST_LANES: usize = 16;

/// As many vectors as a vector has lanes. On a narrower machine the rest are unused.
pub type Square<M> = [Floats<M>; MOST_LANES];

/// A square of zeros.
#[inline(always)]
pub fn empty<M: Machine>(machine: M) -> Square<M> {
    [machine.isa().f32().zero(); MOST_LANES]
}

/// Swaps the vectors of a square with its lanes, by a perfect shuffle for each bit of a lane's number.
#[inline(always)]
pub fn transposed<M: Machine>(machine: M, mut square: Square<M>) -> Square<M> {
    let half = machine.lanes() / 2;
    for _ in 0..machine.lanes().ilog2() {
        let before = square;
        for pair in 0..half {
            [square[2 * pair], square[2 * pair + 1]] = machine.interleave(before[pair], before[half + pair]);
        }
    }
    square
}

/// Fills `block` from `rows`. Missing tokens are zero.
pub fn to_block<M: Machine>(machine: M, rows: &[f32], block: &mut [Floats<M>]) {
    machine.enable(
        #[inline(always)]
        || {
            let f = machine.isa().f32();
            let channels = block.len();
            let in_squares = channels - channels % f.len();
            for first in (0..in_squares).step_by(f.len()) {
                let mut square = empty(machine);
                for lane in 0..f.len() {
                    if let Some(values) = rows.get(lane * channels + first..).filter(|rest| !rest.is_empty()) {
                        square[lane] = f.load(values);
                    }
                }
                block[first..][..f.len()].copy_from_slice(&transposed(machine, square)[..f.len()]);
            }
            for channel in in_squares..channels {
                let mut values = f.zero().to_array();
                for lane in 0..f.len() {
                    values[lane] = rows.get(lane * channels + channel).copied().unwrap_or(0.0);
                }
                block[channel] = f.load(values.as_ref());
            }
        },
    );
}

/// Fills `rows` from `block`, whose channels fill whole vectors. `rows` may have fewer tokens than the block.
#[inline(always)]
pub fn to_rows<M: Machine>(machine: M, block: &[Floats<M>], rows: &mut [f32]) {
    let f = machine.isa().f32();
    let channels = block.len();
    for first in (0..channels).step_by(f.len()) {
        let mut square = empty(machine);
        square[..f.len()].copy_from_slice(&block[first..][..f.len()]);
        let square = transposed(machine, square);
        for lane in 0..f.len() {
            if let Some(values) = rows.get_mut(lane * channels + first..).filter(|rest| !rest.is_empty()) {
                f.store(square[lane], values);
            }
        }
    }
}
