//! Where a region lies in the frame, and how much of it it takes.

use super::{Feature, Value};
use crate::segment::Partition;

const EIGHTHS: [f32; 7] = [0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875];

/// Each region's background flag, height, top, bottom, size and shape.
pub fn frame(map: &Partition) -> Vec<[Value; 6]> {
    let mut depths = vec![0.0; map.count()];
    for run in map.runs() {
        depths[run.region] += (run.y as f32 + 0.5) * run.columns.len() as f32;
    }
    let height = map.height() as f32;
    let frame = map.ids().len() as f32;
    (map.bounds().into_iter().zip(map.areas()).zip(depths))
        .map(|((bounds, area), depth)| {
            let border =
                bounds.left == 0 || bounds.top == 0 || bounds.right == map.width() || bounds.bottom == map.height();
            let aspect = (bounds.right - bounds.left) as f32 / (bounds.bottom - bounds.top) as f32;
            [
                Feature::Background.value(border.into()),
                Feature::Height.grade(depth / area as f32 / height, &EIGHTHS),
                Feature::Top.grade(bounds.top as f32 / height, &EIGHTHS),
                Feature::Bottom.grade((bounds.bottom - 1) as f32 / height, &EIGHTHS),
                Feature::Size.grade(area as f32 / frame, &[0.003, 0.01, 0.03, 0.1]),
                Feature::Shape.grade(aspect, &[0.45, 0.85, 1.8, 4.0]),
            ]
        })
        .collect()
}
