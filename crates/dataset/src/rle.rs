//! The run-length encodings of COCO, CVAT and Label Studio.
//!
//! All come down to *runs*: the lengths of alternating stretches of pixels outside and inside a mask, starting outside.
//! COCO walks down the columns, and the others along the rows.

use std::ops::Range;

/// Why a run-length encoding cannot be decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RleError {
    /// The runs do not add up to the mask.
    #[error("the RLE covers {covered} pixels, but its mask has {pixels}")]
    Length {
        /// The sum of the runs.
        covered: u64,
        /// The mask's width times its height.
        pixels: u64,
    },
    /// The encoding ends in the middle of a number.
    #[error("the RLE is cut short")]
    Truncated,
    /// A character or a number is out of range.
    #[error("the RLE holds something that is no run length")]
    Invalid,
}

/// The runs of pixels that are inside (`true`) or outside a mask.
pub fn runs(pixels: impl IntoIterator<Item = bool>) -> Vec<u32> {
    let mut runs = Vec::new();
    for inside in pixels {
        extend(&mut runs, inside, 1);
    }
    runs
}

fn extend(runs: &mut Vec<u32>, inside: bool, length: u32) {
    while runs.is_empty() || runs.len().is_multiple_of(2) != inside {
        runs.push(0);
    }
    let last = runs.len() - 1;
    runs[last] += length;
}

/// The stretches inside a mask of so many `pixels`. Some writers leave out a last run outside, which is allowed.
pub fn stretches(runs: &[u32], pixels: u64) -> Result<impl Iterator<Item = Range<u64>>, RleError> {
    let covered = runs.iter().map(|&run| u64::from(run)).sum();
    if covered > pixels || (covered < pixels && !runs.len().is_multiple_of(2)) {
        return Err(RleError::Length { covered, pixels });
    }
    let mut end = 0;
    Ok(runs.as_chunks().0.iter().map(move |&[outside, inside]| {
        let start = end + u64::from(outside);
        end = start + u64::from(inside);
        start..end
    }))
}

/// COCO's compressed `counts` for the mask of the pixels `(x, y)` where `inside` holds.
pub fn encode_coco(width: u32, height: u32, inside: impl Fn(u32, u32) -> bool) -> String {
    let inside = &inside;
    compress_coco(&runs((0..width).flat_map(|x| (0..height).map(move |y| inside(x, y)))))
}

/// COCO's compressed `counts`: from the fourth run on, its difference from the last but one; five bits a character.
pub fn compress_coco(runs: &[u32]) -> String {
    let mut text = String::new();
    for (at, &run) in runs.iter().enumerate() {
        let mut value = i64::from(run) - if at > 2 { i64::from(runs[at - 2]) } else { 0 };
        let mut more = true;
        while more {
            let digit = (value & 0x1F) as u8;
            value >>= 5;
            more = value != if digit & 0x10 == 0 { 0 } else { -1 };
            text.push(char::from(b'0' + (digit | u8::from(more) << 5)));
        }
    }
    text
}

/// The inverse of [`compress_coco`].
pub fn decompress_coco(text: &str) -> Result<Vec<u32>, RleError> {
    let mut runs = Vec::new();
    let mut value = 0_i64;
    let mut shift = 0;
    for character in text.bytes() {
        let digit = character.checked_sub(b'0').filter(|&digit| digit < 64 && shift < 40).ok_or(RleError::Invalid)?;
        value |= i64::from(digit & 0x1F) << shift;
        shift += 5;
        if digit & 0x20 == 0 {
            value -= i64::from(digit & 0x10 != 0) << shift;
            value += if runs.len() > 2 { i64::from(runs[runs.len() - 2]) } else { 0 };
            runs.push(u32::try_from(value).map_err(|_| RleError::Invalid)?);
            value = 0;
            shift = 0;
        }
    }
    if shift == 0 { Ok(runs) } else { Err(RleError::Truncated) }
}

/// CVAT's `rle` attribute: runs between commas.
pub fn parse_cvat(text: &str) -> Result<Vec<u32>, RleError> {
    let runs = text.split(',').map(str::trim).filter(|run| !run.is_empty());
    runs.map(|run| run.parse().map_err(|_| RleError::Invalid)).collect()
}

/// The runs of a Label Studio brush on a photo of so many `pixels`.
///
/// The brush is an RGBA image, packed into bits as repeated and literal stretches of samples. Its edges are
/// antialiased, and a pixel counts when it is at least half opaque.
pub fn decode_brush(bytes: &[u8], pixels: u64) -> Result<Vec<u32>, RleError> {
    let mut bits = bytes.iter().flat_map(|byte| (0..8).rev().map(move |bit| u64::from(byte >> bit & 1)));
    let mut read =
        |count: u64| (0..count).try_fold(0, |value, _| Ok(value << 1 | bits.next().ok_or(RleError::Truncated)?));
    let samples = read(32)?;
    if Some(samples) != pixels.checked_mul(4) {
        return Err(RleError::Length { covered: samples / 4, pixels });
    }
    let sample_bits = read(5)? + 1;
    let length_bits = [read(4)? + 1, read(4)? + 1, read(4)? + 1, read(4)? + 1];

    let mut runs = Vec::new();
    let mut at = 0;
    while at < samples {
        let repeats = read(1)? == 1;
        let choice = read(2)? as usize;
        let end = at + 1 + read(length_bits[choice])?;
        if end > samples {
            return Err(RleError::Length { covered: end.div_ceil(4), pixels });
        }
        while at < end {
            let next = if repeats { end } else { at + 1 };
            let opaque = read(sample_bits)? >= 128;
            // Every fourth sample is an opacity.
            if let length @ 1.. = next / 4 - at / 4 {
                extend(&mut runs, opaque, length as u32);
            }
            at = next;
        }
    }
    Ok(runs)
}
