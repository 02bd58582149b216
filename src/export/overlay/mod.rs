//! The overlay: the photo with its regions tinted, outlined and named, above a legend.

mod canvas;
mod legend;
mod tags;

use image::{Rgb, RgbImage, imageops};

use super::{Error, Subject, masks};
use crate::knowledge::ConceptId;
use crate::photo;
use canvas::{Colour, GROUND, Rect, mix};
use legend::Legend;

/// A smaller photo is enlarged to this longer side, so that there is room for names.
const LEAST_SIDE: u32 = 768;
/// The least width and height of the space for the photo, which is centred in it.
const LEAST_SPACE_WIDTH: u32 = 512;
const LEAST_SPACE_HEIGHT: u32 = 48;
const TINT: f32 = 0.36;

impl crate::Annotation {
    /// The photo with its regions tinted and named, as a PNG file.
    pub fn overlay(&self, domain: &crate::Domain) -> Result<Vec<u8>, Error> {
        png(&Subject::new(self, domain, &self.path, &self.path, &self.path))
    }
}

pub(super) fn png(subject: &Subject) -> Result<Vec<u8>, Error> {
    let pixels = subject.pixels()?;
    let side = pixels.width().max(pixels.height());
    let mut picture = match side {
        LEAST_SIDE.. => pixels.clone(),
        _ => photo::resize(pixels, pixels.width() * LEAST_SIDE / side, pixels.height() * LEAST_SIDE / side),
    };
    let (width, height) = picture.dimensions();
    paint(&mut picture, subject, &subject.regions_at((width, height))?);

    let space = (width.max(LEAST_SPACE_WIDTH), height.max(LEAST_SPACE_HEIGHT));
    let em = (10.0 + space.0 as f32 / 110.0).round();
    let legend = Legend::new(subject, space.0 as f32, em);
    let mut canvas = RgbImage::from_pixel(space.0, space.1 + legend.height(), Rgb(GROUND));
    let (x, y) = ((space.0 - width) / 2, (space.1 - height) / 2);
    imageops::replace(&mut canvas, &picture, x.into(), y.into());
    tags::draw(&mut canvas, subject, Rect { x: x as f32, y: y as f32, width: width as f32, height: height as f32 }, em);
    legend.draw(&mut canvas, space.1 as f32);
    Ok(masks::png(canvas.dimensions(), png::ColorType::Rgb, png::BitDepth::Eight, None, &canvas))
}

/// Tints each region, and lines its border with a lighter shade. What lies outside the plot is dimmed.
fn paint(picture: &mut RgbImage, subject: &Subject, regions: &[u16]) {
    let style = |region: &crate::annotate::Region| match region.concept {
        ConceptId::UNKNOWN if region.cover == 0.0 => (GROUND, 0.7, GROUND),
        ConceptId::UNKNOWN => (GROUND, 0.0, GROUND),
        concept => {
            let colour = subject.domain.concept(concept).colour;
            (colour, TINT, mix(colour, [255; 3], 0.3))
        }
    };
    let styles: Vec<(Colour, f32, Colour)> = subject.annotation.regions.iter().map(style).collect();
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let near = |at: usize, end: usize| at.saturating_sub(2)..end.min(at + 3);
    let mut mixed = vec![false; width];
    for (y, row) in picture.chunks_exact_mut(3 * width).enumerate() {
        let row_regions = &regions[y * width..][..width];
        let rows = &regions[near(y, height).start * width..near(y, height).end * width];
        // Only near a column in which the region changes can there be a border.
        for (mixed, pair) in mixed.iter_mut().zip(row_regions.windows(2)) {
            *mixed = pair[0] != pair[1];
        }
        for other in rows.chunks_exact(width) {
            for (mixed, (region, other)) in mixed.iter_mut().zip(row_regions.iter().zip(other)) {
                *mixed |= region != other;
            }
        }
        for (x, pixel) in row.as_chunks_mut().0.iter_mut().enumerate() {
            let (colour, tint, line) = styles[usize::from(row_regions[x])];
            *pixel = mix(*pixel, colour, tint);
            if mixed[near(x, width)].contains(&true) {
                // The share of foreign pixels nearby falls off with distance, which smooths the line.
                let window = rows.chunks_exact(width).flat_map(|row| &row[near(x, width)]);
                *pixel = mix(*pixel, line, window.filter(|&&other| other != row_regions[x]).count() as f32 / 9.0);
            }
        }
    }
}
