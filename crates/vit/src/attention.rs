//! Multi-head self-attention, with both of its products in bytes.

use rten_simd::ops::{BitOps, FloatOps, NumOps};
use rten_simd::{Isa, Simd};

use super::activation::{Quantized, zero};
use super::machine::{Floats, Machine};
use super::matrix::{Matrix, PANEL};
use super::transpose::{empty, transposed};

/// The working memory of attention over a fixed number of tokens.
pub struct Attention<M: Machine> {
    machine: M,
    count: usize,
    width: usize,
    /// The channels of one head.
    head: usize,
    /// What is added to the scores for each token; empty for nothing.
    biases: Vec<f32>,
    /// A row for each token.
    keys: Matrix,
    /// A row for each channel.
    values: Matrix,
    /// A vector for each token, with a lane for each of some channels.
    channels: Vec<Floats<M>>,
    scores: Vec<Floats<M>>,
    strip: Vec<Quantized<M>>,
}

impl<M: Machine> Attention<M> {
    pub fn new(machine: M, count: usize, width: usize, heads: usize) -> Self {
        Self {
            machine,
            count,
            width,
            head: width / heads,
            biases: Vec::new(),
            keys: Matrix::default(),
            values: Matrix::default(),
            channels: vec![zero(machine); count.next_multiple_of(machine.lanes())],
            scores: vec![zero(machine); M::STRIP * count.next_multiple_of(PANEL)],
            strip: vec![Quantized::new(machine); M::STRIP],
        }
    }

    /// Lets a token draw the attention of the patches that it stands for. Not quite of all, for its own is among that.
    pub fn weigh(&mut self, sizes: &[u32]) {
        self.biases = sizes.iter().map(|&size| 0.75 * (size as f32).log2()).collect();
    }

    /// Replaces each query, from block `first` on, with the values that it attends to. A block of `projected` has
    /// queries, then keys, then values.
    pub fn attend(&mut self, projected: &mut [Floats<M>], first: usize) {
        let (stride, size) = (self.count.next_multiple_of(PANEL), 3 * self.width);
        for head in (0..self.width).step_by(self.head) {
            self.gather_keys(projected, self.width + head);
            self.gather_values(projected, 2 * self.width + head);
            for blocks in projected[first * size..].chunks_mut(M::STRIP * size) {
                let strip = &mut self.strip[..blocks.len() / size];
                for (queries, block) in strip.iter_mut().zip(blocks.chunks(size)) {
                    queries.plain(&block[head..][..self.head]);
                }
                self.keys.view().apply(self.machine, strip, &mut self.scores, stride);
                for (shares, scores) in strip.iter_mut().zip(self.scores.chunks_mut(stride)) {
                    shares.softmax(&mut scores[..self.count.next_multiple_of(4)], self.count);
                }
                self.values.view().apply(self.machine, strip, &mut blocks[head..], size);
            }
        }
    }

    fn gather_keys(&mut self, projected: &[Floats<M>], first: usize) {
        self.machine.enable(
            #[inline(always)]
            || {
                self.keys.clear();
                for block in projected.chunks(3 * self.width) {
                    self.strip[0].symmetric(&block[first..][..self.head]);
                    self.keys.push_tokens(self.machine, &self.strip[0], self.head);
                }
                self.keys.resize(self.count.next_multiple_of(PANEL));
                for ([.., bias], &weighed) in self.keys.rows.iter_mut().zip(&self.biases) {
                    *bias = weighed;
                }
            },
        );
    }

    /// Values are centred, so that the many small shares that round to nothing still count, as the mean value.
    fn gather_values(&mut self, projected: &[Floats<M>], first: usize) {
        self.machine.enable(
            #[inline(always)]
            || {
                let f = self.machine.isa().f32();
                self.values.clear();
                for channel in (first..first + self.head).step_by(f.len()) {
                    let blocks = projected.chunks_exact(3 * self.width);
                    for (tokens, block) in self.channels.chunks_exact_mut(f.len()).zip(blocks) {
                        let mut square = empty(self.machine);
                        square[..f.len()].copy_from_slice(&block[channel..][..f.len()]);
                        tokens.copy_from_slice(&transposed(self.machine, square)[..f.len()]);
                    }
                    let (tokens, padding) = self.channels.split_at_mut(self.count);
                    padding.fill(f.zero());
                    let mut sum = f.zero();
                    for &token in &*tokens {
                        sum = f.add(sum, token);
                    }
                    let mean = f.div(sum, f.splat(self.count as f32));
                    for token in tokens {
                        *token = f.sub(*token, mean);
                    }
                    let columns = self.count.next_multiple_of(4);
                    self.strip[0].symmetric(&self.channels[..columns]);
                    self.values.push_tokens(self.machine, &self.strip[0], columns);
                    for ([.., bias], mean) in self.values.rows[channel - first..].iter_mut().zip(mean.to_array()) {
                        *bias = mean;
                    }
                }
            },
        );
    }
}
