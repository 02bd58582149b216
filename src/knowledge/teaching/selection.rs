//! From a point, a box or a mask to the pixels that a lesson marks.

use std::path::Path;

use petgraph::visit::{Dfs, NodeFiltered, Walker};

use crate::analysis::{Analysis, Measures, WORKING_SIDE, working_size};
use crate::dataset::{LabelMask, Runs};
use crate::knowledge::{Error, Result};
use crate::{photo, segment, vector};

/// A point selects its region, and the connected ones whose appearance has at least this cosine to it.
const ALIKE: f32 = 0.85;
/// Without appearance, those whose mean colour is within this distance.
const ALIKE_COLOUR: f32 = 28.0;
/// A box selects the regions that have this share of their area inside it.
const INSIDE: f32 = 0.6;

/// Part of a photo. Coordinates are pixels of the upright, full-size photo.
#[derive(Clone, Debug)]
pub enum Selection {
    /// The region at a point.
    At(u32, u32),
    /// What lies in a box, given as left, top, width and height.
    Box(u32, u32, u32, u32),
    /// The pixels that are not 0, in a mask of the photo's full size or of its working size.
    Mask(LabelMask),
}

impl Selection {
    /// The marked pixels of a photo of this size. A mask keeps its own size, and the others have that of the analysis.
    pub(crate) fn mask<'a>(
        &self,
        photo: &Path,
        size: (u32, u32),
        analysis: impl FnOnce() -> Result<&'a Analysis>,
    ) -> Result<Runs> {
        let outside = |what| Error::Outside { photo: photo.to_owned(), what, width: size.0, height: size.1 };
        let of_map = |analysis: &Analysis, marked: Vec<bool>| {
            let values: Vec<u16> = marked.into_iter().map(u16::from).collect();
            Runs::new(analysis.map.width() as u32, analysis.map.height() as u32, &values)
        };
        let mask = match *self {
            Self::Mask(ref mask) => {
                let sizes = [size, working_size(size), photo::fit(size.0, size.1, WORKING_SIDE)];
                if !sizes.contains(&(mask.width, mask.height)) {
                    return Err(Error::MaskSize { photo: photo.to_owned(), mask: (mask.width, mask.height), size });
                }
                let mut mask = Runs::from(mask);
                mask.relabel(|value| value.min(1));
                mask
            }
            Self::At(x, y) => {
                let analysis = analysis()?;
                let seed = analysis.map.at_scale((x, y), size).ok_or_else(|| outside(format!("the point {x},{y}")))?;
                let belongs = |segment: usize| is_alike(&analysis.segments[seed], &analysis.segments[segment]);
                of_map(analysis, connected(analysis, seed, belongs))
            }
            Self::Box(x, y, w, h) if x >= size.0 || y >= size.1 => {
                return Err(outside(format!("the box {x},{y},{w},{h}")));
            }
            Self::Box(_, _, w, h) if w == 0 || h == 0 => return Err(Error::EmptySelection(photo.to_owned())),
            Self::Box(x, y, w, h) => {
                let analysis = analysis()?;
                let edges = [x, y, x.saturating_add(w).min(size.0), y.saturating_add(h).min(size.1)];
                of_map(analysis, in_box(analysis, edges))
            }
        };
        if mask.labelled() == 0 || !mask.is_whole() { Err(Error::EmptySelection(photo.to_owned())) } else { Ok(mask) }
    }
}

/// Whether two segments look so alike that a point selects both.
pub(crate) fn is_alike(one: &Measures, other: &Measures) -> bool {
    match one.embedding.as_ref().zip(other.embedding.as_ref()) {
        Some((a, b)) => vector::dot(&a.unit(), &b.unit()) >= ALIKE,
        None => {
            vector::squared_distance(&one.colour.map(f32::from), &other.colour.map(f32::from)) <= ALIKE_COLOUR.powi(2)
        }
    }
}

/// For each pixel of the map, whether it is in a segment, or is connected to it through those that `belong`.
pub(crate) fn connected(analysis: &Analysis, seed: usize, belongs: impl Fn(usize) -> bool) -> Vec<bool> {
    let graph = segment::neighbours(&analysis.map);
    let belonging = NodeFiltered::from_fn(&graph, |node| node.index() == seed || belongs(node.index()));
    let mut chosen = vec![false; analysis.map.count()];
    for node in Dfs::new(&belonging, (seed as u32).into()).iter(&belonging) {
        chosen[node.index()] = true;
    }
    analysis.map.ids().iter().map(|&id| chosen[usize::from(id)]).collect()
}

/// The part of a box that belongs to regions mostly inside it, or to the one at its centre. That leaves out the
/// background around a thing. If little remains, the box lies within larger regions, and all of it is meant.
pub(crate) fn in_box(analysis: &Analysis, [left, top, right, bottom]: [u32; 4]) -> Vec<bool> {
    let map = &analysis.map;
    let span = |from: u32, to: u32, full: u32, working: usize| {
        from as usize * working / full as usize..(to as usize * working).div_ceil(full as usize)
    };
    let columns = span(left, right, analysis.width, map.width());
    let rows = span(top, bottom, analysis.height, map.height());
    let inside: Vec<bool> = (0..map.ids().len())
        .map(|at| columns.contains(&(at % map.width())) && rows.contains(&(at / map.width())))
        .collect();
    let mut within = vec![0; map.count()];
    for (&id, &inside) in map.ids().iter().zip(&inside) {
        within[usize::from(id)] += u32::from(inside);
    }
    let mut chosen: Vec<bool> =
        within.iter().zip(map.areas()).map(|(&within, area)| within as f32 >= INSIDE * area as f32).collect();
    chosen[map.at(columns.start.midpoint(columns.end), rows.start.midpoint(rows.end))] = true;
    let kept: u32 = within.iter().zip(&chosen).map(|(&within, &chosen)| within * u32::from(chosen)).sum();
    let whole = 3 * (kept as usize) < columns.len() * rows.len();
    map.ids().iter().zip(inside).map(|(&id, inside)| inside && (whole || chosen[usize::from(id)])).collect()
}
