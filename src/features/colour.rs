//! The Color Naming System (Berk, Brownston and Kaufman, 1982), reached by way of HSB.

use image::RgbImage;
use palette::{FromColor, Hsv, Srgb};

use super::colour_names::{ACHROMATIC, CIRCLE, LIGHTNESSES, SATURATIONS};
use super::{Feature, Value};
use crate::segment::Partition;

const ACHROMATIC_LIMITS: [f32; 6] = [0.10, 0.22, 0.38, 0.56, 0.74, 0.90];
const LIGHTNESS_LIMITS: [f32; 4] = [0.22, 0.40, 0.60, 0.80];
const SATURATION_LIMITS: [f32; 3] = [0.18, 0.36, 0.60];
/// Below this saturation, or this chroma out of 1, a hue is mostly noise.
const LEAST_SATURATION: f32 = 0.05;
const LEAST_CHROMA: f32 = 0.02;
/// Brown is an orange whose brightness is below this.
const BROWN_LIMIT: f32 = 0.7;

/// Steps from one generic hue to the next: red, orangish-red, red-orange, reddish-orange.
const STEPS: usize = 4;
const HUES_ON_CIRCLE: usize = 6 * STEPS;

/// The CNS name of an sRGB colour.
pub fn colour_name([red, green, blue]: [u8; 3]) -> Value {
    let colour = Hsv::from_color(Srgb::new(red, green, blue).into_format::<f32>());
    if colour.saturation < LEAST_SATURATION || colour.saturation * colour.value < LEAST_CHROMA {
        return Feature::Colour.grade(colour.value, &ACHROMATIC_LIMITS);
    }
    let angle = colour.hue.into_positive_degrees();
    let arc = CIRCLE[1..6].partition_point(|generic| generic.angle <= angle);
    let along = (angle - CIRCLE[arc].angle) / (CIRCLE[arc + 1].angle - CIRCLE[arc].angle);
    let mut hue = (arc * STEPS + (along * STEPS as f32).round() as usize) % HUES_ON_CIRCLE;
    if (1..2 * STEPS).contains(&hue) && colour.value < BROWN_LIMIT {
        hue += HUES_ON_CIRCLE - 1;
    }
    let lightness = LIGHTNESS_LIMITS.partition_point(|&limit| limit <= colour.value);
    let saturation = SATURATION_LIMITS.partition_point(|&limit| limit <= colour.saturation);
    Feature::Colour.value(ACHROMATIC.len() + (hue * LIGHTNESSES.len() + lightness) * SATURATIONS.len() + saturation)
}

/// Each region's mean colour.
pub fn mean_colours(pixels: &RgbImage, map: &Partition) -> Vec<[u8; 3]> {
    let mut sums = vec![[0u32; 4]; map.count()];
    let add = |sum: [u32; 4], &[red, green, blue]: &[u8; 3]| {
        [sum[0] + u32::from(red), sum[1] + u32::from(green), sum[2] + u32::from(blue), sum[3] + 1]
    };
    for run in map.runs() {
        sums[run.region] = pixels.as_chunks().0[run.y * map.width()..][run.columns].iter().fold(sums[run.region], add);
    }
    sums.into_iter()
        .map(|[red, green, blue, area]| [red, green, blue].map(|sum| ((sum + area / 2) / area) as u8))
        .collect()
}
