//! Greenness for each day and plot, as PhenoCam publishes it: the 90th percentile of one day, and of three.

use std::collections::BTreeMap;

use chrono::{Datelike, NaiveDate};

use super::frame::Frame;
use crate::annotate::Greenness;
use crate::export::csv::{number, row, text, with_mark};
use crate::rounding::rounded;
use crate::spelling::counted;

const HEADINGS: &str =
    "date year doy plot frames gcc_90 vegetation_gcc_90 frames_3day gcc_90_3day vegetation_gcc_90_3day";
/// Haze and low light only ever lower greenness, so a high percentile is steadier than the mean.
const PERCENTILE: f32 = 0.9;
const WINDOW_DAYS: u32 = 3;

pub(super) fn csv(plots: &BTreeMap<&str, Vec<&Frame>>) -> String {
    let undated = plots.values().next().map_or(0, |frames| frames.iter().filter(|frame| frame.taken.is_none()).count());
    if undated > 0 {
        log::warn!("daily greenness leaves out {} without a date in the file or its name", counted(undated, "photo"));
    }
    // The windows are days 1 to 3 of a year, 4 to 6, and so on.
    let window_of = |date: NaiveDate| (date.year(), date.ordinal0() / WINDOW_DAYS);
    let mut table = row(HEADINGS.split(' ').map(String::from).collect());
    for (plot, frames) in plots {
        let mut days: BTreeMap<NaiveDate, Vec<Greenness>> = BTreeMap::new();
        let mut windows: BTreeMap<(i32, u32), Vec<Greenness>> = BTreeMap::new();
        for frame in frames {
            let Some(taken) = frame.taken else { continue };
            let greenness = frame.trusted.then_some(frame.greenness);
            days.entry(taken.date()).or_default().extend(greenness);
            windows.entry(window_of(taken.date())).or_default().extend(greenness);
        }
        for (date, day) in days {
            let mut fields = vec![date.to_string(), date.year().to_string(), date.ordinal().to_string(), text(plot)];
            for values in [&day, &windows[&window_of(date)]] {
                fields.push(values.len().to_string());
                fields.push(number(percentile(values.iter().filter_map(|value| value.gcc).collect())));
                fields.push(number(percentile(values.iter().filter_map(|value| value.vegetation_gcc).collect())));
            }
            table += &row(fields);
        }
    }
    with_mark(table)
}

/// Interpolated between the two nearest values, as R and NumPy do by default.
fn percentile(mut values: Vec<f32>) -> Option<f32> {
    values.sort_by(f32::total_cmp);
    let place = PERCENTILE * values.len().checked_sub(1)? as f32;
    let [below, above] = [place.floor(), place.ceil()].map(|at| values[at as usize]);
    Some(rounded(below + place.fract() * (above - below), 5))
}
