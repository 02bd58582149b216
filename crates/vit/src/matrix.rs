//! Matrices of bytes, and their products with blocks of tokens. Nearly all of the network's time is spent here.

use rten_simd::ops::{BitOps, NumOps, ToFloat};
use rten_simd::{Isa, Simd};

use super::activation::{LEAST_SCALE, Quantized, ROUND, less_128};
use super::machine::{Floats, Machine};

/// The number of rows is a multiple of this, by the time a matrix is used.
pub const PANEL: usize = 8;

/// An affine map, with a scale for each row of weights.
#[derive(Default)]
pub struct Matrix {
    /// Four weights in each word, row by row.
    words: Vec<i32>,
    rows: Vec<Row>,
}

#[derive(Clone, Copy, Default)]
struct Row {
    scale: f32,
    /// The sum of the row's bytes, by which a token's offset is multiplied.
    sum: f32,
    bias: f32,
}

impl Matrix {
    pub fn with_capacity(rows: usize, columns: usize) -> Self {
        Self { words: Vec::with_capacity(rows * columns / 4), rows: Vec::with_capacity(rows) }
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
        self.rows.push(Row { scale: scale * gain, sum: sum as f32, bias: bias * gain });
    }

    /// Adds a row for each token of `block`, which has taken `columns` channels as [`Quantized::symmetric`].
    #[inline(always)]
    pub fn push_tokens<M: Machine>(&mut self, machine: M, block: &Quantized<M>, columns: usize) {
        let i = machine.isa().i32();
        let (start, depth) = (self.words.len(), columns / 4);
        self.words.resize(start + i.len() * depth, 0);
        let words = &mut self.words[start..];
        let mut sums = i.splat(if M::SIGNED { 0 } else { -128 * columns as i32 });
        for (k, &bytes) in block.words[..depth].iter().enumerate() {
            sums = machine.dot(sums, bytes, i32::from_ne_bytes([1; 4]));
            let signed = if M::SIGNED { bytes } else { less_128(machine, bytes) }.to_array();
            for lane in 0..i.len() {
                words[lane * depth + k] = signed[lane];
            }
        }
        let (scales, sums) = (block.scale.to_array(), i.to_float(sums).to_array());
        self.rows.extend((0..i.len()).map(|lane| Row { scale: scales[lane], sum: sums[lane], bias: 0.0 }));
    }

    /// Drops rows, or adds rows of zeros, until there are `rows`.
    pub fn resize(&mut self, rows: usize) {
        self.words.resize(self.words.len() / self.rows.len() * rows, 0);
        self.rows.resize(rows, Row::default());
    }

    /// Maps up to [`Machine::STRIP`] blocks. The channels of block `b` go to `output[b * stride..]`.
    pub fn apply<M: Machine>(&self, machine: M, blocks: &[Quantized<M>], output: &mut [Floats<M>], stride: usize) {
        match blocks {
            [a] => self.multiply(machine, [a], output, stride),
            [a, b] => self.multiply(machine, [a, b], output, stride),
            [a, b, c] if const { M::STRIP == 3 } => self.multiply(machine, [a, b, c], output, stride),
            _ => unreachable!("a strip has 1 to {} blocks", M::STRIP),
        }
    }

    #[allow(clippy::needless_range_loop, reason = "loops over constant ranges unroll, and keep the sums in registers")]
    fn multiply<M: Machine, const N: usize>(
        &self,
        machine: M,
        blocks: [&Quantized<M>; N],
        output: &mut [Floats<M>],
        stride: usize,
    ) {
        machine.enable(
            #[inline(always)]
            move || {
                let (f, i) = (machine.isa().f32(), machine.isa().i32());
                let depth = self.words.len() / self.rows.len();
                let mut tokens = [&[][..]; N];
                for b in 0..N {
                    tokens[b] = &blocks[b].words[..depth];
                }
                let panels = self.words.chunks_exact(M::ROWS * depth).zip(self.rows.chunks_exact(M::ROWS));
                for (index, (panel, rows)) in panels.enumerate() {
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
                    for b in 0..N {
                        let Quantized { scale, offset, .. } = *blocks[b];
                        let output = &mut output[b * stride + index * M::ROWS..][..M::ROWS];
                        for r in 0..M::ROWS {
                            let sum = f.mul_add(i.to_float(sums[b][r]), scale, f.mul(offset, f.splat(rows[r].sum)));
                            output[r] = f.mul_add(sum, f.splat(rows[r].scale), f.splat(rows[r].bias));
                        }
                    }
                }
            },
        );
    }
}
