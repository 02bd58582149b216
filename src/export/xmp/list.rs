//! The user's own list of keywords, as editors, spreadsheets and photo managers save it.

use std::path::Path;

use crate::export::Error;

/// The keywords of a file that has one a line, for [`Edition::with_keywords`](crate::Edition::with_keywords).
pub fn read_keywords(path: &Path) -> Result<Vec<String>, Error> {
    let bytes = std::fs::read(path).map_err(|source| Error::KeywordsUnread { path: path.to_owned(), source })?;
    let text = decoded(&bytes).ok_or_else(|| Error::KeywordsNotText(path.to_owned()))?;
    let entries = Vec::from_iter(text.split(['\n', '\r']).filter_map(entry));
    let unquoted = |entry: &str| match entry.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(quoted) => Ok(quoted.replace("\"\"", "\"").trim().to_owned()),
        None if entry.contains([',', ';', '|', '\t']) => {
            Err(Error::SeveralKeywords { path: path.to_owned(), line: entry.to_owned() })
        }
        None => Ok(entry.to_owned()),
    };
    let mut keywords = entries.into_iter().map(unquoted).collect::<Result<Vec<_>, _>>()?;
    keywords.retain(|keyword| !keyword.is_empty());
    if keywords.is_empty() {
        return Err(Error::NoKeywords(path.to_owned()));
    }
    Ok(keywords)
}

/// UTF-8, what a byte order mark says, or the Western code page of Excel and older Windows editors.
fn decoded(bytes: &[u8]) -> Option<String> {
    let (mut text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // Western words are mostly ASCII. Those of another code page would come out as nonsense.
    let ascii = bytes.iter().filter(|byte| byte.is_ascii_alphabetic()).count();
    let others = bytes.iter().filter(|byte| !byte.is_ascii()).count();
    if is_malformed && ascii <= others {
        return None;
    } else if is_malformed {
        text = encoding_rs::WINDOWS_1252.decode(bytes).0;
    }
    let is_binary = text.contains(|letter: char| letter.is_control() && !letter.is_whitespace());
    (!is_binary).then(|| text.into_owned())
}

fn entry(line: &str) -> Option<&str> {
    // A spreadsheet pads a row with empty cells.
    let line = line.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, ',' | ';' | '\u{feff}'));
    let within = |open, close| line.strip_prefix(open)?.strip_suffix(close);
    // Lightroom puts a heading in square brackets, and a synonym in curly ones.
    (!line.starts_with('#') && within('[', ']').or(within('{', '}')).is_none()).then_some(line)
}
