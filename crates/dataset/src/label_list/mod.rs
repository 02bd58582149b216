//! The text file that names a mask's values or colours.
//!
//! A plain list has a name a line. A table adds a number, a colour or both to each name, on either side of it.
//! A list counts as a table only if every row has the same columns, so that any text can be a name in a plain list.

mod bare;
mod headed;

use std::collections::HashSet;

use super::label::{is_void, label_key};

/// The keys of what people write above a column of names.
const HEADINGS: [&str; 9] =
    ["name", "classname", "labelname", "label", "class", "names", "classnames", "labels", "classes"];

/// How many lines may stand above a list.
const TITLE_LINES: usize = 3;

/// One label of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    /// Its value in a grey or palette mask: its number, or else its place in the list.
    pub index: u16,
    pub color: Option<[u8; 3]>,
}

/// Why a label list cannot be understood.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ListError {
    /// There is no name in it.
    #[error("the label list is empty; write a name a line, starting with that of mask value 0")]
    Empty,
    /// There are more names than mask values.
    #[error("the label list is over the limit of 65536 names; merge some")]
    TooLong,
    /// Lines above the name of the unlabelled pixels may be a title, which would shift every value.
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
struct Row {
    name: String,
    index: Option<u16>,
    color: Option<[u8; 3]>,
}

/// The labels of a list, in its order.
pub fn parse(text: &str) -> Result<Vec<Entry>, ListError> {
    // A spreadsheet writes an empty row as separators.
    let is_empty = |line: &str| line.trim_matches([',', ';', ' ', '\t']).is_empty();
    let lines =
        text.split(['\n', '\r']).map(|line| line.trim_end().trim_start_matches(' ')).filter(|line| !is_empty(line));
    // Further down, a line that looks like a comment is a label.
    let is_preamble = |line: &&str| line.starts_with("# ") || *line == "#";
    let mut lines: Vec<&str> = lines.skip_while(is_preamble).collect();
    // In the list that labelme itself reads, the first name is for value -1.
    if lines.starts_with(&["__ignore__", "_background_"]) {
        lines.remove(0);
    }
    let rows = headed::rows(&lines).or_else(|| bare::rows(&lines).map(Ok)).unwrap_or_else(|| plain(&lines))?;

    let mut entries: Vec<Entry> = Vec::new();
    let (mut indices, mut colors) = (HashSet::new(), HashSet::new());
    for (place, Row { name, index, color }) in rows.into_iter().enumerate() {
        let index = index.or(u16::try_from(place).ok()).ok_or(ListError::TooLong)?;
        if !indices.insert(index) | color.is_some_and(|color| !colors.insert(color)) {
            let shares = |other: &&Entry| other.index == index || (color.is_some() && other.color == color);
            let other = entries.iter().find(shares).map_or("", |other| &other.name);
            return Err(ListError::Shared(other.to_owned(), name));
        }
        entries.push(Entry { name, index, color });
    }
    if entries.is_empty() { Err(ListError::Empty) } else { Ok(entries) }
}

fn plain(lines: &[&str]) -> Result<Vec<Row>, ListError> {
    let headings = lines.iter().take_while(|line| HEADINGS.contains(&label_key(line.trim_end_matches(':')).as_str()));
    let names = &lines[headings.count().min(1)..];
    // Our own lists start with a name for unlabelled pixels, and the rest may be any text.
    if let Some(odd) = names.iter().find(|line| !bare::has_color(line))
        && names.iter().filter(|line| bare::has_color(line)).count() * 2 > names.len()
        && !is_void(names[0])
    {
        return Err(ListError::Ragged((*odd).to_owned()));
    }
    // Such a name comes first or last in a list, unless a title has pushed it down.
    if let Some(place @ 1..=TITLE_LINES) = names.iter().position(|name| is_void(name))
        && !names[place..].iter().all(|name| is_void(name))
    {
        return Err(ListError::Title(names[0].to_owned(), names[place].to_owned()));
    }
    let has_one_label = matches!(names, [name] if !is_void(name));
    // A single label names what is painted, not the zeros around it.
    Ok(names
        .iter()
        .map(|&name| Row { name: name.trim().into(), index: has_one_label.then_some(1), color: None })
        .collect())
}

/// `#rrggbb`.
fn hex_color(text: &str) -> Option<[u8; 3]> {
    let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6)?;
    let [_, color @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(color)
}
