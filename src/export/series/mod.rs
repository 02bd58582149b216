//! The exports that need all frames of a run before their first line: the long table, daily greenness and the chart.

mod chart;
mod daily;
mod frame;
mod long;
mod panel;

use std::collections::BTreeMap;

use super::format::Format;
use crate::annotate::Annotation;
use crate::knowledge::Knowledge;
use frame::Frame;

/// Each such format, with its file.
pub(super) const FILES: [(Format, &str); 3] =
    [(Format::LongCsv, "cover-long.csv"), (Format::DailyCsv, "greenness-daily.csv"), (Format::Chart, "cover.svg")];

/// The frames of a run, in order.
#[derive(Default)]
pub(super) struct Series(Vec<Frame>);

impl Series {
    pub fn add(&mut self, annotation: &Annotation) {
        self.0.push(Frame {
            photo: annotation.path.to_string_lossy().into_owned(),
            plot: annotation.plot.clone().unwrap_or_default(),
            taken: annotation.taken.as_ref().and_then(|taken| taken.parse().ok()),
            trusted: annotation.trusted,
            conditions: annotation.conditions.clone(),
            shares: [&annotation.shares[..], &annotation.missed].concat(),
            greenness: annotation.greenness,
        });
    }

    /// The content of one of the [`FILES`].
    pub fn text(&self, format: Format, knowledge: &Knowledge) -> String {
        match format {
            Format::LongCsv => long::csv(&self.0, knowledge),
            Format::DailyCsv => daily::csv(&self.by_plot()),
            Format::Chart => chart::svg(&self.by_plot(), knowledge),
            _ => unreachable!("{format:?} is no format of a series"),
        }
    }

    fn by_plot(&self) -> BTreeMap<&str, Vec<&Frame>> {
        let mut plots: BTreeMap<&str, Vec<&Frame>> = BTreeMap::new();
        for frame in &self.0 {
            plots.entry(&frame.plot).or_default().push(frame);
        }
        plots
    }
}
