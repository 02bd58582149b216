//! Cover and greenness over time, as SVG: two panels for each plot.

use std::collections::BTreeMap;

use palette::color_difference::EuclideanDistance;
use palette::{FromColor, Oklab, Oklch, Srgb};
use plotters::prelude::*;

use super::frame::Frame;
use super::panel::{self, Curve, Panel, Point, TimeAxis};
use crate::annotate::Greenness;
use crate::knowledge::{ConceptId, Domain, Knowledge};
use crate::spelling::counted;

/// Unless the user chose classes: how many labels get a curve, and the share that each must reach in some frame.
const CURVES: usize = 6;
const LEAST_SHARE: f32 = 0.02;
/// The legend has room for so many chosen classes.
const MOST_CHOSEN: usize = 10;
/// Curves are at least this far apart in Oklab, where the colours allow it.
const LEAST_COLOUR_DISTANCE: f32 = 0.2;
/// In Oklab. A lighter curve would fade on white paper.
const LIGHTEST: f32 = 0.78;
const DARKEST: f32 = 0.3;
/// The changes of lightness and of hue that are tried on a colour, the smallest first. A wider turn makes trees blue.
const LIGHTNESS_CHANGES: [f32; 7] = [0.0, -0.1, 0.1, -0.2, 0.2, -0.3, 0.3];
const HUE_CHANGES: [f32; 3] = [0.0, -35.0, 35.0];

pub(super) fn svg(plots: &BTreeMap<&str, Vec<&Frame>>, knowledge: &Knowledge) -> String {
    let mut svg = String::new();
    let count = 2 * plots.len().max(1);
    let page = SVGBackend::with_string(&mut svg, (panel::WIDTH, panel::HEIGHT * count as u32)).into_drawing_area();
    page.fill(&WHITE).expect("memory can be written");
    // A concept has one colour and one mark in all plots.
    let mut colours = Vec::new();
    for ((plot, frames), areas) in plots.iter().zip(page.split_evenly((count, 1)).chunks(2)) {
        for (panel, area) in panels(plot, frames, knowledge, &mut colours).iter().zip(areas) {
            panel.draw(area).expect("memory can be written");
        }
    }
    drop(page);
    svg
}

fn panels(plot: &str, frames: &[&Frame], knowledge: &Knowledge, colours: &mut Vec<(ConceptId, Oklab)>) -> [Panel; 2] {
    let domain = knowledge.domain();
    let mut shown: Vec<&Frame> = frames.iter().copied().filter(|frame| frame.trusted).collect();
    let untrusted = frames.len() - shown.len();
    let is_dated = shown.iter().any(|frame| frame.taken.is_some());
    shown.retain(|frame| frame.taken.is_some() == is_dated);
    shown.sort_by_key(|frame| frame.taken);
    let undated = frames.len() - untrusted - shown.len();
    let left_out = [(untrusted, "that cannot be trusted"), (undated, "without a date")].into_iter();
    let left_out = left_out.filter(|&(count, _)| count > 0);
    let left_out: String =
        left_out.map(|(count, why)| format!(" Left out: {} {why}.", counted(count, "photo"))).collect();

    let axis = if is_dated { TimeAxis::Days } else { TimeAxis::Undated };
    let time = |number: usize| shown[number].taken.map_or((number + 1) as f64, panel::days);
    let cover_curve = |concept: ConceptId| {
        let point = |(number, frame): (usize, &&Frame)| {
            let share = frame.share_of(concept);
            Point {
                time: time(number),
                value: 100.0 * share.share,
                interval: Some(share.interval().map(|end| 100.0 * end)),
            }
        };
        let name = domain.concept(concept).spoken_title();
        let colour = colour_of(concept, domain, colours);
        Curve {
            name,
            colour,
            mark: colours.iter().take_while(|(other, _)| *other != concept).count(),
            points: shown.iter().enumerate().map(point).collect(),
        }
    };
    let greenness_curve = |name: &str, colour: RGBColor, mark: usize, value: fn(Greenness) -> Option<f32>| {
        let point = |(number, frame): (usize, &&Frame)| {
            Some(Point { time: time(number), value: value(frame.greenness)?, interval: None })
        };
        Curve { name: name.to_owned(), colour, mark, points: shown.iter().enumerate().filter_map(point).collect() }
    };
    let labels = match knowledge.chosen_classes() {
        Some(chosen) => chosen.iter().copied().take(MOST_CHOSEN).collect(),
        None => main_labels(&shown),
    };
    let plot = if plot.is_empty() { "the whole frame" } else { plot };
    [
        Panel {
            title: format!("Cover of {plot}"),
            note: format!("With 90 % intervals.{left_out}"),
            quantity: "Cover (%)",
            limits: Some(0.0..100.0),
            axis,
            curves: labels.into_iter().map(cover_curve).collect(),
        },
        Panel {
            title: format!("Greenness of {plot}"),
            note: "Green over the sum of red, green and blue.".to_owned(),
            quantity: "GCC",
            limits: None,
            axis,
            curves: vec![
                greenness_curve("All", BLACK, 0, |greenness| greenness.gcc),
                greenness_curve("Vegetation", RGBColor(0, 158, 115), 1, |greenness| greenness.vegetation_gcc),
            ],
        },
    ]
}

/// The labels with the greatest shares in any frame, for a short season matters as much as a long one.
fn main_labels(frames: &[&Frame]) -> Vec<ConceptId> {
    let mut peaks: BTreeMap<ConceptId, f32> = BTreeMap::new();
    for share in frames.iter().flat_map(|frame| &frame.shares).filter(|share| share.share >= LEAST_SHARE) {
        let peak = peaks.entry(share.concept).or_default();
        *peak = peak.max(share.share);
    }
    let mut peaks = Vec::from_iter(peaks);
    peaks.sort_by(|a, b| b.1.total_cmp(&a.1));
    peaks.into_iter().take(CURVES).map(|(concept, _)| concept).collect()
}

/// A concept's own colour, changed as little as it takes to tell it from those that are `taken`. It joins them.
fn colour_of(concept: ConceptId, domain: &Domain, taken: &mut Vec<(ConceptId, Oklab)>) -> RGBColor {
    let known = taken.iter().find(|(other, _)| *other == concept).map(|&(_, colour)| colour);
    let colour = known.unwrap_or_else(|| {
        let base = Oklch::from_color(Srgb::from(domain.concept(concept).colour).into_format::<f32>());
        let changed = |hue: f32, lightness: f32| {
            let lightness = (base.l.min(LIGHTEST) + lightness).clamp(DARKEST, LIGHTEST);
            Oklab::from_color(Srgb::from_color(Oklch::new(lightness, base.chroma, base.hue + hue)))
        };
        let candidates =
            HUE_CHANGES.into_iter().flat_map(|hue| LIGHTNESS_CHANGES.map(|lightness| changed(hue, lightness)));
        let room =
            |colour: Oklab| taken.iter().map(|(_, other)| other.distance(colour)).fold(LEAST_COLOUR_DISTANCE, f32::min);
        let best = candidates.reduce(|best, next| if room(next) > room(best) { next } else { best });
        let best = best.expect("there are candidates");
        taken.push((concept, best));
        best
    });
    let (red, green, blue) = Srgb::from_color(colour).into_format().into_components();
    RGBColor(red, green, blue)
}
