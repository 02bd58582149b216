//! A file's colours to sRGB.
//!
//! A profile that cannot be parsed, or that is for another kind of pixel, is ignored, as browsers ignore it.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use moxcms::{ColorProfile, DataColorSpace, Layout, Transform8BitExecutor, TransformOptions};

use super::container::Contents;
use super::hdr::Signal;
use super::raster::Raster;

/// A conversion to sRGB, and the kind of pixel that it reads.
type Transform = (DataColorSpace, Arc<Transform8BitExecutor>);

/// A folder seldom has more profiles than this, and preparing one costs more than decoding a small photo.
const CACHED_PROFILES: usize = 8;

/// Converts by the first that a file has: an HDR signal, a profile, or a camera's mark for Adobe RGB.
pub(super) fn convert(raster: &mut Raster, contents: &Contents) {
    static ADOBE_RGB: LazyLock<Vec<u8>> =
        LazyLock::new(|| ColorProfile::new_adobe_rgb().encode().expect("a built-in profile can be written"));
    let coded = || contents.color_codes.and_then(|[primaries, transfer]| Signal::of_codes(primaries, transfer));
    let signal = raster.hdr.take().or_else(coded).or_else(|| Signal::of_profile(raster.profile.as_ref()?));
    match (signal, &raster.profile) {
        (Some(signal), _) => signal.to_srgb(&mut raster.pixels),
        (None, Some(profile)) => to_srgb(&mut raster.pixels, profile),
        (None, None) if !raster.is_srgb && contents.is_adobe_rgb() => to_srgb(&mut raster.pixels, &ADOBE_RGB),
        (None, None) => {}
    }
}

/// Converts RGB pixels, or grey ones whose three channels are equal.
pub(super) fn to_srgb(pixels: &mut [u8], profile: &[u8]) {
    let (source, transform) = match cached(profile) {
        Some((DataColorSpace::Rgb, transform)) => (pixels.to_vec(), transform),
        Some((DataColorSpace::Gray, transform)) if pixels.chunks_exact(3).all(|rgb| rgb[1..] == rgb[..2]) => {
            (pixels.iter().step_by(3).copied().collect(), transform)
        }
        _ => return,
    };
    transform.transform(&source, pixels).expect("both buffers hold the same number of pixels");
}

/// Converts amounts of ink. With no profile, each ink simply takes away its complement.
pub(super) fn cmyk_to_srgb(inks: &[u8], profile: Option<&[u8]>) -> Vec<u8> {
    if let Some((DataColorSpace::Cmyk, transform)) = profile.and_then(cached) {
        let mut rgb = vec![0; inks.len() / 4 * 3];
        transform.transform(inks, &mut rgb).expect("both buffers hold the same number of pixels");
        return rgb;
    }
    let light = |ink: u8, black: u8| ((u16::from(!ink) * u16::from(!black) + 127) / 255) as u8;
    inks.as_chunks().0.iter().flat_map(|&[c, m, y, k]| [c, m, y].map(|ink| light(ink, k))).collect()
}

/// Full-range YCbCr, as JFIF defines it, in 16-bit fixed point.
pub(super) fn ycbcr_to_rgb([y, cb, cr]: [u8; 3]) -> [u8; 3] {
    let y = (i32::from(y) << 16) + (1 << 15);
    let cb = i32::from(cb) - 128;
    let cr = i32::from(cr) - 128;
    [y + 91_881 * cr, y - 22_554 * cb - 46_802 * cr, y + 116_130 * cb].map(|value| (value >> 16).clamp(0, 255) as u8)
}

fn cached(profile: &[u8]) -> Option<Transform> {
    static CACHE: Mutex<Vec<(Vec<u8>, Option<Transform>)>> = Mutex::new(Vec::new());
    let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, transform)) = cache.iter().find(|(known, _)| known == profile) {
        return transform.clone();
    }
    let transform = prepare(profile);
    cache.truncate(CACHED_PROFILES - 1);
    cache.insert(0, (profile.to_vec(), transform.clone()));
    transform
}

fn prepare(profile: &[u8]) -> Option<Transform> {
    let profile = ColorProfile::new_from_slice(profile).ok()?;
    let layout = match profile.color_space {
        DataColorSpace::Gray => Layout::Gray,
        DataColorSpace::Rgb => Layout::Rgb,
        // moxcms's name for any four channels.
        DataColorSpace::Cmyk => Layout::Rgba,
        _ => return None,
    };
    let transform =
        profile.create_transform_8bit(layout, &ColorProfile::new_srgb(), Layout::Rgb, TransformOptions::default());
    Some((profile.color_space, transform.ok()?))
}

/// Whether samples under a profile are in proportion to light.
pub(super) fn is_linear(profile: &[u8]) -> bool {
    const HALF: u8 = 128;
    /// Half the light is 188 in sRGB.
    const HALF_IN_SRGB: std::ops::RangeInclusive<u8> = 185..=191;
    let mut grey = [HALF; 3];
    to_srgb(&mut grey, profile);
    HALF_IN_SRGB.contains(&grey[1])
}
