//! The vector instructions of each kind of processor, chosen at run time.
//!
//! `rten-simd` supplies all arithmetic but the 8-bit dot product, which is added here. `rten-gemm` has one too, but
//! only inside whole products, which it spreads over rayon's threads and cannot fuse with the steps around them.
#![allow(unsafe_code, reason = "instructions that are detected at run time can only be reached through unsafe calls")]

#[cfg(target_arch = "aarch64")]
mod arm;
mod interface;
mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use interface::{Floats, GROUP, Machine, Task, Words};
use portable::Portable;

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
