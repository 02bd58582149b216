//! Rounds the published weights to bytes, or finds a copy in which that has been done.
//!
//! Whatever is linear is folded into the matrix beside it: the layer scales, the scale of attention scores, and the
//! norms' biases and part of their gains.

use std::f32::consts::LOG2_E;
use std::io;
use std::path::{Path, PathBuf};

use rten_simd::Isa;
use rten_simd::ops::{BitOps, NumOps};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::activation::{Quantized, zero};
use crate::converted::{Arrays, Builder, LAYOUT, Span};
use crate::description::Description;
use crate::error::Error;
use crate::hub::Hub;
use crate::machine::{GROUP, Instructions, Machine, Task};
use crate::matrix::{Matrix, View};
use crate::tensors::{Linear, Norm, Tensors};
use crate::transpose::to_block;

/// A transformer's weights, for one set of instructions.
pub struct Weights {
    pub description: &'static Description,
    pub instructions: Instructions,
    pub arrays: Arrays,
    pub layers: Vec<Layer>,
}

#[derive(Serialize, Deserialize)]
pub struct Layer {
    /// What is left of the gains of the norm before attention.
    pub gains: Span,
    /// To queries, keys and values.
    pub project: Stored,
    /// From the heads' results.
    pub mix: Stored,
    pub perceptron: Perceptron,
}

#[derive(Serialize, Deserialize)]
pub struct Perceptron {
    /// What is left of the gains of its norm.
    pub gains: Span,
    /// To the hidden channels.
    pub expand: Stored,
    /// And back.
    pub contract: Stored,
}

/// A [`Matrix`] among the arrays.
#[derive(Serialize, Deserialize)]
pub struct Stored {
    words: Span,
    rows: Span,
    rotated: bool,
}

/// What a model has before and after its layers: its embedding and its head.
pub trait Ends: Serialize + DeserializeOwned {
    const DESCRIPTION: &'static Description;

    fn convert(converter: &mut Converter) -> io::Result<Self>;
}

impl Weights {
    /// Takes the model from `hub`'s cache, and converts it unless that has been done.
    pub fn cached<E: Ends>(hub: &Hub, instructions: Instructions) -> Result<(Self, E), Error> {
        let description @ &Description { model, name, .. } = E::DESCRIPTION;
        let (file, set) = (&model.files[0], instructions.name().replace(' ', "-"));
        let source = hub.path(model, file);
        file.open(&source).map_err(|cause| model.unreadable(file, &source, cause))?;
        let copy = hub.assets.join(format!("{name}-{}-{set}-{LAYOUT}.int8", model.revision));
        match Arrays::open(&copy) {
            Some((arrays, (layers, ends))) => Ok((Self { description, instructions, arrays, layers }, ends)),
            None => Self::convert(&source, instructions, Some(&copy)),
        }
    }

    /// Converts the published weights at `source`, and saves the result as `copy`.
    pub fn convert<E: Ends>(
        source: &Path,
        instructions: Instructions,
        copy: Option<&Path>,
    ) -> Result<(Self, E), Error> {
        let description @ &Description { model, layers, .. } = E::DESCRIPTION;
        model.read(&model.files[0], source, |file| {
            let (tensors, folder) = (Tensors::new(file)?, source.with_file_name(""));
            let mut converter = Converter { description, instructions, tensors, folder, arrays: Builder::default() };
            let ends = E::convert(&mut converter)?;
            let layers: Vec<_> = (0..layers).map(|number| converter.layer(number)).collect::<io::Result<_>>()?;
            let arrays = converter.arrays.finish(&(&layers, &ends), copy)?;
            Ok((Self { description, instructions, arrays, layers }, ends))
        })
    }

    pub fn matrix(&self, stored: &Stored) -> View<'_> {
        View { words: self.arrays.get(stored.words), rows: self.arrays.get(stored.rows), rotated: stored.rotated }
    }
}

pub struct Converter {
    description: &'static Description,
    instructions: Instructions,
    pub tensors: Tensors,
    /// Where the model's other files are.
    pub folder: PathBuf,
    pub arrays: Builder,
}

impl Converter {
    fn layer(&mut self, number: usize) -> io::Result<Layer> {
        let &Description { width, heads, prefix, ref names, .. } = self.description;
        let name = |part: &str| format!("{prefix}.{number}.{part}");
        let scale =
            |which: usize| names.scales.map_or(Ok(Vec::new()), |scales| self.tensors.floats(&name(scales[which])));
        let (first_scale, second_scale) = (scale(0)?, scale(1)?);
        let mut project = Linear::default();
        for part in names.projections {
            let Linear { weights, biases } = self.tensors.linear(&name(part))?;
            project.weights.extend(weights);
            project.biases.extend(biases);
        }
        let (gains, norm) = self.split(&name(names.norms[0]))?;
        // Softmax is taken in base 2.
        let query_scale = vec![LOG2_E / ((width / heads) as f32).sqrt(); width];
        Ok(Layer {
            gains,
            project: self.matrix(project, Some(&norm), &query_scale),
            mix: self.matrix(self.tensors.linear(&name(names.mix))?, None, &first_scale),
            perceptron: self.perceptron(&name(names.norms[1]), &name("mlp"), &second_scale)?,
        })
    }

    pub fn perceptron(&mut self, norm: &str, name: &str, scale: &[f32]) -> io::Result<Perceptron> {
        let (gains, norm) = self.split(norm)?;
        Ok(Perceptron {
            gains,
            expand: self.matrix(self.tensors.linear(&format!("{name}.fc1"))?, Some(&norm), &[]),
            contract: self.matrix(self.tensors.linear(&format!("{name}.fc2"))?, None, scale),
        })
    }

    /// Stores `linear`, with `norm` before it, and with `gains` on its first outputs.
    pub fn matrix(&mut self, linear: Linear, norm: Option<&Norm>, gains: &[f32]) -> Stored {
        // Only the pixels of a patch make no whole groups.
        let rotated = (linear.weights.len() / linear.biases.len()).is_multiple_of(GROUP);
        let matrix = self.instructions.run(Rounding { linear, norm, gains, rotated });
        Stored { words: self.arrays.push(&matrix.words), rows: self.arrays.push(&matrix.rows), rotated }
    }

    /// Gains for the tokens, and the rest of the norm, for the matrix. Uneven gains cost precision on whichever side
    /// is rounded with them, and a square root on each side costs least.
    fn split(&mut self, name: &str) -> io::Result<(Span, Norm)> {
        let mut norm = self.tensors.norm(name)?;
        let roots: Vec<f32> = norm.gain.iter().map(|gain| gain.abs().sqrt()).collect();
        for (gain, root) in norm.gain.iter_mut().zip(&roots) {
            *gain = root.copysign(*gain);
        }
        Ok((self.arrays.push(&roots), norm))
    }
}

struct Rounding<'a> {
    linear: Linear,
    norm: Option<&'a Norm>,
    gains: &'a [f32],
    rotated: bool,
}

impl Task for Rounding<'_> {
    type Output = Matrix;

    fn run<M: Machine>(self, machine: M) -> Matrix {
        let Linear { mut weights, mut biases } = self.linear;
        let (columns, mut matrix) = (weights.len() / biases.len(), Matrix::default());
        let gains = self.gains.iter().copied().chain(std::iter::repeat(1.0));
        machine.enable(
            #[inline(always)]
            || {
                if let Some(norm) = self.norm {
                    for (row, bias) in weights.chunks_mut(columns).zip(&mut biases) {
                        *bias += fold(machine, norm, row);
                    }
                }
                if !self.rotated {
                    for ((row, &bias), gain) in weights.chunks(columns).zip(&biases).zip(gains) {
                        matrix.push::<M>(row, bias, gain);
                    }
                    return;
                }
                let (mut block, mut bytes) = (vec![zero(machine); columns], Quantized::new(machine));
                for rows in weights.chunks(machine.lanes() * columns) {
                    to_block(machine, rows, &mut block);
                    bytes.rotated_weights(&mut block);
                    matrix.push_tokens(machine, &bytes, columns);
                }
                matrix.finish_rotated::<M>(biases.iter().copied().zip(gains));
            },
        );
        matrix
    }
}

/// Multiplies a row of weights by the gains of `norm`, and returns what it makes of the biases.
#[inline(always)]
fn fold<M: Machine>(machine: M, norm: &Norm, row: &mut [f32]) -> f32 {
    let f = machine.isa().f32();
    let mut sum = f.zero();
    let norm = norm.gain.chunks_exact(f.len()).zip(norm.bias.chunks_exact(f.len()));
    for (weights, (gain, bias)) in row.chunks_exact_mut(f.len()).zip(norm) {
        sum = f.mul_add(f.load(weights), f.load(bias), sum);
        f.store(f.mul(f.load(weights), f.load(gain)), weights);
    }
    f.sum(sum)
}
