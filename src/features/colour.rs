//! The Color Naming System (Berk, Brownston and Kaufman, 1982), reached by way of HSB.

use image::RgbImage;
use palette::{FromColor, Hsv, Srgb};

use super::{Feature, Value};
use crate::segment::Partition;

const ACHROMATIC: [&str; 7] = ["Black", "VeryDarkGray", "DarkGray", "Gray", "LightGray", "VeryLightGray", "White"];
const ACHROMATIC_LIMITS: [f32; 6] = [0.10, 0.22, 0.38, 0.56, 0.74, 0.90];
const LIGHTNESSES: [&str; 5] = ["VeryDark", "Dark", "Medium", "Light", "VeryLight"];
const LIGHTNESS_LIMITS: [f32; 4] = [0.22, 0.40, 0.60, 0.80];
const SATURATIONS: [&str; 4] = ["Grayish", "Moderate", "Strong", "Vivid"];
const SATURATION_LIMITS: [f32; 3] = [0.18, 0.36, 0.60];
/// Below this saturation, or this chroma out of 1, a hue is mostly noise.
const LEAST_SATURATION: f32 = 0.05;
const LEAST_CHROMA: f32 = 0.02;
/// Brown is an orange whose brightness is below this.
const BROWN_LIMIT: f32 = 0.7;

/// The generic hues around the circle, each with its "-ish" form and its angle in HSB.
const CIRCLE: [(&str, &str, f32); 7] = [
    ("Red", "Reddish", 0.0),
    ("Orange", "Orangish", 30.0),
    ("Yellow", "Yellowish", 56.0),
    ("Green", "Greenish", 112.0),
    ("Blue", "Bluish", 222.0),
    ("Purple", "Purplish", 284.0),
    ("Red", "Reddish", 360.0),
];
const BROWN: (&str, &str, f32) = ("Brown", "Brownish", 30.0);
/// Steps from one generic hue to the next: red, orangish-red, red-orange, reddish-orange.
const STEPS: usize = 4;
const HUES_ON_CIRCLE: usize = 6 * STEPS;

/// The 31 hues, each with the generic hues that it counts as: 24 around the circle, then the 7 from red to yellow by
/// way of brown.
fn hues() -> Vec<(String, Vec<&'static str>)> {
    let arc = |(from, fromish, _): (&'static str, &str, f32), (to, toish, _): (&'static str, &str, f32)| {
        [
            (from.to_owned(), vec![from]),
            (format!("{toish}{from}"), vec![from]),
            (format!("{from}{to}"), vec![from, to]),
            (format!("{fromish}{to}"), vec![to]),
        ]
    };
    let circle = CIRCLE.windows(2).flat_map(|pair| arc(pair[0], pair[1]));
    circle.chain(arc(CIRCLE[0], BROWN).into_iter().skip(1)).chain(arc(BROWN, CIRCLE[2])).collect()
}

/// The 627 names, each with its superclasses.
pub(super) fn names() -> Vec<(String, Vec<String>)> {
    let mut names = Vec::new();
    for (level, name) in ACHROMATIC.into_iter().enumerate() {
        let lightness = LIGHTNESSES[level.clamp(1, 5) - 1];
        names.push((name.to_owned(), vec!["Achromatic".to_owned(), lightness.to_owned()]));
    }
    for (hue, generic) in hues() {
        for lightness in LIGHTNESSES {
            for saturation in SATURATIONS {
                let mut superclasses = vec![lightness.to_owned(), saturation.to_owned()];
                superclasses.extend((!generic.contains(&hue.as_str())).then(|| hue.clone()));
                for generic in &generic {
                    superclasses.extend(["", lightness, saturation].map(|modifier| format!("{modifier}{generic}")));
                }
                names.push((format!("{lightness}{saturation}{hue}"), superclasses));
            }
        }
    }
    names
}

/// The CNS name of an sRGB colour.
pub fn colour_name([red, green, blue]: [u8; 3]) -> Value {
    let colour = Hsv::from_color(Srgb::new(red, green, blue).into_format::<f32>());
    if colour.saturation < LEAST_SATURATION || colour.saturation * colour.value < LEAST_CHROMA {
        return Feature::Colour.grade(colour.value, &ACHROMATIC_LIMITS);
    }
    let angle = colour.hue.into_positive_degrees();
    let arc = CIRCLE[1..6].partition_point(|generic| generic.2 <= angle);
    let along = (angle - CIRCLE[arc].2) / (CIRCLE[arc + 1].2 - CIRCLE[arc].2);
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
