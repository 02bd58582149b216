//! The regions of a photo at full size, as annotation tools want them.

use std::cmp::Reverse;

use super::{Error, Subject};
use crate::annotate::Region;
use crate::dataset::is_void;
use crate::knowledge::{ConceptId, Domain};

/// The concepts, such as `Background`, that an import would take for unlabelled pixels unless the file lists them.
pub(super) fn like_void(domain: &Domain) -> Option<Vec<&str>> {
    let names = domain.ids().filter(|&concept| concept != ConceptId::UNKNOWN).map(|concept| domain.name(concept));
    Some(Vec::from_iter(names.filter(|name| is_void(name)))).filter(|names| !names.is_empty())
}

pub(super) struct Shape<'a> {
    pub id: usize,
    pub region: &'a Region,
    /// Left, top, width and height.
    pub bbox: [u32; 4],
    pub area: u32,
    /// Alternating lengths outside and inside, down the columns of the whole photo.
    pub runs: Vec<u32>,
}

/// The regions that have pixels and lie in the plot. Large ones come first, so that an editor shows small ones on top.
pub(super) fn of<'a>(subject: &Subject<'a>) -> Result<Vec<Shape<'a>>, Error> {
    let annotation = subject.annotation;
    let pixels = subject.full_size()?;
    let (width, height) = (annotation.width as usize, annotation.height);
    // Where each column enters a region. Comparing whole rows reads memory in order.
    let mut starts: Vec<Vec<(u32, u16)>> = pixels[..width].iter().map(|&region| vec![(0, region)]).collect();
    for (y, (above, row)) in (1..).zip(pixels.chunks(width).zip(pixels.chunks(width).skip(1))) {
        for x in (0..width).filter(|&x| above[x] != row[x]) {
            starts[x].push((y, row[x]));
        }
    }
    let empty = |(id, region)| Shape { id, region, bbox: [u32::MAX, u32::MAX, 0, 0], area: 0, runs: Vec::new() };
    let mut shapes: Vec<Shape> = annotation.regions.iter().enumerate().map(empty).collect();
    let mut ends = vec![0; shapes.len()];
    for (x, column) in (0..).zip(&starts) {
        let bottoms = column.iter().skip(1).map(|&(y, _)| y).chain([height]);
        for (&(top, id), bottom) in column.iter().zip(bottoms) {
            let Shape { bbox, area, runs, .. } = &mut shapes[usize::from(id)];
            let end = &mut ends[usize::from(id)];
            match (runs.last_mut(), x * height + top - *end) {
                (Some(inside), 0) => *inside += bottom - top,
                (_, outside) => runs.extend([outside, bottom - top]),
            }
            *area = *area + bottom - top;
            *end = x * height + bottom;
            *bbox = [bbox[0].min(x), bbox[1].min(top), x + 1, bbox[3].max(bottom)];
        }
    }
    shapes.retain(|shape| shape.area > 0 && shape.region.cover > 0.0);
    for Shape { id, bbox, runs, .. } in &mut shapes {
        *bbox = [bbox[0], bbox[1], bbox[2] - bbox[0], bbox[3] - bbox[1]];
        runs.extend(Some(pixels.len() as u32 - ends[*id]).filter(|&rest| rest > 0));
    }
    shapes.sort_by_key(|shape| Reverse(shape.area));
    Ok(shapes)
}
