//! The forward pass.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, Simd};

use super::activation::{Quantized, add, moments, zero};
use super::attention::{Attention, PROJECTED};
use super::input::{Input, PATCH_VALUES};
use super::machine::{Floats, Machine, Task};
use super::weights::{HIDDEN, Layer, Weights};
use super::{Encoding, WIDTH};

/// Encodes `input` at each of `depths`.
pub struct Forward<'a> {
    pub weights: &'a Weights,
    pub input: &'a Input,
    pub depths: &'a [usize],
}

impl Task for Forward<'_> {
    type Output = Vec<Encoding>;

    fn run<M: Machine>(self, machine: M) -> Vec<Encoding> {
        let Self { weights, input, depths } = self;
        let mut pass = Pass::new(machine, input.patches() + 1);
        pass.embed(weights, input);
        let mut done = 0;
        let encode = |&depth: &usize| {
            weights.layers[done..depth].iter().for_each(|layer| pass.layer(layer));
            done = depth;
            let mut patches = pass.features(weights);
            let class = patches.split_off(input.patches() * WIDTH);
            Encoding { rows: input.rows, columns: input.columns, patches, class }
        };
        depths.iter().map(encode).collect()
    }
}

/// The tokens of one photo, and the working memory to transform them. The class token comes last.
///
/// Outside attention tokens are independent, so a strip of them takes every step while it is still in the cache.
struct Pass<M: Machine> {
    machine: M,
    count: usize,
    tokens: Vec<Floats<M>>,
    projected: Vec<Floats<M>>,
    attention: Attention<M>,
    strip: Vec<Quantized<M>>,
    /// What the last product made of the strip.
    product: Vec<Floats<M>>,
}

impl<M: Machine> Pass<M> {
    fn new(machine: M, count: usize) -> Self {
        let blocks = count.div_ceil(machine.lanes());
        Self {
            machine,
            count,
            tokens: vec![zero(machine); blocks * WIDTH],
            projected: vec![zero(machine); blocks * PROJECTED],
            attention: Attention::new(machine, count),
            strip: vec![Quantized::new(machine); M::STRIP],
            product: vec![zero(machine); M::STRIP * HIDDEN],
        }
    }

    fn embed(&mut self, weights: &Weights, input: &Input) {
        let (machine, lanes) = (self.machine, self.machine.lanes());
        let mut rows = vec![0.0; lanes * PATCH_VALUES];
        for (index, tokens) in self.tokens.chunks_mut(M::STRIP * WIDTH).enumerate() {
            let strip = &mut self.strip[..tokens.len() / WIDTH];
            for (block, (pixels, positions)) in strip.iter_mut().zip(tokens.chunks_mut(WIDTH)).enumerate() {
                let first = (index * M::STRIP + block) * lanes;
                for (token, row) in (first..).zip(rows.as_chunks_mut().0) {
                    input.write_patch(token, row);
                }
                transpose(machine, &rows, &mut self.product[..PATCH_VALUES]);
                pixels.plain(&self.product[..PATCH_VALUES]);
                for (token, row) in (first..).zip(rows.chunks_exact_mut(WIDTH).take(lanes)) {
                    row.copy_from_slice(input.position(token).unwrap_or(&weights.class));
                }
                transpose(machine, &rows, positions);
            }
            weights.embedding.apply(machine, strip, &mut self.product, WIDTH);
            add(machine, tokens, &self.product);
        }
    }

    fn layer(&mut self, layer: &Layer) {
        let Self { machine, ref mut product, .. } = *self;
        for (tokens, projected) in
            self.tokens.chunks(M::STRIP * WIDTH).zip(self.projected.chunks_mut(M::STRIP * PROJECTED))
        {
            let strip = &mut self.strip[..tokens.len() / WIDTH];
            strip
                .iter_mut()
                .zip(tokens.chunks(WIDTH))
                .for_each(|(bytes, block)| bytes.norm(block, &layer.first_gains, product));
            layer.project.apply(machine, strip, projected, PROJECTED);
        }
        self.attention.attend(&mut self.projected);
        for (tokens, attended) in
            self.tokens.chunks_mut(M::STRIP * WIDTH).zip(self.projected.chunks(M::STRIP * PROJECTED))
        {
            let strip = &mut self.strip[..tokens.len() / WIDTH];
            strip.iter_mut().zip(attended.chunks(PROJECTED)).for_each(|(bytes, block)| bytes.plain(&block[..WIDTH]));
            layer.mix.apply(machine, strip, product, WIDTH);
            add(machine, tokens, product);

            strip
                .iter_mut()
                .zip(tokens.chunks(WIDTH))
                .for_each(|(bytes, block)| bytes.norm(block, &layer.second_gains, product));
            layer.expand.apply(machine, strip, product, HIDDEN);
            strip.iter_mut().zip(product.chunks_mut(HIDDEN)).for_each(|(bytes, block)| bytes.gelu(block));
            layer.contract.apply(machine, strip, product, WIDTH);
            add(machine, tokens, product);
        }
    }

    /// The final norm of each token, one token after another.
    fn features(&self, weights: &Weights) -> Vec<f32> {
        let mut features = vec![0.0; self.count * WIDTH];
        self.machine.enable(
            #[inline(always)]
            || {
                let f = self.machine.isa().f32();
                for (rows, block) in features.chunks_mut(f.len() * WIDTH).zip(self.tokens.chunks(WIDTH)) {
                    let (mean, factor) = moments(self.machine, block);
                    for (channel, &x) in block.iter().enumerate() {
                        let (gain, bias) = (f.splat(weights.norm.gain[channel]), f.splat(weights.norm.bias[channel]));
                        let values = f.mul_add(f.mul(f.sub(x, mean), factor), gain, bias).to_array();
                        for (row, value) in rows.chunks_exact_mut(WIDTH).zip(values) {
                            row[channel] = value;
                        }
                    }
                }
            },
        );
        features
    }
}

/// Fills `block` from `rows`, which has the channels of one token after those of another.
fn transpose<M: Machine>(machine: M, rows: &[f32], block: &mut [Floats<M>]) {
    machine.enable(
        #[inline(always)]
        || {
            let (f, channels) = (machine.isa().f32(), block.len());
            for (channel, vector) in block.iter_mut().enumerate() {
                let mut values = vector.to_array();
                for lane in 0..f.len() {
                    values[lane] = rows[lane * channels + channel];
                }
                *vector = f.load(values.as_ref());
            }
        },
    );
}
