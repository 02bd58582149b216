//! Kinds of texture, from the gradients of brightness inside a region.

use image::RgbImage;

use super::texture_names::Kind;
use super::{Feature, Value};
use crate::segment::Partition;

/// A region whose mean gradient, in 8-bit steps across two pixels, is below this is homogeneous.
const HOMOGENEOUS_LIMIT: f32 = 5.0;
/// A texture is speckled when its second differences reach this share of its gradients: it changes at every pixel.
/// Otherwise it has several areas, with edges between them.
const SPECKLED_LIMIT: f32 = 1.15;
/// Lines count as running one way from this coherence on.
const DIRECTED_LIMIT: f32 = 0.3;

/// Sums over the pixels of a region. Directions are weighted by the gradient's length.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gradients {
    pixels: f32,
    length: f32,
    curvature: f32,
    /// The cosine and sine of twice the angle, so that opposite gradients agree.
    cos2: f32,
    sin2: f32,
    /// The cosine of four times the angle: 1 for horizontal and vertical edges.
    cos4: f32,
}

impl Gradients {
    /// The mean gradient.
    pub fn contrast(&self) -> f32 {
        self.length / self.pixels.max(1.0)
    }

    /// The texture, contrast, grain and edges.
    pub(super) fn values(&self) -> [Value; 4] {
        let share = |sum: f32| sum / self.length.max(1e-3);
        let (level, slant) = (-share(self.cos2), share(self.sin2));
        let directed = level.hypot(slant) >= DIRECTED_LIMIT;
        let horizontal = level > slant.abs();
        let kind = match (share(self.curvature) >= SPECKLED_LIMIT, directed) {
            _ if self.contrast() < HOMOGENEOUS_LIMIT => Kind::Homogeneous,
            (_, true) if horizontal => Kind::RippledMultiarea,
            (true, true) => Kind::HatchedSpeckled,
            (true, false) => Kind::Speckled,
            (false, true) => Kind::HatchedMultiarea,
            (false, false) => Kind::Multiarea,
        };
        [
            Feature::Texture.value(kind as usize),
            Feature::Contrast.grade(self.contrast(), &[1.6, 3.0, 5.0, 8.0, 13.0, 20.0, 32.0]),
            Feature::Grain.grade(level, &[-0.25, -0.05, 0.15, 0.35, 0.6]),
            Feature::Edges.grade(share(self.cos4), &[-0.04, 0.1, 0.25, 0.5]),
        ]
    }
}

/// Measures each region's gradients. Pixels at its border are left out, for that edge is not its texture.
pub fn gradients(pixels: &RgbImage, map: &Partition) -> Vec<Gradients> {
    let luma =
        |&[red, green, blue]: &[u8; 3]| 0.299 * f32::from(red) + 0.587 * f32::from(green) + 0.114 * f32::from(blue);
    let brightness: Vec<f32> = pixels.as_chunks().0.iter().map(luma).collect();
    let width = map.width();
    let mut sums = vec![Gradients::default(); map.count()];
    let mut row = Row::new(width);
    for run in map.runs().filter(|run| run.y > 0 && run.y + 1 < map.height()) {
        if run.columns.start == 0 {
            let rows = (run.y - 1) * width..(run.y + 2) * width;
            row.measure(&brightness[rows.clone()], &map.ids()[rows]);
        }
        let mut sum = sums[run.region];
        for x in run.columns.start + 1..run.columns.end - 1 {
            let is_inside = row.is_inside[x];
            sum.pixels += is_inside;
            sum.length += is_inside * row.length[x];
            sum.curvature += is_inside * row.curvature[x];
            sum.cos2 += is_inside * row.cos2[x];
            sum.sin2 += is_inside * row.sin2[x];
            sum.cos4 += is_inside * row.cos4[x];
        }
        sums[run.region] = sum;
    }
    sums
}

/// The terms of [`Gradients`] for each pixel of a row. Kept apart, they are computed for several pixels at once.
struct Row {
    /// 1 where the pixels above and below are of the same region, and 0 elsewhere.
    is_inside: Vec<f32>,
    length: Vec<f32>,
    curvature: Vec<f32>,
    cos2: Vec<f32>,
    sin2: Vec<f32>,
    cos4: Vec<f32>,
}

impl Row {
    fn new(width: usize) -> Self {
        let [is_inside, length, curvature, cos2, sin2, cos4] = std::array::from_fn(|_| vec![0.0; width]);
        Self { is_inside, length, curvature, cos2, sin2, cos4 }
    }

    /// Measures the middle one of three rows.
    fn measure(&mut self, brightness: &[f32], ids: &[u16]) {
        let width = self.length.len();
        let [ids_above, ids, ids_below] = [0, 1, 2].map(|row| &ids[row * width..][..width]);
        let [above, middle, below] = [0, 1, 2].map(|row| &brightness[row * width..][..width]);
        let Self { is_inside, length, curvature, cos2, sin2, cos4 } = self;
        let [is_inside, length, curvature, cos2, sin2, cos4] =
            [is_inside, length, curvature, cos2, sin2, cos4].map(|terms| &mut terms[..width]);
        for x in 1..width.saturating_sub(1) {
            let dx = middle[x + 1] - middle[x - 1];
            let dy = below[x] - above[x];
            let twice = 2.0 * middle[x];
            let norm = (dx * dx + dy * dy + 1e-6).sqrt();
            let cosine = (dx * dx - dy * dy) / norm;
            let sine = 2.0 * dx * dy / norm;
            is_inside[x] = f32::from((ids_above[x] == ids[x]) & (ids_below[x] == ids[x]));
            length[x] = norm;
            curvature[x] = (middle[x - 1] + middle[x + 1] - twice).abs() + (above[x] + below[x] - twice).abs();
            cos2[x] = cosine;
            sin2[x] = sine;
            cos4[x] = (cosine * cosine - sine * sine) / norm;
        }
    }
}
