//! PNG, TIFF, WebP, BMP and JPEG XL, which can only be decoded at full size.

use std::io::Cursor;

use image::{ColorType, ImageDecoder, ImageFormat, ImageReader};

use super::Fault;
use super::hdr::Signal;
use super::limits::{check_size, take_turn, zeroed};
use super::raster::Raster;
use crate::error::MAX_PIXELS;

pub(super) fn decode(bytes: &[u8], format: ImageFormat, side: u32) -> Result<Raster, Fault> {
    read(open(bytes, format)?, side)
}

pub(super) fn decode_jxl(bytes: &[u8], side: u32) -> Result<Raster, Fault> {
    let threads = jxl_oxide::JxlThreadPool::none();
    read(jxl_oxide::integration::JxlDecoder::with_thread_pool(Cursor::new(bytes), threads)?, side)
}

fn read(mut decoder: impl ImageDecoder, side: u32) -> Result<Raster, Fault> {
    let size = decoder.dimensions();
    let color = decoder.color_type();
    check_size(size.0, size.1)?;
    let _turn = take_turn(decoder.total_bytes());
    let profile = decoder.icc_profile().ok().flatten();
    let mut samples = zeroed(decoder.total_bytes())?;
    decoder.read_image(&mut samples)?;
    let channels = usize::from(color.channel_count());
    let is_float = matches!(color, ColorType::Rgb32F | ColorType::Rgba32F);

    let hdr = is_float
        .then(|| Signal::of_floats(samples.as_chunks_mut().0, channels, profile.as_deref(), crate::color::is_linear))
        .flatten();
    narrow(&mut samples, color.bytes_per_pixel() / color.channel_count());
    Ok(Raster { profile, hdr, ..Raster::reduce(samples, channels, size, side)? })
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
pub(super) fn narrow(samples: &mut Vec<u8>, bytes_per_sample: u8) {
    fn each<const WIDTH: usize>(samples: &mut Vec<u8>, convert: impl Fn([u8; WIDTH]) -> u8) {
        let count = samples.len() / WIDTH;
        for at in 0..count {
            samples[at] = convert(samples.as_chunks().0[at]);
        }
        samples.truncate(count);
    }
    match bytes_per_sample {
        2 => each(samples, |sample| ((u32::from(u16::from_ne_bytes(sample)) + 128) / 257) as u8),
        4 => each(samples, |sample| (f32::from_ne_bytes(sample) * 255.0 + 0.5) as u8),
        _ => {}
    }
}
