//! The kinds of number that a band may hold.

/// One value of one band.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sample {
    U8,
    U16,
    I16,
    F32,
    F64,
}

impl Sample {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Fills `values` with every `step`th sample of `bytes`, which are in the machine's order.
    pub fn read(self, bytes: &[u8], step: usize, values: &mut [f32]) {
        fn fill<const N: usize>(bytes: &[u8], step: usize, values: &mut [f32], value: impl Fn([u8; N]) -> f32) {
            for (place, sample) in values.iter_mut().zip(bytes.as_chunks().0.iter().step_by(step)) {
                *place = value(*sample);
            }
        }
        match self {
            Self::U8 => fill(bytes, step, values, |[byte]| byte.into()),
            Self::U16 => fill(bytes, step, values, |bytes| u16::from_ne_bytes(bytes).into()),
            Self::I16 => fill(bytes, step, values, |bytes| i16::from_ne_bytes(bytes).into()),
            Self::F32 => fill(bytes, step, values, f32::from_ne_bytes),
            Self::F64 => fill(bytes, step, values, |bytes| f64::from_ne_bytes(bytes) as f32),
        }
    }
}
