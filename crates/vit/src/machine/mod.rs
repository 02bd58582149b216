//! The vector instructions of each kind of processor, chosen at run time.
//!
//! `rten-simd` supplies all arithmetic but the 8-bit dot product, which is added here. `rten-gemm` has one too, but
//! only inside whole products, which it spreads over rayon's threads and cannot fuse with the steps around them.
#![allow(unsafe_code, reason = "instructions that are detected at run time can only be reached through unsafe calls")]

use rten_simd::ops::{BitOps, IntOps, NumOps};
use rten_simd::{Isa, Simd};

/// A vector of floats. Each lane belongs to one token.
pub type Floats<M> = <<M as Machine>::Isa as Isa>::F32;
/// A vector of 32-bit words: sums, or four bytes each.
pub type Words<M> = <<M as Machine>::Isa as Isa>::I32;

/// The channels that are rotated together, and whose products a narrow machine adds up in 16 bits.
pub const GROUP: usize = 64;

/// An instruction set. A value is proof that this processor has it.
pub trait Machine: Copy {
    type Isa: Isa;
    /// How many matrix rows to multiply at once: a divisor of 8. Their sums must fit the registers.
    const ROWS: usize;
    /// How many vectors of tokens to multiply at once: 1 to 3.
    const STRIP: usize;
    /// The greatest byte of a token, and the greatest magnitude of a weight, for which [`dot`](Self::dot) is exact.
    const TOKEN_LIMIT: f32 = 255.0;
    const WEIGHT_LIMIT: f32 = 127.0;
    /// Whether `dot` reads the bytes of `tokens` as signed.
    const SIGNED: bool = false;
    /// Whether [`dot_narrow`](Self::dot_narrow) is to be preferred.
    const NARROW: bool = false;

    fn isa(self) -> Self::Isa;

    /// Runs `work` with these instructions enabled. They reach only the code that is inlined into it.
    fn enable<T>(self, work: impl FnOnce() -> T) -> T;

    /// Adds to each lane of `sums` the dot product of that lane's four bytes in `tokens` with the four signed bytes
    /// of `weights`.
    fn dot(self, sums: Words<Self>, tokens: Words<Self>, weights: i32) -> Words<Self>;

    /// Like `dot`, but each lane is two sums of 16 bits, for two bytes each, which wrap around.
    fn dot_narrow(self, _sums: Words<Self>, _tokens: Words<Self>, _weights: i32) -> Words<Self> {
        unreachable!("this machine is not narrow")
    }

    /// Adds up the two signed halves of each lane.
    fn widen(self, _sums: Words<Self>) -> Words<Self> {
        unreachable!("this machine is not narrow")
    }

    /// The lanes of `a` and `b` in turn: first those of their lower halves, and then the rest.
    #[inline(always)]
    fn interleave(self, a: Floats<Self>, b: Floats<Self>) -> [Floats<Self>; 2] {
        let f = self.isa().f32();
        let sources = [a.to_array(), b.to_array()];
        let mut mixed = sources;
        for place in 0..2 * f.len() {
            mixed[place / f.len()][place % f.len()] = sources[place % 2][place / 2];
        }
        [f.load(mixed[0].as_ref()), f.load(mixed[1].as_ref())]
    }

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

#[cfg(target_arch = "aarch64")]
mod arm;
#[cfg(target_arch = "x86_64")]
mod x86;

/// For any processor.
#[derive(Clone, Copy)]
struct Portable;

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
