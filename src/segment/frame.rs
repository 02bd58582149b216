//! The black or white frame that a scan, a print or a video has around its picture.

use image::RgbImage;

/// A frame's level lies this near to black or white, and its pixels this near to that level.
const PLAIN: (u8, u8) = (24, 14);
/// It takes at most this share of a side.
const THICKEST: f32 = 0.2;
/// The picture begins at once: so much of its second line is unlike the frame. A white sky ends raggedly.
const EDGE: f32 = 0.7;

/// How many lines of frame lie along one edge, and their level. `at` gives a pixel by its line and its place in that.
fn band(lines: u32, length: u32, at: impl Fn(u32, u32) -> [u8; 3]) -> Option<(u32, u8)> {
    let level = Some(at(0, length / 2)[1]).filter(|level| level.min(&!level) <= &PLAIN.0)?;
    // The middle half, for the ends may lie in the frame's other sides.
    let middle = length / 4..length - length / 4;
    let is_unlike = |line, place| at(line, place).iter().any(|channel| channel.abs_diff(level) > PLAIN.1);
    let unlike = |line| middle.clone().filter(|&place| is_unlike(line, place)).count() as f32 / middle.len() as f32;
    let thickness = (0..(THICKEST * lines as f32) as u32).find(|&line| unlike(line) > 0.02)?;
    (thickness > 0 && unlike(thickness + 1) >= EDGE).then_some((thickness, level))
}

/// Whether each pixel lies in a frame, if there is one on two opposite sides at least.
pub fn frame(pixels: &RgbImage) -> Option<Vec<bool>> {
    let (width, height) = pixels.dimensions();
    let inside = |lines: u32, length, at: &dyn Fn(u32, u32) -> [u8; 3]| {
        let (first, last) = (band(lines, length, at)?, band(lines, length, |line, place| at(lines - 1 - line, place))?);
        (first.1.abs_diff(last.1) <= PLAIN.1).then_some(first.0..lines - last.0)
    };
    let rows = inside(height, width, &|y, x| pixels[(x, y)].0);
    let columns = inside(width, height, &|x, y| pixels[(x, y)].0);
    rows.as_ref().or(columns.as_ref())?;
    let (rows, columns) = (rows.unwrap_or(0..height), columns.unwrap_or(0..width));
    Some(pixels.enumerate_pixels().map(|(x, y, _)| !rows.contains(&y) || !columns.contains(&x)).collect())
}
