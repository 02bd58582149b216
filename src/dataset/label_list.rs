//! The text file that names a mask's values or colours.
//!
//! A plain list has a name a line. A table adds a number, a colour or both to each name, on either side of it.
//! A list counts as a table only if every row has the same columns, so that any text can be a name in a plain list.

use std::collections::HashSet;

use super::label::{is_void, label_key};

/// What may stand between columns, besides white space.
const SEPARATORS: &[char] = &[',', ';', ':', '=', '|', '(', ')', '[', ']', '"'];
/// The keys of what people write above a column of names.
const HEADINGS: [&str; 9] =
    ["label", "labels", "name", "names", "class", "classes", "classname", "classnames", "labelname"];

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
    /// Some rows have a colour and some do not.
    #[error("\"{0}\" lacks the columns of the other lines; give it a name and a colour, or remove it")]
    Ragged(String),
    /// Two labels have the same number or colour.
    #[error("\"{0}\" and \"{1}\" have the same number or colour; give each its own")]
    Shared(String, String),
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Index,
    Color,
}

/// The columns before and after the name, each from the outside in. Fuller tables come first.
const TABLES: [(&[Column], &[Column]); 7] = {
    use Column::{Color, Index};
    [
        (&[Index, Color], &[]),
        (&[Index], &[Color]),
        (&[], &[Color, Index]),
        (&[Color], &[]),
        (&[], &[Color]),
        (&[Index], &[]),
        (&[], &[Index]),
    ]
};

struct Row<'a> {
    name: &'a str,
    index: Option<u16>,
    color: Option<[u8; 3]>,
}

/// The labels of a list, in its order.
pub fn parse(text: &str) -> Result<Vec<Entry>, ListError> {
    // A spreadsheet writes an empty row as separators.
    let is_empty = |line: &str| line.trim_matches([',', ';', ' ', '\t']).is_empty();
    let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !is_empty(line));
    // Further down, a line that looks like a comment is a label.
    let is_preamble = |line: &&str| line.starts_with("# ") || *line == "#";
    let mut lines: Vec<&str> = lines.skip_while(is_preamble).collect();
    // In the list that labelme itself reads, the first name is for value -1.
    if lines.starts_with(&["__ignore__", "_background_"]) {
        lines.remove(0);
    }
    let rows = match TABLES.iter().find_map(|columns| table(&lines, *columns)) {
        Some(rows) => rows,
        None => plain(&lines)?,
    };

    let mut entries: Vec<Entry> = Vec::new();
    let (mut indices, mut colors) = (HashSet::new(), HashSet::new());
    for (place, Row { name, index, color }) in rows.into_iter().enumerate() {
        let index = index.or(u16::try_from(place).ok()).ok_or(ListError::TooLong)?;
        if !indices.insert(index) | color.is_some_and(|color| !colors.insert(color)) {
            let shares = |other: &&Entry| other.index == index || (color.is_some() && other.color == color);
            let other = entries.iter().find(shares).map_or("", |other| &other.name);
            return Err(ListError::Shared(other.to_owned(), name.to_owned()));
        }
        entries.push(Entry { name: name.to_owned(), index, color });
    }
    if entries.is_empty() { Err(ListError::Empty) } else { Ok(entries) }
}

fn plain<'a>(lines: &[&'a str]) -> Result<Vec<Row<'a>>, ListError> {
    let headings = lines.iter().take_while(|line| HEADINGS.contains(&label_key(line.trim_end_matches(':')).as_str()));
    let names = &lines[headings.count().min(1)..];
    let has_color = |line: &str| TABLES[..5].iter().any(|columns| row(line, *columns).is_some());
    if names.len() > 2 && names.iter().filter(|line| has_color(line)).count() * 2 > names.len() {
        let odd = names.iter().find(|line| !has_color(line)).unwrap_or(&names[0]);
        // Our own lists start with a name for unlabelled pixels, and the rest may be any text.
        if !is_void(names[0]) {
            return Err(ListError::Ragged((*odd).to_owned()));
        }
    }
    // Such a name comes first or last in a list, unless a title has pushed it down.
    if let Some(place @ 1..=3) = names.iter().position(|name| is_void(name))
        && !names[place..].iter().all(|name| is_void(name))
    {
        return Err(ListError::Title(names[0].to_owned(), names[place].to_owned()));
    }
    let has_one_label = matches!(names, [name] if !is_void(name));
    // A single label names what is painted, not the zeros around it.
    Ok(names.iter().map(|name| Row { name, index: has_one_label.then_some(1), color: None }).collect())
}

/// The rows, if all lines have these columns but for a title or heading above them.
fn table<'a>(lines: &[&'a str], columns: (&[Column], &[Column])) -> Option<Vec<Row<'a>>> {
    let top = lines.iter().take(4).position(|line| row(line, columns).is_some())?;
    if lines[..top].iter().any(|line| is_void(line)) {
        return None;
    }
    let rows: Vec<Row> = lines[top..].iter().map(|line| row(line, columns)).collect::<Option<_>>()?;
    // Numbers alone may be part of names, such as "zone 1" and "zone 2", or "Route 66".
    let names: HashSet<&str> = rows.iter().map(|row| row.name).collect();
    let counts_from_start = rows.iter().any(|row| row.index.is_some_and(|index| index <= 1));
    let delimited = lines[top..].iter().all(|line| line.contains(SEPARATORS) || line.contains('\t'));
    let numbered = names.len() == rows.len() && (delimited || counts_from_start) && rows.len() > top;
    (rows[0].color.is_some() || numbered).then_some(rows)
}

fn row<'a>(line: &'a str, (before, after): (&[Column], &[Column])) -> Option<Row<'a>> {
    let mut row = Row { name: without_cvat_suffix(line), index: None, color: None };
    let sides = before.iter().map(|column| (column, true)).chain(after.iter().map(|column| (column, false)));
    for (column, from_front) in sides {
        let mut field = || take_field(&mut row.name, from_front);
        match column {
            Column::Index => row.index = Some(field()?.trim_end_matches('.').parse().ok()?),
            Column::Color => {
                let first = field()?;
                row.color = Some(if let Some(digits) = first.strip_prefix('#').filter(|digits| digits.len() == 6) {
                    let [_, color @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
                    color
                } else {
                    let [a, b, c] = [first.parse().ok()?, field()?.parse().ok()?, field()?.parse().ok()?];
                    if from_front { [a, b, c] } else { [c, b, a] }
                });
            }
        }
    }
    // A name keeps brackets of its own.
    let is_edge = |c: char| is_separator(c) && !"()[]".contains(c);
    let name = row.name.trim_start_matches(|c| is_edge(c) || matches!(c, ')' | ']'));
    row.name = name.trim_end_matches(|c| is_edge(c) || matches!(c, '(' | '['));
    (!row.name.is_empty()).then_some(row)
}

/// CVAT writes `name:r,g,b:parts:actions`.
fn without_cvat_suffix(line: &str) -> &str {
    let rest = line.rsplitn(3, ':').nth(2);
    rest.filter(|rest| rest.rsplit_once(':').is_some_and(|(_, color)| color.matches(',').count() == 2)).unwrap_or(line)
}

/// Splits the first or last field off `text`.
fn take_field<'a>(text: &mut &'a str, from_front: bool) -> Option<&'a str> {
    let (field, rest) = if from_front {
        text.trim_start_matches(is_separator).split_once(is_separator)?
    } else {
        text.trim_end_matches(is_separator).rsplit_once(is_separator).map(|(rest, field)| (field, rest))?
    };
    *text = rest;
    Some(field)
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || SEPARATORS.contains(&c)
}
