//! One row of a label list, and the cells that both of its layouts have.

/// The keys of what people write above a column of names.
pub(super) const HEADINGS: [&str; 9] =
    ["name", "classname", "labelname", "label", "class", "names", "classnames", "labels", "classes"];
/// How many lines may stand above a list.
pub(super) const TITLE_LINES: usize = 3;

/// Why a label list cannot be understood.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ListError {
    /// There is no name in it.
    #[error("the label list is empty; write a name a line, starting with that of mask value 0")]
    Empty,
    /// There are more names than mask values.
    #[error("the label list is over the limit of 65536 names; merge some")]
    TooLong,
    /// The first line may be a title, which would shift every value.
    #[error("\"{0}\" stands above \"{1}\"; remove it if it is a title, or else number the lines, as in \"0 {0}\"")]
    Title(String, String),
    /// A row of a table lacks a name, number or colour that the others have.
    #[error("\"{0}\" lacks a name, whole number or colour (0 to 255 each) that the table has; correct or remove it")]
    Ragged(String),
    /// Two labels have the same number or colour.
    #[error("\"{0}\" and \"{1}\" have the same number or colour; give each its own")]
    Shared(String, String),
}

#[derive(Default)]
pub(super) struct Row {
    pub(super) name: String,
    pub(super) index: Option<u16>,
    pub(super) color: Option<[u8; 3]>,
}

/// A spreadsheet may write 128 as 128.0.
pub(super) fn whole(text: &str) -> Option<u16> {
    let number: f64 = text.parse().ok()?;
    Some(number as u16).filter(|&whole| f64::from(whole) == number)
}

/// `#rrggbb`.
pub(super) fn hex_color(text: &str) -> Option<[u8; 3]> {
    let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6)?;
    let [_, color @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(color)
}
