//! CSV files as spreadsheets save them.

use std::path::{Path, PathBuf};

use super::Error;

/// A name with its spelling ironed out: `Golden Retriever`, `golden_retriever` and `GoldenRetriever` are one.
pub fn key(name: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    name.nfc()
        .filter(|letter| !letter.is_whitespace() && !"_-".contains(*letter))
        .flat_map(char::to_lowercase)
        .collect()
}

pub struct Table {
    path: PathBuf,
    header: Vec<String>,
    /// Each row that is not blank, with its line. It is as long as the header.
    pub rows: Vec<(u64, Vec<String>)>,
}

impl Table {
    /// Reads from the first line that has a column of each of `required`, which are lists of synonyms.
    pub fn read(path: &Path, required: &[&[&str]], columns: &'static str) -> Result<Self, Error> {
        let bytes = std::fs::read(path).map_err(Error::io(path))?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            return Err(Error::NotText(path.into()));
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        for delimiter in [b',', b';', b'\t', b'|'] {
            let mut builder = csv::ReaderBuilder::new();
            let mut reader =
                builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
            let mut rows = reader.records().flatten().map(|record| {
                let cells: Vec<String> = record.iter().map(|cell| cell.trim().into()).collect();
                (record.position().map_or(0, csv::Position::line), cells)
            });
            let is_header = |cells: &[String]| required.iter().all(|names| position(cells, names).is_some());
            if let Some((_, header)) = rows.find(|(_, cells)| is_header(cells)) {
                let rows =
                    rows.filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()) && *cells != header).collect();
                return Self { path: path.into(), header, rows }.squared();
            }
        }
        Err(Error::NoHeader { path: path.into(), columns })
    }

    fn squared(mut self) -> Result<Self, Error> {
        let width = self.header.len();
        if let Some((line, _)) =
            self.rows.iter().find(|(_, cells)| cells.iter().skip(width).any(|cell| !cell.is_empty()))
        {
            return Err(
                self.fault(*line, "there are more cells than columns; put quotes around text that holds the separator")
            );
        }
        for (_, cells) in &mut self.rows {
            cells.resize(width, String::new());
        }
        Ok(self)
    }

    /// A row's cell in the column that has one of these names; empty if there is none.
    pub fn cell<'a>(&self, cells: &'a [String], names: &[&str]) -> &'a str {
        position(&self.header, names).map_or("", |column| &cells[column])
    }

    pub fn fault(&self, line: u64, problem: impl ToString) -> Error {
        Error::Row { path: self.path.clone(), line, problem: problem.to_string() }
    }
}

fn position(header: &[String], names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| header.iter().position(|cell| key(cell) == *name))
}
