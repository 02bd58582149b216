//! The six texture features of Tamura, Mori and Yamawaki (1978): coarseness, contrast, directionality,
//! line-likeness, regularity and roughness. Each is scaled to about 0 to 1, so that none rules the L1 distance.

use std::array::from_fn;
use std::f32::consts::PI;

use super::color::luma;
use crate::Subject;
use crate::spread::Spread;

const DIRECTIONS: usize = 16;
const LEAST_GRADIENT: f32 = 12.0;
/// How far along an edge line-likeness looks, in pixels.
const REACH: f32 = 4.0;
/// The sides of the windows that coarseness compares.
const SIDES: [usize; 6] = [1, 2, 4, 8, 16, 32];
/// Regularity compares this many tiles along each side.
const TILES: usize = 3;

pub fn describe(subject: &Subject) -> Vec<f32> {
    let texture = Texture::new(subject);
    let [width, height] = subject.size();
    let mut tiles: [Tally; TILES * TILES] = Default::default();
    let mut whole = Tally::default();
    // Every fifth pixel: the features are means, and an odd stride does not lock on to a window's side.
    for y in 0..height {
        for x in (2 * y % 5..width).step_by(5) {
            if let Some(sample) = texture.sample(x, y) {
                whole.add(&sample);
                tiles[y * TILES / height * TILES + x * TILES / width].add(&sample);
            }
        }
    }

    let fair_share = whole.pixels / tiles.len() as f64 / 4.0;
    let tiles: Vec<_> = tiles.iter().filter(|tile| tile.pixels > fair_share).map(Tally::features).collect();
    let deviation = |feature: usize| Spread::of(tiles.iter().map(|tile| tile[feature])).deviation;
    let regularity = (1.0 - (0..4).map(deviation).sum::<f32>()).max(0.0);
    let [coarseness, contrast, directionality, line_likeness] = whole.features();
    vec![coarseness, contrast, directionality, line_likeness, regularity, coarseness.midpoint(contrast)]
}

/// What one pixel shows.
struct Sample {
    grey: f64,
    /// The side of the window that differs most from its neighbour, unless none does.
    side: Option<usize>,
    direction: Option<u8>,
    /// The direction a little further along the edge.
    further: Option<u8>,
}

struct Texture {
    width: usize,
    height: usize,
    greys: Vec<Option<u8>>,
    /// Summed-area table of grey and of the number of subject pixels, with a row and column of zeros in front.
    sums: Vec<[u32; 2]>,
    /// The slopes at which the gradient passes from one direction to the next, from 0° to 90°.
    slopes: [f32; DIRECTIONS / 2],
    /// For each direction of the gradient, the step along the edge.
    steps: [[isize; 2]; DIRECTIONS],
}

impl Texture {
    fn new(subject: &Subject) -> Self {
        let [width, height] = subject.size();
        let greys: Vec<_> = subject.colors().map(|color| Some((luma(color?.map(f32::from)) + 0.5) as u8)).collect();
        let mut sums = vec![[0; 2]; (width + 1) * (height + 1)];
        for (y, row) in greys.chunks(width).enumerate() {
            let mut run = [0; 2];
            for (x, grey) in row.iter().enumerate() {
                run = grey.map_or(run, |grey| [run[0] + u32::from(grey), run[1] + 1]);
                let above = sums[y * (width + 1) + x + 1];
                sums[(y + 1) * (width + 1) + x + 1] = [above[0] + run[0], above[1] + run[1]];
            }
        }
        let angle = |direction: f32| direction * PI / DIRECTIONS as f32;
        let slopes = from_fn(|direction| angle(direction as f32 + 0.5).tan());
        let steps = from_fn(|direction| {
            let (sine, cosine) = angle(direction as f32).sin_cos();
            [-sine, cosine].map(|part| (part * REACH).round() as isize)
        });
        Self { width, height, greys, sums, slopes, steps }
    }

    fn sample(&self, x: usize, y: usize) -> Option<Sample> {
        let grey = f64::from(self.greys[y * self.width + x]?);
        let direction = self.direction(x, y);
        let further = direction.and_then(|direction| {
            let [right, down] = self.steps[usize::from(direction)];
            self.direction(x.checked_add_signed(right)?, y.checked_add_signed(down)?)
        });
        Some(Sample { grey, side: self.best_side(x, y), direction, further })
    }

    /// The mean grey of the subject's pixels from one corner up to another.
    fn mean(&self, [left, top]: [usize; 2], [right, bottom]: [usize; 2]) -> Option<f32> {
        let at = |x: usize, y: usize| self.sums[y.min(self.height) * (self.width + 1) + x.min(self.width)];
        let corners = [at(right, bottom), at(left, top), at(left, bottom), at(right, top)];
        let [sum, count] = from_fn(|part| corners[0][part] + corners[1][part] - corners[2][part] - corners[3][part]);
        (count > 0).then(|| sum as f32 / count as f32)
    }

    fn best_side(&self, x: usize, y: usize) -> Option<usize> {
        let differences = SIDES.map(|side| {
            let [(left, right), (top, bottom)] = [x, y].map(|at| (at.saturating_sub(side / 2), at + side.div_ceil(2)));
            let across =
                self.mean([x.saturating_sub(side), top], [x, bottom]).zip(self.mean([x, top], [x + side, bottom]));
            let down =
                self.mean([left, y.saturating_sub(side)], [right, y]).zip(self.mean([left, y], [right, y + side]));
            [across, down].into_iter().flatten().map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
        });
        // The paper's refinement: a larger window wins if it comes close.
        let close = 0.9 * differences.into_iter().fold(0.0, f32::max);
        differences.iter().rposition(|&difference| difference >= close.max(1.0)).map(|best| SIDES[best])
    }

    /// The direction of the Prewitt gradient, if that is strong enough and lies wholly on the subject.
    fn direction(&self, x: usize, y: usize) -> Option<u8> {
        if x == 0 || y == 0 || x + 1 >= self.width || y + 1 >= self.height {
            return None;
        }
        let (mut across, mut down) = (0.0, 0.0);
        for at in 0..9 {
            let grey = f32::from(self.greys[(y + at / 3 - 1) * self.width + x + at % 3 - 1]?);
            across += grey * ((at % 3) as f32 - 1.0);
            down += grey * ((at / 3) as f32 - 1.0);
        }
        let turn = self.slopes.iter().filter(|&slope| down.abs() > slope * across.abs()).count();
        let direction = if across * down < 0.0 { (DIRECTIONS - turn) % DIRECTIONS } else { turn };
        (across.abs().midpoint(down.abs()) >= LEAST_GRADIENT).then_some(direction as u8)
    }
}

/// Sums over an area's samples.
#[derive(Default)]
struct Tally {
    pixels: f64,
    /// Of grey, its square, cube and fourth power.
    powers: [f64; 4],
    /// The sum of the best sides, and their number.
    sides: (usize, usize),
    directions: [f32; DIRECTIONS],
    /// How often the direction turns by so much along an edge.
    turns: [f32; DIRECTIONS],
}

impl Tally {
    fn add(&mut self, &Sample { grey, side, direction, further }: &Sample) {
        self.pixels += 1.0;
        self.sides = side.map_or(self.sides, |side| (self.sides.0 + side, self.sides.1 + 1));
        let powers = [grey, grey * grey, grey * grey * grey, grey * grey * grey * grey];
        self.powers = from_fn(|power| self.powers[power] + powers[power]);
        if let Some(direction) = direction {
            self.directions[usize::from(direction)] += 1.0;
            if let Some(further) = further {
                self.turns[usize::from(direction.abs_diff(further))] += 1.0;
            }
        }
    }

    fn features(&self) -> [f32; 4] {
        let coarseness = self.sides.0 as f32 / (self.sides.1.max(1) * SIDES[SIDES.len() - 1]) as f32;
        let agreement = |(turn, count): (usize, &f32)| count * (turn as f32 * 2.0 * PI / DIRECTIONS as f32).cos();
        let line_likeness =
            self.turns.iter().enumerate().map(agreement).sum::<f32>() / self.turns.iter().sum::<f32>().max(1.0);
        [coarseness, self.contrast(), self.directionality(), line_likeness]
    }

    /// The deviation over the fourth root of the kurtosis.
    fn contrast(&self) -> f32 {
        let [mean, square, cube, fourth] = self.powers.map(|sum| sum / self.pixels.max(1.0));
        let variance = square - mean * mean;
        let moment = fourth - 4.0 * mean * cube + 6.0 * mean * mean * square - 3.0 * mean.powi(4);
        if variance > 0.01 && moment > 0.0 { (variance / moment.powf(0.25) / 127.5) as f32 } else { 0.0 }
    }

    /// One minus the spread of the directions around their one or two peaks, relative to that of an even histogram.
    fn directionality(&self) -> f32 {
        let counts = &self.directions;
        let apart = |a: usize, b: usize| a.abs_diff(b).min(DIRECTIONS - a.abs_diff(b));
        let by_count = |a: &usize, b: &usize| counts[*a].total_cmp(&counts[*b]);
        let Some(first) = (0..DIRECTIONS).max_by(by_count).filter(|&peak| counts[peak] > 0.0) else { return 0.0 };
        // A second peak has a fifth of the first's height, and on both sides a valley of under half its own.
        let stands_out = |&peak: &usize| {
            let (low, high) = (peak.min(first), peak.max(first));
            let has_valley = |from: usize, to: usize| (from..to).any(|at| counts[at % DIRECTIONS] < counts[peak] / 2.0);
            counts[peak] > counts[first] / 5.0 && has_valley(low, high) && has_valley(high, low + DIRECTIONS)
        };
        let second = (0..DIRECTIONS).filter(stands_out).max_by(by_count).unwrap_or(first);
        let moments: [f32; DIRECTIONS] = from_fn(|at| apart(at, first).min(apart(at, second)).pow(2) as f32);
        let spread =
            moments.iter().zip(counts).map(|(moment, count)| moment * count).sum::<f32>() / counts.iter().sum::<f32>();
        (1.0 - spread * DIRECTIONS as f32 / moments.iter().sum::<f32>()).max(0.0)
    }
}
