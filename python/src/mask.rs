//! A mask as Python gives it.

use std::path::PathBuf;

use ontopic::dataset::{LabelMask, read_binary_mask};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::failure::Result;

/// A picture's file, or the width, the height and a byte for each pixel.
#[derive(FromPyObject)]
pub enum Mask {
    Pixels(u32, u32, PyBackedBytes),
    File(PathBuf),
}

impl Mask {
    pub fn read(&self) -> Result<LabelMask> {
        Ok(match self {
            &Self::Pixels(width, height, ref bytes) => {
                LabelMask { width, height, values: bytes.iter().map(|&value| value.into()).collect() }
            }
            Self::File(path) => read_binary_mask(path)?,
        })
    }
}
