//! A table without named columns, known by the numbers and colours that all its lines have beside their names.

use std::collections::HashSet;

use super::is_void;
use super::row::{Row, TITLE_LINES, hex_color, whole};

/// What may stand between columns, besides white space.
const SEPARATORS: &[char] = &[',', ';', ':', '=', '|', '(', ')', '[', ']', '"'];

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

/// The rows, if the lines are such a table.
pub(super) fn rows(lines: &[&str]) -> Option<Vec<Row>> {
    TABLES.iter().find_map(|columns| table(lines, *columns))
}

/// Whether a line has a colour, or starts with a number.
pub(super) fn is_row(line: &str) -> bool {
    row(line, (&[Column::Index], &[])).is_some()
        || TABLES.iter().any(|columns| row(line, *columns).is_some_and(|row| row.color.is_some()))
}

/// The rows, if all lines have these columns but for a title or heading above them.
fn table(lines: &[&str], columns: (&[Column], &[Column])) -> Option<Vec<Row>> {
    let top = lines.iter().take(TITLE_LINES + 1).position(|line| row(line, columns).is_some())?;
    if lines[..top].iter().any(|line| is_void(line)) {
        return None;
    }
    let rows: Vec<Row> = lines[top..].iter().map(|line| row(line, columns)).collect::<Option<_>>()?;
    // Numbers alone may be part of names, such as "zone 1" and "zone 2", or "Route 66".
    let names: HashSet<&str> = rows.iter().map(|row| row.name.as_str()).collect();
    let counts_from_start = rows.iter().any(|row| row.index.is_some_and(|index| index <= 1));
    let delimited = lines[top..].iter().all(|line| line.contains(SEPARATORS) || line.contains('\t'));
    // After leading numbers a name may come again, as when classes are merged.
    let indices: HashSet<Option<u16>> = rows.iter().map(|row| row.index).collect();
    let distinct = names.len() == rows.len() || !columns.0.is_empty() && indices.len() == rows.len();
    let numbered = distinct && (delimited || counts_from_start) && (top == 0 || rows.len() >= top.max(2));
    (rows[0].color.is_some() || numbered).then_some(rows)
}

fn row(line: &str, (before, after): (&[Column], &[Column])) -> Option<Row> {
    let mut row = Row::default();
    let mut rest = without_cvat_suffix(line);
    let sides = before.iter().map(|column| (column, true)).chain(after.iter().map(|column| (column, false)));
    for (column, from_front) in sides {
        let mut field = || take_field(&mut rest, from_front);
        match column {
            Column::Index => row.index = Some(whole(field()?)?),
            Column::Color => {
                let first = field()?;
                row.color = hex_color(first).or_else(|| {
                    let [a, b, c] = [first.parse().ok()?, field()?.parse().ok()?, field()?.parse().ok()?];
                    Some(if from_front { [a, b, c] } else { [c, b, a] })
                });
                row.color?;
            }
        }
    }
    // A name keeps brackets of its own.
    let is_edge = |c: char| is_separator(c) && !"()[]".contains(c);
    let name = rest.trim_start_matches(|c| is_edge(c) || matches!(c, ')' | ']'));
    row.name = name.trim_end_matches(|c| is_edge(c) || matches!(c, '(' | '[')).to_owned();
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
