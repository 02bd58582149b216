//! Bursts and near copies, of which a search may give only the best photo.

use std::collections::BTreeMap;

use chrono::NaiveDateTime;
use rustc_hash::FxHashSet;

use super::{Edition, Error, Library, PhotoId, Result};
use crate::annotate::Analysed;
use crate::vector;

/// A photo's colours are compared on a grid with so many cells a side.
const GRID: usize = 8;
/// Frames of one burst follow each other within so many seconds.
const BURST_SECONDS: i64 = 10;
/// How far the cells' colours may differ on average, from 0 to 255, and the least cosine of the photos' appearances.
const BURST: Tolerance = Tolerance { colour: 24.0, cosine: 0.85 };
const COPY: Tolerance = Tolerance { colour: 6.0, cosine: 0.96 };

struct Tolerance {
    colour: f32,
    cosine: f32,
}

/// What photos are compared by.
struct Signature {
    seconds: Option<i64>,
    colours: Vec<f32>,
    /// Its mean embedding. It is empty without appearance.
    appearance: Vec<f32>,
}

impl Signature {
    fn of(photo: &Analysed) -> Self {
        let analysis = &photo.analysis;
        let map = &analysis.map;
        let mut colours = vec![0.0; 3 * GRID * GRID];
        let weight = (GRID * GRID) as f32 / map.ids().len() as f32;
        for run in map.runs() {
            let colour = analysis.segments[run.region].colour.map(f32::from);
            for x in run.columns {
                let cell = run.y * GRID / map.height() * GRID + x * GRID / map.width();
                vector::add_scaled(&mut colours[3 * cell..][..3], weight, &colour);
            }
        }
        let mut appearance = vec![0.0; analysis.space.map_or(0, |space| space.width)];
        for (segment, area) in analysis.segments.iter().zip(map.areas()) {
            if let Some(embedding) = &segment.embedding {
                vector::add_scaled(&mut appearance, area as f32, &embedding.unit());
            }
        }
        vector::normalise(&mut appearance);
        let time = photo.taken.as_ref().and_then(|taken| taken.parse::<NaiveDateTime>().ok());
        Self { seconds: time.map(|time| time.and_utc().timestamp()), colours, appearance }
    }

    fn brightness(&self) -> i64 {
        (self.colours.iter().sum::<f32>() / self.colours.len() as f32) as i64
    }

    fn is_within(&self, other: &Self, tolerance: &Tolerance) -> bool {
        let difference: f32 = self.colours.iter().zip(&other.colours).map(|(a, b)| (a - b).abs()).sum();
        difference <= tolerance.colour * self.colours.len() as f32
            && (self.appearance.is_empty() || vector::dot(&self.appearance, &other.appearance) >= tolerance.cosine)
    }
}

/// The photos that a search has passed so far.
#[derive(Default)]
pub(super) struct Stacks {
    photos: FxHashSet<PhotoId>,
    seen: Vec<Signature>,
    by_time: BTreeMap<i64, Vec<usize>>,
    by_brightness: BTreeMap<i64, Vec<usize>>,
}

impl Stacks {
    /// Notes a photo, and tells whether it is the first of its stack. One without an analysis always is.
    pub fn is_first(&mut self, library: &Library, photo: PhotoId, edition: &Edition) -> Result<bool> {
        if !self.photos.insert(photo) {
            return Ok(false);
        }
        let own = match library.analysed(photo, edition) {
            Err(Error::Unanalysed { .. }) => return Ok(true),
            analysed => Signature::of(&analysed?),
        };
        let around = |index: &BTreeMap<i64, Vec<usize>>, centre: i64, reach: i64| -> Vec<&Signature> {
            index.range(centre - reach..=centre + reach).flat_map(|(_, all)| all).map(|&at| &self.seen[at]).collect()
        };
        let burst = own.seconds.map(|seconds| around(&self.by_time, seconds, BURST_SECONDS)).unwrap_or_default();
        // A fixed camera's frames of different days are no copies.
        let is_copy =
            |other: &Signature| (own.seconds.is_none() || other.seconds.is_none()) && own.is_within(other, &COPY);
        let is_first = !burst.into_iter().any(|other| own.is_within(other, &BURST))
            && !around(&self.by_brightness, own.brightness(), COPY.colour as i64).into_iter().any(is_copy);
        if let Some(seconds) = own.seconds {
            self.by_time.entry(seconds).or_default().push(self.seen.len());
        }
        self.by_brightness.entry(own.brightness()).or_default().push(self.seen.len());
        self.seen.push(own);
        Ok(is_first)
    }
}
