//! The user's own list of keywords, as editors, spreadsheets and photo managers save it.

use std::path::Path;

use crate::export::Error;

/// The keywords of a file that has one a line, for [`Edition::with_keywords`](crate::Edition::with_keywords).
pub fn read_keywords(path: &Path) -> Result<Vec<String>, Error> {
    let bytes = std::fs::read(path).map_err(|source| Error::KeywordsUnread { path: path.to_owned(), source })?;
    let text = decoded(&bytes).ok_or_else(|| Error::KeywordsNotText(path.to_owned()))?;
    let keywords: Vec<String> = text.split(['\n', '\r']).filter_map(keyword).collect();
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

fn keyword(line: &str) -> Option<String> {
    // A spreadsheet pads a row with empty cells.
    let line = line.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, ',' | ';' | '\u{feff}'));
    let within = |open, close| line.strip_prefix(open)?.strip_suffix(close);
    // Lightroom puts a heading in square brackets, and a synonym in curly ones.
    if line.starts_with('#') || within('[', ']').or(within('{', '}')).is_some() {
        return None;
    }
    let keyword = within('"', '"').map_or_else(|| line.to_owned(), |quoted| quoted.replace("\"\"", "\""));
    Some(keyword.trim().to_owned()).filter(|keyword| !keyword.is_empty())
}
