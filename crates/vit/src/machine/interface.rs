//! What the kernels ask of an instruction set.

use rten_simd::ops::BitOps;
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

    /// The lanes of `a` and `b` in turn: first those of their lower halves, and then the rest. With more than four
    /// lanes the compiler makes slow gathers of this loop, so wider machines name their shuffles.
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
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(super) use enable;
