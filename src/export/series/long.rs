//! The long table: a row for each photo, plot and class.

use std::collections::BTreeSet;

use super::frame::Frame;
use crate::export::csv::{number, row, text, with_mark};
use crate::knowledge::{ConceptId, Knowledge};

const HEADINGS: &str = "photo plot taken class cover lower upper trusted conditions gcc vegetation_gcc knowledge_base";

pub(super) fn csv(frames: &[Frame], knowledge: &Knowledge) -> String {
    let domain = knowledge.domain();
    // Each frame has a row for each class that any has, so that a mean over frames counts the zeros.
    let found = frames.iter().flat_map(|frame| &frame.shares).filter(|share| share.share > 0.0);
    let chosen = knowledge.chosen_classes().into_iter().flatten().copied();
    let classes: BTreeSet<ConceptId> = found.map(|share| share.concept).chain(chosen).collect();
    let mut classes = Vec::from_iter(classes);
    classes.sort_by_key(|&class| (class == ConceptId::UNKNOWN, domain.name(class)));

    let mut table = row(HEADINGS.split(' ').map(String::from).collect());
    for frame in frames {
        let conditions: Vec<&str> = frame.conditions.iter().map(|&condition| domain.name(condition)).collect();
        for &class in &classes {
            let share = frame.share_of(class);
            let [lower, upper] = share.interval();
            table += &row(vec![
                text(&frame.photo),
                text(&frame.plot),
                frame.taken.map(|taken| taken.to_string()).unwrap_or_default(),
                text(domain.name(class)),
                share.share.to_string(),
                lower.to_string(),
                upper.to_string(),
                frame.trusted.to_string(),
                text(&conditions.join(", ")),
                number(frame.greenness.gcc),
                number(frame.greenness.vegetation_gcc),
                text(knowledge.version()),
            ]);
        }
    }
    with_mark(table)
}
