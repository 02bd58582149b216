//! CSV that spreadsheets read as it is meant.

/// Without this in front, Excel reads a file in the system's code page.
pub(super) const BYTE_ORDER_MARK: &str = "\u{FEFF}";

/// A whole table, with the byte order mark if it needs one.
pub(super) fn with_mark(table: String) -> String {
    if table.is_ascii() { table } else { format!("{BYTE_ORDER_MARK}{table}") }
}

/// An empty field is a missing value to R and pandas.
pub(super) fn number(value: Option<f32>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// An apostrophe keeps a spreadsheet from running text as a formula.
pub(super) fn text(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.to_owned() }
}

pub(super) fn row(fields: Vec<String>) -> String {
    // A spreadsheet may split at semicolons or tabs too, and a formula could start there.
    let could_split = fields.iter().any(|field| field.contains([';', '\t']));
    let style = if could_split { csv::QuoteStyle::NonNumeric } else { csv::QuoteStyle::Necessary };
    let mut writer = csv::WriterBuilder::new().quote_style(style).from_writer(Vec::new());
    writer.write_record(fields).expect("memory can be written");
    String::from_utf8(writer.into_inner().expect("memory can be written")).expect("only text was written")
}
