//! Matrices of bytes, and their products with blocks of tokens. Nearly all of the network's time is spent here.
#![allow(clippy::needless_range_loop, reason = "loops over constant ranges unroll, and keep the sums in registers")]

use rten_simd::ops::{BitOps, NumOps, ToFloat};
use rten_simd::{Isa, Simd};

use super::activation::{LEAST_SCALE, Quantized, ROUND, centre, halves_fit, less_128};
use super::machine::{Floats, GROUP, Machine, Words};
use super::transpose::{empty, transposed};

/// The number of rows is a multiple of this, by the time a matrix is used.
pub const PANEL: usize = 8;

/// The words of a group.
const STEPS: usize = GROUP / 4;
/// The rows that a narrow machine multiplies at once.
const NARROW_ROWS: usize = 4;

/// One group of [`NARROW_ROWS`] rows: what their sums start from, and then their words, step by step.
type Tile = [[i32; NARROW_ROWS]; 1 + STEPS];

/// A row's scale; the sum of its bytes, by which a token's offset is multiplied; and its bias.
type Row = [f32; 3];

/// An affine map, with a scale for each row of weights.
#[derive(Default)]
pub struct Matrix {
    /// Four weights in each word, row by row. A rotated matrix on a narrow machine has [`Tile`]s instead.
    pub words: Vec<i32>,
    pub rows: Vec<Row>,
}

/// A [`Matrix`], wherever it lies.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub words: &'a [i32],
    pub rows: &'a [Row],
    pub rotated: bool,
}

impl Matrix {
    pub fn view(&self) -> View<'_> {
        View { words: &self.words, rows: &self.rows, rotated: false }
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.rows.clear();
    }

    /// Adds a row that maps `x` to `gain * (weights . x + bias)`. The number of weights is a multiple of four.
    #[inline(always)]
    pub fn push<M: Machine>(&mut self, weights: &[f32], bias: f32, gain: f32) {
        // Magnitudes are ordered as their bits are, and the compiler vectorises a maximum only of integers.
        let greatest = f32::from_bits(weights.iter().fold(0, |greatest, x| x.abs().to_bits().max(greatest)));
        let scale = (greatest / M::WEIGHT_LIMIT).max(LEAST_SCALE);
        let (start, factor) = (self.words.len(), scale.recip());
        self.words.resize(start + weights.len() / 4, 0);
        let mut sum = 0;
        for (byte, weight) in bytemuck::cast_slice_mut::<_, i8>(&mut self.words[start..]).iter_mut().zip(weights) {
            let rounded = (weight * factor + ROUND).to_bits().wrapping_sub(ROUND.to_bits()).cast_signed();
            *byte = rounded as i8;
            sum = rounded.wrapping_add(sum);
        }
        self.rows.push([scale * gain, sum as f32, bias * gain]);
    }

    /// Adds a row for each token of `block`, which has taken `columns` channels as [`Quantized::symmetric`].
    #[inline(always)]
    pub fn push_tokens<M: Machine>(&mut self, machine: M, block: &Quantized<M>, columns: usize) {
        let i = machine.isa().i32();
        let (start, depth) = (self.words.len(), columns / 4);
        self.words.resize(start + i.len() * depth, 0);
        let words = &mut self.words[start..];
        let mut sums = i.splat(if M::SIGNED { 0 } else { -128 * columns as i32 });
        for (first, steps) in (0..depth).step_by(i.len()).zip(block.words[..depth].chunks(i.len())) {
            let mut square = empty(machine);
            for (vector, &bytes) in square.iter_mut().zip(steps) {
                sums = machine.dot(sums, bytes, i32::from_ne_bytes([1; 4]));
                *vector = if M::SIGNED { bytes } else { less_128(machine, bytes) }.reinterpret_cast();
            }
            let square = transposed(machine, square);
            for lane in 0..i.len() {
                let row: Words<M> = square[lane].reinterpret_cast();
                let target = &mut words[lane * depth + first..];
                if steps.len() == i.len() {
                    i.store(row, target);
                } else {
                    target[..steps.len()].copy_from_slice(&row.to_array().as_ref()[..steps.len()]);
                }
            }
        }
        let (scales, sums) = (block.scale.to_array(), i.to_float(sums).to_array());
        self.rows.extend((0..i.len()).map(|lane| [scales[lane], sums[lane], 0.0]));
    }

    /// Drops rows, or adds rows of zeros, until there are `rows`.
    pub fn resize(&mut self, rows: usize) {
        self.words.resize(self.words.len() / self.rows.len() * rows, 0);
        self.rows.resize(rows, Row::default());
    }

    /// Gives each row, all of them rotated, its bias and its gain, and lays the rows out for the machine.
    pub fn finish_rotated<M: Machine>(&mut self, rest: impl Iterator<Item = (f32, f32)>) {
        const { assert!(!M::NARROW || halves_fit::<M>()) };
        for ([scale, sum, bias], (wanted, gain)) in self.rows.iter_mut().zip(rest) {
            (*scale, *sum, *bias) = (*scale * gain / GROUP as f32, if M::NARROW { 0.0 } else { *sum }, wanted * gain);
        }
        if M::NARROW {
            let depth = self.words.len() / self.rows.len();
            let tiles = |panel| (0..depth).step_by(STEPS).map(move |first| tile::<M>(panel, first));
            let tiles: Vec<Tile> = self.words.chunks(NARROW_ROWS * depth).flat_map(tiles).collect();
            self.words = tiles.into_flattened().into_flattened();
        }
    }
}

/// The sums start from the negative of what the tokens' centre will add. They may wrap on the way, but end in range.
fn tile<M: Machine>(panel: &[i32], first: usize) -> Tile {
    let mut tile = Tile::default();
    for (r, row) in panel.chunks(panel.len() / NARROW_ROWS).enumerate() {
        let mut halves = [0_i16; 2];
        for (step, &word) in tile[1..].iter_mut().zip(&row[first..]) {
            let [a, b, c, d] = bytemuck::cast::<_, [i8; 4]>(word).map(i16::from);
            (step[r], halves) = (word, [halves[0] + a + b, halves[1] + c + d]);
        }
        tile[0][r] = bytemuck::cast(halves.map(|half| half.wrapping_mul(-centre::<M>() as i16)));
    }
    tile
}

impl View<'_> {
    /// Maps up to [`Machine::STRIP`] blocks. The channels of block `b` go to `output[b * stride..]`.
    pub fn apply<M: Machine>(self, machine: M, blocks: &[Quantized<M>], output: &mut [Floats<M>], stride: usize) {
        match blocks {
            [a] => self.multiply(machine, [a], output, stride),
            [a, b] => self.multiply(machine, [a, b], output, stride),
            [a, b, c] if const { M::STRIP == 3 } => self.multiply(machine, [a, b, c], output, stride),
            _ => unreachable!("a strip has 1 to {} blocks", M::STRIP),
        }
    }

    fn multiply<M: Machine, const N: usize>(
        self,
        machine: M,
        blocks: [&Quantized<M>; N],
        output: &mut [Floats<M>],
        stride: usize,
    ) {
        const { assert!(!M::NARROW || M::ROWS == NARROW_ROWS) };
        if const { M::NARROW } && self.rotated {
            self.panels::<M, N, true>(machine, blocks, output, stride);
        } else {
            self.panels::<M, N, false>(machine, blocks, output, stride);
        }
    }

    fn panels<M: Machine, const N: usize, const TILED: bool>(
        self,
        machine: M,
        blocks: [&Quantized<M>; N],
        output: &mut [Floats<M>],
        stride: usize,
    ) {
        machine.enable(
            #[inline(always)]
            move || {
                let (f, i) = (machine.isa().f32(), machine.isa().i32());
                let length = self.words.len() / self.rows.len();
                let depth = if TILED { length / (1 + STEPS) * STEPS } else { length };
                let mut tokens = [&[][..]; N];
                for b in 0..N {
                    tokens[b] = &blocks[b].words[..depth];
                }
                let panels = self.words.chunks_exact(M::ROWS * length).zip(self.rows.chunks_exact(M::ROWS));
                for (index, (panel, rows)) in panels.enumerate() {
                    let sums =
                        if TILED { narrow_sums(machine, panel, tokens) } else { sums(machine, panel, tokens, depth) };
                    for b in 0..N {
                        let Quantized { scale, offset, .. } = *blocks[b];
                        let output = &mut output[b * stride + index * M::ROWS..][..M::ROWS];
                        for r in 0..M::ROWS {
                            let [row_scale, row_sum, bias] = rows[r];
                            let sum = f.mul_add(i.to_float(sums[b][r]), scale, f.mul(offset, f.splat(row_sum)));
                            output[r] = f.mul_add(sum, f.splat(row_scale), f.splat(bias));
                        }
                    }
                }
            },
        );
    }
}

/// The products of each row of `panel` with each block of `tokens`.
#[inline(always)]
fn sums<M: Machine, const N: usize>(
    machine: M,
    panel: &[i32],
    tokens: [&[Words<M>]; N],
    depth: usize,
) -> [[Words<M>; PANEL]; N] {
    let i = machine.isa().i32();
    let mut weights = [&[][..]; PANEL];
    for r in 0..M::ROWS {
        weights[r] = &panel[r * depth..][..depth];
    }
    let mut sums = [[i.zero(); PANEL]; N];
    for k in 0..depth {
        // The weights of all layers outgrow the caches, so fetch the next panel during this one.
        i.prefetch(panel.as_ptr().wrapping_add((depth + k) * M::ROWS));
        for r in 0..M::ROWS {
            for b in 0..N {
                sums[b][r] = machine.dot(sums[b][r], tokens[b][k], weights[r][k]);
            }
        }
    }
    sums
}

/// Like [`sums`], for a panel of [`Tile`]s.
#[inline(always)]
fn narrow_sums<M: Machine, const N: usize>(
    machine: M,
    panel: &[i32],
    tokens: [&[Words<M>]; N],
) -> [[Words<M>; PANEL]; N] {
    const AHEAD: usize = 1024;
    let i = machine.isa().i32();
    let mut sums = [[i.zero(); PANEL]; N];
    let tiles: &[Tile] = panel.as_chunks().0.as_chunks().0;
    for (group, tile) in tiles.iter().enumerate() {
        let (mut halves, mut words) = ([[i.zero(); NARROW_ROWS]; N], [&[][..]; N]);
        for b in 0..N {
            words[b] = &tokens[b][group * STEPS..][..STEPS];
            for r in 0..NARROW_ROWS {
                halves[b][r] = i.splat(tile[0][r]);
            }
        }
        for line in 0..5 {
            i.prefetch(tile[0].as_ptr().wrapping_add(AHEAD + 16 * line));
        }
        // Four steps a turn, for the loop's own instructions compete with the products.
        for turn in 0..STEPS / 4 {
            for step in 0..4 {
                let k = 4 * turn + step;
                for r in 0..NARROW_ROWS {
                    for b in 0..N {
                        halves[b][r] = machine.dot_narrow(halves[b][r], words[b][k], tile[1 + k][r]);
                    }
                }
            }
        }
        for b in 0..N {
            for r in 0..NARROW_ROWS {
                sums[b][r] = i.add(sums[b][r], machine.widen(halves[b][r]));
            }
        }
    }
    sums
}

/// Adds to `output` what `matrix`, a row of floats for each of its channels, makes of `block`.
pub fn add_exact<M: Machine>(machine: M, matrix: &[f32], block: &[Floats<M>], output: &mut [Floats<M>]) {
    machine.enable(
        #[inline(always)]
        || {
            let (f, depth) = (machine.isa().f32(), block.len());
            for (panel, output) in matrix.chunks(PANEL * depth).zip(output.as_chunks_mut::<PANEL>().0) {
                let (mut rows, mut sums) = ([&[][..]; PANEL], *output);
                for r in 0..PANEL {
                    rows[r] = &panel[r * depth..][..depth];
                }
                for k in 0..depth {
                    for r in 0..PANEL {
                        sums[r] = f.mul_add(block[k], f.splat(rows[r][k]), sums[r]);
                    }
                }
                *output = sums;
            }
        },
    );
}
