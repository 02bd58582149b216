//! Dot products on any processor.

use rten_simd::Isa;
use rten_simd::ops::{BitOps, IntOps, NumOps};

use super::interface::{Machine, Words};

#[derive(Clone, Copy)]
pub struct Portable;

impl Machine for Portable {
    type Isa = rten_simd::isa::GenericIsa;
    const ROWS: usize = 4;
    const STRIP: usize = 2;

    #[inline(always)]
    fn isa(self) -> Self::Isa {
        Self::Isa::new()
    }

    fn enable<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline(always)]
    fn dot(self, mut sums: Words<Self>, mut tokens: Words<Self>, weights: i32) -> Words<Self> {
        let i = self.isa().i32();
        for weight in weights.to_le_bytes() {
            sums = i.mul_add(i.and(tokens, i.splat(0xff)), i.splat(weight.cast_signed().into()), sums);
            tokens = i.shift_right::<8>(tokens);
        }
        sums
    }
}
