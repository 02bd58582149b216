//! The state of a whole photo, from its segments' colours and contrast.

use super::{Facts, Feature};
use crate::segment::Partition;

/// A fact about a photo. Each is a class of the vocabulary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    /// Nearly all of it is nearly black.
    Dark,
    /// Most of it is burnt out.
    Overexposed,
    /// It is pale grey throughout, or fades into a pale grey distance.
    Hazy,
    /// It has no fine detail.
    Blurred,
    /// It is grey, or toned in one weak hue.
    Monochrome,
    /// It is not.
    Colourful,
}

/// So much of a photo may be an exception to what holds of all of it.
const STRAY_SHARE: f32 = 0.02;
/// Below this level of its brightest channel, a segment shows nothing. A photo is dark if so much of it is like that.
const BLACK: u8 = 32;
const DARK_SHARE: f32 = 0.85;
/// The same, above this level of its darkest channel.
const WHITE: u8 = 248;
const BURNT_SHARE: f32 = 0.6;
/// A sharp photo has some segments with this grade of contrast, or a higher one.
const SHARP_CONTRAST: usize = 3;
const SHARP_SHARE: f32 = 0.01;
/// In a whiteout, the darkest parts have this level, the lightest little more, and none has much colour.
const WHITEOUT_LEVEL: f32 = 110.0;
const WHITEOUT_RANGE: f32 = 70.0;
const WHITEOUT_CHROMA: f32 = 40.0;
/// In fog, the photo has little colour on average, and its top quarter less.
const FOG_CHROMA: f32 = 30.0;
const FOG_TOP_CHROMA: f32 = 20.0;
/// Little of it has this grade of contrast.
const FOG_CONTRAST: usize = 5;
const FOG_CONTRAST_SHARE: f32 = 0.2;
/// Its top quarter is this much lighter than its lower half, and no skyline makes this share of that difference.
const FOG_FADE: f32 = 40.0;
const FOG_SKYLINE_SHARE: f32 = 0.5;
/// The colours of a toned print lie this near to one line, and further by this share of their chroma.
const TONING_DISTANCE: f32 = 2.5;
const TONING_SLACK: f32 = 0.04;
const TONING_CHROMA: f32 = 100.0;
/// Up to this chroma, a colour is grey.
const GREY_CHROMA: f32 = 4.0;
/// So much of a grey frame may be the camera's coloured banner.
const BANNER_SHARE: f32 = 0.1;

/// What is measured of a segment that has content.
#[derive(Clone, Copy)]
pub struct Swatch {
    /// Its mean sRGB colour.
    pub colour: [u8; 3],
    /// Its discrete facts.
    pub facts: Facts,
}

impl Swatch {
    fn level(self) -> f32 {
        self.colour.iter().map(|&channel| f32::from(channel)).sum::<f32>() / 3.0
    }

    fn chroma(self) -> f32 {
        let [red, green, blue] = self.colour;
        f32::from(red.max(green).max(blue) - red.min(green).min(blue))
    }

    /// Red against green, and yellow against blue.
    fn opponent(self) -> [f32; 2] {
        let [red, green, blue] = self.colour.map(f32::from);
        [red - green, red.midpoint(green) - blue]
    }

    fn has_contrast(self, grade: usize) -> bool {
        self.facts.get(Feature::Contrast) >= Feature::Contrast.value(grade)
    }
}

/// A photo's segments, as far as its conditions depend on them.
pub struct Swatches<'a> {
    /// Where each lies.
    pub map: &'a Partition,
    /// `None` for one without content.
    pub segments: Vec<Option<Swatch>>,
}

impl Swatches<'_> {
    /// The conditions that hold.
    pub fn conditions(&self) -> Vec<Condition> {
        let is_monochrome = self.is_monochrome();
        let is_dark = self.share(|swatch| swatch.colour.iter().all(|&channel| channel < BLACK)) > DARK_SHARE;
        let is_burnt = self.share(|swatch| swatch.colour.iter().all(|&channel| channel > WHITE)) > BURNT_SHARE;
        let is_hazy = !is_burnt && (self.is_whiteout() || !is_dark && self.fades_into_fog());
        let is_sharp = self.share(|swatch| swatch.has_contrast(SHARP_CONTRAST)) >= SHARP_SHARE;
        let holds = |condition: &Condition| match condition {
            Condition::Dark => is_dark,
            Condition::Overexposed => is_burnt,
            Condition::Hazy => is_hazy,
            Condition::Blurred => !is_dark && !is_burnt && !is_hazy && !is_sharp,
            Condition::Monochrome => is_monochrome && !is_dark && !is_hazy,
            Condition::Colourful => !is_monochrome,
        };
        Condition::ALL.into_iter().filter(holds).collect()
    }

    /// Whether it has no colour at all, as an infrared frame has none. Its greenness then means nothing.
    pub fn is_grey(&self) -> bool {
        self.share(|swatch| swatch.chroma() > GREY_CHROMA) < BANNER_SHARE
    }

    /// The mean of a value over segments with these areas.
    fn mean_over(&self, areas: &[u32], value: impl Fn(Swatch) -> f32) -> f32 {
        let shown = self.segments.iter().zip(areas).filter_map(|(swatch, &area)| Some(((*swatch)?, area as f32)));
        let total: f32 = shown.clone().map(|(_, area)| area).sum();
        shown.map(|(swatch, area)| area * value(swatch)).sum::<f32>() / total.max(1.0)
    }

    fn mean(&self, value: impl Fn(Swatch) -> f32) -> f32 {
        self.mean_over(&self.map.areas(), value)
    }

    fn share(&self, holds: impl Fn(Swatch) -> bool) -> f32 {
        self.mean(|swatch| holds(swatch).into())
    }

    fn is_monochrome(&self) -> bool {
        let [redness, yellowness] = [0, 1].map(|axis| self.mean(|swatch| swatch.opponent()[axis]));
        let tone = redness.hypot(yellowness);
        let distance_from_tone = |swatch: Swatch| {
            let [x, y] = swatch.opponent();
            let along = ((x * redness + y * yellowness) / tone.powi(2).max(1e-3)).max(0.0);
            (x - along * redness).hypot(y - along * yellowness)
        };
        let is_off = |swatch: Swatch| {
            // Where the toning burns one channel out, the hue shifts.
            let [red, green, blue] = swatch.colour;
            let is_warm_light = red > 235 && green > 200 && red >= blue;
            let is_other_hue = distance_from_tone(swatch) > TONING_DISTANCE + TONING_SLACK * swatch.chroma();
            !is_warm_light && is_other_hue || swatch.chroma() > TONING_CHROMA
        };
        self.share(is_off) < STRAY_SHARE && (yellowness >= 0.0 || tone < GREY_CHROMA)
    }

    fn is_whiteout(&self) -> bool {
        let darkest = self.segments.iter().flatten().map(|swatch| swatch.level()).fold(255.0, f32::min);
        let stands_out =
            |swatch: Swatch| swatch.level() > darkest + WHITEOUT_RANGE || swatch.chroma() > WHITEOUT_CHROMA;
        darkest > WHITEOUT_LEVEL && self.share(stands_out) < STRAY_SHARE
    }

    /// Whether the land passes into a pale sky by degrees, with no skyline between them.
    fn fades_into_fog(&self) -> bool {
        if self.mean(Swatch::chroma) >= FOG_CHROMA
            || self.share(|swatch| swatch.has_contrast(FOG_CONTRAST)) >= FOG_CONTRAST_SHARE
        {
            return false;
        }
        let height = self.map.height();
        let top = self.areas_in(0..height / 4);
        let bottom = self.areas_in(height / 2..height);
        let fade = self.mean_over(&top, Swatch::level) - self.mean_over(&bottom, Swatch::level);
        fade > FOG_FADE
            && self.mean_over(&top, Swatch::chroma) < FOG_TOP_CHROMA
            && self.median_step() < FOG_SKYLINE_SHARE * fade
    }

    fn areas_in(&self, rows: std::ops::Range<usize>) -> Vec<u32> {
        let mut areas = vec![0; self.map.count()];
        for run in self.map.runs().filter(|run| rows.contains(&run.y)) {
            areas[run.region] += run.columns.len() as u32;
        }
        areas
    }

    /// The median, over the columns, of the greatest fall in level from a segment to the one below it.
    fn median_step(&self) -> f32 {
        let mut steps = vec![0.0f32; self.map.width()];
        self.map.for_each_border(|first, second, is_stacked| {
            let [above, below] = [first, second].map(|pixel| self.segments[usize::from(self.map.ids()[pixel])]);
            if is_stacked && let Some((above, below)) = above.zip(below) {
                let step = &mut steps[first % self.map.width()];
                *step = step.max(above.level() - below.level());
            }
        });
        steps.sort_by(f32::total_cmp);
        steps[steps.len() / 2]
    }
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
}
