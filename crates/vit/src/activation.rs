//! The steps between matrix products. Each ends by rounding its result to bytes for the next product.
//!
//! A *block* is as many tokens as a vector has lanes, and is stored as one vector for each channel. A sum or maximum
//! over a token's channels then never crosses lanes, and each token gets a scale of its own for free. That matters,
//! because a few of DINOv2's tokens are far larger than the rest.

use rten_simd::ops::{BitOps, FloatOps, IntOps, NumOps};
use rten_simd::{Isa, Simd};

use super::machine::{Floats, GROUP, Machine, Words};

/// Keeps the reciprocal of a scale finite when all values are equal.
pub const LEAST_SCALE: f32 = 1e-20;
/// Adding this to a float leaves the nearest integer in its lowest bits.
pub const ROUND: f32 = (3 << 22) as f32;

/// A block in bytes. A channel's value is `byte * scale + offset`.
#[derive(Clone)]
pub struct Quantized<M: Machine> {
    machine: M,
    /// Four channels in each word.
    pub words: Vec<Words<M>>,
    pub scale: Floats<M>,
    pub offset: Floats<M>,
}

impl<M: Machine> Quantized<M> {
    pub fn new(machine: M) -> Self {
        let zero = zero(machine);
        Self { machine, words: Vec::new(), scale: zero, offset: zero }
    }

    /// Takes `block` as it is.
    pub fn plain(&mut self, block: &[Floats<M>]) {
        self.machine.enable(
            #[inline(always)]
            || self.round_within(block, Range::of(self.machine, block)),
        );
    }

    /// Takes `block` after rotating it, for a matrix whose rows are rotated.
    pub fn take(&mut self, block: &mut [Floats<M>]) {
        self.rotated(block, centre::<M>(), centre::<M>());
    }

    /// Like [`symmetric`](Self::symmetric), after rotating `block`.
    pub fn rotated_weights(&mut self, block: &mut [Floats<M>]) {
        self.rotated(block, M::WEIGHT_LIMIT, 128.0);
    }

    /// Rotates `block`, and takes it in bytes that lie within `limit` of `centre`.
    fn rotated(&mut self, block: &mut [Floats<M>], limit: f32, centre: f32) {
        self.machine.enable(
            #[inline(always)]
            || {
                let f = self.machine.isa().f32();
                let scale = f.max(f.div(rotate(self.machine, block), f.splat(limit)), f.splat(LEAST_SCALE));
                self.round(block, scale, f.mul(scale, f.splat(-centre)));
            },
        );
    }

    /// Takes `block` in the form of weights: each byte is 128 more than one within the machine's limit.
    pub fn symmetric(&mut self, block: &[Floats<M>]) {
        self.machine.enable(
            #[inline(always)]
            || {
                let f = self.machine.isa().f32();
                let Range { low, high, .. } = Range::of(self.machine, block);
                let scale = f.max(f.div(f.max(high, f.neg(low)), f.splat(M::WEIGHT_LIMIT)), f.splat(LEAST_SCALE));
                self.round(block, scale, f.mul(scale, f.splat(-128.0)));
            },
        );
    }

    /// Takes the layer norm of `block`, with `gains` and no bias. `scratch` is at least as long as `block`.
    pub fn norm(&mut self, block: &[Floats<M>], gains: &[f32], scratch: &mut [Floats<M>]) {
        self.machine.enable(
            #[inline(always)]
            || {
                let (f, centred) = (self.machine.isa().f32(), &mut scratch[..block.len()]);
                let (mean, factor) = moments(self.machine, block);
                for ((centred, &x), &gain) in centred.iter_mut().zip(block).zip(gains) {
                    *centred = f.mul(f.sub(x, mean), f.splat(gain));
                }
                self.take(centred);
                (self.scale, self.offset) = (f.mul(self.scale, factor), f.mul(self.offset, factor));
            },
        );
    }

    /// Takes the GELU of `block`, which it overwrites.
    pub fn gelu(&mut self, block: &mut [Floats<M>]) {
        self.machine.enable(
            #[inline(always)]
            || {
                for x in &mut *block {
                    *x = gelu(self.machine, *x);
                }
            },
        );
        self.take(block);
    }

    /// Takes the softmax, in base 2, of the first `count` channels of `scores`. The rest, fewer than four, are padding.
    pub fn softmax(&mut self, scores: &mut [Floats<M>], count: usize) {
        self.machine.enable(
            #[inline(always)]
            || {
                let (machine, f) = (self.machine, self.machine.isa().f32());
                scores[count..].fill(f.splat(f32::MIN));
                let high = Range::of(machine, scores).high;
                let mut total = f.zero();
                for (word, four) in self.resize(scores.len()).iter_mut().zip(scores.as_chunks::<4>().0) {
                    let mut four = *four;
                    for x in &mut four {
                        *x = share(machine, f.sub(*x, high));
                    }
                    total = f.add(total, f.add(f.add(four[0], four[1]), f.add(four[2], four[3])));
                    *word = pack(machine, four);
                }
                self.set_scale(f.reciprocal(total), f.zero());
            },
        );
    }

    #[inline(always)]
    fn round_within(&mut self, block: &[Floats<M>], Range { machine, low, high }: Range<M>) {
        let f = machine.isa().f32();
        self.round(block, f.max(f.div(f.sub(high, low), f.splat(M::TOKEN_LIMIT)), f.splat(LEAST_SCALE)), low);
    }

    #[inline(always)]
    fn round(&mut self, block: &[Floats<M>], scale: Floats<M>, low: Floats<M>) {
        let (machine, f) = (self.machine, self.machine.isa().f32());
        let factor = f.reciprocal(scale);
        for (word, four) in self.resize(block.len()).iter_mut().zip(block.as_chunks::<4>().0) {
            let mut four = *four;
            for x in &mut four {
                *x = f.mul(f.sub(*x, low), factor);
            }
            *word = pack(machine, four);
        }
        self.set_scale(scale, low);
    }

    /// Makes room for `channels`. The words never shrink, so that they are cleared only once.
    #[inline(always)]
    fn resize(&mut self, channels: usize) -> &mut [Words<M>] {
        self.words.resize(self.words.len().max(channels / 4), self.machine.isa().i32().zero());
        &mut self.words
    }

    #[inline(always)]
    fn set_scale(&mut self, scale: Floats<M>, low: Floats<M>) {
        let f = self.machine.isa().f32();
        self.scale = scale;
        self.offset = if M::SIGNED { f.mul_add(scale, f.splat(128.0), low) } else { low };
    }
}

/// The least and greatest value of each token.
struct Range<M: Machine> {
    machine: M,
    low: Floats<M>,
    high: Floats<M>,
}

impl<M: Machine> Range<M> {
    #[inline(always)]
    fn new(machine: M) -> Self {
        let f = machine.isa().f32();
        Self { machine, low: f.splat(f32::MAX), high: f.splat(f32::MIN) }
    }

    #[inline(always)]
    fn of(machine: M, block: &[Floats<M>]) -> Self {
        let mut range = Self::new(machine);
        for &four in block.as_chunks().0 {
            range.cover(four);
        }
        range
    }

    #[inline(always)]
    fn cover(&mut self, [a, b, c, d]: [Floats<M>; 4]) {
        let f = self.machine.isa().f32();
        self.low = f.min(self.low, f.min(f.min(a, b), f.min(c, d)));
        self.high = f.max(self.high, f.max(f.max(a, b), f.max(c, d)));
    }
}

/// The byte that stands for zero in a rotated token.
pub const fn centre<M: Machine>() -> f32 {
    (M::TOKEN_LIMIT as u8 / 2) as f32
}

/// How many times its limit the length of half a group may be, on a narrow machine.
const LENGTH_LIMIT: f32 = 1.96;

/// Whether the products of half a group, of any token and any row, sum to what 16 bits hold. By Cauchy and Schwarz the
/// sum is at most the product of their lengths, and rounding 32 values adds less than 2.9 to each length.
pub const fn halves_fit<M: Machine>() -> bool {
    GROUP == 64 && (LENGTH_LIMIT * centre::<M>() + 2.9) * (LENGTH_LIMIT * M::WEIGHT_LIMIT + 2.9) < i16::MAX as f32
}

/// Applies the Hadamard transform to each group of channels, and returns the magnitude that a token's greatest byte
/// must stand for. Done to both sides, this multiplies a product by [`GROUP`], and spreads the few large channels over
/// the rest, which then round far better (Ashkboos et al., 2024).
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "loops over constant ranges unroll, and keep the values in registers")]
fn rotate<M: Machine>(machine: M, block: &mut [Floats<M>]) -> Floats<M> {
    let f = machine.isa().f32();
    let (mut greatest, mut longest) = (f.zero(), f.zero());
    for group in block.as_chunks_mut::<GROUP>().0 {
        for column in 0..8 {
            let mut eight = [f.zero(); 8];
            for row in 0..8 {
                eight[row] = group[8 * row + column];
            }
            eight = hadamard(machine, eight);
            for row in 0..8 {
                group[8 * row + column] = eight[row];
            }
        }
        let (mut lower, mut upper) = (f.zero(), f.zero());
        for eight in group.as_chunks_mut::<8>().0 {
            *eight = hadamard(machine, *eight);
            for &[a, b, c, d] in eight.as_chunks().0 {
                greatest = f.max(greatest, f.max(f.max(f.abs(a), f.abs(b)), f.max(f.abs(c), f.abs(d))));
                lower = f.mul_add(a, a, f.mul_add(b, b, lower));
                upper = f.mul_add(c, c, f.mul_add(d, d, upper));
            }
        }
        longest = f.max(longest, f.max(lower, upper));
    }
    if !M::NARROW {
        return greatest;
    }
    let mut lengths = longest.to_array();
    for lane in 0..f.len() {
        lengths[lane] = lengths[lane].sqrt() / LENGTH_LIMIT;
    }
    f.max(greatest, f.load(lengths.as_ref()))
}

#[inline(always)]
fn hadamard<M: Machine>(machine: M, mut x: [Floats<M>; 8]) -> [Floats<M>; 8] {
    let f = machine.isa().f32();
    for _ in 0..3 {
        let [a, b, c, d, e, g, h, k] = x;
        x = [f.add(a, b), f.add(c, d), f.add(e, g), f.add(h, k), f.sub(a, b), f.sub(c, d), f.sub(e, g), f.sub(h, k)];
    }
    x
}

/// A vector of zeros.
pub fn zero<M: Machine>(machine: M) -> Floats<M> {
    machine.isa().f32().zero()
}

/// Adds `change` to `tokens`.
pub fn add<M: Machine>(machine: M, tokens: &mut [Floats<M>], change: &[Floats<M>]) {
    machine.enable(
        #[inline(always)]
        || {
            for (x, &change) in tokens.iter_mut().zip(change) {
                *x = machine.isa().f32().add(*x, change);
            }
        },
    );
}

/// Each token's mean, and the reciprocal of its standard deviation.
#[inline(always)]
pub fn moments<M: Machine>(machine: M, block: &[Floats<M>]) -> (Floats<M>, Floats<M>) {
    const EPSILON: f32 = 1e-6;
    let f = machine.isa().f32();
    let (mut sum, mut squares) = (f.zero(), f.zero());
    for &[a, b, c, d] in block.as_chunks().0 {
        sum = f.add(sum, f.add(f.add(a, b), f.add(c, d)));
        squares = f.add(squares, f.mul_add(a, a, f.mul_add(b, b, f.mul_add(c, c, f.mul(d, d)))));
    }
    let count = f.splat(block.len() as f32);
    let mean = f.div(sum, count);
    let mut factors = f.mul_sub_from(mean, mean, f.div(squares, count)).to_array();
    for lane in 0..f.len() {
        factors[lane] = (factors[lane].max(0.0) + EPSILON).sqrt().recip();
    }
    (mean, f.load(factors.as_ref()))
}

/// Rounds four channels, each within 0 to 255, to the bytes of one word.
#[inline(always)]
fn pack<M: Machine>(machine: M, [a, b, c, d]: [Floats<M>; 4]) -> Words<M> {
    let (f, i) = (machine.isa().f32(), machine.isa().i32());
    let low = i.or(f.to_int_round(a), i.shift_left::<8>(f.to_int_round(b)));
    let word = i.or(low, i.or(i.shift_left::<16>(f.to_int_round(c)), i.shift_left::<24>(f.to_int_round(d))));
    if M::SIGNED { less_128(machine, word) } else { word }
}

/// Turns each unsigned byte into the signed one that is 128 less.
#[inline(always)]
pub fn less_128<M: Machine>(machine: M, bytes: Words<M>) -> Words<M> {
    let i = machine.isa().i32();
    i.xor(bytes, i.splat(i32::from_ne_bytes([0x80; 4])))
}

// The two functions below are only as exact as a byte needs, which makes them much shorter than `rten-vecmath`'s.

/// `x` times the normal distribution function of `x`, within 0.002.
#[inline(always)]
fn gelu<M: Machine>(machine: M, x: Floats<M>) -> Floats<M> {
    // A minimax fit of the distribution function, less a half, in odd powers. It reaches a half at `END`.
    const END: f32 = 3.5;
    const ODD: [f32; 5] = [0.393_487, -0.058_951_087, 0.006_444_949_7, -0.000_383_645_76, 9.308_62e-6];
    let f = machine.isa().f32();
    let x = f.max(x, f.splat(-END));
    let within = f.min(x, f.splat(END));
    f.mul(x, f.mul_add(within, polynomial(machine, f.mul(within, within), ODD), f.splat(0.5)))
}

/// The greatest byte times 2 to the power of `x`, within 0.02 %, for `x` up to 0.
#[inline(always)]
fn share<M: Machine>(machine: M, x: Floats<M>) -> Floats<M> {
    // A fit between -0.5 and 0.5.
    const POWERS: [f32; 4] = [1.0, 0.693_317_1, 0.241_927_32, 0.054_601_01];
    let (f, i) = (machine.isa().f32(), machine.isa().i32());
    let x = f.max(x, f.splat(-64.0));
    let whole = f.add(x, f.splat(ROUND));
    let power = polynomial(machine, f.sub(x, f.sub(whole, f.splat(ROUND))), POWERS.map(|c| c * M::TOKEN_LIMIT));
    i.add(power.reinterpret_cast(), i.shift_left::<23>(whole.reinterpret_cast())).reinterpret_cast()
}

#[inline(always)]
fn polynomial<M: Machine, const N: usize>(machine: M, x: Floats<M>, coefficients: [f32; N]) -> Floats<M> {
    let f = machine.isa().f32();
    let mut y = f.splat(coefficients[N - 1]);
    for &coefficient in coefficients[..N - 1].iter().rev() {
        y = f.mul_add(y, x, f.splat(coefficient));
    }
    y
}
