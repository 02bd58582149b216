//! The cover table: a row of CSV for each photo.

use super::{Sheet, Subject};
use crate::annotate::Reasoned;
use crate::knowledge::{ConceptId, Knowledge};

pub(super) struct Table<'k> {
    knowledge: &'k Knowledge,
    /// By name, with Unknown last.
    columns: Vec<ConceptId>,
}

impl<'k> Table<'k> {
    pub fn new(knowledge: &'k Knowledge) -> Self {
        let mut columns: Vec<ConceptId> = knowledge.labels().collect();
        columns.sort_by_key(|&concept| (concept == ConceptId::UNKNOWN, knowledge.domain().name(concept)));
        columns.dedup();
        Self { knowledge, columns }
    }
}

impl Sheet for Table<'_> {
    fn file(&self) -> &'static str {
        "cover.csv"
    }

    fn head(&self) -> String {
        let concepts = self.columns.iter().map(|&concept| self.knowledge.domain().name(concept));
        row(["photo", "taken", "scenes", "knowledge_base"].into_iter().chain(concepts).map(text).collect())
    }

    fn entry(&self, subject: &Subject, _: &Reasoned) -> Result<String, super::Error> {
        let (annotation, cover) = (subject.annotation, subject.annotation.cover());
        // Spreadsheets know a time with a space for one.
        let taken = annotation.taken.as_deref().unwrap_or_default().replace('T', " ");
        let (path, scenes) = (annotation.path.to_string_lossy(), subject.scenes().join(", "));
        let share = |column: &ConceptId| cover.iter().find(|(concept, _)| concept == column).map_or(0.0, |pair| pair.1);
        let shares = self.columns.iter().map(|column| share(column).to_string());
        Ok(row([&path, taken.as_str(), &scenes, self.knowledge.version()]
            .map(text)
            .into_iter()
            .chain(shares)
            .collect()))
    }

    fn foot(&self) -> &'static str {
        ""
    }
}

/// An apostrophe keeps a spreadsheet from running text as a formula.
fn text(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.to_owned() }
}

fn row(fields: Vec<String>) -> String {
    // A spreadsheet may split at semicolons or tabs too, and a formula could start there.
    let could_split = fields.iter().any(|field| field.contains([';', '\t']));
    let style = if could_split { csv::QuoteStyle::NonNumeric } else { csv::QuoteStyle::Necessary };
    let mut writer = csv::WriterBuilder::new().quote_style(style).from_writer(Vec::new());
    writer.write_record(fields).expect("memory can be written");
    String::from_utf8(writer.into_inner().expect("memory can be written")).expect("only text was written")
}
