//! Pictures with many channels, and their convolution in floats.
#![allow(clippy::needless_range_loop, reason = "loops over constant ranges unroll, and keep the sums in registers")]

use rten_simd::Isa;
use rten_simd::ops::{BitOps, NumOps};

use crate::machine::{Floats, Machine};

/// The zeros around every picture: as far as a kernel reaches beyond it.
const MARGIN: usize = 2;
/// A convolution works on at most so many places of a row at once. Their sums and their addresses stay in registers.
const RUN: usize = 8;

/// Values for each place of a picture, a place's channels side by side.
pub struct Planes {
    pub width: usize,
    pub height: usize,
    pub channels: usize,
    /// The places from one row to the next. The margin after a row is also that before the next.
    pitch: usize,
    values: Vec<f32>,
}

impl Planes {
    pub fn zeros(width: usize, height: usize, channels: usize) -> Self {
        let pitch = width + MARGIN;
        let places = pitch * (height + 2 * MARGIN) + MARGIN + 2 * RUN;
        Self { width, height, channels, pitch, values: vec![0.0; places * channels] }
    }

    /// Where a place starts, counted from the outer corner of the margin.
    fn start(&self, x: usize, y: usize) -> usize {
        (y * self.pitch + x) * self.channels
    }

    /// The channels of `count` places of a row.
    #[inline(always)]
    pub fn run(&self, x: usize, y: usize, count: usize) -> &[f32] {
        &self.values[self.start(x + MARGIN, y + MARGIN)..][..count * self.channels]
    }

    #[inline(always)]
    pub fn run_mut(&mut self, x: usize, y: usize, count: usize) -> &mut [f32] {
        let start = self.start(x + MARGIN, y + MARGIN);
        &mut self.values[start..][..count * self.channels]
    }

    /// The channels of the place that is so far from another. Beyond the picture they are 0.
    #[inline(always)]
    pub fn beside(&self, x: usize, y: usize, (right, down): (isize, isize)) -> &[f32] {
        let start = self.start((x + MARGIN).wrapping_add_signed(right), (y + MARGIN).wrapping_add_signed(down));
        &self.values[start..][..self.channels]
    }

    /// Adds `coarse`, enlarged bilinearly to twice its size, and rectifies the sums.
    pub fn add_doubled<M: Machine>(&mut self, machine: M, coarse: &Self) {
        const NEAR: f32 = 0.75;
        const FAR: f32 = 0.25;
        let channels = self.channels;
        // A coarse row with a place of its margin on each side.
        let framed = |y: usize| &coarse.values[coarse.start(MARGIN - 1, y)..][..(coarse.width + 2) * channels];
        let mut blend = vec![0.0; framed(0).len()];
        machine.enable(
            #[inline(always)]
            || {
                let f = machine.isa().f32();
                for y in 0..self.height {
                    let near = MARGIN + y / 2;
                    let far = if y % 2 == 0 { near - 1 } else { near + 1 };
                    for (blend, (near, far)) in blend.iter_mut().zip(framed(near).iter().zip(framed(far))) {
                        *blend = NEAR * near + FAR * far;
                    }
                    let width = self.width;
                    for (x, place) in self.run_mut(0, y, width).chunks_exact_mut(channels).enumerate() {
                        let near = 1 + x / 2;
                        let far = if x % 2 == 0 { near - 1 } else { near + 1 };
                        for channel in (0..channels).step_by(f.len()) {
                            let sum = f.load(&place[channel..]);
                            let sum = f.mul_add(f.load(&blend[near * channels + channel..]), f.splat(NEAR), sum);
                            let sum = f.mul_add(f.load(&blend[far * channels + channel..]), f.splat(FAR), sum);
                            f.store(f.max(sum, f.zero()), &mut place[channel..]);
                        }
                    }
                }
            },
        );
    }

    pub fn copy(&self) -> Self {
        Self { values: self.values.clone(), ..*self }
    }
}

/// The column and row of each place, row by row.
pub fn places(planes: &Planes) -> impl Iterator<Item = (usize, usize)> + use<> {
    let width = planes.width;
    (0..planes.height).flat_map(move |y| (0..width).map(move |x| (x, y)))
}

/// What becomes of a sum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activation {
    Linear,
    /// Negative sums become 0.
    Rectified,
}

/// A layer whose outputs are a multiple of 16, so that they fill the vectors of any machine.
pub struct Convolution {
    /// Kernel rows x kernel columns x inputs x outputs.
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
    /// The side of the kernel.
    pub side: usize,
    pub stride: usize,
    pub dilation: usize,
}

impl Convolution {
    /// The layer's output, in new planes.
    pub fn of<M: Machine>(&self, machine: M, input: &Planes, activation: Activation) -> Planes {
        let mut output = Planes::zeros(input.width / self.stride, input.height / self.stride, self.biases.len());
        self.add_to(machine, input, &mut output, activation);
        output
    }

    /// Adds the layer's output to `output`, and then applies the activation. If `output` has fewer channels than the
    /// layer, it is larger, and each place deals its channels out to a square of places, row by row.
    pub fn add_to<M: Machine>(&self, machine: M, input: &Planes, output: &mut Planes, activation: Activation) {
        // Two vectors of outputs halve the loads of inputs.
        if output.channels.is_multiple_of(2 * machine.lanes()) {
            self.convolve::<M, 2, 6>(machine, input, output, activation);
        } else {
            self.convolve::<M, 1, RUN>(machine, input, output, activation);
        }
    }

    fn convolve<M: Machine, const VECTORS: usize, const PLACES: usize>(
        &self,
        machine: M,
        input: &Planes,
        output: &mut Planes,
        activation: Activation,
    ) {
        let outputs = self.biases.len();
        let factor = (outputs / output.channels).isqrt();
        let corner = MARGIN - (self.side - 1) / 2 * self.dilation;
        let step = self.stride * input.channels;
        // Without dilation, a row of the kernel lies in one piece.
        let (pieces, depth) = match self.dilation {
            1 => (1, self.side * input.channels),
            _ => (self.side, input.channels),
        };
        let least = if activation == Activation::Rectified { 0.0 } else { f32::MIN };
        machine.enable(
            #[inline(always)]
            || {
                let f = machine.isa().f32();
                let width = input.width / self.stride;
                for y in 0..input.height / self.stride {
                    for first in (0..outputs).step_by(VECTORS * f.len()) {
                        let (square, channel) = (first / output.channels, first % output.channels);
                        for x in (0..width).step_by(PLACES) {
                            let mut sums = [[f.zero(); VECTORS]; PLACES];
                            for row in 0..self.side {
                                for piece in 0..pieces {
                                    let start = input.start(
                                        corner + x * self.stride + piece * self.dilation,
                                        corner + y * self.stride + row * self.dilation,
                                    );
                                    let weights = &self.weights[(row * pieces + piece) * depth * outputs + first..];
                                    let inputs = &input.values[start..];
                                    accumulate(machine, &mut sums, inputs, step, depth, weights, outputs);
                                }
                            }
                            let (left, top) = (x * factor + square % factor, y * factor + square / factor);
                            let start = output.start(left + MARGIN, top + MARGIN) + channel;
                            for place in 0..PLACES {
                                if x + place < width {
                                    let values = &mut output.values[start + place * factor * output.channels..];
                                    for vector in 0..VECTORS {
                                        let values = &mut values[vector * f.len()..];
                                        let bias = f.load(&self.biases[first + vector * f.len()..]);
                                        let sum = f.add(f.add(sums[place][vector], bias), f.load(values));
                                        f.store(f.max(sum, f.splat(least)), values);
                                    }
                                }
                            }
                        }
                    }
                }
            },
        );
    }
}

/// Adds to each place's sums the products of its `depth` inputs with as many rows of weights. The places' inputs start
/// `step` apart, and the rows `row_length`.
#[inline(always)]
fn accumulate<M: Machine, const VECTORS: usize, const PLACES: usize>(
    machine: M,
    sums: &mut [[Floats<M>; VECTORS]; PLACES],
    inputs: &[f32],
    step: usize,
    depth: usize,
    weights: &[f32],
    row_length: usize,
) {
    let f = machine.isa().f32();
    let mut places = [&[][..]; PLACES];
    for place in 0..PLACES {
        places[place] = &inputs[place * step..][..depth];
    }
    for k in 0..depth {
        let row = &weights[k * row_length..][..VECTORS * f.len()];
        for vector in 0..VECTORS {
            let weight = f.load(&row[vector * f.len()..]);
            for place in 0..PLACES {
                sums[place][vector] = f.mul_add(weight, f.splat(places[place][k]), sums[place][vector]);
            }
        }
    }
}
