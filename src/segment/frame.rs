//! What surrounds a picture and is no content: a print's or a video's frame, a trail camera's info bars, and the black
//! around a fisheye's circle.

use std::ops::Range;

use image::RgbImage;

/// A frame's level lies this near to black or white.
const FRAME_LEVEL: u8 = 24;
/// A plain pixel lies this near to its surroundings' level.
const PLAIN_TOLERANCE: u8 = 14;
/// A frame or a bar takes at most this share of a side.
const THICKEST: f32 = 0.2;
/// A line of a frame may have so many stray pixels.
const STRAY_SHARE: f32 = 0.02;
/// The picture begins at once: so much of its second line is unlike the frame. A white sky ends raggedly.
const EDGE_SHARE: f32 = 0.7;

/// A bar's level lies this near to black or white.
const BAR_LEVEL: u8 = 48;
/// So much of a bar's first and last lines is plain. The rest is a logo, or the blur of its text.
const BAR_MARGIN_SHARE: f32 = 0.75;
/// Text differs this much from its bar, in at least so many strokes along a line.
const INK_CONTRAST: u8 = 60;
const LEAST_STROKES: usize = 8;

/// Stray light lifts the black around a fisheye's circle up to this level.
const SURROUND_LEVEL: u8 = 48;
/// A fisheye's circle has at least this radius, as a share of the picture's shorter side.
const LEAST_RADIUS: f32 = 0.35;
/// So much of the picture's outline lies within so many pixels of its circle. The rest is dark ground at the horizon.
const ON_CIRCLE_SHARE: f32 = 0.4;
const ON_CIRCLE_DISTANCE: f32 = 1.5;
/// At least so much of the picture lies outside it.
const LEAST_CORNER_SHARE: f32 = 0.05;

/// Whether each pixel lies outside the picture, if any does.
pub fn frame(pixels: &RgbImage) -> Option<Vec<bool>> {
    if let Some(outside) = outside_fisheye(pixels) {
        return Some(outside);
    }
    let (width, height) = pixels.dimensions();
    let top = Edge { lines: height, length: width, at: &|line, place| pixels[(place, line)].0 };
    let bottom = Edge { at: &|line, place| pixels[(place, height - 1 - line)].0, ..top };
    let left = Edge { lines: width, length: height, at: &|line, place| pixels[(line, place)].0 };
    let right = Edge { at: &|line, place| pixels[(width - 1 - line, place)].0, ..left };
    let framed_rows = within_frame(top, bottom).unwrap_or(0..height);
    let rows =
        top.info_bar().unwrap_or(framed_rows.start)..bottom.info_bar().map_or(framed_rows.end, |bar| height - bar);
    let columns = within_frame(left, right).unwrap_or(0..width);
    (rows != (0..height) || columns != (0..width))
        .then(|| pixels.enumerate_pixels().map(|(x, y, _)| !rows.contains(&y) || !columns.contains(&x)).collect())
}

fn differs(pixel: [u8; 3], level: u8, tolerance: u8) -> bool {
    pixel.iter().any(|channel| channel.abs_diff(level) > tolerance)
}

/// How far a level lies from black or white, whichever is nearer.
fn greyness(level: u8) -> u8 {
    level.min(u8::MAX - level)
}

/// The lines between two opposite edges' parts of a frame, if both have one.
fn within_frame(first: Edge, last: Edge) -> Option<Range<u32>> {
    let (start, first_level) = first.plain_band()?;
    let (thickness, last_level) = last.plain_band()?;
    (first_level.abs_diff(last_level) <= PLAIN_TOLERANCE).then_some(start..first.lines - thickness)
}

/// A picture, as lines that run along one of its edges.
#[derive(Clone, Copy)]
struct Edge<'a> {
    lines: u32,
    length: u32,
    /// A pixel, by its line and its place in that.
    at: &'a dyn Fn(u32, u32) -> [u8; 3],
}

impl Edge<'_> {
    fn thickest(self) -> u32 {
        (THICKEST * self.lines as f32) as u32
    }

    /// The share of some places in a line that are unlike a level.
    fn unlike(self, line: u32, places: Range<u32>, level: u8) -> f32 {
        let count = places.len() as f32;
        places.filter(|&place| differs((self.at)(line, place), level, PLAIN_TOLERANCE)).count() as f32 / count
    }

    /// How many lines of frame lie along it, and their level.
    fn plain_band(self) -> Option<(u32, u8)> {
        let level = Some((self.at)(0, self.length / 2)[1]).filter(|&level| greyness(level) <= FRAME_LEVEL)?;
        // The middle half, for the ends may lie in the frame's other sides.
        let unlike = |line| self.unlike(line, self.length / 4..self.length - self.length / 4, level);
        let thickness = (0..self.thickest()).find(|&line| unlike(line) > STRAY_SHARE)?;
        (thickness > 0 && unlike(thickness + 1) >= EDGE_SHARE).then_some((thickness, level))
    }

    /// How many lines an info bar takes: a plain margin, text, and another margin. A white sky behind trees has no second margin.
    fn info_bar(self) -> Option<u32> {
        let mut levels: Vec<u8> = (0..self.length).map(|place| (self.at)(0, place)[1]).collect();
        let level = *levels.select_nth_unstable(self.length as usize / 2).1;
        let unlike = |line| self.unlike(line, 0..self.length, level);
        let is_margin = |line| 1.0 - unlike(line) >= BAR_MARGIN_SHARE;
        if greyness(level) > BAR_LEVEL || !is_margin(0) {
            return None;
        }
        let strokes = |line| {
            let is_ink = |place| differs((self.at)(line, place), level, INK_CONTRAST);
            (1..self.length).filter(|&place| is_ink(place) && !is_ink(place - 1)).count()
        };
        let is_picture = |line| unlike(line) >= EDGE_SHARE && unlike(line + 1) >= EDGE_SHARE;
        let end = (1..self.thickest()).find(|&line| is_picture(line))?;
        let margin = (end.saturating_sub(2)..end).rfind(|&line| is_margin(line))?;
        let has_text = |line| strokes(line) >= LEAST_STROKES.max(2 * strokes(margin));
        (0..margin).any(has_text).then_some(end)
    }
}

#[derive(Clone, Copy)]
struct Circle {
    centre: [f32; 2],
    radius: f32,
}

impl Circle {
    fn through([ax, ay]: [f32; 2], b: [f32; 2], c: [f32; 2]) -> Option<Self> {
        let [bx, by] = [b[0] - ax, b[1] - ay];
        let [cx, cy] = [c[0] - ax, c[1] - ay];
        let determinant = Some(2.0 * (bx * cy - by * cx)).filter(|&determinant| determinant != 0.0)?;
        let x = (cy * (bx * bx + by * by) - by * (cx * cx + cy * cy)) / determinant;
        let y = (bx * (cx * cx + cy * cy) - cx * (bx * bx + by * by)) / determinant;
        Some(Self { centre: [ax + x, ay + y], radius: x.hypot(y) })
    }

    /// How far outside it a point lies.
    fn distance(self, [x, y]: [f32; 2]) -> f32 {
        (x - self.centre[0]).hypot(y - self.centre[1]) - self.radius
    }
}

/// Whether each pixel lies outside a circle that holds all that is not black, if the picture has one.
fn outside_fisheye(pixels: &RgbImage) -> Option<Vec<bool>> {
    let (width, height) = pixels.dimensions();
    let corners = [(0, 0), (width - 1, 0), (0, height - 1), (width - 1, height - 1)];
    let level = corners.map(|corner| pixels[corner].0[1]).into_iter().max().filter(|&level| level <= SURROUND_LEVEL)?;
    let is_lit = |x, y| pixels[(x, y)].0.iter().any(|&channel| channel > level + PLAIN_TOLERANCE);

    // Down the left side, and up the right one.
    let left = (0..height).filter_map(|y| Some(((0..width).find(|&x| is_lit(x, y))?, y)));
    let right = (0..height).rev().filter_map(|y| Some(((0..width).rfind(|&x| is_lit(x, y))?, y)));
    let outline = left.chain(right).filter(|&(x, _)| 0 < x && x < width - 1);
    let outline: Vec<[f32; 2]> = outline.map(|(x, y)| [x as f32, y as f32]).collect();
    let third = outline.len() / 3;
    let circles =
        (0..third).filter_map(|at| Circle::through(outline[at], outline[at + third], outline[at + 2 * third]));
    let points_on =
        |circle: Circle| outline.iter().filter(|&&point| circle.distance(point).abs() <= ON_CIRCLE_DISTANCE).count();
    let (points, circle) = circles.map(|circle| (points_on(circle), circle)).max_by_key(|&(points, _)| points)?;

    let distance = |x: u32, y: u32| circle.distance([x as f32, y as f32]);
    // The rim's pixels are half black.
    let outside: Vec<bool> = pixels.enumerate_pixels().map(|(x, y, _)| distance(x, y) > -1.0).collect();
    let corner_area = outside.iter().filter(|&&is_outside| is_outside).count() as f32;
    let is_stray = |x, y| distance(x, y) > 2.0 * ON_CIRCLE_DISTANCE && is_lit(x, y);
    let strays = pixels.enumerate_pixels().filter(|&(x, y, _)| is_stray(x, y)).count() as f32;
    let is_fisheye = points as f32 >= ON_CIRCLE_SHARE * outline.len() as f32
        && circle.radius >= LEAST_RADIUS * width.min(height) as f32
        && corners.iter().all(|&(x, y)| distance(x, y) > 0.0)
        && corner_area >= LEAST_CORNER_SHARE * outside.len() as f32
        && strays <= STRAY_SHARE * corner_area;
    is_fisheye.then_some(outside)
}
