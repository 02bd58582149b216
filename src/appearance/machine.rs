//! The vector instructions of each kind of processor, chosen at run time.
//!
//! `rten-simd` supplies all arithmetic but the 8-bit dot product, which is added here. `rten-gemm` has one too, but
//! only inside whole products, which it spreads over rayon's threads and cannot fuse with the steps around them.
#![allow(unsafe_code, reason = "instructions that are detected at run time can only be reached through unsafe calls")]

use rten_simd::Isa;
use rten_simd::ops::{BitOps, IntOps, NumOps};

/// A vector of floats. Each lane belongs to one token.
pub type Floats<M> = <<M as Machine>::Isa as Isa>::F32;
/// A vector of 32-bit words: sums, or four bytes each.
pub type Words<M> = <<M as Machine>::Isa as Isa>::I32;

/// An instruction set. A value is proof that this processor has it.
pub trait Machine: Copy {
    type Isa: Isa;
    /// How many matrix rows to multiply at once, so that their sums fill the registers. A divisor of 8.
    const ROWS: usize;
    /// The greatest magnitude of a weight for which [`dot`](Self::dot) is exact.
    const LIMIT: f32 = 127.0;
    /// Whether `dot` reads the bytes of `tokens` as signed.
    const SIGNED: bool = false;

    fn isa(self) -> Self::Isa;

    /// Runs `work` with these instructions enabled. They reach only the code that is inlined into it.
    fn enable<T>(self, work: impl FnOnce() -> T) -> T;

    /// Adds to each lane of `sums` the dot product of that lane's four bytes in `tokens` with the four signed bytes
    /// of `weights`.
    fn dot(self, sums: Words<Self>, tokens: Words<Self>, weights: i32) -> Words<Self>;

    /// The number of tokens in a vector.
    #[inline(always)]
    fn lanes(self) -> usize {
        self.isa().f32().len()
    }
}

/// Work that can be done on any [`Machine`].
pub trait Task {
    type Output;
    fn run<M: Machine>(self, machine: M) -> Self::Output;
}

/// A set of vector instructions that this processor has.
#[derive(Clone, Copy)]
pub struct Instructions(Kind);

#[derive(Clone, Copy)]
enum Kind {
    #[cfg(target_arch = "x86_64")]
    Avx512Vnni(x86::Avx512Vnni),
    #[cfg(target_arch = "x86_64")]
    AvxVnni(x86::AvxVnni),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "aarch64")]
    DotProd(arm::DotProd),
    Portable,
}

impl Instructions {
    /// Every set that this processor has, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let kinds = [
            #[cfg(target_arch = "x86_64")]
            x86::Avx512Vnni::detect().map(Kind::Avx512Vnni),
            #[cfg(target_arch = "x86_64")]
            x86::AvxVnni::detect().map(Kind::AvxVnni),
            #[cfg(target_arch = "x86_64")]
            x86::Avx2::detect().map(Kind::Avx2),
            #[cfg(target_arch = "aarch64")]
            arm::DotProd::detect().map(Kind::DotProd),
            Some(Kind::Portable),
        ];
        kinds.into_iter().flatten().map(Self)
    }

    /// The fastest set that this processor has.
    pub fn fastest() -> Self {
        Self::available().next().expect("the portable set is always available")
    }

    /// The set's usual name.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512Vnni(_) => "AVX-512 VNNI",
            #[cfg(target_arch = "x86_64")]
            Kind::AvxVnni(_) => "AVX-VNNI",
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2(_) => "AVX2",
            #[cfg(target_arch = "aarch64")]
            Kind::DotProd(_) => "NEON DotProd",
            Kind::Portable => "portable",
        }
    }

    pub(super) fn run<T: Task>(self, task: T) -> T::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512Vnni(machine) => task.run(machine),
            #[cfg(target_arch = "x86_64")]
            Kind::AvxVnni(machine) => task.run(machine),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2(machine) => task.run(machine),
            #[cfg(target_arch = "aarch64")]
            Kind::DotProd(machine) => task.run(machine),
            Kind::Portable => task.run(Portable),
        }
    }
}

/// Defines [`Machine::isa`] and [`Machine::enable`] for a wrapper of an [`Isa`], whose `detect` checks `$features`.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! enable {
    ($features:literal) => {
        #[inline(always)]
        fn isa(self) -> Self::Isa {
            self.0
        }

        #[inline(always)]
        fn enable<T>(self, work: impl FnOnce() -> T) -> T {
            #[target_feature(enable = $features)]
            fn enabled<T>(work: impl FnOnce() -> T) -> T {
                work()
            }
            // SAFETY: `self` exists only if these features were detected.
            unsafe { enabled(work) }
        }
    };
}

#[derive(Clone, Copy)]
struct Portable;

impl Machine for Portable {
    type Isa = rten_simd::isa::GenericIsa;
    const ROWS: usize = 2;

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

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use rten_simd::isa::{Avx2Isa, Avx512Isa};

    use super::{Machine, Words};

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
        enable!("avx512f,avx512vl,avx512bw,avx512dq,avx512vnni");

        #[inline(always)]
        fn dot(self, sums: Words<Self>, tokens: Words<Self>, weights: i32) -> Words<Self> {
            // SAFETY: `self` proves the instructions, and both vector types are 16 plain integers.
            unsafe {
                let [sums, tokens] = transmute::<[Words<Self>; 2], [__m512i; 2]>([sums, tokens]);
                _mm512_dpbusd_epi32(sums, tokens, _mm512_set1_epi32(weights)).into()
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
        enable!("avx2,fma,avxvnni");

        #[inline(always)]
        fn dot(self, sums: Words<Self>, tokens: Words<Self>, weights: i32) -> Words<Self> {
            // SAFETY: `self` proves the instructions, and both vector types are 8 plain integers.
            unsafe {
                let [sums, tokens] = transmute::<[Words<Self>; 2], [__m256i; 2]>([sums, tokens]);
                _mm256_dpbusd_avx_epi32(sums, tokens, _mm256_set1_epi32(weights)).into()
            }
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
        const ROWS: usize = 2;
        // `vpmaddubsw` adds two products in 16 bits and saturates: 2 * 255 * 64 just fits.
        const LIMIT: f32 = 64.0;
        enable!("avx2,fma");

        #[inline(always)]
        fn dot(self, sums: Words<Self>, tokens: Words<Self>, weights: i32) -> Words<Self> {
            // SAFETY: `self` proves the instructions, and both vector types are 8 plain integers.
            unsafe {
                let [sums, tokens] = transmute::<[Words<Self>; 2], [__m256i; 2]>([sums, tokens]);
                let pairs = _mm256_maddubs_epi16(tokens, _mm256_set1_epi32(weights));
                _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1))).into()
            }
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use std::arch::aarch64::{int32x4_t, vdupq_n_s32};
    use std::arch::{asm, is_aarch64_feature_detected};

    use rten_simd::isa::ArmNeonIsa;

    use super::{Machine, Words};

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
            asm!("sdot {:v}.4s, {:v}.16b, {:v}.16b", inout(vreg) sums, in(vreg) a, in(vreg) b, options(pure, nomem, nostack));
        }
        sums
    }
}
