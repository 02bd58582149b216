//! How far north a photo was taken, in degrees. South is negative.

use crate::container::Contents;
use crate::container::ifd::{Tiff, tag};

/// From EXIF's three fractions, which are degrees, minutes and seconds, and its letter for the hemisphere.
pub fn of_exif(contents: &Contents) -> Option<f64> {
    contents.exif.iter().find_map(|block| {
        let gps = Tiff::new(block)?.first()?.child(tag::GPS)?;
        let numbers: Vec<u64> = gps.numbers(tag::GPS_LATITUDE).take(6).collect();
        // A camera writes 0/0 for a part that it does not use.
        let parts = numbers.as_chunks().0.iter().map(|&[above, below]| above as f64 / below.max(1) as f64);
        signed(&Vec::from_iter(parts), char::from(*gps.get(tag::GPS_LATITUDE_REF)?.data.first()?))
    })
}

/// From XMP's `DDD,MM,SSk` or `DDD,MM.mmk`, where `k` is the hemisphere.
pub fn of_xmp(text: &str) -> Option<f64> {
    let mut letters = text.trim().chars();
    let hemisphere = letters.next_back()?;
    let parts: Option<Vec<f64>> = letters.as_str().split(',').map(|part| part.trim().parse().ok()).collect();
    signed(&parts?, hemisphere)
}

fn signed(parts: &[f64], hemisphere: char) -> Option<f64> {
    let degrees = parts.iter().zip([1.0, 60.0, 3600.0]).map(|(part, divisor)| part / divisor).reduce(|a, b| a + b)?;
    match hemisphere.to_ascii_uppercase() {
        _ if !(0.0..=90.0).contains(&degrees) => None,
        'N' => Some(degrees),
        'S' => Some(-degrees),
        _ => None,
    }
}
