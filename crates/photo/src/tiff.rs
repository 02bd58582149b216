//! The TIFFs that the image crate refuses or converts without their profile: CMYK, YCbCr, and grey with alpha.

use std::io::Cursor;

use tiff::ColorType;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;

use super::limits::{check_size, take_turn, zeroed};
use super::raster::Raster;
use super::{Fault, color};

/// `None` for every other kind, and for a file whose header is damaged.
pub(super) fn decode(bytes: &[u8], side: u32) -> Result<Option<Raster>, Fault> {
    let Ok(mut decoder) = Decoder::new(Cursor::new(bytes)) else { return Ok(None) };
    let is_planar = decoder.get_tag_u32(Tag::PlanarConfiguration).is_ok_and(|layout| layout == 2);
    let channels = match decoder.colortype() {
        _ if is_planar => return Ok(None),
        Ok(ColorType::GrayA(8) | ColorType::Multiband { bit_depth: 8, num_samples: 2 }) => 2,
        Ok(ColorType::YCbCr(8)) => 3,
        Ok(ColorType::CMYK(8)) => 4,
        _ => return Ok(None),
    };
    let size = decoder.dimensions().map_err(Fault::damaged)?;
    check_size(size.0, size.1)?;
    let length = u64::from(size.0) * u64::from(size.1) * channels;
    let _turn = take_turn(length);
    let mut profile = decoder.get_tag_u8_vec(Tag::IccProfile).ok();
    let (mut samples, mut limits) = (zeroed(length)?, Limits::default());
    // One strip may be the whole photo.
    limits.intermediate_buffer_size = limits.intermediate_buffer_size.max(bytes.len());
    decoder.with_limits(limits).read_image_bytes(&mut samples).map_err(Fault::damaged)?;
    match channels {
        3 => samples.as_chunks_mut().0.iter_mut().for_each(|pixel| *pixel = color::ycbcr_to_rgb(*pixel)),
        4 => samples = color::cmyk_to_srgb(&samples, profile.take().as_deref()),
        _ => {}
    }
    let raster = Raster::reduce(samples, channels.min(3) as usize, size, side)?;
    Ok(Some(Raster { profile, ..raster }))
}
