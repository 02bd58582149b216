//! The pixels inside an outline, by the rule of the tool that it was drawn in.
//!
//! The rules differ by half a pixel along the edge, which is a twentieth of a shape of a thousand pixels.

use std::f64::consts::TAU;
use std::ops::Range;

use super::Fault;
use crate::limits::{MAX_COORDINATE, MAX_POINTS};

/// `[x, y]`, in pixels from the top left corner of the photo.
pub type Point = [f64; 2];

/// Which pixels along an edge belong to a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// Those whose centre is inside, as in CVAT and Label Studio.
    Centre,
    /// The same on COCO's grid of fifths of a pixel, whose rounding lifts a slanted edge by up to a tenth.
    Coco,
    /// A point names the pixel that it lies in, and the outline through those pixels is included, as in labelme.
    Inclusive,
}

/// Refuses an outline that is past the limits.
pub fn check(points: &[Point]) -> Result<(), Fault> {
    if points.len() > MAX_POINTS {
        return Err(Fault::TooManyPoints(points.len()));
    }
    points.as_flattened().iter().all(|value| value.abs() <= MAX_COORDINATE).then_some(()).ok_or(Fault::Coordinate)
}

/// The corners of the upright rectangle between two opposite ones.
pub fn rectangle([x0, y0]: Point, [x1, y1]: Point) -> Vec<Point> {
    vec![[x0, y0], [x1, y0], [x1, y1], [x0, y1]]
}

/// An upright ellipse, to within a tenth of a pixel at any size that fits a photo.
pub fn ellipse([x, y]: Point, [across, down]: [f64; 2]) -> Vec<Point> {
    const POINTS: u32 = 720;
    let on_circle = (0..POINTS).map(|step| (TAU * f64::from(step) / f64::from(POINTS)).sin_cos());
    on_circle.map(|(sin, cos)| [x + across * cos, y + down * sin]).collect()
}

/// Turns points clockwise, as seen on the screen, about `pivot`.
pub fn rotated(points: impl IntoIterator<Item = Point>, pivot: Point, degrees: f64) -> Vec<Point> {
    let (sin, cos) = degrees.to_radians().sin_cos();
    let from_pivot = points.into_iter().map(|[x, y]| [x - pivot[0], y - pivot[1]]);
    from_pivot.map(|[x, y]| [pivot[0] + x * cos - y * sin, pivot[1] + x * sin + y * cos]).collect()
}

fn edges(points: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    points.iter().copied().zip(points.iter().copied().cycle().skip(1))
}

/// The area that a simple polygon encloses.
pub fn area(points: &[Point]) -> f64 {
    edges(points).map(|([x0, y0], [x1, y1])| x0 * y1 - x1 * y0).sum::<f64>().abs() / 2.0
}

/// Calls `paint(y, columns)` for the pixels inside, by the even-odd rule, in the first `height` rows.
/// The columns are not clipped, and may repeat.
pub fn fill(points: &[Point], rule: Rule, height: u32, mut paint: impl FnMut(i64, Range<i64>)) {
    // Points on one line enclose nothing, although an inclusive outline would cover pixels.
    let Some(([x0, y0], [x1, y1])) = edges(points).find(|(from, to)| from != to) else { return };
    if points.iter().all(|[x, y]| (x - x0) * (y1 - y0) == (y - y0) * (x1 - x0)) {
        return;
    }
    let column = |x: f64| (x - 0.5).ceil() as i64;
    match rule {
        Rule::Centre => scan(points, 0.5, 0.0, height, |y, from, to| paint(y, column(from)..column(to))),
        Rule::Coco => {
            let fifths: Vec<Point> =
                points.iter().map(|point| point.map(|at| (at * 5.0 + 0.5).trunc() / 5.0)).collect();
            scan(&fifths, 0.5, 0.1 - 1e-7, height, |y, from, to| paint(y, column(from)..column(to)));
        }
        Rule::Inclusive => {
            let pixels: Vec<Point> = points.iter().map(|point| point.map(f64::trunc)).collect();
            // Just above and just below each row, to catch both the tops and the bottoms of the outline.
            for offset in [-1e-7, 1e-7] {
                scan(&pixels, offset, 0.0, height, |y, from, to| {
                    paint(y, (from + 0.501).floor() as i64..(to - 0.501).ceil() as i64 + 1);
                });
            }
        }
    }
}

/// Calls `span(y, from, to)` for each stretch inside the polygon of the line at `y + offset`.
/// Edges are raised by `lift` times their steepness, up to `lift`.
fn scan(points: &[Point], offset: f64, lift: f64, height: u32, mut span: impl FnMut(i64, f64, f64)) {
    let row = |y: f64| ((y - offset).ceil() as i64).clamp(0, height.into());
    let downward = edges(points).map(|(a, b)| if a[1] < b[1] { (a, b) } else { (b, a) });
    let mut waiting: Vec<_> = downward
        .map(|([x0, y0], [x1, y1])| (row(y0)..row(y1), [x0, y0], (x1 - x0) / (y1 - y0)))
        .filter(|(rows, ..)| !rows.is_empty())
        .collect();
    waiting.sort_by_key(|(rows, ..)| -rows.start);

    let mut active = Vec::new();
    let mut crossings = Vec::new();
    let mut y = waiting.last().map_or(0, |(rows, ..)| rows.start);
    while !(waiting.is_empty() && active.is_empty()) {
        active.extend(std::iter::from_fn(|| waiting.pop_if(|(rows, ..)| rows.start == y)));
        crossings.clear();
        let crossing =
            |[x0, y0]: Point, slope: f64| x0 + (y as f64 + offset - y0) * slope + lift * slope.clamp(-1.0, 1.0);
        crossings.extend(active.iter().map(|&(_, top, slope)| crossing(top, slope)));
        crossings.sort_unstable_by(f64::total_cmp);
        for &[from, to] in crossings.as_chunks().0 {
            span(y, from, to);
        }
        y += 1;
        active.retain(|(rows, ..)| rows.end > y);
    }
}
