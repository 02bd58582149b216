//! The text file that names a mask's values or colours.
//!
//! A plain list has a name a line. A table adds a number, a colour or both to each name, on either side of it.
//! A list counts as a table only if every row has the same columns, so that any text can be a name in a plain list.

mod bare;
mod headed;
mod row;

use std::collections::HashSet;

use super::label::{UNKNOWN, is_void, label_key};
pub use row::ListError;
use row::{HEADINGS, Row, TITLE_LINES};

/// One label of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    /// Its value in a grey or palette mask: its number, or else its place in the list.
    pub index: u16,
    /// Whether the list gives that number.
    pub is_numbered: bool,
    pub color: Option<[u8; 3]>,
}

/// Whether this is a list as ontopic writes them, in which every line after the first is a concept's name.
pub fn is_ours(text: &str) -> bool {
    text.split(['\n', '\r']).next() == Some(UNKNOWN)
}

/// The labels of a list, in its order.
pub fn parse(text: &str) -> Result<Vec<Entry>, ListError> {
    let text = text.replace("\r\n", "\n");
    let lines = text.split(['\n', '\r']).map(|line| line.trim_end().trim_start_matches(' '));
    let rows = if is_ours(&text) {
        lines.filter(|line| !line.is_empty()).map(|name| Row { name: name.trim().into(), ..Row::default() }).collect()
    } else {
        let lines = body(lines.filter(|line| !line.starts_with("```")).collect());
        headed::rows(&lines).or_else(|| bare::rows(&lines).map(Ok)).unwrap_or_else(|| plain(&lines))?
    };

    let mut entries: Vec<Entry> = Vec::new();
    let mut indices = HashSet::new();
    let mut colors = HashSet::new();
    for (place, Row { name, index, color }) in rows.into_iter().enumerate() {
        let is_numbered = index.is_some();
        let index = index.or(u16::try_from(place).ok()).ok_or(ListError::TooLong)?;
        if !indices.insert(index) | color.is_some_and(|color| !colors.insert(color)) {
            let shares = |other: &&Entry| other.index == index || (color.is_some() && other.color == color);
            let other = entries.iter().find(shares).map_or("", |other| &other.name);
            return Err(ListError::Shared(other.to_owned(), name));
        }
        entries.push(Entry { name, index, is_numbered, color });
    }
    if entries.is_empty() { Err(ListError::Empty) } else { Ok(entries) }
}

/// The lines that are not empty, from below what is surely a title.
fn body(mut lines: Vec<&str>) -> Vec<&str> {
    // A spreadsheet writes an empty row as separators.
    let is_empty = |line: &str| line.trim_matches([',', ';', ' ', '\t']).is_empty();
    let is_rule = |line: &str| line.len() >= 3 && line.trim_matches(['=', '-', '*', '~']).is_empty();
    // A title is underlined, or set apart from the name of the unlabelled pixels.
    let ends_title = |pair: &[&str]| is_rule(pair[0]) || is_empty(pair[0]) && !is_empty(pair[1]) && is_void(pair[1]);
    let top = lines.windows(2).take_while(|pair| is_empty(pair[0]) || !is_void(pair[0]));
    let end = top.take(TITLE_LINES + 1).position(ends_title).filter(|&end| end + 2 < lines.len());
    lines.drain(..end.map_or(0, |end| end + 1));
    lines.retain(|line| !is_empty(line));
    // Further down, a line that looks like a comment is a label.
    let is_comment = |line: &str| line.starts_with("# ") || line.starts_with("//") || line == "#";
    lines.drain(..lines.iter().take_while(|line| is_comment(line)).count());
    // In the list that labelme itself reads, the first name is for value -1.
    if lines.starts_with(&["__ignore__", "_background_"]) {
        lines.remove(0);
    }
    lines
}

/// Whether a line above a plain list speaks of the list, as `Name`, `Coast:` and `My classes` do.
fn is_heading(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_alphabetic()).map(str::to_lowercase);
    line.ends_with(':')
        || HEADINGS.contains(&label_key(line).as_str())
        || words.any(|word| ["labels", "classes", "categories", "legend", "dataset"].contains(&word.as_str()))
}

/// Whether the first name is written unlike all the others, as a title would be.
pub fn starts_oddly(entries: &[Entry]) -> bool {
    let traits: [fn(&str) -> usize; 3] = [
        |name| name.split_whitespace().count(),
        |name| name.contains(char::is_uppercase).into(),
        |name| name.contains(|c: char| !c.is_alphabetic() && !" _-".contains(c)).into(),
    ];
    traits.iter().any(|of| entries[1..].iter().all(|other| of(&entries[0].name) > of(&other.name)))
}

fn plain(lines: &[&str]) -> Result<Vec<Row>, ListError> {
    let names = &lines[lines.iter().take(TITLE_LINES).take_while(|line| is_heading(line)).count()..];
    // After a name for unlabelled pixels, the rest may be any text.
    if let Some(odd) = names.iter().find(|line| !bare::is_row(line))
        && names.iter().filter(|line| bare::is_row(line)).count() * 2 > names.len()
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
