//! Reads the published weights, and rounds them to bytes.
//!
//! Whatever is linear is folded into the matrix beside it: the layer scales, the scale of attention scores, and the
//! norms' biases and part of their gains.

use std::f32::consts::LOG2_E;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use rten_simd::Isa;
use rten_simd::ops::{BitOps, NumOps};
use safetensors::tensor::Metadata;

use super::attention::{HEAD, PROJECTED};
use super::hub::SIZE;
use super::input::{PATCH_VALUES, Positions, TRAINED_GRID};
use super::machine::{Instructions, Machine, Task};
use super::matrix::{Matrix, PANEL};
use super::{Error, LAYERS, WIDTH};

/// The channels inside a layer's perceptron.
pub const HIDDEN: usize = 4 * WIDTH;
/// The CRC-32 of the tensors, in the order in which they are read. SHA-256 would take longer than all the rest of
/// loading, and this finds a damaged or retrained copy just as well.
const CHECKSUM: u32 = 2_398_028_010;

pub struct Weights {
    pub embedding: Matrix,
    /// The class token with its position, less what `embedding` makes of a patch of zeros.
    pub class: Vec<f32>,
    pub positions: Positions,
    pub layers: Vec<Layer>,
    pub norm: Norm,
}

pub struct Layer {
    /// What is left of the gains of the norm before attention.
    pub first_gains: Vec<f32>,
    /// To queries, keys and values.
    pub project: Matrix,
    /// From the heads' results.
    pub mix: Matrix,
    /// What is left of the gains of the norm before the perceptron.
    pub second_gains: Vec<f32>,
    /// To the perceptron's hidden channels.
    pub expand: Matrix,
    /// And back.
    pub contract: Matrix,
}

pub struct Norm {
    pub gain: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Weights {
    pub fn read(path: &Path, instructions: Instructions) -> Result<Self, Error> {
        Tensors::open(path).and_then(|tensors| instructions.run(tensors)).map_err(|source| match source.kind() {
            io::ErrorKind::InvalidData => Error::WrongFile { path: path.into(), cause: source.to_string() },
            _ => Error::Read { path: path.into(), source },
        })
    }
}

fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}

/// A safetensors file. It is read a piece at a time, so that its 88 MB are never in memory.
struct Tensors {
    file: File,
    metadata: Metadata,
    /// Where the header ends.
    start: u64,
    checksum: crc32fast::Hasher,
}

impl Task for Tensors {
    type Output = io::Result<Weights>;

    fn run<M: Machine>(mut self, machine: M) -> io::Result<Weights> {
        let projection = "embeddings.patch_embeddings.projection";
        let mut embedding = Matrix::with_capacity(WIDTH, PATCH_VALUES);
        self.linear(machine, projection, PATCH_VALUES, None, &[1.0; WIDTH], &mut embedding)?;
        let mut positions = self.vector("embeddings.position_embeddings", (1 + TRAINED_GRID * TRAINED_GRID) * WIDTH)?;
        let (token, bias) =
            (self.vector("embeddings.cls_token", WIDTH)?, self.vector(&format!("{projection}.bias"), WIDTH)?);
        let class = positions.drain(..WIDTH).enumerate().map(|(c, position)| token[c] + position - bias[c]).collect();
        let layers =
            (0..LAYERS).map(|n| self.layer(machine, &format!("encoder.layer.{n}"))).collect::<Result<_, _>>()?;
        let norm = self.norm("layernorm")?;
        if self.checksum.finalize() != CHECKSUM {
            return Err(invalid("its weights differ from the published ones"));
        }
        Ok(Weights { embedding, class, positions: Positions::new(positions), layers, norm })
    }
}

impl Tensors {
    fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let mut length = Vec::new();
        (&mut file).take(8).read_to_end(&mut length)?;
        let size = file.metadata()?.len();
        let length = match length.try_into() {
            Ok(length) if size == SIZE => u64::from_le_bytes(length),
            _ => return Err(invalid(format!("it has {size} bytes instead of {SIZE}"))),
        };
        let metadata = serde_json::from_reader(io::BufReader::new((&mut file).take(length)))
            .map_err(|_| invalid("it has no safetensors header"))?;
        Ok(Self { file, metadata, start: length.saturating_add(8), checksum: crc32fast::Hasher::new() })
    }

    fn layer<M: Machine>(&mut self, machine: M, name: &str) -> io::Result<Layer> {
        let mut project = Matrix::with_capacity(PROJECTED, WIDTH);
        let (first_gains, norm) = self.norm(&format!("{name}.norm1"))?.split();
        // Softmax is taken in base 2.
        for (part, gain) in [("query", LOG2_E / (HEAD as f32).sqrt()), ("key", 1.0), ("value", 1.0)] {
            let name = format!("{name}.attention.attention.{part}");
            self.linear(machine, &name, WIDTH, Some(&norm), &[gain; WIDTH], &mut project)?;
        }
        let (second_gains, norm) = self.norm(&format!("{name}.norm2"))?.split();
        let first_scale = self.vector(&format!("{name}.layer_scale1.lambda1"), WIDTH)?;
        let second_scale = self.vector(&format!("{name}.layer_scale2.lambda1"), WIDTH)?;
        let mut matrix = |part: &str, columns, norm, gains: &[f32]| {
            let mut matrix = Matrix::with_capacity(gains.len(), columns);
            self.linear(machine, &format!("{name}.{part}"), columns, norm, gains, &mut matrix).map(|()| matrix)
        };
        Ok(Layer {
            first_gains,
            second_gains,
            project,
            mix: matrix("attention.output.dense", WIDTH, None, &first_scale)?,
            expand: matrix("mlp.fc1", WIDTH, Some(&norm), &[1.0; HIDDEN])?,
            contract: matrix("mlp.fc2", HIDDEN, None, &second_scale)?,
        })
    }

    /// Adds to `matrix` the rows of the linear layer `name`, which comes after `norm` and before `gains`.
    fn linear<M: Machine>(
        &mut self,
        machine: M,
        name: &str,
        columns: usize,
        norm: Option<&Norm>,
        gains: &[f32],
        matrix: &mut Matrix,
    ) -> io::Result<()> {
        const ROWS_A_READ: usize = 8 * PANEL;
        let biases = self.vector(&format!("{name}.bias"), gains.len())?;
        self.seek(&format!("{name}.weight"), gains.len() * columns)?;
        let mut rows = vec![0.0; ROWS_A_READ * columns];
        for (biases, gains) in biases.chunks(ROWS_A_READ).zip(gains.chunks(ROWS_A_READ)) {
            self.fill(&mut rows)?;
            machine.enable(
                #[inline(always)]
                || {
                    for ((row, &bias), &gain) in rows.chunks_mut(columns).zip(biases).zip(gains) {
                        let bias = if let Some(norm) = norm { bias + norm.fold_into(machine, row) } else { bias };
                        matrix.push::<M>(row, bias, gain);
                    }
                },
            );
        }
        Ok(())
    }

    fn norm(&mut self, name: &str) -> io::Result<Norm> {
        Ok(Norm {
            gain: self.vector(&format!("{name}.weight"), WIDTH)?,
            bias: self.vector(&format!("{name}.bias"), WIDTH)?,
        })
    }

    fn vector(&mut self, name: &str, length: usize) -> io::Result<Vec<f32>> {
        self.seek(name, length)?;
        let mut values = vec![0.0; length];
        self.fill(&mut values)?;
        Ok(values)
    }

    fn seek(&mut self, name: &str, length: usize) -> io::Result<()> {
        let (from, _) = (self.metadata.info(name).map(|info| info.data_offsets))
            .filter(|&(from, to)| {
                to - from == length * size_of::<f32>() && self.start.saturating_add(to as u64) <= SIZE
            })
            .ok_or_else(|| invalid(format!("it has no tensor {name} of {length} floats")))?;
        self.file.seek(SeekFrom::Start(self.start + from as u64)).map(drop)
    }

    fn fill(&mut self, values: &mut [f32]) -> io::Result<()> {
        let bytes = bytemuck::cast_slice_mut(values);
        self.file.read_exact(bytes)?;
        self.checksum.update(bytes);
        Ok(())
    }
}

impl Norm {
    /// Gains for the tokens, and the rest of the norm, for the matrix. Uneven gains cost precision on whichever side
    /// is rounded with them, and a square root on each side costs least.
    fn split(mut self) -> (Vec<f32>, Self) {
        let roots: Vec<f32> = self.gain.iter().map(|gain| gain.abs().sqrt()).collect();
        self.gain.iter_mut().zip(&roots).for_each(|(gain, root)| *gain = root.copysign(*gain));
        (roots, self)
    }

    /// Multiplies a row of weights by the gains, and returns what it makes of the biases.
    #[inline(always)]
    fn fold_into<M: Machine>(&self, machine: M, row: &mut [f32]) -> f32 {
        let f = machine.isa().f32();
        let mut sum = f.zero();
        let norm = self.gain.chunks_exact(f.len()).zip(self.bias.chunks_exact(f.len()));
        for (weights, (gain, bias)) in row.chunks_exact_mut(f.len()).zip(norm) {
            sum = f.mul_add(f.load(weights), f.load(bias), sum);
            f.store(f.mul(f.load(weights), f.load(gain)), weights);
        }
        f.sum(sum)
    }
}
