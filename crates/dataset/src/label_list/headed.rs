//! A table from a spreadsheet, whose heading names its columns. They may come in any order, and among others.

use csv::StringRecord;

use super::row::{HEADINGS, ListError, Row, TITLE_LINES, hex_color, whole};
use super::{is_void, label_key};

/// Where each part of a label stands in a row.
struct Columns {
    name: usize,
    index: Option<usize>,
    /// One column for the whole colour, one for each channel, or none.
    color: Vec<usize>,
}

/// The rows, if one of the first lines is a heading with a name column, and a number or colour column.
pub(super) fn rows(lines: &[&str]) -> Option<Result<Vec<Row>, ListError>> {
    let tops = lines.iter().take(TITLE_LINES + 1).take_while(|line| !is_void(line)).enumerate();
    let mut candidates = tops.flat_map(|(top, line)| b",;\t|".map(|delimiter| (top, line, delimiter)));
    let (top, delimiter, columns) = candidates
        .find_map(|(top, line, delimiter)| Some((top, delimiter, Columns::of(&records(line, delimiter).next()?)?)))?;
    let body = lines[top + 1..].join("\n");
    let row = |record: StringRecord| {
        let cells = || record.iter().collect::<Vec<_>>().join(&char::from(delimiter).to_string());
        columns.row(&record).ok_or_else(|| ListError::Ragged(cells()))
    };
    Some(records(&body, delimiter).map(row).collect())
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    // Flexible records from text in memory cannot fail.
    builder.from_reader(text.as_bytes()).into_records().flatten()
}

impl Columns {
    fn of(heading: &StringRecord) -> Option<Self> {
        let keys: Vec<String> = heading.iter().map(label_key).collect();
        let column = |names: &[&str]| names.iter().find_map(|name| keys.iter().position(|key| key == name));
        let name = column(&HEADINGS)?;
        let index = column(&["index", "idx", "id", "classid", "labelid", "value", "pixelvalue", "number"]);
        let channels: Option<Vec<usize>> =
            [["r", "red"], ["g", "green"], ["b", "blue"]].iter().map(|names| column(names)).collect();
        let color = channels.unwrap_or_else(|| column(&["color", "colour", "rgb", "hex"]).into_iter().collect());
        (index.is_some() || !color.is_empty()).then_some(Self { name, index, color })
    }

    fn row(&self, record: &StringRecord) -> Option<Row> {
        let name = record.get(self.name).filter(|name| !name.is_empty())?.to_owned();
        let index = self.index.map_or(Some(None), |column| whole(record.get(column)?).map(Some))?;
        let cells = self.color.iter().map(|&column| record.get(column)).collect::<Option<Vec<_>>>()?.join(",");
        let channels = cells.split([',', ';', ' ', '(', ')', '[', ']']).filter(|channel| !channel.is_empty());
        let channels: Option<Vec<u8>> = channels.map(|channel| whole(channel)?.try_into().ok()).collect();
        let color = hex_color(&cells).or_else(|| channels?.try_into().ok());
        (color.is_some() || self.color.is_empty()).then_some(Row { name, index, color })
    }
}
