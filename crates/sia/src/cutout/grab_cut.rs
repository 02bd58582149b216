//! GrabCut (Rother, Kolmogorov and Blake, 2004), coarse to fine.
//!
//! Colour models and cuts alternate on a small copy. Each larger copy then cuts only a band along the outline.
//! The background is learned from a strip around the rectangle, and the first guess is that of Lempitsky, Kohli,
//! Rother and Sharp (2009): of the rectangle, the third least like the strip is subject, and the third most like it is not.

use std::f32::consts::FRAC_1_SQRT_2;

use image::{GrayImage, Luma, RgbImage};

use super::flow::{DIRECTIONS, Grid};
use super::mixture::{Color, Mixture};
use super::scaling::{crop, resize_mask};
use crate::{Roi, photo};

/// The paper's weight of smoothness against colour.
const GAMMA: f32 = 50.0;
/// The side of a rectangle that it suits. An outline grows with the side and an area with its square, so it is scaled.
const GAMMA_SIDE: f32 = 350.0;
/// The side of a square as large as the rectangle's small copy.
const COARSE_SIDE: f32 = 110.0;
/// The width of the strip, as a share of the side.
const STRIP: f32 = 0.03;
/// The most rounds on the small copy.
const ROUNDS: usize = 10;
/// How far a larger copy may move the outline, in pixels.
const BAND: u32 = 5;
/// The cost from which a colour is simply unlike the strip. In the first guess, lying at the centre counts as much:
/// by colour alone, a dark dog before a dark strip would swap places with its background.
const UNLIKE: f32 = 20.0;
/// The most colours that a model is fitted to.
const SAMPLES: usize = 6000;
/// A cut that leaves less than this share of the rectangle has found nothing.
const LEAST_SUBJECT: f32 = 0.02;
/// Costs are whole numbers, in units of this part of a nat.
const UNIT: f32 = 64.0;

/// The steps to a pixel's neighbours, numbered as the grid's directions.
const STEPS: [(i32, i32); DIRECTIONS] = [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

/// The subject's mask, the size of the rectangle. `None` if there is no background to learn from, or no subject.
pub fn grab_cut(image: &RgbImage, roi: Roi) -> Option<GrayImage> {
    let side = (roi.area() as f32).sqrt();
    let window = roi.within(image.dimensions(), (side * STRIP).ceil() as u32 + 1);
    let image = crop(image, window);
    let roi = Roi { x: roi.x - window.x, y: roi.y - window.y, ..roi };

    let mut scale = (COARSE_SIDE / side).min(1.0);
    let mut level = Level::new(&image, roi, scale);
    let mut models = level.first_models()?;
    let mut mask = GrayImage::new(level.width(), level.height());
    let everywhere = level.pixels_where(|_| true);
    for _ in 0..ROUNDS {
        let mut next = mask.clone();
        level.cut(&mut next, &everywhere, &models, GAMMA * side * scale / GAMMA_SIDE);
        let changed = mask.iter().zip(next.iter()).filter(|(before, after)| before != after).count();
        let subject = next.iter().filter(|&&value| value > 0).count();
        if (subject as f32) < LEAST_SUBJECT * everywhere.len() as f32 {
            break;
        }
        mask = next;
        models = level.refit(&models, &mask);
        if changed * 1000 < subject {
            break;
        }
    }

    while scale < 1.0 && mask.contains(&255) {
        scale = if scale > 0.4 { 1.0 } else { scale * 2.0 };
        level = Level::new(&image, roi, scale);
        mask = resize_mask(&mask, level.width(), level.height());
        for (_, _, pixel) in mask.enumerate_pixels_mut().filter(|(x, y, _)| !level.roi.contains(*x, *y)) {
            pixel.0 = [0];
        }
        models = level.refit(&level.refit(&models, &mask), &mask);
        let band = level.band(&mask, BAND);
        level.cut(&mut mask, &band, &models, GAMMA);
    }
    mask.contains(&255).then(|| GrayImage::from_fn(roi.width, roi.height, |x, y| mask[(roi.x + x, roi.y + y)]))
}

struct Models {
    subject: Mixture,
    background: Mixture,
}

/// The rectangle and its strip at one scale.
struct Level {
    image: RgbImage,
    roi: Roi,
    /// The paper's β: one over twice the mean squared difference of neighbours.
    beta: f32,
}

impl Level {
    fn new(full: &RgbImage, roi: Roi, scale: f32) -> Self {
        let [width, height] = [full.width(), full.height()].map(|length| (length as f32 * scale).ceil() as u32);
        let image = if scale < 1.0 { photo::resize(full, width, height) } else { full.clone() };
        let squares = |offset: usize| {
            image.iter().zip(image.iter().skip(offset)).map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum::<u64>()
        };
        let row = 3 * width as usize;
        let mean = [3, row - 3, row, row + 3].map(squares).iter().sum::<u64>() as f32 / (4 * width * height) as f32;
        Self { roi: roi.scaled(full.dimensions(), (width, height)), beta: 0.5 / mean.max(1.0), image }
    }

    fn width(&self) -> u32 {
        self.image.width()
    }

    fn height(&self) -> u32 {
        self.image.height()
    }

    fn color(&self, pixel: (u32, u32)) -> Color {
        self.image[pixel].0.map(f32::from)
    }

    /// Those of the rectangle's pixels that pass a test, in reading order.
    fn pixels_where(&self, test: impl Fn((u32, u32)) -> bool) -> Vec<(u32, u32)> {
        let [right, bottom] = self.roi.end();
        (self.roi.y..bottom)
            .flat_map(|y| (self.roi.x..right).map(move |x| (x, y)))
            .filter(|&pixel| test(pixel))
            .collect()
    }

    /// An even sample of the colours, parted into those that pass a test and the others.
    fn sample(&self, test: impl Fn(u32, u32) -> bool) -> [Vec<Color>; 2] {
        let stride = (self.image.len() / 3 / SAMPLES).isqrt().max(1);
        let mut parts = [Vec::new(), Vec::new()];
        for y in (0..self.height()).step_by(stride) {
            for x in (0..self.width()).step_by(stride) {
                parts[usize::from(!test(x, y))].push(self.color((x, y)));
            }
        }
        parts
    }

    /// 1 at the rectangle's centre, 0 at the middle of its sides, and less in its corners.
    fn centrality(&self, (x, y): (u32, u32)) -> f32 {
        let offset = |at: u32, start: u32, length: u32| (2 * (at - start) + 1) as f32 / length as f32 - 1.0;
        1.0 - (offset(x, self.roi.x, self.roi.width).powi(2) + offset(y, self.roi.y, self.roi.height).powi(2)).sqrt()
    }

    fn first_models(&self) -> Option<Models> {
        let [_, mut strip] = self.sample(|x, y| self.roi.contains(x, y));
        let mut inside = self.pixels_where(|(x, y)| (x + y) % 2 == 0);
        if strip.is_empty() || inside.len() < 3 {
            return None;
        }
        let background = Mixture::new(&strip);
        let unlikeness = |pixel| background.cost(self.color(pixel)).min(UNLIKE) + UNLIKE * self.centrality(pixel);
        inside.sort_by_cached_key(|&pixel| (unlikeness(pixel) * UNIT) as i32);
        let inside: Vec<_> = inside.into_iter().map(|pixel| self.color(pixel)).collect();
        let third = inside.len() / 3;
        strip.extend(&inside[..third]);
        Some(Models { subject: Mixture::new(&inside[inside.len() - third..]), background: Mixture::new(&strip) })
    }

    fn refit(&self, models: &Models, mask: &GrayImage) -> Models {
        let [subject, background] = self.sample(|x, y| mask[(x, y)] != Luma([0]));
        Models { subject: models.subject.refit(&subject), background: models.background.refit(&background) }
    }

    /// The pixels within `reach` of the mask's outline.
    fn band(&self, mask: &GrayImage, reach: u32) -> Vec<(u32, u32)> {
        let mut near = GrayImage::new(self.width(), self.height());
        for (x, y, value) in mask.enumerate_pixels() {
            if [(x + 1, y), (x, y + 1)]
                .iter()
                .any(|&(x, y)| mask.get_pixel_checked(x, y).is_some_and(|next| next != value))
            {
                let around = Roi { x, y, width: 1, height: 1 }.within(mask.dimensions(), reach);
                for y in around.y..around.end()[1] {
                    for x in around.x..around.end()[0] {
                        near[(x, y)] = Luma([1]);
                    }
                }
            }
        }
        self.pixels_where(|pixel| near[pixel] == Luma([1]))
    }

    /// Gives the `free` pixels the labels of least energy. The others keep theirs.
    fn cut(&self, mask: &mut GrayImage, free: &[(u32, u32)], models: &Models, gamma: f32) {
        let index = |(x, y): (u32, u32)| (y * self.width() + x) as usize;
        let mut nodes = vec![None; mask.len()];
        for (&pixel, node) in free.iter().zip(0..) {
            nodes[index(pixel)] = Some(node);
        }

        // No outline costs more than this around one pixel, so a stronger preference changes nothing.
        let decisive = gamma * DIRECTIONS as f32;
        let preference = |pixel| {
            let by_color = models.background.cost(self.color(pixel)) - models.subject.cost(self.color(pixel));
            (by_color.clamp(-decisive, decisive) * UNIT) as i32
        };
        let mut grid = Grid::new(free.iter().copied().map(preference));
        for (&(x, y), node) in free.iter().zip(0..) {
            let color = self.color((x, y));
            for (direction, (right, down)) in STEPS.into_iter().enumerate() {
                let next = (x.wrapping_add_signed(right), y.wrapping_add_signed(down));
                if next.0 >= self.width()
                    || next.1 >= self.height()
                    || nodes[index(next)].is_some_and(|other| other < node)
                {
                    continue;
                }
                let difference: f32 = color.iter().zip(self.color(next)).map(|(a, b)| (a - b) * (a - b)).sum();
                let nearness = if right != 0 && down != 0 { FRAC_1_SQRT_2 } else { 1.0 };
                let weight = (UNIT * gamma * nearness * (-self.beta * difference).exp()) as i32;
                match nodes[index(next)] {
                    Some(other) => grid.link(node, direction, other, weight),
                    None => grid.prefer(node, if mask[next] == Luma([0]) { -weight } else { weight }),
                }
            }
        }
        for (&pixel, is_subject) in free.iter().zip(grid.cut()) {
            mask[pixel] = Luma([255 * u8::from(is_subject)]);
        }
    }
}
