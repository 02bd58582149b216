//! One enlargement: blocks within a region are filled, and each pixel of the others gets its likeliest side.

use image::RgbImage;

use super::plane::{BAND, BLOCK, Plane};
use super::sides::{Colours, FRAMED, Sides, linear};
use crate::vector;

/// So many pixels of a row are decided at once, which the compiler does with vector instructions.
const LANES: usize = 12;

/// Where the fine pixels of one block lie along an axis.
#[derive(Clone, Default)]
struct Span {
    /// The first of them.
    start: usize,
    /// For each, the place before it in the framed block, and how far it lies towards the next.
    places: Vec<(usize, f32)>,
}

fn spans(fine: usize, coarse: usize) -> Vec<Span> {
    let mut spans = vec![Span::default(); coarse.div_ceil(BLOCK)];
    for pixel in 0..fine {
        let centre = (pixel as f64 + 0.5) * coarse as f64 / fine as f64;
        let block = centre as usize / BLOCK;
        let place = centre - (block * BLOCK) as f64 + 0.5;
        let span = &mut spans[block];
        span.start = pixel - span.places.len();
        span.places.push((place as usize, place.fract() as f32));
    }
    spans
}

/// A side, for some columns of fine pixels.
struct Candidate {
    label: u16,
    colours: Colours,
    /// Its prior at those columns, in each row of the framed block.
    priors: [[f32; LANES]; FRAMED],
}

/// What a fine pixel gets.
pub enum Output<'a> {
    /// Its likeliest label.
    Likeliest,
    /// The mean of these values of the labels, by how likely each label is.
    Mean(&'a [u16]),
}

impl Output<'_> {
    fn value(&self, label: u16) -> u16 {
        match self {
            Self::Likeliest => label,
            Self::Mean(values) => values[usize::from(label)],
        }
    }
}

pub struct Step<'a> {
    coarse: &'a Plane,
    sides: Sides<'a>,
}

impl<'a> Step<'a> {
    /// `picture` is the photo at the plane's size.
    pub fn new(coarse: &'a Plane, picture: Option<&'a RgbImage>, is_drawn: &'a dyn Fn(usize) -> bool) -> Self {
        Self { coarse, sides: Sides::new(coarse, picture, is_drawn) }
    }

    /// The labels at another size. `picture` is the photo at that size.
    pub fn enlarge(&self, size: (u32, u32), picture: Option<&RgbImage>, output: &Output) -> Plane {
        let (width, height) = (size.0 as usize, size.1 as usize);
        let across = spans(width, self.coarse.width);
        let mut fine = Plane { width, height, labels: Vec::with_capacity(width * height) };
        for (row, down) in spans(height, self.coarse.height).iter().enumerate() {
            let mut filled = Vec::with_capacity(width);
            for (span, &label) in across.iter().zip(self.coarse.row((row * BLOCK) as isize).iter().step_by(BLOCK)) {
                filled.resize(filled.len() + span.places.len(), output.value(label));
            }
            for _ in &down.places {
                fine.labels.extend_from_slice(&filled);
            }
            for column in self.disputed(row) {
                let colours = self.sides.colours(column, row);
                for (strip, places) in across[column].places.chunks(LANES).enumerate() {
                    let candidates = self.candidates(column, row, &colours, places);
                    let left = across[column].start + strip * LANES;
                    for (y, &place) in (down.start..).zip(&down.places) {
                        let pixels = y * width + left..y * width + left + places.len();
                        let rgb = picture.map_or(&[][..], |picture| &picture.as_chunks().0[pixels.clone()]);
                        let values = match output {
                            Output::Likeliest => likeliest(&candidates, place, rgb),
                            Output::Mean(values) => mean(&candidates, place, rgb, values),
                        };
                        fine.labels[pixels].copy_from_slice(&values[..places.len()]);
                    }
                }
            }
        }
        fine
    }

    /// The blocks of a row of blocks that a border is near enough to move into.
    fn disputed(&self, row: usize) -> impl Iterator<Item = usize> {
        let width = self.coarse.width;
        let top = (row * BLOCK) as isize;
        let first = self.coarse.row(top);
        let mut differs = vec![false; width];
        for y in top - BAND as isize..top + (BLOCK + BAND) as isize {
            for (differs, (one, other)) in differs.iter_mut().zip(self.coarse.row(y).iter().zip(first)) {
                *differs |= one != other;
            }
        }
        (0..width.div_ceil(BLOCK)).filter(move |column| {
            let left = column * BLOCK;
            (left.saturating_sub(BAND)..width.min(left + BLOCK + BAND)).any(|x| differs[x] || first[x] != first[left])
        })
    }

    fn candidates(&self, column: usize, row: usize, colours: &[Colours], places: &[(usize, f32)]) -> Vec<Candidate> {
        let mut candidates = Vec::with_capacity(colours.len());
        for (side, &colours) in self.sides.of(column, row).iter().zip(colours) {
            let mut priors = [[0.0; LANES]; FRAMED];
            for (fine, coarse) in priors.iter_mut().zip(&side.prior) {
                for (prior, &(before, share)) in fine.iter_mut().zip(places) {
                    *prior = between(coarse[before], coarse[before + 1], share);
                }
            }
            candidates.push(Candidate { label: side.label, colours, priors });
        }
        candidates
    }
}

/// Red, green and blue of some pixels of a row.
type Channels = [[f32; LANES]; 3];

#[inline]
fn channels(rgb: &[[u8; 3]]) -> Channels {
    let mut channels = [[0; LANES]; 3];
    for (lane, pixel) in rgb.iter().enumerate() {
        [channels[0][lane], channels[1][lane], channels[2][lane]] = *pixel;
    }
    channels.map(|channel| channel.map(linear))
}

impl Candidate {
    /// How likely it is for each pixel of a row, which lies so far below a row of the framed block.
    #[inline]
    fn scores(&self, (above, share): (usize, f32), [red, green, blue]: &Channels) -> [f32; LANES] {
        let (upper, lower) = (&self.priors[above], &self.priors[above + 1]);
        std::array::from_fn(|lane| {
            between(upper[lane], lower[lane], share) * self.colours.likelihood([red[lane], green[lane], blue[lane]])
        })
    }
}

fn likeliest(candidates: &[Candidate], place: (usize, f32), rgb: &[[u8; 3]]) -> [u16; LANES] {
    let channels = channels(rgb);
    let mut best_scores = [-1.0; LANES];
    let mut best_labels = [0_u32; LANES];
    for candidate in candidates {
        for (lane, score) in candidate.scores(place, &channels).into_iter().enumerate() {
            let is_better = score > best_scores[lane];
            best_labels[lane] = if is_better { u32::from(candidate.label) } else { best_labels[lane] };
            best_scores[lane] = if is_better { score } else { best_scores[lane] };
        }
    }
    best_labels.map(|label| label as u16)
}

fn mean(candidates: &[Candidate], place: (usize, f32), rgb: &[[u8; 3]], values: &[u16]) -> [u16; LANES] {
    let channels = channels(rgb);
    let mut sums = [0.0; LANES];
    let mut totals = [f32::MIN_POSITIVE; LANES];
    for candidate in candidates {
        let scores = candidate.scores(place, &channels);
        vector::add_scaled(&mut sums, values[usize::from(candidate.label)].into(), &scores);
        vector::add_scaled(&mut totals, 1.0, &scores);
    }
    std::array::from_fn(|lane| (sums[lane] / totals[lane] + 0.5) as u16)
}

#[inline]
fn between(from: f32, to: f32, share: f32) -> f32 {
    from + share * (to - from)
}
