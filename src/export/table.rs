//! The cover table: a row of CSV for each photo.

use std::collections::HashSet;

use super::Subject;
use super::csv::{BYTE_ORDER_MARK, number, row, text};
use super::request::Source;
use super::sheet::Sheet;
use crate::dataset::label_key;
use crate::knowledge::{ConceptId, Knowledge};
use crate::rounding::rounded;

pub(super) struct Table<'k> {
    knowledge: &'k Knowledge,
    /// By name, with Unknown last.
    columns: Vec<ConceptId>,
    /// The classes whose total is more than the cover of one label.
    totals: Vec<ConceptId>,
    is_ascii: bool,
}

impl<'k> Table<'k> {
    pub fn new(knowledge: &'k Knowledge, photos: &[Source]) -> Self {
        let mut columns: Vec<ConceptId> = knowledge.shown_labels().collect();
        columns.sort_by_key(|&concept| (concept == ConceptId::UNKNOWN, knowledge.domain().name(concept)));
        columns.dedup();
        let is_ascii = photos.iter().all(|photo| photo.path.as_os_str().is_ascii())
            && knowledge.domain().ids().all(|concept| knowledge.domain().name(concept).is_ascii());
        let domain = knowledge.domain();
        let has_more = |&id: &ConceptId| {
            !columns.contains(&id) || columns.iter().any(|&other| other != id && domain.is_a(other, id))
        };
        let mut totals: Vec<ConceptId> = knowledge.totalled_classes().into_iter().filter(has_more).collect();
        totals.sort_by_key(|&concept| domain.name(concept));
        Self { knowledge, columns, totals, is_ascii }
    }
}

impl Sheet for Table<'_> {
    fn file(&self) -> &'static str {
        "cover.csv"
    }

    fn head(&self) -> String {
        let mut headings = Vec::from(["photo", "taken", "scenes", "knowledge_base"].map(String::from));
        let more = ["plot", "conditions", "trusted", "gcc", "vegetation_gcc"].map(String::from);
        let mut keys: HashSet<String> = headings.iter().chain(&more).map(|heading| label_key(heading)).collect();
        let mut named = |concepts: &[ConceptId], ending: &str| -> Vec<String> {
            let heading = |&concept: &ConceptId| {
                let mut heading = text(self.knowledge.domain().name(concept)) + ending;
                while !keys.insert(label_key(&heading)) {
                    heading += " (cover)";
                }
                heading
            };
            concepts.iter().map(heading).collect()
        };
        headings.extend(
            [named(&self.columns, ""), more.into(), named(&self.totals, " (total)"), named(&self.columns, " (margin)")]
                .concat(),
        );
        format!("{}{}", if self.is_ascii { "" } else { BYTE_ORDER_MARK }, row(headings))
    }

    fn entry(&self, subject: &Subject) -> Result<String, super::Error> {
        let annotation = subject.annotation;
        let totals = subject.annotation.totals(subject.domain);
        // Spreadsheets know a time with a space for one.
        let taken = annotation.taken.as_deref().unwrap_or_default().replace('T', " ");
        let path = annotation.path.to_string_lossy();
        let scenes = subject.scenes().join(", ");
        let of = |column: &ConceptId| annotation.shares.iter().find(|entry| entry.concept == *column);
        let conditions: Vec<&str> =
            annotation.conditions.iter().map(|&condition| subject.domain.name(condition)).collect();
        let mut fields = Vec::from([&path, taken.as_str(), &scenes, self.knowledge.version()].map(text));
        fields.extend(self.columns.iter().map(|column| of(column).map_or(0.0, |entry| entry.share).to_string()));
        fields.extend(
            [annotation.plot.as_deref().unwrap_or_default(), &conditions.join(", "), &annotation.trusted.to_string()]
                .map(text),
        );
        fields.extend([annotation.greenness.gcc, annotation.greenness.vegetation_gcc].map(number));
        fields.extend(self.totals.iter().map(|class| totals.get(class).unwrap_or(&0.0).to_string()));
        fields.extend(
            self.columns.iter().map(|column| of(column).map_or(0.0, |entry| rounded(entry.margin, 4)).to_string()),
        );
        Ok(row(fields))
    }

    fn foot(&self) -> &'static str {
        ""
    }
}
