//! Bursts and near copies, of which a search may give only the best photo.

use std::collections::BTreeMap;

use chrono::NaiveDateTime;
use rustc_hash::FxHashMap;

use crate::annotate::Analysed;
use crate::library::{Edition, Error, Library, PhotoId, Result};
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
    photo: PhotoId,
    seconds: Option<i64>,
    colours: Vec<f32>,
    /// Its mean embedding. It is empty without appearance.
    appearance: Vec<f32>,
}

impl Signature {
    fn of(id: PhotoId, photo: &Analysed) -> Self {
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
        Self { photo: id, seconds: photo.taken.as_deref().and_then(second_of), colours, appearance }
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

/// The stacks of the photos that a search has passed so far.
pub(crate) struct Stacks<'a> {
    library: &'a Library,
    edition: &'a Edition,
    /// All the library's dated photos, by their second.
    by_time: BTreeMap<i64, Vec<PhotoId>>,
    /// For each photo that has a stack, the first of that.
    pub(super) firsts: FxHashMap<PhotoId, PhotoId>,
    /// Those of the stacked photos.
    by_brightness: BTreeMap<i64, Vec<Signature>>,
}

impl<'a> Stacks<'a> {
    pub fn new(library: &'a Library, edition: &'a Edition) -> Result<Self> {
        let sql = "SELECT photo, min(taken) FROM files WHERE taken IS NOT NULL GROUP BY photo";
        let dated: Vec<(PhotoId, String)> =
            library.read(|tables| tables.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?))))?;
        let mut by_time: BTreeMap<i64, Vec<PhotoId>> = BTreeMap::new();
        for (photo, second) in dated.iter().filter_map(|(photo, taken)| Some((*photo, second_of(taken)?))) {
            by_time.entry(second).or_default().push(photo);
        }
        Ok(Self { library, edition, by_time, firsts: FxHashMap::default(), by_brightness: BTreeMap::new() })
    }

    fn signature(&self, photo: PhotoId) -> Result<Option<Signature>> {
        match self.library.analysed(photo, self.edition) {
            Err(Error::Unanalysed { .. }) => Ok(None),
            analysed => Ok(Some(Signature::of(photo, &analysed?))),
        }
    }

    /// Notes a photo with its whole burst, and tells whether it is the first of its stack.
    pub fn is_first(&mut self, photo: PhotoId) -> Result<bool> {
        if self.firsts.contains_key(&photo) {
            return Ok(false);
        }
        self.firsts.insert(photo, photo);
        let Some(this) = self.signature(photo)? else { return Ok(true) };
        let reach = COPY.colour as i64;
        let as_bright = self.by_brightness.range(this.brightness() - reach..=this.brightness() + reach);
        // A fixed camera's frames of different days are no copies.
        let is_copy =
            |other: &&Signature| (this.seconds.is_none() || other.seconds.is_none()) && this.is_within(other, &COPY);
        let first =
            as_bright.flat_map(|(_, others)| others).find(is_copy).map_or(photo, |copy| self.firsts[&copy.photo]);
        self.firsts.insert(photo, first);

        let mut frames = vec![this];
        while let Some(frame) = frames.pop() {
            let near = frame.seconds.map(|second| self.by_time.range(second - BURST_SECONDS..=second + BURST_SECONDS));
            for &other in near.into_iter().flatten().flat_map(|(_, photos)| photos) {
                if !self.firsts.contains_key(&other)
                    && let Some(next) = self.signature(other)?.filter(|next| frame.is_within(next, &BURST))
                {
                    self.firsts.insert(other, first);
                    frames.push(next);
                }
            }
            self.by_brightness.entry(frame.brightness()).or_default().push(frame);
        }
        Ok(first == photo)
    }
}

fn second_of(taken: &str) -> Option<i64> {
    Some(taken.parse::<NaiveDateTime>().ok()?.and_utc().timestamp())
}
