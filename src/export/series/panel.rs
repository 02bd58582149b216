//! Draws one panel of the chart.

use std::ops::Range;

use chrono::{DateTime, Datelike, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub(super) const WIDTH: u32 = 960;
pub(super) const HEIGHT: u32 = 360;
/// The room around the curves.
const LEGEND_WIDTH: u32 = 190;
const TITLE_HEIGHT: u32 = 62;
const LEFT_AXIS_WIDTH: u32 = 76;
const BOTTOM_AXIS_HEIGHT: u32 = 50;
const FONT: &str = "sans-serif";
const TEXT_SIZE: u32 = 18;
const TITLE_SIZE: u32 = 23;
const LINE_HEIGHT: i32 = 26;
const LONGEST_NAME: usize = 20;
const GRID: RGBColor = RGBColor(228, 228, 228);
const BAND_OPACITY: f64 = 0.16;
const MOST_TICKS: usize = 14;
/// A curve of more points has no marks on them.
const MOST_MARKS: usize = 80;
/// Nothing joins points that are further apart than so many usual steps, and than so many days.
const GAP_STEPS: f64 = 4.0;
const LEAST_GAP_DAYS: f64 = 45.0;
const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
/// The outline of each curve's mark, so that curves differ in black and white too.
const MARKS: [&[(i32, i32)]; 6] = [
    &[(-2, -4), (2, -4), (4, -2), (4, 2), (2, 4), (-2, 4), (-4, 2), (-4, -2)],
    &[(0, -5), (5, 4), (-5, 4)],
    &[(-3, -3), (3, -3), (3, 3), (-3, 3)],
    &[(0, -5), (5, 0), (0, 5), (-5, 0)],
    &[(0, 5), (5, -4), (-5, -4)],
    &[(-4, -4), (4, -4), (-4, 4), (4, 4)],
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TimeAxis {
    /// Times are [`days`].
    Days,
    /// Times only number the photos, so nothing joins them.
    Undated,
}

pub(super) struct Point {
    pub time: f64,
    pub value: f32,
    pub interval: Option<[f32; 2]>,
}

pub(super) struct Curve {
    pub name: String,
    pub colour: RGBColor,
    /// Which of the [`MARKS`] its points have.
    pub mark: usize,
    pub points: Vec<Point>,
}

pub(super) struct Panel {
    pub title: String,
    pub note: String,
    pub quantity: &'static str,
    /// Of the values, unless those set them.
    pub limits: Option<Range<f32>>,
    pub axis: TimeAxis,
    pub curves: Vec<Curve>,
}

/// A time, in days from 1970.
pub(super) fn days(time: NaiveDateTime) -> f64 {
    time.and_utc().timestamp() as f64 / TimeDelta::days(1).as_seconds_f64()
}

impl Panel {
    pub fn draw(&self, area: &Area) -> Drawn {
        let points = || self.curves.iter().flat_map(|curve| &curve.points);
        let least_room = if self.axis == TimeAxis::Undated { 0.5 } else { 0.02 };
        let times = padded(points().map(|point| point.time), least_room);
        let values = padded(points().map(|point| point.value.into()), 0.005);
        let values = self.limits.clone().unwrap_or(values.start as f32..values.end as f32);
        let mut chart = ChartBuilder::on(area)
            .margin_top(TITLE_HEIGHT)
            .margin_right(LEGEND_WIDTH)
            .x_label_area_size(BOTTOM_AXIS_HEIGHT)
            .y_label_area_size(LEFT_AXIS_WIDTH)
            .build_cartesian_2d(times.clone(), values.clone())?;
        let decimals = if self.limits.is_some() { 0 } else { 3 };
        chart
            .configure_mesh()
            .x_labels(0)
            .y_labels(6)
            .max_light_lines(0)
            .bold_line_style(GRID)
            .y_label_formatter(&|value| format!("{value:.decimals$}"))
            .y_desc(self.quantity)
            .x_desc(if self.axis == TimeAxis::Undated { "Photos without a date, in the order given" } else { "" })
            .label_style((FONT, TEXT_SIZE))
            .draw()?;
        let (_, page_top) = area.get_base_pixel();
        let at = |time: f64, value: f32| {
            let (x, y) = chart.backend_coord(&(time, value));
            (x, y - page_top)
        };

        let left = LEFT_AXIS_WIDTH as i32;
        area.draw(&Text::new(printable(&self.title), (left, 10), (FONT, TITLE_SIZE, FontStyle::Bold)))?;
        area.draw(&Text::new(self.note.as_str(), (left, 36), (FONT, TEXT_SIZE - 2)))?;
        let centred = TextStyle::from((FONT, TEXT_SIZE)).pos(Pos::new(HPos::Center, VPos::Top));
        let ticks = if self.axis == TimeAxis::Days { date_ticks(&times) } else { number_ticks(&times) };
        for (time, lines) in ticks {
            let (x, bottom) = at(time, values.start);
            area.draw(&PathElement::new([at(time, values.end), (x, bottom)], GRID))?;
            area.draw(&PathElement::new([(x, bottom), (x, bottom + 5)], BLACK))?;
            for (number, line) in (0..).zip(lines) {
                area.draw(&Text::new(line, (x, bottom + 10 + 18 * number), &centred))?;
            }
        }
        for (number, curve) in self.curves.iter().enumerate() {
            self.draw_intervals(area, curve, &|time, value| at(self.beside_others(number, time), value))?;
        }
        for (number, curve) in self.curves.iter().enumerate() {
            self.draw_curve(area, number, curve, &|time, value| at(self.beside_others(number, time), value))?;
        }
        Ok(())
    }

    /// Undated photos' marks stand side by side, so that their intervals do not hide each other.
    fn beside_others(&self, curve: usize, time: f64) -> f64 {
        let offset = (curve as f64 + 0.5) / self.curves.len() as f64 - 0.5;
        if self.axis == TimeAxis::Undated { time + offset / 2.0 } else { time }
    }

    /// The runs of points that a line joins.
    fn stretches<'a>(&self, curve: &'a Curve) -> impl Iterator<Item = &'a [Point]> {
        let mut steps: Vec<f64> = curve.points.windows(2).map(|pair| pair[1].time - pair[0].time).collect();
        steps.sort_by(f64::total_cmp);
        let usual_step = steps.get(steps.len().saturating_sub(1) / 2).copied().unwrap_or_default();
        let gap = LEAST_GAP_DAYS.max(GAP_STEPS * usual_step);
        let is_dated = self.axis == TimeAxis::Days;
        curve.points.chunk_by(move |point, next| is_dated && next.time - point.time <= gap)
    }

    fn draw_intervals(&self, area: &Area, curve: &Curve, at: &dyn Fn(f64, f32) -> (i32, i32)) -> Drawn {
        for stretch in self.stretches(curve) {
            let ends = stretch.iter().filter_map(|point| Some(point.interval?.map(|end| at(point.time, end))));
            let ends: Vec<[(i32, i32); 2]> = ends.collect();
            if let [whisker] = ends[..] {
                area.draw(&PathElement::new(whisker, curve.colour))?;
            } else if !ends.is_empty() {
                let outline = ends.iter().map(|[lower, _]| *lower).chain(ends.iter().rev().map(|[_, upper]| *upper));
                area.draw(&Polygon::new(Vec::from_iter(outline), curve.colour.mix(BAND_OPACITY)))?;
            }
        }
        Ok(())
    }

    /// With its line of the legend.
    fn draw_curve(&self, area: &Area, number: usize, curve: &Curve, at: &dyn Fn(f64, f32) -> (i32, i32)) -> Drawn {
        let mark = |(x, y): (i32, i32)| {
            let outline = MARKS[curve.mark % MARKS.len()].iter().map(|(right, down)| (x + right, y + down));
            area.draw(&Polygon::new(Vec::from_iter(outline), curve.colour))
        };
        let has_marks = self.axis == TimeAxis::Undated || curve.points.len() <= MOST_MARKS;
        let mut has_line = false;
        for stretch in self.stretches(curve) {
            let places: Vec<(i32, i32)> = stretch.iter().map(|point| at(point.time, point.value)).collect();
            if places.len() > 1 {
                area.draw(&PathElement::new(places.clone(), curve.colour.stroke_width(2)))?;
                has_line = true;
            }
            if has_marks || places.len() == 1 {
                places.into_iter().try_for_each(mark)?;
            }
        }
        let left = (WIDTH - LEGEND_WIDTH) as i32 + 14;
        let middle = TITLE_HEIGHT as i32 + 8 + LINE_HEIGHT * number as i32;
        if has_line {
            area.draw(&PathElement::new([(left, middle), (left + 24, middle)], curve.colour.stroke_width(2)))?;
        }
        if has_marks {
            mark((left + 12, middle))?;
        }
        let mut name: String = printable(&curve.name).chars().take(LONGEST_NAME).collect();
        name.extend((curve.name.chars().count() > LONGEST_NAME).then_some('…'));
        let beside = TextStyle::from((FONT, TEXT_SIZE)).pos(Pos::new(HPos::Left, VPos::Center));
        area.draw(&Text::new(name, (left + 32, middle), beside))
    }
}

/// XML has no way to write a control character.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// The range of some values, with a little room at both ends.
fn padded(values: impl Iterator<Item = f64> + Clone, least_room: f64) -> Range<f64> {
    let least = values.clone().reduce(f64::min).unwrap_or(0.0);
    let most = values.reduce(f64::max).unwrap_or(1.0);
    let room = (0.025 * (most - least)).max(least_room);
    least - room..most + room
}

/// A place on the time axis, and the lines of text below it.
type Tick = (f64, Vec<String>);

fn number_ticks(range: &Range<f64>) -> Vec<Tick> {
    let count = range.end as usize;
    (1..=count)
        .step_by(count.div_ceil(MOST_TICKS).max(1))
        .map(|number| (number as f64, vec![number.to_string()]))
        .collect()
}

/// On months; in a shorter series on days, and in a very short one on hours. A second line says each year, or day, once.
fn date_ticks(range: &Range<f64>) -> Vec<Tick> {
    let seconds = range.start * TimeDelta::days(1).as_seconds_f64();
    let first_day = DateTime::from_timestamp(seconds as i64, 0).unwrap_or_default().date_naive();
    let month = |date: NaiveDate| MONTHS[date.month0() as usize];
    let day = |date: NaiveDate| format!("{} {}", date.day(), month(date));
    let midnight = |date: NaiveDate| date.and_time(NaiveTime::MIN);
    let span = range.end - range.start;

    let ticks: Box<dyn Iterator<Item = (NaiveDateTime, String, String)>> = if span > 75.0 {
        let months = (span / 30.0 / MOST_TICKS as f64).ceil() as u32;
        let step = [1, 2, 3, 6].into_iter().find(|&step| step >= months).unwrap_or(months.next_multiple_of(12));
        let dates =
            std::iter::successors(first_day.with_ordinal(1), move |date| date.checked_add_months(Months::new(step)));
        Box::new(dates.map(move |date| (midnight(date), month(date).to_owned(), date.year().to_string())))
    } else if span > 2.0 {
        let dates = first_day.iter_days().step_by((1.5 * span / MOST_TICKS as f64).ceil() as usize);
        Box::new(dates.map(move |date| (midnight(date), day(date), date.year().to_string())))
    } else {
        let hours = (0..).step_by(if span > 0.5 { 6 } else { 1 });
        Box::new(hours.map(move |hour| {
            let time = midnight(first_day) + TimeDelta::hours(hour);
            (time, format!("{:02}:00", hour % 24), format!("{} {}", day(time.date()), time.year()))
        }))
    };
    let ticks = ticks.take_while(|(time, ..)| days(*time) <= range.end).filter(|(time, ..)| days(*time) >= range.start);
    let mut last_period = String::new();
    let with_period = |(time, name, period): (NaiveDateTime, String, String)| {
        let is_new = std::mem::replace(&mut last_period, period.clone()) != period;
        (days(time), [name].into_iter().chain(is_new.then_some(period)).collect())
    };
    ticks.map(with_period).collect()
}
