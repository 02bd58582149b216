//! A safetensors file. It is read a tensor at a time, so that it is never in memory whole.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use safetensors::tensor::Metadata;
use serde::{Deserialize, Serialize};

use crate::description::invalid;

pub struct Tensors {
    file: File,
    metadata: Metadata,
    /// Where the header ends.
    start: u64,
}

/// A linear layer: a row of weights and a bias for each output.
#[derive(Default)]
pub struct Linear {
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
pub struct Norm {
    pub gain: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Tensors {
    pub fn new(mut file: File) -> io::Result<Self> {
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        let metadata = serde_json::from_reader(BufReader::new((&mut file).take(length))).map_err(invalid)?;
        Ok(Self { file, metadata, start: length + 8 })
    }

    /// A tensor's place in the file, and its length in bytes.
    pub fn place(&self, name: &str) -> io::Result<(u64, usize)> {
        let (from, to) = self.metadata.info(name).ok_or_else(|| invalid(format!("it has no {name}")))?.data_offsets;
        Ok((self.start + from as u64, to - from))
    }

    pub fn floats(&self, name: &str) -> io::Result<Vec<f32>> {
        let (place, length) = self.place(name)?;
        let mut values = vec![0.0; length / size_of::<f32>()];
        (&self.file).seek(SeekFrom::Start(place))?;
        (&self.file).read_exact(bytemuck::cast_slice_mut(&mut values))?;
        Ok(values)
    }

    pub fn linear(&self, name: &str) -> io::Result<Linear> {
        Ok(Linear { weights: self.floats(&format!("{name}.weight"))?, biases: self.floats(&format!("{name}.bias"))? })
    }

    pub fn norm(&self, name: &str) -> io::Result<Norm> {
        self.linear(name).map(|Linear { weights, biases }| Norm { gain: weights, bias: biases })
    }
}
