//! Names on the regions, each as deep inside its region as the others leave room for.

use image::RgbImage;

use super::Subject;
use super::canvas::{self, GROUND, INK, Rect, Text};
use crate::annotate::Region;
use crate::knowledge::{ConceptId, Domain, Kind};
use crate::segment::Partition;

/// The cover from which a region is named although a larger one has the same name.
const REPEAT_FROM: f32 = 0.03;
/// The cover from which a region is named although it is too small to count.
const NAME_FROM: f32 = 0.005;

/// Draws the names. The photo lies in `frame`.
pub fn draw(canvas: &mut RgbImage, subject: &Subject, frame: Rect, em: f32) {
    let annotation = subject.annotation;
    let domain = subject.domain;
    let map = &subject.annotation.map;
    let depths = depths(map);
    let mut spots = vec![Vec::new(); map.count()];
    for run in map.runs().filter(|run| run.y.is_multiple_of(2)) {
        spots[run.region].extend(run.columns.step_by(2).map(|x| (x as f32 + 0.5, run.y as f32 + 0.5)));
    }
    let mut regions: Vec<_> = annotation.regions.iter().zip(spots).collect();
    regions.retain(|(region, _)| region.counts || region.cover >= NAME_FROM || region.taught.is_some());
    regions.sort_by(|a, b| b.0.cover.total_cmp(&a.0.cover));

    let scale = (frame.width / map.width() as f32, frame.height / map.height() as f32);
    let limits = (canvas.width() as f32, 2.0 * frame.y + frame.height);
    let mut placed: Vec<(Rect, String)> = Vec::new();
    for (region, spots) in regions {
        let name = name(region, domain);
        if region.cover < REPEAT_FROM && placed.iter().any(|(_, other)| *other == name) {
            continue;
        }
        let em = if region.cover < REPEAT_FROM { 0.85 * em } else { em };
        let text = Text::new(&name, em, true, limits.0 / 2.0);
        let (width, height) = (text.width + 2.1 * em, (1.5 * em).round());
        let around = |(x, y): (f32, f32)| Rect {
            x: (frame.x + x * scale.0 - width / 2.0).min(limits.0 - width - 4.0).max(4.0).round(),
            y: (frame.y + y * scale.1 - height / 2.0).min(limits.1 - height - 4.0).max(4.0).round(),
            width,
            height,
        };
        let count = spots.len() as f32;
        let centre = spots.iter().fold((0.0, 0.0), |sum, spot| (sum.0 + spot.0 / count, sum.1 + spot.1 / count));
        // Along a band that is equally deep everywhere, the middle wins.
        let merit = |&(x, y): &(f32, f32)| {
            f32::from(depths[y as usize * map.width() + x as usize]) - 0.05 * (x - centre.0).hypot(y - centre.1)
        };
        let free = spots.into_iter().filter(|&spot| !placed.iter().any(|(other, _)| other.nears(&around(spot), 4.0)));
        let Some((_, spot)) = free.map(|spot| (merit(&spot), spot)).max_by(|a, b| a.0.total_cmp(&b.0)) else {
            continue;
        };
        let rect = around(spot);
        let middle = around(spot).y + height / 2.0;
        canvas::fill(canvas, rect, height / 2.0, GROUND, 0.82);
        canvas::swatch(canvas, rect.x + 0.45 * em, middle, 0.7 * em, domain.concept(region.concept).colour);
        text.draw(canvas, rect.x + 1.45 * em, middle, INK);
        placed.push((rect, name));
    }
}

/// Such as `Sand · Beach`, with a tick if the user taught it.
fn name(region: &Region, domain: &Domain) -> String {
    let is_logical = |concept: &ConceptId| *concept != region.concept && domain.concept(*concept).kind == Kind::Logical;
    let concepts = [region.concept].into_iter().chain(region.types.iter().copied().filter(is_logical));
    let name = concepts.map(|concept| domain.name(concept)).collect::<Vec<_>>().join(" · ");
    if region.taught.is_some() { name + " ✓" } else { name }
}

/// Each pixel's city-block distance from the edge of its region.
fn depths(map: &Partition) -> Vec<u16> {
    let ids = map.ids();
    let width = map.width();
    let mut depths = vec![u16::MAX; ids.len()];
    // The second sweep is the first on the map turned upside down.
    for turned in [false, true] {
        let at = |pixel: usize| if turned { ids.len() - 1 - pixel } else { pixel };
        for pixel in 0..ids.len() {
            let from = |other: usize| if ids[at(other)] == ids[at(pixel)] { depths[at(other)] + 1 } else { 1 };
            let on_frame = pixel < width || pixel.is_multiple_of(width);
            let depth = if on_frame { 1 } else { from(pixel - 1).min(from(pixel - width)) };
            depths[at(pixel)] = depths[at(pixel)].min(depth);
        }
    }
    depths
}
