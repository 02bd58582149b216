//! JPEG, decoded at the smallest DCT scale that still has the working size.

mod dc;
mod entropy;
pub mod segments;

use libjpeg_turbo_rs::{ColorSpace, DecodeWarning, Decoder, JpegError, PixelFormat, ScalingFactor};
use ontopic_common::resize::Resizing;

use super::limits::{check_size, take_turn};
use super::raster::{Raster, fit, grey_to_rgb, rgb_image};
use super::{Fault, color};

pub(super) fn decode(bytes: &[u8], side: u32) -> Result<Raster, Fault> {
    let has_end = segments::has_end(bytes);
    let decoder = Decoder::new(bytes).map_err(|error| match error {
        _ if has_end && segments::segments(bytes).any(|segment| segment.marker == segments::JPEG_LS_FRAME) => {
            Fault::Unsupported("JPEG-LS".into())
        }
        JpegError::CorruptData(_) if !has_end => Fault::Truncated,
        error => error.into(),
    })?;
    let size = (u32::from(decoder.header().width), u32::from(decoder.header().height));
    check_size(size.0, size.1)?;
    // Some cameras leave out the end marker. That is harmless if the one scan is whole, which decoding will show,
    // unless a failed copy has left zeros, since those decode too.
    let cut_short = !has_end && (decoder.has_multiple_scans() || bytes.ends_with(&[0; 64]));
    let blocks = u64::from(size.0 / 8) * u64::from(size.1 / 8);
    let under_a_bit_a_block = !decoder.is_arithmetic() && (bytes.len() as u64) < blocks / 8;
    if cut_short || under_a_bit_a_block {
        return Err(Fault::Truncated);
    }

    let target = fit(size.0, size.1, side);
    let divisor = [8, 4, 2].into_iter().find(|divisor| size.0.max(size.1) / divisor >= side).unwrap_or(1);
    let mut profile = decoder.icc_profile().ok().flatten();
    let dc_suffices = divisor == 8 && matches!(decoder.jpeg_color_space(), ColorSpace::YCbCr | ColorSpace::Grayscale);
    let rgb = match dc_suffices.then(|| dc::decode(bytes)).flatten() {
        Some(planes) => planes_to_rgb(&planes, target),
        None if divisor >= 4 && decoder.header().is_progressive => {
            decode_scaled(Decoder::new(&segments::without_fine_scans(bytes))?, divisor, target, &mut profile)?
        }
        None => decode_scaled(decoder, divisor, target, &mut profile)?,
    };
    Ok(Raster { profile, ..Raster::opaque(rgb_image(rgb, target), size) })
}

/// The general decoder. A CMYK `profile` is used up here.
fn decode_scaled(
    mut decoder: Decoder,
    divisor: u32,
    target: (u32, u32),
    profile: &mut Option<Vec<u8>>,
) -> Result<Vec<u8>, Fault> {
    let is_cmyk = matches!(decoder.jpeg_color_space(), ColorSpace::Cmyk | ColorSpace::Ycck);
    let width = u32::from(decoder.header().width);
    let height = u32::from(decoder.header().height);
    // A file of several scans keeps every coefficient, at any scale.
    let reduction = if decoder.has_multiple_scans() { 1 } else { divisor * divisor };
    let _turn = take_turn(u64::from(width) * u64::from(height) * 6 / u64::from(reduction));
    decoder.set_output_format(if is_cmyk { PixelFormat::Cmyk } else { PixelFormat::Rgb });
    decoder.set_scale(ScalingFactor::try_new(1, divisor)?);
    let mut image = decoder.decode_image()?;
    match image.warnings.iter().find(|warning| !matches!(warning, DecodeWarning::ExtraneousData { .. })) {
        Some(DecodeWarning::TruncatedData { .. }) => return Err(Fault::Truncated),
        Some(warning) => return Err(Fault::damaged(warning)),
        None => {}
    }
    if is_cmyk {
        // JPEG follows Photoshop, where 255 is no ink.
        for ink in &mut image.data {
            *ink = !*ink;
        }
        image.data = color::cmyk_to_srgb(&image.data, profile.take().as_deref());
    }
    let size = (image.width as u32, image.height as u32);
    if image.data.len() != image.width * image.height * 3 {
        return Err(Fault::Unsupported("its channels are neither grey, colour nor CMYK".into()));
    }
    // Lossless JPEG ignores the scale.
    let divisor = if size == (width, height) { 1.0 } else { f64::from(divisor) };
    let extent = (f64::from(width) / divisor, f64::from(height) / divisor);
    Ok(if size == target { image.data } else { Resizing::new(size, target).within(extent).rgb(&image.data) })
}

/// Brings each plane straight to the target size, which also undoes chroma subsampling.
fn planes_to_rgb(planes: &[dc::Plane], target: (u32, u32)) -> Vec<u8> {
    let resampled = |plane: &dc::Plane| Resizing::new(plane.size, target).within(plane.extent).grey(&plane.samples);
    let planes: Vec<_> = planes.iter().map(resampled).collect();
    let [luma, blue, red] = planes.as_slice() else { return grey_to_rgb(&planes[0]) };
    let convert = |((&y, &cb), &cr): ((&u8, &u8), &u8)| color::ycbcr_to_rgb([y, cb, cr]);
    luma.iter().zip(blue).zip(red).map(convert).collect::<Vec<_>>().into_flattened()
}

impl From<JpegError> for Fault {
    fn from(error: JpegError) -> Self {
        match error {
            JpegError::UnexpectedEof => Self::Truncated,
            JpegError::AllocationFailed { .. } => Self::OutOfMemory,
            JpegError::Unsupported(feature) => Self::Unsupported(feature),
            JpegError::LimitExceeded { .. } => Self::Unsupported(error.to_string()),
            error => Self::damaged(error),
        }
    }
}
