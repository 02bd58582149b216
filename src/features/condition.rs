//! The state of a whole photo, from its segments' colours and contrast.

use super::{Feature, Value};
use crate::analysis::{Analysis, Measures};

/// A fact about a photo. Each is a class of the vocabulary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    /// Nearly all of it is nearly black.
    Dark,
    /// Most of it is burnt out.
    Overexposed,
    /// It is pale grey throughout, with nothing dark in it.
    Hazy,
    /// It has no fine detail.
    Blurred,
    /// It is grey, or toned in one weak hue.
    Monochrome,
    /// It is not.
    Colourful,
}

/// Below this level of its brightest channel, or above that of its darkest, a segment shows nothing.
const BLACK: u8 = 32;
const WHITE: u8 = 248;
/// In haze, the darkest parts are lighter than the first, the lightest within the second of those, and no channel is
/// further than the third from another.
const HAZE: (f32, f32, f32) = (110.0, 70.0, 40.0);
/// The colours of a toned print lie within the first of one line, and their channels within the second of each other.
const TONING: (f32, f32) = (2.5, 100.0);

fn level(segment: &Measures) -> f32 {
    segment.colour.iter().map(|&channel| f32::from(channel)).sum::<f32>() / 3.0
}

fn chroma(segment: &Measures) -> f32 {
    let [red, green, blue] = segment.colour;
    f32::from(red.max(green).max(blue) - red.min(green).min(blue))
}

fn contrast(segment: &Measures) -> Value {
    segment.facts.get(Feature::Contrast)
}

impl Condition {
    /// Every condition.
    pub const ALL: [Self; 6] =
        [Self::Dark, Self::Overexposed, Self::Hazy, Self::Blurred, Self::Monochrome, Self::Colourful];

    /// The local name of its class.
    pub fn name(self) -> &'static str {
        ["DarkPhoto", "OverexposedPhoto", "HazyPhoto", "BlurredPhoto", "MonochromePhoto", "ColourPhoto"][self as usize]
    }

    /// The local name of the class of the regions of such a photo. EL has no way from a region to its photo.
    pub fn region_name(self) -> String {
        format!("In{}", self.name())
    }

    /// Whether a photo's cover cannot be trusted under it.
    pub fn spoils(self) -> bool {
        !matches!(self, Self::Monochrome | Self::Colourful)
    }

    /// Those that hold of a photo.
    pub(crate) fn all_of(analysis: &Analysis) -> Vec<Self> {
        let shown = analysis.segments.iter().zip(analysis.map.areas()).filter(|(segment, _)| !segment.transparent);
        let total = shown.clone().map(|(_, area)| area).sum::<u32>().max(1) as f32;
        let parts: Vec<(&Measures, f32)> = shown.map(|(segment, area)| (segment, area as f32 / total)).collect();
        let mean =
            |of: &dyn Fn(&Measures) -> f32| parts.iter().map(|(segment, share)| share * of(segment)).sum::<f32>();
        let share = |is: &dyn Fn(&Measures) -> bool| mean(&|segment| is(segment).into());
        let darkest = parts.iter().map(|part| level(part.0)).fold(255.0, f32::min);

        let opponent = |segment: &Measures| {
            let [red, green, blue] = segment.colour.map(f32::from);
            [red - green, red.midpoint(green) - blue]
        };
        let [a, b] = [0, 1].map(|axis| mean(&|segment| opponent(segment)[axis]));
        let off_line = |segment: &Measures| {
            let [x, y] = opponent(segment);
            let along = ((x * a + y * b) / (a * a + b * b).max(1e-3)).max(0.0);
            (x - along * a).hypot(y - along * b)
        };
        // Where the toning burns one channel out, the hue shifts.
        let is_off = |segment: &Measures| {
            let is_warm_light =
                segment.colour[0] > 235 && segment.colour[1] > 200 && segment.colour[0] >= segment.colour[2];
            !is_warm_light && off_line(segment) > TONING.0 + 0.04 * chroma(segment) || chroma(segment) > TONING.1
        };
        let is_monochrome = share(&is_off) < 0.02 && (b >= 0.0 || a.hypot(b) < 4.0);

        let is_dark = share(&|segment| segment.colour.iter().all(|&channel| channel < BLACK)) > 0.85;
        let is_burnt = share(&|segment| segment.colour.iter().all(|&channel| channel > WHITE)) > 0.6;
        let is_hazy = !is_burnt
            && darkest > HAZE.0
            && share(&|segment| level(segment) > darkest + HAZE.1 || chroma(segment) > HAZE.2) < 0.02;
        let is_blurred = !is_dark
            && !is_burnt
            && !is_hazy
            && share(&|segment| contrast(segment) >= Feature::Contrast.value(3)) < 0.01;
        let holds = [is_dark, is_burnt, is_hazy, is_blurred, is_monochrome && !is_dark && !is_hazy, !is_monochrome];
        Self::ALL.into_iter().zip(holds).filter_map(|(condition, holds)| holds.then_some(condition)).collect()
    }
}
