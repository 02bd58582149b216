//! The cover table: a row of CSV for each photo.

use std::collections::HashSet;

use super::{Sheet, Source, Subject};
use crate::annotate::Reasoned;
use crate::dataset::label_key;
use crate::knowledge::{ConceptId, Knowledge};

pub(super) struct Table<'k> {
    knowledge: &'k Knowledge,
    /// By name, with Unknown last.
    columns: Vec<ConceptId>,
    is_ascii: bool,
}

impl<'k> Table<'k> {
    pub fn new(knowledge: &'k Knowledge, photos: &[Source]) -> Self {
        let mut columns: Vec<ConceptId> = knowledge.labels().collect();
        columns.sort_by_key(|&concept| (concept == ConceptId::UNKNOWN, knowledge.domain().name(concept)));
        columns.dedup();
        let is_ascii = photos.iter().all(|photo| photo.path.as_os_str().is_ascii())
            && knowledge.domain().ids().all(|concept| knowledge.domain().name(concept).is_ascii());
        Self { knowledge, columns, is_ascii }
    }
}

impl Sheet for Table<'_> {
    fn file(&self) -> &'static str {
        "cover.csv"
    }

    fn head(&self) -> String {
        let mut headings = Vec::from(["photo", "taken", "scenes", "knowledge_base"].map(String::from));
        let mut keys: HashSet<String> = headings.iter().map(|heading| label_key(heading)).collect();
        for &concept in &self.columns {
            let mut heading = text(self.knowledge.domain().name(concept));
            while !keys.insert(label_key(&heading)) {
                heading += " (cover)";
            }
            headings.push(heading);
        }
        // Without a byte order mark, Excel reads the file in the system's code page.
        format!("{}{}", if self.is_ascii { "" } else { "\u{FEFF}" }, row(headings))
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
