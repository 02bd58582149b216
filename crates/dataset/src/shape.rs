//! The shapes that annotation tools draw, and how each is painted onto a mask.

use std::ops::Range;

use super::polygon::{self, Point, Rule};
use super::{Fault, LabelMask, mask_file, rle};

/// A region of a photo.
#[derive(Debug)]
pub(super) enum Shape {
    /// A point, a line or a skeleton.
    NoArea,
    /// The union of polygons.
    Polygons(Vec<Vec<Point>>, Rule),
    /// A polygon in percent of the photo's sides, turned about `pivot` once it is in pixels.
    Percent { points: Vec<Point>, pivot: Point, degrees: f64 },
    /// Runs along the rows of a box.
    Rows { corner: [i64; 2], size: (u32, u32), runs: Vec<u32> },
    /// Runs down the columns of the whole photo.
    Columns { size: (u32, u32), runs: Vec<u32> },
    /// A Label Studio brush, still packed, since only the photo tells its size.
    Brush(Vec<u8>),
    /// A PNG whose pixels other than zero are inside.
    Png { corner: [i64; 2], file: Vec<u8> },
}

impl Shape {
    pub fn polygon(points: Vec<Point>, rule: Rule) -> Self {
        Self::Polygons(vec![points], rule)
    }

    /// Finds the faults that need no photo, so that they show before any is decoded.
    pub fn check(&self) -> Result<(), Fault> {
        match self {
            Self::Polygons(polygons, _) => polygons.iter().try_for_each(|points| polygon::check(points)),
            Self::Percent { points, .. } => polygon::check(points),
            Self::Rows { size, runs, .. } | Self::Columns { size, runs } => {
                Ok(rle::stretches(runs, pixels(*size)).map(drop)?)
            }
            Self::NoArea | Self::Brush(_) | Self::Png { .. } => Ok(()),
        }
    }

    /// Sets the shape's pixels to `value`, and tells whether there were any.
    pub fn paint(&self, mask: &mut LabelMask, value: u16) -> Result<bool, Fault> {
        let size = (mask.width, mask.height);
        let mut brush = Brush { mask, value, painted: false };
        match self {
            Self::NoArea => {}
            Self::Polygons(polygons, rule) => {
                for points in polygons {
                    brush.polygon(points, *rule);
                }
            }
            Self::Percent { points, pivot, degrees } => {
                let in_pixels = |&[x, y]: &Point| [x * f64::from(size.0) / 100.0, y * f64::from(size.1) / 100.0];
                brush
                    .polygon(&polygon::rotated(points.iter().map(in_pixels), in_pixels(pivot), *degrees), Rule::Centre);
            }
            Self::Rows { corner, size, runs } => brush.rows(*corner, *size, runs)?,
            Self::Columns { size: drawn, .. } if *drawn != size => {
                return Err(Fault::WrongSize { drawn: *drawn, photo: size });
            }
            Self::Columns { runs, .. } => brush.columns(runs)?,
            Self::Brush(packed) => brush.rows([0, 0], size, &rle::decode_brush(packed, pixels(size))?)?,
            Self::Png { corner, file } => {
                let (size, runs) = mask_file::nonzero_runs(file)?;
                brush.rows(*corner, size, &runs)?;
            }
        }
        Ok(brush.painted)
    }
}

fn pixels((width, height): (u32, u32)) -> u64 {
    u64::from(width) * u64::from(height)
}

struct Brush<'a> {
    mask: &'a mut LabelMask,
    value: u16,
    painted: bool,
}

impl Brush<'_> {
    /// Paints the part of a row that lies on the mask.
    fn span(&mut self, y: i64, columns: Range<i64>) {
        let width = i64::from(self.mask.width);
        let (start, end) = (columns.start.max(0), columns.end.min(width));
        if start < end && (0..self.mask.height.into()).contains(&y) {
            self.mask.values[(y * width + start) as usize..(y * width + end) as usize].fill(self.value);
            self.painted = true;
        }
    }

    fn polygon(&mut self, points: &[Point], rule: Rule) {
        polygon::fill(points, rule, self.mask.height, |y, columns| self.span(y, columns));
    }

    fn rows(&mut self, [left, top]: [i64; 2], size: (u32, u32), runs: &[u32]) -> Result<(), Fault> {
        let width = i64::from(size.0);
        for stretch in rle::stretches(runs, pixels(size))?.filter(|stretch| !stretch.is_empty()) {
            let (start, end) = (stretch.start as i64, stretch.end as i64);
            for y in (start / width).max(-top)..=((end - 1) / width).min(i64::from(self.mask.height) - top) {
                self.span(top + y, left + (start - y * width).max(0)..left + (end - y * width).min(width));
            }
        }
        Ok(())
    }

    fn columns(&mut self, runs: &[u32]) -> Result<(), Fault> {
        let LabelMask { width, height, values } = self.mask;
        for at in rle::stretches(runs, pixels((*width, *height)))?.flatten().map(|at| at as u32) {
            values[(at % *height * *width + at / *height) as usize] = self.value;
            self.painted = true;
        }
        Ok(())
    }
}
