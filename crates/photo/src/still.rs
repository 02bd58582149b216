//! PNG, TIFF, WebP and BMP, which can only be decoded at full size.

use std::io::Cursor;

use image::{ColorType, ImageDecoder, ImageFormat, ImageReader};

use super::limits::{MAX_PIXELS, check_size, take_turn, zeroed};
use super::raster::Raster;
use super::{Fault, tiff};

pub(super) fn decode(bytes: &[u8], format: ImageFormat, side: u32) -> Result<Raster, Fault> {
    if format == ImageFormat::Tiff
        && let Some(raster) = tiff::decode(bytes, side)?
    {
        return Ok(raster);
    }
    let mut decoder = open(bytes, format)?;
    let (size, color) = (decoder.dimensions(), decoder.color_type());
    check_size(size.0, size.1)?;
    let _turn = take_turn(decoder.total_bytes());
    let profile = decoder.icc_profile().ok().flatten();
    let mut samples = zeroed(decoder.total_bytes())?;
    decoder.read_image(&mut samples)?;
    narrow(&mut samples, color);
    Ok(Raster { profile, ..Raster::reduce(samples, color.channel_count().into(), size, side)? })
}

fn open(bytes: &[u8], format: ImageFormat) -> Result<impl ImageDecoder, Fault> {
    // The WebP decoder makes up what a short file lacks.
    if let (ImageFormat::WebP, Some(length)) = (format, bytes.get(4..).and_then(<[u8]>::first_chunk))
        && (bytes.len() as u64) < u64::from(u32::from_le_bytes(*length)) + 8
    {
        return Err(Fault::Truncated);
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    if format == ImageFormat::Tiff {
        // Only this decoder counts the pixels against the limit, and it holds them twice.
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(MAX_PIXELS * 16 * 3);
        reader.limits(limits);
    }
    Ok(reader.into_decoder()?)
}

/// Brings 16-bit and floating-point samples to 8 bits, in place.
fn narrow(samples: &mut Vec<u8>, color: ColorType) {
    fn each<const WIDTH: usize>(samples: &mut Vec<u8>, convert: impl Fn([u8; WIDTH]) -> u8) {
        let count = samples.len() / WIDTH;
        for at in 0..count {
            samples[at] = convert(samples.as_chunks().0[at]);
        }
        samples.truncate(count);
    }
    match color.bytes_per_pixel() / color.channel_count() {
        2 => each(samples, |sample| ((u32::from(u16::from_ne_bytes(sample)) + 128) / 257) as u8),
        4 => each(samples, |sample| (f32::from_ne_bytes(sample) * 255.0 + 0.5) as u8),
        _ => {}
    }
}
