//! Which region each pixel belongs to.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A partition of a picture into regions, numbered from 0 in reading order of their first pixels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Partition {
    width: usize,
    height: usize,
    areas: Vec<u32>,
    ids: Vec<u16>,
    /// The first pixel of each [`Run`], and then the number of pixels.
    starts: Vec<u32>,
}

/// Pixels of one region that follow each other in a row.
pub struct Run {
    /// The region.
    pub region: usize,
    /// The row.
    pub y: usize,
    /// The columns.
    pub columns: Range<usize>,
}

/// The smallest rectangle around a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// The first column.
    pub left: usize,
    /// The first row.
    pub top: usize,
    /// The column after the last.
    pub right: usize,
    /// The row after the last.
    pub bottom: usize,
}

/// The places at which two rows differ, in `found`, which is as long as they are. It has no branch, for borders are too
/// ragged to predict.
fn differences<'a>(one: &[u16], other: &[u16], found: &'a mut [u32]) -> &'a [u32] {
    let mut count = 0;
    for (place, (a, b)) in one.iter().zip(other).enumerate() {
        found[count] = place as u32;
        count += usize::from(a != b);
    }
    &found[..count]
}

fn run_starts(width: usize, ids: &[u16]) -> Vec<u32> {
    let mut starts = Vec::new();
    let mut found = vec![0; width];
    for (first, row) in (0..).step_by(width).zip(ids.chunks_exact(width)) {
        starts.push(first);
        starts.extend(differences(row, &row[1..], &mut found).iter().map(|x| first + x + 1));
    }
    starts.push(ids.len() as u32);
    starts
}

impl Partition {
    fn new(width: usize, ids: Vec<u16>, count: usize) -> Self {
        let starts = run_starts(width, &ids);
        let mut areas = vec![0; count];
        for &[start, end] in starts.array_windows() {
            areas[usize::from(ids[start as usize])] += end - start;
        }
        Self { width, height: ids.len() / width, areas, ids, starts }
    }

    /// Gives pixels with equal keys one region. Keys are small numbers, one a pixel, row by row.
    /// Past 65,535 regions, the rest share the last one.
    pub fn from_keys(width: usize, height: usize, keys: impl IntoIterator<Item = usize>) -> Self {
        const UNSEEN: u16 = u16::MAX;
        let (mut numbers, mut count) = (Vec::new(), 0);
        let number = |key: usize| {
            if key >= numbers.len() {
                numbers.resize(key + 1, UNSEEN);
            }
            if numbers[key] == UNSEEN {
                count = (count + 1).min(usize::from(UNSEEN));
                numbers[key] = (count - 1) as u16;
            }
            numbers[key]
        };
        let ids: Vec<u16> = keys.into_iter().map(number).collect();
        assert_eq!(ids.len(), width * height, "one key a pixel");
        Self::new(width, ids, count)
    }

    /// The connected components of equal labels, given row by row.
    pub fn components(width: usize, labels: &[u16]) -> Self {
        let mut sets = petgraph::unionfind::UnionFind::new(labels.len());
        for pixel in 0..labels.len() {
            let earlier = [(pixel % width > 0).then(|| pixel - 1), pixel.checked_sub(width)];
            for other in earlier.into_iter().flatten().filter(|&other| labels[other] == labels[pixel]) {
                sets.union(other, pixel);
            }
        }
        Self::from_keys(width, labels.len() / width, sets.into_labeling())
    }

    /// Joins the regions that have equal keys. Also returns the new region of each old one.
    pub fn joined(&self, keys: &[usize]) -> (Self, Vec<usize>) {
        // Regions are in reading order, so numbering their keys in turn keeps that order.
        let groups = Self::from_keys(keys.len(), 1, keys.iter().copied());
        let ids = self.ids.iter().map(|&id| groups.ids[usize::from(id)]).collect();
        (Self::new(self.width, ids, groups.count()), groups.ids.into_iter().map(usize::from).collect())
    }

    /// Splits each region into its pixels inside and outside a mask. Also returns the old region of each new one.
    pub fn cut<T: Copy + Into<usize>>(&self, mask: &[T]) -> (Self, Vec<usize>) {
        let values = mask.iter().map(|&value| value.into()).max().unwrap_or(0) + 1;
        let keys = self.ids.iter().zip(mask).map(|(&id, &value)| values * usize::from(id) + value.into());
        let map = Self::from_keys(self.width, self.height, keys);
        let parents = map.sample(&self.ids).into_iter().map(usize::from).collect();
        (map, parents)
    }

    /// Columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// How many regions there are.
    pub fn count(&self) -> usize {
        self.areas.len()
    }

    /// Each pixel's region, row by row.
    pub fn ids(&self) -> &[u16] {
        &self.ids
    }

    /// The region of a pixel.
    pub fn at(&self, x: usize, y: usize) -> usize {
        usize::from(self.ids[y * self.width + x])
    }

    /// The region at a pixel of the same picture at another size, if the pixel is within it.
    pub fn at_scale(&self, (x, y): (u32, u32), (width, height): (u32, u32)) -> Option<usize> {
        let scaled = |at: u32, full: u32, side: usize| ((f64::from(at) + 0.5) * side as f64 / f64::from(full)) as usize;
        (x < width && y < height).then(|| self.at(scaled(x, width, self.width), scaled(y, height, self.height)))
    }

    /// Each region's value in a picture of the same size that is the same all over each region.
    pub fn sample<T: Copy + Default>(&self, picture: &[T]) -> Vec<T> {
        let mut values = vec![T::default(); self.count()];
        for run in self.runs() {
            values[run.region] = picture[run.y * self.width + run.columns.start];
        }
        values
    }

    /// Every run, in reading order.
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        let mut y = 0;
        self.starts.array_windows().map(move |&[start, end]| {
            let start = start as usize;
            y += usize::from(start == (y + 1) * self.width);
            let columns = start - y * self.width..end as usize - y * self.width;
            Run { region: usize::from(self.ids[start]), y, columns }
        })
    }

    /// Each region's bounding box.
    pub fn bounds(&self) -> Vec<Bounds> {
        let mut bounds = vec![Bounds { left: self.width, top: self.height, right: 0, bottom: 0 }; self.count()];
        for Run { region, y, columns } in self.runs() {
            let Bounds { left, top, right, .. } = bounds[region];
            let (left, right) = (left.min(columns.start), right.max(columns.end));
            bounds[region] = Bounds { left, top: top.min(y), right, bottom: y + 1 };
        }
        bounds
    }

    /// Each region's pixel count.
    pub fn areas(&self) -> Vec<u32> {
        self.areas.clone()
    }

    /// Calls `visit(first, second, stacked)` for each two touching pixels of different regions, with their positions.
    /// The first is above the second if `stacked`, and to its left otherwise.
    pub fn for_each_border(&self, mut visit: impl FnMut(usize, usize, bool)) {
        for run in self.runs().filter(|run| run.columns.start > 0) {
            let second = run.y * self.width + run.columns.start;
            visit(second - 1, second, false);
        }
        let mut found = vec![0; self.width];
        let rows = || self.ids.chunks_exact(self.width);
        for (y, (above, below)) in rows().zip(rows().skip(1)).enumerate() {
            for &x in differences(above, below, &mut found) {
                let first = y * self.width + x as usize;
                visit(first, first + self.width, true);
            }
        }
    }
}

/// A map as 0 for each pixel that continues the region above it, and its region plus 1 otherwise. That deflates well.
#[derive(Serialize, Deserialize)]
struct Stored {
    width: usize,
    changes: Vec<u16>,
}

impl From<Partition> for Stored {
    fn from(map: Partition) -> Self {
        let continues = |pixel: usize| pixel >= map.width && map.ids[pixel - map.width] == map.ids[pixel];
        let changes = (0..map.ids.len()).map(|pixel| if continues(pixel) { 0 } else { map.ids[pixel] + 1 }).collect();
        Self { width: map.width, changes }
    }
}

impl TryFrom<Stored> for Partition {
    type Error = &'static str;

    fn try_from(Stored { width, changes: mut ids }: Stored) -> Result<Self, Self::Error> {
        if width == 0 || ids.is_empty() || ids.len() % width != 0 || ids[..width].contains(&0) {
            return Err("the region map is not a whole picture");
        }
        let mut above = vec![0; width];
        for row in ids.chunks_exact_mut(width) {
            for (id, above) in row.iter_mut().zip(&mut above) {
                *above = if *id == 0 { *above } else { *id - 1 };
                *id = *above;
            }
        }
        let count = ids.iter().max().map_or(0, |&last| usize::from(last) + 1);
        let map = Self::new(width, ids, count);
        if map.areas.contains(&0) { Err("the region map skips a region") } else { Ok(map) }
    }
}
