//! TIFF, at its main image.
//!
//! The image crate refuses CMYK, YCbCr and grey with alpha, or converts them without their profile, so those go to its
//! decoder directly. That in turn refuses palettes and Lab, so it is given a copy that calls them grey and RGB.

pub(crate) mod bands;
pub(crate) mod geo;
mod mask;
mod photometric;
mod retagged;
mod sample;

use std::borrow::Cow;
use std::io::Cursor;

use image::ImageFormat;
use palette::white_point::D50;
use palette::{FromColor, Lab, Srgb, Xyz, chromatic_adaptation::AdaptIntoUnclamped};
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::container::ifd::{Directory, Tiff, tag};
use super::limits::{check_size, take_turn, zeroed};
use super::raster::Raster;
use super::{Fault, color, still};
use bands::Bands;
use photometric::{CIE_LAB, GREY, ICC_LAB, PALETTE, RGB};

const COLOR_MAP: u16 = 320;

// Compressions.
const LZW: u64 = 5;
const OLD_JPEG: u64 = 6;
const JPEG: u64 = 7;
const LOWEST_BIT_FIRST: u64 = 2;

/// A coding that the decoder does not know, and would take for damage or turn into noise.
fn rare_coding(image: &Directory) -> Option<&'static str> {
    match (image.number(tag::COMPRESSION)?, *image.chunks()?.first()?) {
        // The first code, which clears the table, is written from its lowest bit.
        (LZW, [0, second, ..]) if second & 1 == 1 => Some("TIFF with the LZW of before version 5"),
        (OLD_JPEG, _) => Some("TIFF with the JPEG of version 6"),
        _ => None,
    }
}

pub(super) fn decode(original: &[u8], side: u32) -> Result<Raster, Fault> {
    let Some((file, main)) = Tiff::new(original).and_then(|file| Some((file, file.main()?))) else {
        return still::decode(original, ImageFormat::Tiff, side);
    };
    if let Some(coding) = rare_coding(&main) {
        return Err(Fault::Unsupported(coding.into()));
    }
    if let Some((width, height)) = main.size() {
        check_size(width, height)?;
    }
    let mut bytes = Cow::Borrowed(original);
    let kind = main.number(tag::PHOTOMETRIC).unwrap_or(RGB);
    let mut put = |field: &[u8], number: u64| {
        let place = &mut bytes.to_mut()[field.as_ptr().addr() - original.as_ptr().addr()..][..field.len()];
        for (byte, new) in place.iter_mut().zip(number.to_le_bytes()) {
            *byte = new;
        }
        if !file.is_little_endian {
            place.reverse();
        }
    };
    if file.first().is_some_and(|first| first.offset != main.offset) {
        put(&original[file.word..2 * file.word], main.offset);
    }
    if let (Some(field), PALETTE | CIE_LAB | ICC_LAB) = (main.get(tag::PHOTOMETRIC), kind) {
        put(field.data, if kind == PALETTE { GREY } else { RGB });
    }
    // The decoder ignores the order of bits. So does JPEG, in libtiff too.
    if main.number(tag::FILL_ORDER) == Some(LOWEST_BIT_FIRST) && main.number(tag::COMPRESSION) != Some(JPEG) {
        for chunk in main.chunks().unwrap_or_default() {
            let copy = &mut bytes.to_mut()[chunk.as_ptr().addr() - original.as_ptr().addr()..];
            for (byte, stored) in copy.iter_mut().zip(chunk) {
                *byte = stored.reverse_bits();
            }
        }
    }
    if let Some(bands) = Bands::open(Cursor::new(&*bytes), u64::MAX)?.filter(Bands::is_needed) {
        return decode_bands(bands, side);
    }
    let plainly = || still::decode(&bytes, ImageFormat::Tiff, side);
    let Ok(mut decoder) = Decoder::new(Cursor::new(&*bytes)) else { return plainly() };
    let is_planar = decoder.get_tag_u32(Tag::PlanarConfiguration).is_ok_and(|layout| layout == 2);
    let (channels, bits) =
        match decoder.colortype() {
            Ok(ColorType::Gray(bits @ (1 | 2 | 4 | 8))) if kind == PALETTE || matches!(bits, 2 | 4) => (1, bits),
            _ if is_planar && !matches!(kind, PALETTE | CIE_LAB | ICC_LAB) => return plainly(),
            Ok(
                ColorType::GrayA(bits @ (8 | 16)) | ColorType::Multiband { bit_depth: bits @ (8 | 16), num_samples: 2 },
            ) if kind != PALETTE => (2, bits),
            Ok(ColorType::YCbCr(8)) => (3, 8),
            Ok(ColorType::RGB(bits @ (8 | 16))) if kind != RGB && !is_planar => (3, bits),
            Ok(ColorType::CMYK(bits @ (8 | 16))) => (4, bits),
            _ if matches!(kind, PALETTE | CIE_LAB | ICC_LAB) => {
                return Err(Fault::Unsupported("its layout of samples is rare".into()));
            }
            _ => return plainly(),
        };
    let size = decoder.dimensions()?;
    check_size(size.0, size.1)?;
    let row = (u64::from(size.0) * channels * u64::from(bits)).div_ceil(8);
    let _turn = take_turn(row * u64::from(size.1));
    let mut profile = decoder.get_tag_u8_vec(Tag::IccProfile).ok();
    let mut samples = zeroed(row * u64::from(size.1))?;
    let mut limits = Limits::default();
    // One strip may be the whole photo.
    limits.intermediate_buffer_size = limits.intermediate_buffer_size.max(bytes.len());
    decoder.with_limits(limits).read_image_bytes(&mut samples)?;
    if kind == CIE_LAB {
        // Its a and b are signed, and those of ICC's form are offset.
        let width = usize::from(bits / 8);
        let highest = if cfg!(target_endian = "little") { width - 1 } else { 0 };
        for (_, sample) in samples.chunks_exact_mut(width).enumerate().filter(|(at, _)| at % 3 > 0) {
            sample[highest] ^= 0x80;
        }
    }
    still::narrow(&mut samples, bits / 8);
    match channels {
        1 => {
            let map: Vec<u64> = main.numbers(COLOR_MAP).filter(|_| kind == PALETTE).collect();
            samples = looked_up(&samples, (size.0 as usize, row as usize), bits, &map);
        }
        3 if !matches!(kind, CIE_LAB | ICC_LAB) => {
            for pixel in samples.as_chunks_mut().0.iter_mut() {
                *pixel = color::ycbcr_to_rgb(*pixel);
            }
        }
        4 => samples = color::cmyk_to_srgb(&samples, profile.take().as_deref()),
        _ => {}
    }
    let mut raster = Raster::reduce(samples, if channels == 2 { 2 } else { 3 }, size, side)?;
    if matches!(kind, CIE_LAB | ICC_LAB) {
        for pixel in raster.pixels.pixels_mut() {
            pixel.0 = lab_to_srgb(pixel.0);
        }
    }
    Ok(Raster { profile, ..raster })
}

fn decode_bands(mut bands: Bands<Cursor<&[u8]>>, side: u32) -> Result<Raster, Fault> {
    let (width, height) = bands.size;
    let length = 4 * u64::from(width) * u64::from(height);
    let _turn = take_turn(length);
    let mut samples = zeroed(length)?;
    let mut filled = 0;
    while filled < samples.len() {
        let rows = bands.next_rows()?;
        samples[filled..][..rows.len()].copy_from_slice(&rows);
        filled += rows.len();
    }
    Ok(Raster { profile: bands.profile, ..Raster::reduce(samples, 4, (width, height), side)? })
}

impl From<TiffError> for Fault {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::UnsupportedError(feature) => Self::Unsupported(feature.to_string()),
            TiffError::LimitsExceeded => Self::OutOfMemory,
            error => Self::damaged(error),
        }
    }
}

/// The colours of packed indices. `map` has all reds, then greens, then blues; without one, they are greys.
fn looked_up(packed: &[u8], (width, row): (usize, usize), bits: u8, map: &[u64]) -> Vec<u8> {
    let count = 1usize << bits;
    let bits = usize::from(bits);
    let value = |index: usize, channel: usize| {
        map.get(channel * count + index).map_or(255 * index / (count - 1), |&value| value as usize >> 8) as u8
    };
    let colours: Vec<[u8; 3]> = (0..count).map(|index| [0, 1, 2].map(|channel| value(index, channel))).collect();
    let index = |row: &[u8], x: usize| usize::from(row[x * bits / 8]) >> (8 - bits - x * bits % 8) & (count - 1);
    packed
        .chunks_exact(row)
        .flat_map(|row| (0..width).map(move |x| index(row, x)))
        .flat_map(|index| colours[index])
        .collect()
}

fn lab_to_srgb([lightness, a, b]: [u8; 3]) -> [u8; 3] {
    let lab = Lab::<D50>::new(f32::from(lightness) / 2.55, f32::from(a) - 128.0, f32::from(b) - 128.0);
    let daylight: Xyz = Xyz::<D50>::from_color(lab).adapt_into_unclamped();
    Srgb::from_color(daylight).into_format().into()
}
