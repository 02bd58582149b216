//! Dot products on x86-64.

use std::arch::x86_64::*;
use std::mem::transmute;

use rten_simd::Isa;
use rten_simd::isa::{Avx2Isa, Avx512Isa};
use rten_simd::ops::{BitOps, NumOps};

use super::interface::{Floats, Machine, Words, enable};

#[derive(Clone, Copy)]
pub struct Avx512Vnni(Avx512Isa);

impl Avx512Vnni {
    pub fn detect() -> Option<Self> {
        Avx512Isa::new().filter(|_| is_x86_feature_detected!("avx512vnni")).map(Self)
    }
}

impl Machine for Avx512Vnni {
    type Isa = Avx512Isa;
    const ROWS: usize = 8;
    const STRIP: usize = 3;
    enable!("avx512f,avx512vl,avx512bw,avx512dq,avx512vnni");

    #[inline(always)]
    fn dot(self, sums: Words<Self>, tokens: Words<Self>, weights: i32) -> Words<Self> {
        // SAFETY: `self` proves the instructions, and both vector types are 16 plain integers.
        unsafe {
            let [sums, tokens] = transmute::<[Words<Self>; 2], [__m512i; 2]>([sums, tokens]);
            _mm512_dpbusd_epi32(sums, tokens, _mm512_set1_epi32(weights)).into()
        }
    }

    #[inline(always)]
    fn interleave(self, a: Floats<Self>, b: Floats<Self>) -> [Floats<Self>; 2] {
        // SAFETY: `self` proves the instructions, and both vector types are 16 plain floats.
        unsafe {
            let [a, b] = transmute::<[Floats<Self>; 2], [__m512; 2]>([a, b]);
            let lower = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            let upper = _mm512_add_epi32(lower, _mm512_set1_epi32(8));
            [_mm512_permutex2var_ps(a, lower, b).into(), _mm512_permutex2var_ps(a, upper, b).into()]
        }
    }
}

#[derive(Clone, Copy)]
pub struct AvxVnni(Avx2Isa);

impl AvxVnni {
    pub fn detect() -> Option<Self> {
        Avx2Isa::new().filter(|_| is_x86_feature_detected!("avxvnni")).map(Self)
    }
}

impl Machine for AvxVnni {
    type Isa = Avx2Isa;
    const ROWS: usize = 4;
    const STRIP: usize = 2;
    enable!("avx2,fma,avxvnni");

    #[inline(always)]
    fn dot(self, sums: Words<Self>, tokens: Words<Self>, weights: i32) -> Words<Self> {
        // SAFETY: `self` proves the instructions, and both vector types are 8 plain integers.
        unsafe {
            let [sums, tokens] = transmute::<[Words<Self>; 2], [__m256i; 2]>([sums, tokens]);
            _mm256_dpbusd_avx_epi32(sums, tokens, _mm256_set1_epi32(weights)).into()
        }
    }

    #[inline(always)]
    fn interleave(self, a: Floats<Self>, b: Floats<Self>) -> [Floats<Self>; 2] {
        Avx2(self.0).interleave(a, b)
    }
}

#[derive(Clone, Copy)]
pub struct Avx2(Avx2Isa);

impl Avx2 {
    pub fn detect() -> Option<Self> {
        Avx2Isa::new().map(Self)
    }
}

impl Machine for Avx2 {
    type Isa = Avx2Isa;
    const ROWS: usize = 4;
    const STRIP: usize = 2;
    // `vpmaddubsw` adds two products in 16 bits and saturates, so the two sides share the loss of a bit.
    const TOKEN_LIMIT: f32 = 204.0;
    const WEIGHT_LIMIT: f32 = (i16::MAX / (2 * Self::TOKEN_LIMIT as i16)) as f32;
    // Widening takes a second multiplication, so it pays to do it once a group.
    const NARROW: bool = true;
    enable!("avx2,fma");

    #[inline(always)]
    fn dot(self, sums: Words<Self>, tokens: Words<Self>, weights: i32) -> Words<Self> {
        let i = self.0.i32();
        i.add(sums, self.widen(self.dot_narrow(i.zero(), tokens, weights)))
    }

    #[inline(always)]
    fn dot_narrow(self, sums: Words<Self>, tokens: Words<Self>, weights: i32) -> Words<Self> {
        // SAFETY: `self` proves the instructions, and both vector types are 8 plain integers.
        unsafe {
            let [sums, tokens] = transmute::<[Words<Self>; 2], [__m256i; 2]>([sums, tokens]);
            _mm256_add_epi16(sums, _mm256_maddubs_epi16(tokens, _mm256_set1_epi32(weights))).into()
        }
    }

    #[inline(always)]
    fn widen(self, sums: Words<Self>) -> Words<Self> {
        // SAFETY: as above.
        unsafe { _mm256_madd_epi16(transmute::<Words<Self>, __m256i>(sums), _mm256_set1_epi16(1)).into() }
    }

    #[inline(always)]
    fn interleave(self, a: Floats<Self>, b: Floats<Self>) -> [Floats<Self>; 2] {
        // SAFETY: `self` proves the instructions, and both vector types are 8 plain floats.
        unsafe {
            let [a, b] = transmute::<[Floats<Self>; 2], [__m256; 2]>([a, b]);
            // These interleave within each half of a vector, so the halves are then put in order.
            let low = _mm256_unpacklo_ps(a, b);
            let high = _mm256_unpackhi_ps(a, b);
            [_mm256_permute2f128_ps::<0x20>(low, high).into(), _mm256_permute2f128_ps::<0x31>(low, high).into()]
        }
    }
}
