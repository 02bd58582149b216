//! High dynamic range to sRGB. The curves are those of ITU-R BT.2100, and white is where BT.2408 puts it.

use moxcms::{CicpColorPrimaries, CicpProfile, ColorProfile, MatrixCoefficients, TransferCharacteristics};
use palette::{LinSrgb, Srgb};

/// The luminance of white paper, in cd/m². It becomes sRGB's white, unless highlights need room.
const WHITE: f32 = 203.0;
const PQ_PEAK: f32 = 10_000.0;
const PQ_M1: f32 = 2610.0 / 16384.0;
const PQ_M2: f32 = 2523.0 / 32.0;
const PQ_C1: f32 = 3424.0 / 4096.0;
const PQ_C2: f32 = 2413.0 / 128.0;
const PQ_C3: f32 = 2392.0 / 128.0;
const HLG_PEAK: f32 = 1000.0;
const HLG_GAMMA: f32 = 1.2;
const HLG_A: f32 = 0.178_832_77;
const HLG_B: f32 = 0.284_668_92;
const HLG_C: f32 = 0.559_910_7;
/// The shares of red, green and blue in luminance.
const LUMINANCE: [f32; 3] = [0.2627, 0.6780, 0.0593];

// Codes of ITU-T H.273.
const PQ: u8 = 16;
const HLG: u8 = 18;

/// Light below this share of white stays as it is.
const KNEE: f32 = 0.6;
/// This share of the pixels may burn out, so that a glint does not dim a photo.
const BURNT: f32 = 0.001;
/// Resampling and rounding push ordinary floating-point samples this far.
const OVERSHOOT: f32 = 1.25;

/// How HDR samples stand for light.
pub struct Signal {
    is_hlg: bool,
    /// From its primaries to sRGB's.
    matrix: [[f32; 3]; 3],
}

impl Signal {
    fn new(is_hlg: bool, primaries: &ColorProfile) -> Self {
        let matrix = primaries.transform_matrix(&ColorProfile::new_srgb()).v;
        Self { is_hlg, matrix: matrix.map(|row| row.map(|share| share as f32)) }
    }

    /// From the codes of H.273. `None` unless they mean HDR.
    pub fn of_codes(primaries: u8, transfer: u8) -> Option<Self> {
        if !matches!(transfer, PQ | HLG) {
            return None;
        }
        let stated = CicpColorPrimaries::try_from(primaries).ok();
        let known =
            stated.filter(|code| !matches!(code, CicpColorPrimaries::Unspecified | CicpColorPrimaries::Reserved));
        let profile = ColorProfile::new_from_cicp(CicpProfile {
            color_primaries: known.unwrap_or(CicpColorPrimaries::Bt2020),
            transfer_characteristics: TransferCharacteristics::Srgb,
            matrix_coefficients: MatrixCoefficients::Identity,
            full_range: true,
        });
        Some(Self::new(transfer == HLG, &profile))
    }

    /// From the codes in an ICC profile.
    pub fn of_profile(profile: &[u8]) -> Option<Self> {
        // Parsing a profile costs more than looking for the tag's name.
        memchr::memmem::find(profile, b"cicp")?;
        let codes = ColorProfile::new_from_slice(profile).ok()?.cicp?;
        Self::of_codes(codes.color_primaries as u8, codes.transfer_characteristics as u8)
    }

    /// Puts floating-point samples on the PQ curve, which keeps their range in 8 bits, if they are linear light that
    /// goes beyond white. The fourth of a pixel's `channels` is alpha. `is_linear` tells that of a profile.
    pub fn of_floats(
        samples: &mut [[u8; 4]],
        channels: usize,
        profile: Option<&[u8]>,
        is_linear: fn(&[u8]) -> bool,
    ) -> Option<Self> {
        let bright = samples.iter().filter(|&&sample| f32::from_ne_bytes(sample) > OVERSHOOT).count();
        if bright as f32 <= BURNT * samples.len() as f32 || !profile.is_none_or(is_linear) {
            return None;
        }
        for sample in samples.chunks_exact_mut(channels).flat_map(|pixel| pixel.iter_mut().take(3)) {
            let light = (f32::from_ne_bytes(*sample) * WHITE / PQ_PEAK).clamp(0.0, 1.0).powf(PQ_M1);
            *sample = ((PQ_C1 + PQ_C2 * light) / (1.0 + PQ_C3 * light)).powf(PQ_M2).to_ne_bytes();
        }
        let primaries = profile.and_then(|profile| ColorProfile::new_from_slice(profile).ok());
        Some(Self::new(false, &primaries.filter(ColorProfile::is_matrix_shaper).unwrap_or_else(ColorProfile::new_srgb)))
    }

    /// Converts RGB pixels. Highlights are compressed as far as this photo needs, and keep their hue.
    pub fn to_srgb(&self, pixels: &mut [u8]) {
        let curve: [f32; 256] = std::array::from_fn(|sample| self.linear(sample as f32 / 255.0));
        let light = |pixel: &[u8; 3]| self.in_srgb(pixel.map(|sample| curve[usize::from(sample)]));
        let brightest = |[red, green, blue]: [f32; 3]| red.max(green).max(blue);
        let pixels = pixels.as_chunks_mut().0;
        let mut levels: Vec<f32> = pixels.iter().map(|pixel| brightest(light(pixel))).collect();
        let burnt = (BURNT * levels.len() as f32) as usize;
        let peak = levels.select_nth_unstable_by(burnt, |a, b| b.total_cmp(a)).1.max(1.0);
        for pixel in pixels {
            let light = light(pixel);
            let level = brightest(light);
            let gain = if level > KNEE { compressed(level, peak) / level } else { 1.0 };
            *pixel = Srgb::<u8>::from_linear(LinSrgb::from(light.map(|value| value * gain))).into();
        }
    }

    /// For PQ the light of the display, and for HLG that of the scene, from 0 to 1.
    fn linear(&self, sample: f32) -> f32 {
        if !self.is_hlg {
            let root = sample.powf(PQ_M2.recip());
            ((root - PQ_C1).max(0.0) / (PQ_C2 - PQ_C3 * root)).powf(PQ_M1.recip())
        } else if sample <= 0.5 {
            sample * sample / 3.0
        } else {
            (((sample - HLG_C) / HLG_A).exp() + HLG_B) / 12.0
        }
    }

    /// Linear light in sRGB's primaries, with white at 1.
    fn in_srgb(&self, light: [f32; 3]) -> [f32; 3] {
        let weighed = |shares: [f32; 3]| shares.iter().zip(light).map(|(share, value)| share * value).sum::<f32>();
        let peak = if self.is_hlg { HLG_PEAK * weighed(LUMINANCE).powf(HLG_GAMMA - 1.0) } else { PQ_PEAK };
        self.matrix.map(|row| (weighed(row) * peak / WHITE).max(0.0))
    }
}

/// Reinhard's curve with a white point, above the knee. It takes `peak` to 1, and changes nothing if that is 1.
fn compressed(level: f32, peak: f32) -> f32 {
    let [level, peak] = [level, peak].map(|value| (value - KNEE) / (1.0 - KNEE));
    KNEE + (1.0 - KNEE) * (level * (1.0 + level / (peak * peak)) / (1.0 + level)).min(1.0)
}
