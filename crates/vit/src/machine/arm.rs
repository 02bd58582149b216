//! Dot products on 64-bit Arm.

use std::arch::aarch64::{int32x4_t, vdupq_n_s32};
use std::arch::{asm, is_aarch64_feature_detected};

use rten_simd::isa::ArmNeonIsa;

use super::interface::{Machine, Words, enable};

#[derive(Clone, Copy)]
pub struct DotProd(ArmNeonIsa);

impl DotProd {
    pub fn detect() -> Option<Self> {
        ArmNeonIsa::new().filter(|_| is_aarch64_feature_detected!("dotprod")).map(Self)
    }
}

impl Machine for DotProd {
    type Isa = ArmNeonIsa;
    const ROWS: usize = 8;
    const STRIP: usize = 3;
    const SIGNED: bool = true;
    enable!("neon,dotprod");

    #[inline(always)]
    fn dot(self, sums: Words<Self>, tokens: Words<Self>, weights: i32) -> Words<Self> {
        // SAFETY: `self` proves the instructions.
        unsafe { sdot(sums, tokens, vdupq_n_s32(weights)) }
    }
}

/// `vdotq_s32`, which stable Rust lacks.
#[inline]
#[target_feature(enable = "dotprod")]
fn sdot(mut sums: int32x4_t, a: int32x4_t, b: int32x4_t) -> int32x4_t {
    // SAFETY: the instruction is enabled, and touches only these registers.
    unsafe {
        asm!(
            "sdot {:v}.4s, {:v}.16b, {:v}.16b",
            inout(vreg) sums, in(vreg) a, in(vreg) b,
            options(pure, nomem, nostack),
        );
    }
    sums
}
