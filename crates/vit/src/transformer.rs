//! The forward pass of every model.

use rten_simd::Isa;
use rten_simd::ops::{BitOps, NumOps};

use crate::activation::{Quantized, add, moments, zero};
use crate::attention::Attention;
use crate::description::Description;
use crate::machine::{Floats, Machine, Task};
use crate::matrix::add_exact;
use crate::tensors::Norm;
use crate::transpose::{to_block, to_rows};
use crate::weights::{Layer, Perceptron, Stored, Weights};

/// Something done to all tokens.
pub enum Step<'a> {
    /// Adds to the first tokens what `matrix` makes of a row of `columns` pixels each.
    EmbedRounded {
        matrix: &'a Stored,
        pixels: &'a [f32],
        columns: usize,
    },
    /// Adds to the first tokens what `matrix` makes of a row of `pixels` each. This product is in floats: its rows
    /// pick faint texture out of bright patches, and rounded they would pick up the brightness.
    Embed {
        matrix: &'a [f32],
        pixels: &'a [f32],
    },
    /// Tells attention how many patches each token stands for.
    Weigh(Vec<u32>),
    Layers(&'a [Layer]),
    /// A layer after which only the last token is of use.
    LastToken(&'a Layer),
    /// Replaces each token with what a square matrix makes of it.
    Map(&'a Stored),
    Perceptron(&'a Perceptron),
    /// Adds the tokens to the result, one after another, through a norm if there is one.
    Read(Option<&'a Norm>),
}

/// Takes `steps`, starting from a token for each of `rows`.
pub fn forward(weights: &Weights, rows: &[f32], steps: &[Step]) -> Vec<f32> {
    weights.instructions.run(Forward { weights, rows, steps })
}

struct Forward<'a> {
    weights: &'a Weights,
    rows: &'a [f32],
    steps: &'a [Step<'a>],
}

impl Task for Forward<'_> {
    type Output = Vec<f32>;

    fn run<M: Machine>(self, machine: M) -> Vec<f32> {
        let (mut pass, mut result) = (Pass::new(machine, self.weights, self.rows), Vec::new());
        for step in self.steps {
            match *step {
                Step::EmbedRounded { matrix, pixels, columns } => pass.embed_rounded(matrix, pixels, columns),
                Step::Embed { matrix, pixels } => pass.embed(matrix, pixels),
                Step::Weigh(ref sizes) => pass.attention.weigh(sizes),
                Step::Layers(layers) => {
                    for layer in layers {
                        pass.layer(layer, 0);
                    }
                }
                Step::LastToken(layer) => pass.layer(layer, (pass.count - 1) / machine.lanes()),
                Step::Map(matrix) => pass.map(matrix),
                Step::Perceptron(perceptron) => pass.perceptron(perceptron),
                Step::Read(norm) => pass.read(norm, &mut result),
            }
        }
        result
    }
}

/// The tokens of one input, in blocks, and the working memory to transform them.
struct Pass<'a, M: Machine> {
    count: usize,
    tokens: Vec<Floats<M>>,
    /// The query, key and value of each token.
    projected: Vec<Floats<M>>,
    attention: Attention<M>,
    strip: Strip<'a, M>,
}

impl<'a, M: Machine> Pass<'a, M> {
    fn new(machine: M, weights: &'a Weights, rows: &[f32]) -> Self {
        let &Description { width, heads, hidden, .. } = weights.description;
        let count = rows.len() / width;
        let mut tokens = vec![zero(machine); count.div_ceil(machine.lanes()) * width];
        for (rows, block) in rows.chunks(machine.lanes() * width).zip(tokens.chunks_mut(width)) {
            to_block(machine, rows, block);
        }
        let (bytes, product) = (vec![Quantized::new(machine); M::STRIP], vec![zero(machine); M::STRIP * hidden]);
        let strip = Strip { machine, weights, width, bytes, product };
        Self { count, tokens, projected: Vec::new(), attention: Attention::new(machine, count, width, heads), strip }
    }

    fn embed_rounded(&mut self, matrix: &Stored, pixels: &[f32], columns: usize) {
        let Strip { machine, weights, width, ref mut bytes, ref mut product } = self.strip;
        let mut blocks = pixels.chunks(machine.lanes() * columns);
        for tokens in self.tokens.chunks_mut(width) {
            to_block(machine, blocks.next().unwrap_or_default(), &mut product[..columns]);
            bytes[0].plain(&product[..columns]);
            weights.matrix(matrix).apply(machine, &bytes[..1], product, width);
            add(machine, tokens, product);
        }
    }

    fn embed(&mut self, matrix: &[f32], pixels: &[f32]) {
        let Strip { machine, width, ref mut product, .. } = self.strip;
        let block = &mut product[..matrix.len() / width];
        for (tokens, rows) in self.tokens.chunks_mut(width).zip(pixels.chunks(machine.lanes() * block.len())) {
            to_block(machine, rows, block);
            add_exact(machine, matrix, block, tokens);
        }
    }

    /// Transforms the blocks from `first` on. All blocks give keys and values.
    fn layer(&mut self, layer: &Layer, first: usize) {
        let Strip { machine, weights, width, .. } = self.strip;
        let (strip, size) = (&mut self.strip, M::STRIP * width);
        self.projected.resize(3 * self.tokens.len(), zero(machine));
        for (tokens, projected) in self.tokens.chunks(size).zip(self.projected.chunks_mut(3 * size)) {
            let blocks = strip.norm(tokens, weights.arrays.get(layer.gains));
            weights.matrix(&layer.project).apply(machine, &strip.bytes[..blocks], projected, 3 * width);
        }
        self.attention.attend(&mut self.projected, first);
        let attended = self.projected[3 * first * width..].chunks_mut(3 * size);
        for (tokens, attended) in self.tokens[first * width..].chunks_mut(size).zip(attended) {
            strip.multiply(&layer.mix, attended, 3 * width);
            add(machine, tokens, &strip.product);
            strip.perceptron(&layer.perceptron, tokens);
        }
    }

    fn map(&mut self, matrix: &Stored) {
        for tokens in self.tokens.chunks_mut(M::STRIP * self.strip.width) {
            self.strip.multiply(matrix, tokens, self.strip.width);
            tokens.copy_from_slice(&self.strip.product[..tokens.len()]);
        }
    }

    fn perceptron(&mut self, perceptron: &Perceptron) {
        for tokens in self.tokens.chunks_mut(M::STRIP * self.strip.width) {
            self.strip.perceptron(perceptron, tokens);
        }
    }

    fn read(&mut self, norm: Option<&Norm>, result: &mut Vec<f32>) {
        let Strip { machine, width, ref mut product, .. } = self.strip;
        let start = result.len();
        result.resize(start + self.count * width, 0.0);
        let blocks = self.tokens.chunks(width);
        machine.enable(
            #[inline(always)]
            || {
                let f = machine.isa().f32();
                for (rows, mut block) in result[start..].chunks_mut(f.len() * width).zip(blocks) {
                    if let Some(Norm { gain, bias }) = norm {
                        let (mean, factor) = moments(machine, block);
                        for (channel, &x) in block.iter().enumerate() {
                            let standard = f.mul(f.sub(x, mean), factor);
                            product[channel] = f.mul_add(standard, f.splat(gain[channel]), f.splat(bias[channel]));
                        }
                        block = &product[..width];
                    }
                    to_rows(machine, block, rows);
                }
            },
        );
    }
}

/// Outside attention tokens are independent, so a strip of them takes every step while it is still in the cache.
struct Strip<'a, M: Machine> {
    machine: M,
    weights: &'a Weights,
    width: usize,
    /// What the next product takes.
    bytes: Vec<Quantized<M>>,
    /// What the last product made.
    product: Vec<Floats<M>>,
}

impl<M: Machine> Strip<'_, M> {
    /// Takes the norm of `tokens`, and returns the number of their blocks.
    fn norm(&mut self, tokens: &[Floats<M>], gains: &[f32]) -> usize {
        for (bytes, block) in self.bytes.iter_mut().zip(tokens.chunks(self.width)) {
            bytes.norm(block, gains, &mut self.product);
        }
        tokens.len() / self.width
    }

    /// Multiplies the tokens that start every `stride` vectors of `blocks`, and overwrites them.
    fn multiply(&mut self, matrix: &Stored, blocks: &mut [Floats<M>], stride: usize) {
        let strip = &mut self.bytes[..blocks.len() / stride];
        for (bytes, block) in strip.iter_mut().zip(blocks.chunks_mut(stride)) {
            bytes.take(&mut block[..self.width]);
        }
        self.weights.matrix(matrix).apply(self.machine, strip, &mut self.product, self.width);
    }

    fn perceptron(&mut self, perceptron: &Perceptron, tokens: &mut [Floats<M>]) {
        let Self { machine, weights, width, .. } = *self;
        let blocks = self.norm(tokens, weights.arrays.get(perceptron.gains));
        let (strip, hidden) = (&mut self.bytes[..blocks], weights.description.hidden);
        weights.matrix(&perceptron.expand).apply(machine, strip, &mut self.product, hidden);
        for (bytes, block) in strip.iter_mut().zip(self.product.chunks_mut(hidden)) {
            bytes.gelu(block);
        }
        weights.matrix(&perceptron.contract).apply(machine, strip, &mut self.product, width);
        add(machine, tokens, &self.product);
    }
}
