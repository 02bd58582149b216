//! Carries labels from the working size to the full size, along the photo's real edges.

use std::ops::Range;

use image::RgbImage;

use super::{Partition, falloff};
use crate::{photo, vector};

/// Labels, row by row.
struct Plane {
    width: usize,
    height: usize,
    labels: Vec<u16>,
}

/// How many coarse pixels to each side may vote when there is a guide.
const REACH: usize = 2;
/// The squared colour distance at which a vote has a quarter of its strength.
const COLOUR_TOLERANCE: f32 = 150.0;

/// Each pixel's region at the size `to`, row by row.
///
/// Near a border, each pixel of `guide` (the photo, at any size between the two) takes the label of the coarse pixels
/// that are near it in place and in colour: joint bilateral upsampling. From there on, borders are interpolated.
pub fn enlarge(map: &Partition, to: (u32, u32), guide: Option<&RgbImage>) -> Vec<u16> {
    let from = (map.width() as u32, map.height() as u32);
    let mut plane = Plane { width: map.width(), height: map.height(), labels: map.ids().to_vec() };
    if let Some(guide) = guide.filter(|guide| guide.width() > from.0 || guide.height() > from.1) {
        let coarse = photo::resize(guide, from.0, from.1);
        let colour = |image: &RgbImage, pixel: usize| [0, 1, 2].map(|c| f32::from(image.as_raw()[3 * pixel + c]));
        plane = vote(&plane, guide.dimensions(), REACH, |fine, voter| {
            let distance = vector::squared_distance(&colour(guide, fine), &colour(&coarse, voter));
            falloff(distance / COLOUR_TOLERANCE)
        });
    }
    if (plane.width, plane.height) != (to.0 as usize, to.1 as usize) {
        plane = vote(&plane, to, 1, |_, _| 1.0);
    }
    plane.labels
}

/// Each fine pixel's place along one axis of the coarse plane.
fn places(fine: usize, coarse: usize) -> Vec<f32> {
    (0..fine).map(|pixel| ((pixel as f32 + 0.5) * coarse as f32 / fine as f32 - 0.5).max(0.0)).collect()
}

/// Gives each fine pixel the label with most votes among the coarse pixels within `reach`.
fn vote(coarse: &Plane, size: (u32, u32), reach: usize, affinity: impl Fn(usize, usize) -> f32) -> Plane {
    let (width, height) = (size.0 as usize, size.1 as usize);
    let (across, down) = (places(width, coarse.width), places(height, coarse.height));
    let window =
        |place: f32, end: usize| (place as usize + 1).saturating_sub(reach)..end.min(place as usize + reach + 1);
    // Fine pixels between the same coarse ones share their voters, who mostly agree.
    let together = |a: &f32, b: &f32| *a as usize == *b as usize;
    let mut cells = Vec::new();
    for cell in across.chunk_by(together) {
        let left = cells.last().map_or(0, |(fine, _): &(Range<usize>, _)| fine.end);
        cells.push((left..left + cell.len(), window(cell[0], coarse.width)));
    }
    let (mut labels, mut votes) = (Vec::with_capacity(width * height), Vec::<(u16, f32)>::new());
    for band in down.chunk_by(together) {
        let (rows, start) = (window(band[0], coarse.height), labels.len());
        let first = &coarse.labels[rows.start * coarse.width..][..coarse.width];
        for (cell, _) in &cells {
            labels.resize(start + cell.end, first[across[cell.start] as usize]);
        }
        (1..band.len()).for_each(|_| labels.extend_from_within(start..start + width));
        let mut dissent = vec![false; coarse.width];
        for row in coarse.labels[rows.start * coarse.width..rows.end * coarse.width].chunks_exact(coarse.width) {
            dissent.iter_mut().zip(row.iter().zip(first)).for_each(|(dissent, (a, b))| *dissent |= a != b);
        }
        let is_disputed =
            |columns: &Range<usize>| columns.clone().any(|x| dissent[x] || first[x] != first[columns.start]);
        for (cell, columns) in cells.iter().filter(|(_, columns)| is_disputed(columns)) {
            for (row, column) in (0..band.len()).flat_map(|row| cell.clone().map(move |column| (row, column))) {
                let (fine, u, v) = (start + row * width + column, across[column], band[row]);
                votes.clear();
                for (x, y) in rows.clone().flat_map(|y| columns.clone().map(move |x| (x, y))) {
                    let nearness = (reach as f32 - (x as f32 - u).abs()) * (reach as f32 - (y as f32 - v).abs());
                    let voter = y * coarse.width + x;
                    let (label, strength) = (coarse.labels[voter], nearness * affinity(fine, voter));
                    match votes.iter_mut().find(|vote| vote.0 == label) {
                        Some(vote) => vote.1 += strength,
                        None => votes.push((label, strength)),
                    }
                }
                labels[fine] = votes[vector::argmax(votes.iter().map(|vote| vote.1)).unwrap_or(0)].0;
            }
        }
    }
    Plane { width, height, labels }
}
