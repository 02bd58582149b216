//! Cover and greenness over time, as SVG: two panels for each plot.

use std::collections::BTreeMap;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::annotate::{Annotation, Greenness};
use crate::knowledge::{ConceptId, Domain};

/// How many labels get a curve.
const CURVES: usize = 6;
/// A panel's width and height, and the width of its legend within that.
const PANEL: (u32, u32, u32) = (960, 320, 170);
const FONT: (&str, u32) = ("sans-serif", 15);
/// The days before each month. Leap days are too little to show.
const MONTHS: [f32; 12] = [0.0, 31.0, 59.0, 90.0, 120.0, 151.0, 181.0, 212.0, 243.0, 273.0, 304.0, 334.0];

struct Frame {
    /// In days from 2000.
    time: Option<f32>,
    cover: Vec<(ConceptId, f32)>,
    greenness: Greenness,
}

type Curve = (String, [u8; 3], Vec<(f32, f32)>);

/// Each plot's frames that can be trusted.
#[derive(Default)]
pub struct Chart(BTreeMap<String, Vec<Frame>>);

fn days(taken: &str) -> Option<f32> {
    let numbers: Vec<f32> = taken.split(['-', 'T', ':']).map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let [year, month, day, hour, minute, ..] = numbers[..] else { return None };
    Some(365.0 * (year - 2000.0) + MONTHS.get(month as usize - 1)? + day - 1.0 + (hour + minute / 60.0) / 24.0)
}

fn date(days: f32) -> String {
    let (year, day) = (days.div_euclid(365.0), days.rem_euclid(365.0));
    let month = MONTHS.partition_point(|&start| start <= day);
    format!("{}-{month:02}-{:02}", 2000.0 + year, (day - MONTHS[month - 1]) as u32 + 1)
}

impl Chart {
    pub fn add(&mut self, annotation: &Annotation) {
        let frame = Frame {
            time: annotation.taken.as_deref().and_then(days),
            cover: annotation.cover(),
            greenness: annotation.greenness,
        };
        let plot = annotation.plot.clone().unwrap_or_else(|| "the whole frame".to_owned());
        self.0.entry(plot).or_default().extend(annotation.trusted.then_some(frame));
    }

    pub fn svg(mut self, domain: &Domain) -> String {
        let (mut svg, panels) = (String::new(), 2 * self.0.len().max(1));
        let page = SVGBackend::with_string(&mut svg, (PANEL.0, PANEL.1 * panels as u32)).into_drawing_area();
        page.fill(&WHITE).expect("memory can be written");
        for ((plot, frames), panels) in self.0.iter_mut().zip(page.split_evenly((panels, 1)).chunks(2)) {
            // Without any date, the frames stand in the order of their names.
            let is_dated = frames.iter().any(|frame| frame.time.is_some());
            frames
                .iter_mut()
                .zip(1..)
                .filter(|_| !is_dated)
                .for_each(|(frame, number)| frame.time = Some(number as f32));
            frames.retain(|frame| frame.time.is_some());
            frames.sort_by(|a, b| a.time.unwrap_or(0.0).total_cmp(&b.time.unwrap_or(0.0)));
            let points = |of: &dyn Fn(&Frame) -> Option<f32>| {
                frames.iter().filter_map(|frame| frame.time.zip(of(frame))).collect()
            };
            let mut sums = BTreeMap::new();
            frames
                .iter()
                .flat_map(|frame| &frame.cover)
                .for_each(|&(concept, share)| *sums.entry(concept).or_insert(0.0) += share);
            let mut sums: Vec<(ConceptId, f32)> = sums.into_iter().filter(|own| own.1 > 0.0).collect();
            sums.sort_by(|a, b| b.1.total_cmp(&a.1));
            let curve = |&(concept, _): &(ConceptId, f32)| -> Curve {
                let percent = |frame: &Frame| {
                    Some(100.0 * frame.cover.iter().find(|own| own.0 == concept).map_or(0.0, |own| own.1))
                };
                // Snow is white, and so is the page.
                let colour = domain.concept(concept).colour.map(|channel| (0.8 * f32::from(channel)) as u8);
                (domain.name(concept).replace(char::is_control, " "), colour, points(&percent))
            };
            let cover: Vec<Curve> = sums.iter().take(CURVES).map(curve).collect();
            let greenness = [
                ("All".to_owned(), [0; 3], points(&|frame| frame.greenness.gcc)),
                ("Vegetation".to_owned(), [17, 119, 51], points(&|frame| frame.greenness.vegetation_gcc)),
            ];
            let plot = plot.replace(char::is_control, " ");
            draw(&panels[0], &format!("Cover of {plot}, in %"), &cover, is_dated).expect("memory can be written");
            draw(&panels[1], &format!("Greenness (GCC) of {plot}"), &greenness, is_dated)
                .expect("memory can be written");
        }
        drop(page);
        svg
    }
}

fn draw(
    panel: &DrawingArea<SVGBackend, Shift>,
    title: &str,
    curves: &[Curve],
    is_dated: bool,
) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
    let (left, legend) = panel.split_horizontally(PANEL.0 - PANEL.2);
    let range = |of: fn(&(f32, f32)) -> f32| {
        let values = curves.iter().flat_map(|curve| &curve.2).map(of);
        let (least, most) = (values.clone().reduce(f32::min).unwrap_or(0.0), values.reduce(f32::max).unwrap_or(1.0));
        let room = (0.03 * (most - least)).max(0.005);
        least - room..most + room
    };
    let mut builder = ChartBuilder::on(&left);
    builder.caption(title, (FONT.0, 20)).margin(14).x_label_area_size(32).y_label_area_size(52);
    let mut chart = builder.build_cartesian_2d(range(|point| point.0), range(|point| point.1))?;
    let label = |&time: &f32| if is_dated { date(time) } else { format!("{time}") };
    chart.configure_mesh().max_light_lines(0).label_style(FONT).x_labels(8).x_label_formatter(&label).draw()?;
    for (row, (name, [red, green, blue], points)) in (0..).zip(curves) {
        let (style, y) = (RGBColor(*red, *green, *blue).filled().stroke_width(2), 60 + 24 * row);
        chart.draw_series(LineSeries::new(points.iter().copied(), style).point_size(2))?;
        legend.draw(&PathElement::new([(0, y), (22, y)], style))?;
        legend.draw(&Text::new(name.as_str(), (28, y - 6), FONT))?;
    }
    Ok(())
}
